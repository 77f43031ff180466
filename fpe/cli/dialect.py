"""Finds a CSV file's delimiter and header. What it cannot be sure of, it refuses."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import islice

from fpe_core.csv import count_lines, read_records
from fpe_core.errors import FPEError

from .arguments import DELIMITERS
from .job import fold, missing_column, number_of

_MOST_TITLE_ROWS = 100
_SEARCHED_SIZE = 1 << 20


@dataclass(frozen=True, repr=False)
class Header:
    delimiter: str
    line: int  # from 1; zero if the file has none, and the cells are those of its first row
    cells: list[str]
    end: int  # where the rows to be changed start
    widest_above: int = 0  # the most cells that any row above it fills

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))


def find_header(data: bytes, at_end: bool, names: list[str], delimiter: str | None, line: int | None) -> Header | None:
    """`data` is the start of the file. None means that it needs more."""
    stated = re.match(rb'"?sep=([,;\t|])"?[,;\t|]*(?:\r\n|\r|\n)', data, re.IGNORECASE)
    delimiters = [delimiter] if delimiter else [stated[1].decode()] if stated else list(DELIMITERS.values())
    wanted = {fold(name): name for name in names if not number_of(name)}
    if line is None and not wanted:
        raise FPEError("columns chosen by number need --header-line: the line with the column names, or 0 for none.")
    if line == 0 and wanted:
        raise FPEError("a file with no header has no names. Choose its columns by number, as in --column '#3=card'.")

    found: list[Header] = []
    seen: list[Header] = []
    needs_more, most = False, _MOST_TITLE_ROWS + (line or 0)
    if not at_end:  # a line that is still growing would be scanned in vain
        data = data[: max(data.rfind(b"\n"), data.rfind(b"\r", 0, -1)) + 1]
    for candidate in delimiters:
        rows = list(islice(_rows(data, at_end, candidate, stated.end() if stated else 0), most))
        tried = [row for row in rows if row.filled and line in (None, 0, row.line)][: None if line is None else 1]
        found += [row for row in tried if wanted.keys() <= set(map(fold, row.cells))]
        seen += tried
        needs_more |= not at_end and len(rows) < most
    if not found:
        if needs_more and (len(data) < _SEARCHED_SIZE or not seen):
            return None
        raise _not_found(seen, wanted, line)
    header = _choose(found)
    if line == 0:
        return Header(header.delimiter, 0, [""] * len(header.cells), stated.end() if stated else 0)
    if line is None and header.widest_above >= header.filled:
        raise FPEError(
            f"the column names are on line {header.line}, but a line above it looks like data, which would stay in "
            f"clear. If the lines above are titles, pass --header-line {header.line}."
        )
    for other in found:
        is_later = line is None and other.line > header.line
        if is_later and (other.filled > header.filled or _places(other, wanted) != _places(header, wanted)):
            raise FPEError(
                f"lines {header.line} and {other.line} could each be the header. Pass the right one as --header-line."
            )
    return header


def _places(header: Header, wanted: Collection[str]) -> list[tuple[int, str]]:
    return [(place, name) for place, name in enumerate(map(fold, header.cells)) if name in wanted]


def _not_found(seen: list[Header], wanted: dict[str, str], line: int | None) -> FPEError:
    if not seen:
        cause = f"line {line} has no header. Check --header-line" if line else "the file has no rows. Check it"
        return FPEError(f"{cause}, and look for a quote that is never closed.")
    names = {fold(cell) for row in seen for cell in row.cells}
    if missing := [name for folded, name in wanted.items() if folded not in names]:
        return missing_column(missing[0], max(seen, key=lambda row: (len(row.cells), -row.line)).cells)
    return FPEError("no one line has all the chosen columns' names. Check them, --header-line and --delimiter.")


def _choose(found: list[Header]) -> Header:
    first = [header for header in found if header.line == min(header.line for header in found)]
    split = [header for header in first if len(header.cells) > 1]
    if len(split) > 1:
        raise FPEError(f"line {split[0].line} splits at more than one kind of delimiter. Name it with --delimiter.")
    return (split or first)[0]


def _rows(data: bytes, at_end: bool, delimiter: str, start: int) -> Iterator[Header]:
    line, widest, done, rest = 1 + bool(start), 0, 0, data[start:]
    for record in read_records(rest, delimiter.encode(), at_end):
        if record.flaw:
            return
        row = Header(delimiter, line, [cell.text(rest) for cell in record.cells], start + record.end, widest)
        yield row
        line, widest, done = line + count_lines(rest[done : record.end]), max(widest, row.filled), record.end
