"""What a command does to each column, whatever the kind of file."""

import re
import unicodedata
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import dataclass, replace

from fpe_core.errors import FPEError

from .._config import SHARED, ColumnSpec, parse_column, parse_config, read_toml, suggest
from .._keys import load_key
from .arguments import PLAIN_FORMATS
from .changes import Change, Side

LIST_COLUMN = "#1"  # what a plain list's values are called


@dataclass(repr=False)
class Job:
    changes: list[Change]
    untouched: list[ColumnSpec]  # encrypted before, and still
    key: bytes  # of the output's tokens

    @property
    def encrypted(self) -> list[ColumnSpec]:
        """In the output."""
        return [*self.untouched, *(change.new.spec for change in self.changes if change.new)]

    @property
    def names(self) -> list[str]:
        """Of every column that the file must have."""
        specs = self._specs()
        return list(dict.fromkeys([spec.name for spec in specs] + [s.tweak_column for s in specs if s.tweak_column]))

    def locate(self, header: Sequence[str]) -> dict[str, int]:
        """Each name's position, from 0."""
        positions = {name: _locate(name, header) for name in self.names}
        taken = {positions[spec.name]: "is already encrypted. Use fpe rotate" for spec in self.untouched}
        for change in self.changes:
            if positions[change.name] in taken:
                raise FPEError(f"column {change.name!r} {taken[positions[change.name]]}.")
            taken[positions[change.name]] = "is chosen twice. Choose it once"
        for spec in self._specs():
            if spec.tweak_column and positions[spec.tweak_column] in taken:
                raise FPEError(
                    f"the tweak column {spec.tweak_column!r} is itself encrypted. Take the tweaks of {spec.name!r} "
                    "from a column that stays as it is."
                )
        return positions

    def _specs(self) -> list[ColumnSpec]:
        return [*self.untouched, *(side.spec for change in self.changes for side in change.sides)]


def make_job(options: Namespace, key: bytes, recorded: list[ColumnSpec]) -> Job:
    defaults = {name: value for name in SHARED if (value := getattr(options, name))}
    chosen = _read_specs(options.column, options.config, defaults)
    if options.format is not None:
        if chosen:
            raise FPEError("--format reads a plain list, so it excludes --column and --config. Give one of them.")
        chosen = _read_specs([f"{LIST_COLUMN}={options.format}"], None, defaults)
    if not chosen and (options.command == "encrypt" or not recorded):
        cause = "no column is chosen" if options.command == "encrypt" else "the input has no record of how it was made"
        raise FPEError(f"{cause}. Give --column NAME=FORMAT, --config FILE, or --format FORMAT for a plain list.")
    if options.command == "encrypt":
        return Job([Change(spec.name, None, Side(spec, key)) for spec in chosen], recorded, key)

    old = [_as_recorded(spec, recorded) for spec in chosen] if recorded and chosen else chosen or recorded
    # Flags beat a record. They are only defaults for a config, but for on_invalid: its tokens are already made.
    overrides = {name: value for name, value in defaults.items() if recorded or name == "on_invalid"}

    def reader(spec: ColumnSpec) -> Side:
        """Blanking left no invalid cell, so one that is there now is a damaged token."""
        strict = {"on_invalid": "raise"} if recorded and spec.on_invalid == "null" else {}
        return Side(_with_settings(spec, strict | overrides), key)

    if options.command == "decrypt":
        rest = [spec for spec in recorded if spec not in old]
        return Job([Change(spec.name, reader(spec), None) for spec in old], rest, key)

    new_key = key if options.new_key_file is None else load_key(options.new_key_file)
    new = {fold(spec.name): spec for spec in _read_specs(options.new_column, options.new_config, defaults)}
    if new_key == key and not new:
        raise FPEError("nothing would change. Give another key with --new-key-file, or --new-config or --new-column.")
    changes = []
    for spec in recorded or old:
        new_spec = new.pop(fold(spec.name), _with_settings(spec, overrides))
        changes.append(Change(spec.name, reader(spec), Side(new_spec, new_key)))
    return Job(changes + [Change(spec.name, None, Side(spec, new_key)) for spec in new.values()], [], new_key)


def fold(name: str) -> str:
    """Names match whatever their case, the spaces around them, and their Unicode form."""
    return unicodedata.normalize("NFC", " ".join(name.split()).casefold())


def number_of(name: str) -> int | None:
    """For a name such as #3."""
    return int(name[1:]) if re.fullmatch("#[1-9][0-9]{0,8}", name) else None


def _locate(name: str, header: Sequence[str]) -> int:
    if number := number_of(name):
        if number > len(header):
            raise FPEError(f"there is no column {name}: the file has {len(header)}. Check it, and --delimiter.")
        return number - 1
    found = [position for position, cell in enumerate(header) if fold(cell) == fold(name)]
    if not found:
        raise missing_column(name, header)
    if len(found) > 1:
        raise FPEError(
            f"{len(found)} columns are named {name!r}. Choose by number, with --column '#{found[0] + 1}=FORMAT' or "
            f"'#{found[1] + 1}=FORMAT' or both, and for CSV give --header-line."
        )
    return found[0]


def missing_column(name: str, candidates: Sequence[str]) -> FPEError:
    """A file with no header has data for `candidates`, so only a very close one is shown, and only among words."""
    is_data = any(re.match(r"[-+(]?\d|.*@", cell) for cell in candidates)
    advice = "" if is_data else suggest(fold(name), map(fold, candidates), cutoff=0.75)
    return FPEError(
        f"there is no column {name!r}.{advice} Check the name; for CSV, also --header-line, --delimiter and --encoding."
    )


def _read_specs(columns: list[str], config: str | None, defaults: dict[str, str]) -> list[ColumnSpec]:
    if re.search("[\ud800-\udfff]", "".join([*columns, *defaults.values()])):
        raise FPEError("an argument is not valid text in this terminal's encoding. Put it in a config file instead.")
    specs = [] if config is None else parse_config(read_toml(config, "the config file"), defaults)
    for column in columns:
        name, _, format = column.rpartition("=")
        if not name.strip():
            raise FPEError("--column takes NAME=FORMAT, such as --column card=card.")
        if format not in PLAIN_FORMATS:
            raise FPEError(
                f"column {name!r} has no such format.{suggest(format, PLAIN_FORMATS)} "
                f"Choose from {', '.join(PLAIN_FORMATS)}, or use --config for the others."
            )
        specs.append(parse_column(name, {"format": format}, defaults))
    for count, spec in enumerate(specs):
        if fold(spec.name) in [fold(other.name) for other in specs[:count]]:
            raise FPEError(f"column {spec.name!r} is chosen twice. Choose it once.")
    return specs


def _as_recorded(spec: ColumnSpec, recorded: list[ColumnSpec]) -> ColumnSpec:
    for known in recorded:
        if fold(known.name) == fold(spec.name) and known.gives_tokens_of(spec):
            return known
    raise FPEError(
        f"the record does not say that column {spec.name!r} was encrypted that way. "
        "Leave out --column, --config and --format, or see the record with fpe info."
    )


def _with_settings(spec: ColumnSpec, settings: dict[str, str]) -> ColumnSpec:
    """Changes only those that its format has."""
    return replace(spec, settings={name: settings.get(name, value) for name, value in spec.settings.items()})
