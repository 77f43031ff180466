"""Config files: which column gets which cipher."""

import datetime
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, get_args

from fpe_core.errors import FPEError
from fpe_core.hex import tweak_from_hex
from fpe_core.params import Bytes
from fpe_core.plans.ranges import Codec
from fpe_core.seam import OnInvalid

from ._keyed import Tweakable
from ._keys import decode_text
from ._registry import REGISTRY, REQUIRED, Entry, Setting

_LONGEST_FILE = 1 << 22
SHARED = ("on_invalid", "date_format")  # the settings that may be given once for all columns
_TWEAKS = ("tweak", "tweak_hex", "tweak_column")
_TYPE_NAMES = {
    str: "text in quotes",
    int: "an integer",
    bool: "true or false",
    datetime.date: "a date with no quotes, such as 1900-01-01",
}


@dataclass(frozen=True, repr=False)
class ColumnSpec:
    name: str
    settings: Mapping[str, Any]  # checked, with every default filled in and a fixed tweak in hex

    @property
    def entry(self) -> Entry:
        return REGISTRY[self.settings["format"]]

    @property
    def on_invalid(self) -> OnInvalid:
        policy: OnInvalid = self.settings["on_invalid"]
        return policy

    @property
    def tweak_column(self) -> str | None:
        return self.settings.get("tweak_column")

    def gives_tokens_of(self, other: "ColumnSpec") -> bool:
        ignored = dict.fromkeys(SHARED)
        return {**self.settings, **ignored} == {**other.settings, **ignored}

    def spelling(self) -> Codec | None:
        """How its values are written in a text file, or None if they are text."""
        make, names = self.entry.value_type.spelling, self.entry.value_type.spelling_settings
        return None if make is None else make(*(self.settings[name] for name in names))

    def cipher(self, key: Bytes) -> Tweakable[Any]:
        arguments = {name: self.settings[name] for name in self.entry.settings if name in self.settings}
        try:
            if "tweak_hex" in self.settings:
                arguments["tweak"] = tweak_from_hex(self.settings["tweak_hex"])
            cipher: Tweakable[Any] = self.entry.kind(key, **arguments)
            cipher._domain.for_objects()
        except FPEError as error:
            raise type(error)(f"column {self.name!r}: {error}") from None
        return cipher


def load_config(path: str | os.PathLike[str], key: Bytes) -> dict[str, Any]:
    """Return the cipher or format that the `fpe` command would use for each column of a config file.

    Each has its fixed tweak. A `tweak_column` and `on_invalid` are for the caller to pass.
    """
    return {spec.name: spec.cipher(key) for spec in parse_config(read_toml(path, "the config file"), {})}


def read_toml(path: str | os.PathLike[str], what: str) -> dict[str, Any]:
    with open(path, "rb") as file:
        return parse_toml(file.read(_LONGEST_FILE + 1), what)


def parse_toml(data: bytes, what: str) -> dict[str, Any]:
    import tomllib

    if len(data) > _LONGEST_FILE:
        raise FPEError(f"{what} is over the limit of {_LONGEST_FILE >> 20} MiB. Check that it is the right file.")
    try:
        return tomllib.loads(decode_text(data, "strict"))
    except (ValueError, RecursionError) as error:  # its text may quote the file
        place = str(error).rpartition(" (at ")[2][:-1] if isinstance(error, tomllib.TOMLDecodeError) else ""
    raise FPEError(f"{what} is not valid TOML in UTF-8{place and ', at '}{place}. Correct it.")


def parse_config(document: Mapping[str, Any], defaults: Mapping[str, Any]) -> list[ColumnSpec]:
    """A column's own setting comes first, then `defaults`, and then the document's."""
    _refuse_unknown(document, ["columns", *SHARED], "the config")
    columns = document.get("columns")
    if not isinstance(columns, dict) or not columns or not all(isinstance(table, dict) for table in columns.values()):
        raise FPEError('the config needs a table for each column, such as [columns.card] with format = "card".')
    inherited = {name: document[name] for name in SHARED if name in document} | dict(defaults)
    return [parse_column(name, table, inherited) for name, table in columns.items()]


def parse_column(name: str, table: Mapping[str, Any], inherited: Mapping[str, Any]) -> ColumnSpec:
    where, names = f"column {name!r}", ", ".join(REGISTRY)
    if not isinstance(table.get("format"), str):
        _refuse_unknown(table, {key: None for entry in REGISTRY.values() for key in _settings_of(entry)}, where)
        raise FPEError(f"{where} needs a format, in quotes: one of {names}.")
    format = table["format"].lower().replace("_", "-")
    if format not in REGISTRY:
        raise FPEError(f"{where} has an unknown format.{suggest(format, REGISTRY)} Choose from {names}.")
    known = _settings_of(REGISTRY[format])
    _refuse_unknown(table, known, f"{where} ({format})")
    settings = {key: inherited.get(key, setting.default) for key, setting in known.items()}
    settings = {key: value for key, value in {**settings, **table, "format": format}.items() if value is not None}
    for key, value in settings.items():
        if value is REQUIRED:
            raise FPEError(f"{where} needs the setting {key}, which a config file (--config) can give.")
        if type(value) is not known[key].type:
            raise FPEError(f"{where}: {key} must be {_TYPE_NAMES[known[key].type]}.")
    if settings["on_invalid"] not in get_args(OnInvalid):
        advice = suggest(settings["on_invalid"], get_args(OnInvalid))
        raise FPEError(f'{where}: on_invalid must be "raise", "null" or "keep".{advice}')
    spec = ColumnSpec(name, settings)
    spec.spelling()  # refuses a bad one
    tweak_count = sum(key in settings for key in _TWEAKS)
    if tweak_count > 1 or (not tweak_count and spec.entry.needs_tweak):
        raise FPEError(f"{where} must have just one of tweak, tweak_hex and tweak_column.")
    if settings.get("tweak_column") == "":
        raise FPEError(f"{where}: tweak_column is empty. Give a column's name, or a number such as '#1'.")
    if "tweak" in settings:
        settings["tweak_hex"] = settings.pop("tweak").encode().hex()
    elif "tweak_hex" in settings:
        settings["tweak_hex"] = settings["tweak_hex"].lower()
    return spec


def _settings_of(entry: Entry) -> dict[str, Setting]:
    common = {"format": Setting(str, entry.name), "on_invalid": Setting(str, "raise")}
    tweaks = dict.fromkeys(_TWEAKS, Setting(str, None))
    return {**common, **entry.value_type.spelling_settings, **entry.settings, **tweaks}


def suggest(word: str, known: Iterable[str], cutoff: float = 0.6) -> str:
    import difflib

    close = difflib.get_close_matches(word, list(known), 1, cutoff)
    return f" Did you mean {close[0]!r}?" if close else ""


def _refuse_unknown(table: Mapping[str, Any], known: Iterable[str], where: str) -> None:
    for key in table:
        if key == "key":
            raise FPEError("a config must not hold the key. Put it in a key file (--key-file), or in FPE_KEY.")
        if key not in known:
            raise FPEError(f"{where} has no setting {key!r}.{suggest(key, known)} It takes {', '.join(known)}.")
