"""Reads a mask as fields."""

import re
from itertools import groupby

from ..errors import InvalidAlphabetError
from .fields import Field
from .slots import DIGITS, LOWER, UPPER

_PLACEHOLDERS = {"A": UPPER, "a": LOWER, "9": DIGITS}
_MAX_LENGTH = 10_000


def read_mask(mask: object) -> tuple[str, tuple[Field, ...]]:
    """The mask with no needless escape, so that two spellings of it give the same tokens, and its fields."""
    if not isinstance(mask, str):
        raise TypeError(f"the mask must be a str, not {type(mask).__name__}.")
    if len(mask) > _MAX_LENGTH or re.search("[\ud800-\udfff]", mask):
        raise InvalidAlphabetError(f"a mask has at most {_MAX_LENGTH:,} characters, and no surrogate.")
    parts = re.findall(r"\\?.", mask, re.DOTALL)
    if "\\" in parts:
        raise InvalidAlphabetError("the mask ends in a backslash. Write two for a literal one.")
    if not any(part in _PLACEHOLDERS for part in parts):
        raise InvalidAlphabetError("the mask has nothing to encrypt. Use A, a or 9 for each character to change.")
    plain = "".join([part if part[-1] in "Aa9\\" else part[-1] for part in parts])
    return plain, tuple(_field(part, len(list(run))) for part, run in groupby(parts))


def _field(part: str, length: int) -> Field:
    if part in _PLACEHOLDERS:
        return Field("change", length, (_PLACEHOLDERS[part],))
    return Field("keep", length, (range(ord(part[-1]), ord(part[-1]) + 1),))
