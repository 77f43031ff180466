"""Config files: which column gets which cipher."""

import datetime
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, get_args

from fpe_core.errors import FPEError
from fpe_core.hex import tweak_from_hex
from fpe_core.params import Bytes
from fpe_core.plans.ranges import Codec
from fpe_core.seam import OnInvalid

from ._keyed import Tweakable
from ._keys import decode_text
from ._registry import REGISTRY, REQUIRED, Entry, Setting
from ._reminders import expect_tweaks

LONGEST_FILE = 1 << 22
SHARED = ("on_invalid", "date_format", "null")  # the settings that may be given once for all columns
KEYLESS = ("keep", "blank")  # the formats that are no cipher
DIALECT = {"encoding": str, "delimiter": str, "escape": str, "header_line": int, "ragged": bool}  # of a text file
_TWEAKS = ("tweak", "tweak_hex", "tweak_column")
_TYPE_NAMES = {
    str: "text in quotes",
    int: "an integer",
    bool: "true or false",
    list: "a list of texts, such as ['\\N']",
    datetime.date: "a date with no quotes, such as 1900-01-01",
}


@dataclass(frozen=True, repr=False)
class ColumnSpec:
    name: str
    settings: Mapping[str, Any]  # checked, with every default filled in and a fixed tweak in hex

    @property
    def format(self) -> str:
        return str(self.settings["format"])

    @property
    def has_cipher(self) -> bool:
        return self.format not in KEYLESS

    @property
    def null(self) -> list[str]:
        return list(self.settings.get("null", ()))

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


@dataclass(frozen=True, repr=False)
class Config:
    columns: list[ColumnSpec] = field(default_factory=list)  # of every table
    tables: dict[str, list[ColumnSpec]] = field(default_factory=dict)  # by a pattern on a table's name
    refuses_unlisted: bool = False
    dialect: dict[str, Any] = field(default_factory=dict)
    table_dialects: dict[str, dict[str, Any]] = field(default_factory=dict)  # by each pattern

    def __bool__(self) -> bool:
        return bool(self.columns or self.tables)


def load_config(path: str | os.PathLike[str], key: Bytes) -> dict[str, Any]:
    """Return the cipher or format that the `fpe` command would use for each entry of a config's `columns`.

    Each has its fixed tweak. A `tweak_column` and `on_invalid` are for the caller to pass.
    """
    specs = parse_config(read_toml(path, "the config file"), {}).columns
    ciphers = {spec.name: spec.cipher(key) for spec in specs if spec.has_cipher}
    for spec in specs:
        if spec.tweak_column:
            expect_tweaks(ciphers[spec.name], spec.name, spec.tweak_column)
    return ciphers


def read_toml(path: str | os.PathLike[str], what: str) -> dict[str, Any]:
    with open(path, "rb") as file:
        return parse_toml(file.read(LONGEST_FILE + 1), what)


def parse_toml(data: bytes, what: str, limit: int = LONGEST_FILE) -> dict[str, Any]:
    import tomllib

    if len(data) > limit:
        raise FPEError(f"{what} is over the limit of {limit >> 20} MiB. Check that it is the right file.")
    try:
        return tomllib.loads(decode_text(data, "strict"))
    except (ValueError, RecursionError) as error:  # its text may quote the file
        place = str(error).rpartition(" (at ")[2][:-1] if isinstance(error, tomllib.TOMLDecodeError) else ""
    raise FPEError(f"{what} is not valid TOML in UTF-8{place and ', at '}{place}. Correct it.")


def parse_config(document: Mapping[str, Any], defaults: Mapping[str, Any]) -> Config:
    """A column's own setting comes first, then `defaults`, and then the document's."""
    _refuse_unknown(document, ["columns", "tables", "unlisted", *SHARED, *DIALECT], "the config")
    inherited = {name: document[name] for name in SHARED if name in document} | dict(defaults)
    tables, unlisted = document.get("tables", {}), document.get("unlisted", "keep")
    if unlisted not in ("keep", "error"):
        raise FPEError('unlisted must be "keep" or "error".')
    if not _is_table_of_tables(tables):
        raise FPEError('tables needs a table for each pattern and column, such as [tables."orders*".columns.card].')
    for pattern, table in tables.items():
        _refuse_unknown(table, ["columns", *DIALECT], f"the table {pattern!r}")
    return Config(
        _parse_columns(document.get("columns"), inherited) if document.get("columns") or not tables else [],
        {
            pattern: _parse_columns(table.get("columns"), inherited) if "columns" in table or not table else []
            for pattern, table in tables.items()
        },
        unlisted == "error",
        _parse_dialect(document),
        {pattern: _parse_dialect(table) for pattern, table in tables.items()},
    )


def _parse_dialect(table: Mapping[str, Any]) -> dict[str, Any]:
    for name, kind in DIALECT.items():
        if name in table and type(table[name]) is not kind:
            raise FPEError(f"{name} must be {_TYPE_NAMES[kind]}.")
    return {name: table[name] for name in DIALECT if name in table}


def _is_table_of_tables(table: object) -> bool:
    return isinstance(table, Mapping) and all(
        isinstance(name, str) and isinstance(inner, Mapping) for name, inner in table.items()
    )


def _parse_columns(columns: Any, inherited: Mapping[str, Any]) -> list[ColumnSpec]:
    if not columns or not _is_table_of_tables(columns):
        raise FPEError('the config needs a table for each column, such as [columns.card] with format = "card".')
    return [parse_column(name, table, inherited) for name, table in columns.items()]


def parse_column(name: str, table: Mapping[str, Any], inherited: Mapping[str, Any]) -> ColumnSpec:
    where, names = f"column {name!r}", ", ".join([*REGISTRY, *KEYLESS])
    if inner := next((key for key, value in table.items() if isinstance(value, Mapping) and value), None):
        raise FPEError(f'{where} has a table inside it. Put a path in quotes: [columns."{name}.{inner}"].')
    if not isinstance(table.get("format"), str):
        _refuse_unknown(table, {key: None for entry in REGISTRY.values() for key in _settings_of(entry)}, where)
        raise FPEError(f"{where} needs a format, in quotes: one of {names}.")
    format = table["format"].lower().replace("_", "-")
    if format in KEYLESS:
        _refuse_unknown(table, ["format", "null"] if format == "blank" else ["format"], f"{where} ({format})")
        markers = _read_markers(table.get("null", inherited.get("null", [])), where) if format == "blank" else []
        return ColumnSpec(name, {"format": format} | ({"null": markers} if markers else {}))
    if format not in REGISTRY:
        raise FPEError(f"{where} has an unknown format.{suggest(format, [*REGISTRY, *KEYLESS])} Choose from {names}.")
    known = _settings_of(REGISTRY[format])
    _refuse_unknown(table, known, f"{where} ({format})")
    settings = {key: inherited.get(key, setting.default) for key, setting in known.items()}
    settings = {key: value for key, value in {**settings, **table, "format": format}.items() if value is not None}
    if markers := _read_markers(settings.pop("null", []), where):
        settings["null"] = markers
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


def _read_markers(markers: object, where: str) -> list[str]:
    if not isinstance(markers, list | tuple) or not all(isinstance(marker, str) for marker in markers):
        raise FPEError(f"{where}: null must be {_TYPE_NAMES[list]}.")
    if any(marker != marker.strip() or not marker.isprintable() or '"' in marker for marker in markers):
        raise FPEError(f"{where}: a null marker has no quote, no control character and no space at its ends.")
    return list(dict.fromkeys(filter(None, markers)))  # an empty cell stays anyway


def _settings_of(entry: Entry) -> dict[str, Setting]:
    common = {"format": Setting(str, entry.name), "on_invalid": Setting(str, "raise"), "null": Setting(list, None)}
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
            raise FPEError(f"{where} has no setting {key!r}.{suggest(str(key), known)} It takes {', '.join(known)}.")
