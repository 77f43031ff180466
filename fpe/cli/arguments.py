"""The command line."""

import argparse
import re
from collections.abc import Sequence
from typing import Any, NoReturn

from .._registry import REGISTRY

PLAIN_FORMATS = [name for name, entry in REGISTRY.items() if entry.is_plain]
DELIMITERS = {",": ",", ";": ";", "tab": "\t", "|": "|"}

_EXAMPLES = {
    "keygen": ["fpe keygen -o fpe.key"],
    "encrypt": [
        "fpe encrypt customers.csv -o safe.csv --key-file fpe.key --column card=card --column name=text",
        "fpe encrypt customers.parquet -o safe.parquet --key-file fpe.key --config fpe.toml",
        "echo 4111111111111111 | fpe encrypt - -o - --key-file fpe.key --format card",
    ],
    "decrypt": ["fpe decrypt safe.csv -o back.csv --key-file fpe.key"],
    "rotate": [
        "fpe rotate safe.csv -o newer.csv --key-file fpe.key --new-key-file new.key",
        "fpe rotate old.csv -o new.csv --key-file a.key --config ff3.toml --new-key-file b.key --new-config ff1.toml",
    ],
    "info": ["fpe info", "fpe info safe.csv"],
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        super().error(re.sub("[0-9a-fA-F]{32,}", "(hidden: a key never goes in an argument)", message))


def parse_arguments(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = _Parser(
        prog="fpe",
        description="Encrypt columns of CSV and Parquet files to tokens of the same format, and back.",
        **_style([examples[0] for examples in _EXAMPLES.values()]),
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def add(name: str, summary: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary, **_style(_EXAMPLES[name]))

    keygen = add("keygen", "write a new key, which only its owner can read")
    keygen.add_argument("-o", "--output", required=True, metavar="FILE", help="a new file, or - for standard output")
    _add_file_options(add("encrypt", "encrypt the chosen columns, and record how"))
    _add_file_options(add("decrypt", "decrypt the columns that a file's record names, or the chosen ones"))
    rotate = add("rotate", "move tokens to a new key or configuration, with no plaintext on disk")
    _add_file_options(rotate)
    new = rotate.add_argument_group("what changes (the rest stays as it was)")
    new.add_argument("--new-key-file", metavar="FILE", help="the new key")
    new.add_argument("--new-column", action="append", default=[], metavar="NAME=FORMAT", help="a column's new format")
    new.add_argument("--new-config", metavar="FILE", help="new settings for the columns that it names")
    info = add("info", "show the version, backend and kernel, or what a file records")
    info.add_argument("input", nargs="?", metavar="FILE")

    options, unknown = parser.parse_known_args(arguments)
    if unknown:  # their values may be keys or data
        flags = [word.partition("=")[0] for word in unknown if re.match("--?[a-zA-Z]", word)]
        parser.error(f"unrecognized arguments: {' '.join(flags) or '(not shown)'}. See fpe {options.command} --help.")
    if options.command in ("encrypt", "decrypt", "rotate") and not options.output:
        if options.input != "-":
            parser.error("give the output with -o FILE, or -o - for standard output.")
        options.output = "-"
    return options


def _style(examples: list[str]) -> dict[str, Any]:
    epilog = "\n  ".join(["examples:", *examples])
    return {"epilog": epilog, "formatter_class": argparse.RawDescriptionHelpFormatter, "allow_abbrev": False}


def _add_file_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", metavar="FILE", help="CSV or Parquet, or - for standard input")
    parser.add_argument("-o", "--output", metavar="FILE", help="the output, or - for standard output")
    parser.add_argument("--force", action="store_true", help="replace the output if it exists")
    parser.add_argument("--key-file", metavar="FILE", help="the key; without this, the variable FPE_KEY")

    columns = parser.add_argument_group("columns")
    columns.add_argument(
        "--column",
        action="append",
        default=[],
        metavar="NAME=FORMAT",
        help=f"repeat for each column. NAME may be a number, such as '#3'. FORMAT is {', '.join(PLAIN_FORMATS)}",
    )
    columns.add_argument("--config", metavar="FILE", help="a TOML file, which reaches every format and setting")
    columns.add_argument("--format", metavar="FORMAT", help="the input is a plain list of such values, one a line")
    columns.add_argument(
        "--on-invalid",
        choices=["raise", "null", "keep"],
        help="stop at an invalid cell (the default), blank it, or keep it in clear",
    )
    columns.add_argument("--date-format", metavar="PATTERN", help="how dates are spelt, such as %%d/%%m/%%Y")

    csv = parser.add_argument_group("CSV (each is found from the file unless it is ambiguous)")
    csv.add_argument("--delimiter", choices=DELIMITERS, metavar="{',' ';' '|' tab}", help="what separates the cells")
    csv.add_argument("--encoding", metavar="NAME", help="utf-8, utf-16-le, utf-16-be, windows-1252 or latin-1")
    csv.add_argument("--header-line", type=int, metavar="N", help="the line with the column names, or 0 for none")
    csv.add_argument(
        "--ragged", action="store_true", help="take rows with extra or missing cells, counted from the left"
    )
