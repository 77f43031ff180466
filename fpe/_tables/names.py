"""How the names of columns are compared and shown."""

import re
import unicodedata
from collections.abc import Sequence

from fpe_core.errors import FPEError

from .._config import suggest

ITEM = "[]"
_LONGEST_SHOWN = 64
_DATA = re.compile(r"\S@\S|(?:\d[-+. ()/:]{0,2}){7}|[\x00-\x08\x0b-\x1f\ud800-\udfff]")


def fold(name: str) -> str:
    """Names match whatever their case, the spaces around them, and their Unicode form."""
    return unicodedata.normalize("NFC", " ".join(name.split()).casefold())


def parts_of(path: str) -> tuple[str, ...]:
    """user.cards[].number has the parts user, cards, [] and number."""
    parts: list[str] = []
    for piece in path.split("."):
        name, items = fold(piece), 0
        while name.endswith(ITEM, 0, len(name) - 2 * items):
            items += 1
        name = name[: len(name) - 2 * items].strip()
        parts += [name] * bool(name or not items) + [ITEM] * items
    return tuple(parts)


def number_of(name: str) -> int | None:
    """For a name such as #3."""
    return int(name[1:]) if re.fullmatch("#[1-9][0-9]{0,8}", name) else None


def is_name(text: str) -> bool:
    """A header that is really a row, or the key of a JSON map, holds values."""
    return 0 < len(text) <= _LONGEST_SHOWN and not _DATA.search(text)


def shown(text: str, otherwise: str = "…") -> str:
    return text if is_name(text) else otherwise


def missing_column(name: str, candidates: Sequence[str], more_advice: str = "") -> FPEError:
    """A file with no header has data for `candidates`, so only a very close one is shown, and only among words."""
    if number_of(name):
        return FPEError(f"there is no column {name}: the file has {len(candidates)}. Check it, and --delimiter.")
    is_data = any(re.match(r"[-+(]?\d|.*@", cell) for cell in candidates)
    advice = "" if is_data else suggest(fold(name), map(fold, candidates), cutoff=0.75)
    return FPEError(
        f"there is no column {name!r}.{advice} Check the name; for CSV, also --header-line, --delimiter and --encoding."
        + more_advice
    )


def lists_of(path: str) -> tuple[str, ...]:
    """Its parts, up to its last []."""
    parts = parts_of(path)
    return parts[: max((at + 1 for at, part in enumerate(parts) if part == ITEM), default=0)]
