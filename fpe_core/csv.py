"""Finds the chosen cells in UTF-8 CSV, and puts tokens in their places. No other byte changes.

This is the pure backend's scanner. native/files/csv.pyx is its twin.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal, NamedTuple, TypeAlias

Flaw: TypeAlias = Literal["", "width", "unclosed quote", "text after quote"]

_LEADING = re.compile(rb"(?:[ \t]|\xc2\xa0)*+")


@dataclass(frozen=True)
class Grid:
    delimiter: bytes  # empty for a plain list, which has no quoting either
    width: int  # the cells in a row that is not blank, or zero for any number
    positions: tuple[int, ...]  # of the chosen cells, rising


class Cell(NamedTuple):
    """A value's bytes, without the quotes and spaces around it."""

    start: int
    end: int
    is_quoted: bool = False
    has_tail: bool = False  # text follows its closing quote

    def text(self, data: bytes) -> str:
        text = data[self.start : self.end].decode("utf-8", "surrogateescape")
        return text.replace('""', '"') if self.is_quoted else text


class Record(NamedTuple):
    cells: list[Cell]
    end: int  # past its line end
    flaw: Flaw

    @property
    def is_blank(self) -> bool:
        return not any(cell.start < cell.end or cell.has_tail for cell in self.cells)


class Rows:
    """The whole records at the start of some data, up to the first flawed one. Blank rows do not count."""

    def __init__(self, data: bytes, grid: Grid, at_end: bool) -> None:
        self._data = data
        self._cells: list[list[Cell]] = []
        self.used = 0
        self.flaw: Flaw = ""
        for record in read_records(data, grid.delimiter, at_end):
            chosen = [record.cells[at] if at < len(record.cells) else Cell(0, 0) for at in grid.positions]
            self.flaw = record.flaw or ("text after quote" if any(cell.has_tail for cell in chosen) else "")
            if not self.flaw and not record.is_blank and grid.width not in (0, len(record.cells)):
                self.flaw = "width"
            if self.flaw:
                break
            if not record.is_blank:
                self._cells.append(chosen)
            self.used = record.end
        self.count = len(self._cells)
        self.lines = count_lines(data[: self.used])
        self.columns = [[row[k].text(data) or None for row in self._cells] for k in range(len(grid.positions))]

    def offset(self, row: int, column: int) -> int:
        return self._cells[row][column].start

    def join(self, tokens: Sequence[list[str | None] | None]) -> bytes:
        """A column of None stays as it is, and a token of None empties its cell."""
        parts: list[bytes] = []
        done = 0
        for row, cells in enumerate(self._cells):
            for cell, column in zip(cells, tokens, strict=True):
                if column is not None and cell.start < cell.end:
                    token = (column[row] or "").encode("utf-8", "surrogateescape")
                    parts += self._data[done : cell.start], token.replace(b'"', b'""') if cell.is_quoted else token
                    done = cell.end
        return b"".join([*parts, self._data[done : self.used]])


def count_lines(data: bytes) -> int:
    return data.count(b"\n") + data.count(b"\r") - data.count(b"\r\n")


def read_records(data: bytes, delimiter: bytes, at_end: bool) -> Iterator[Record]:
    """Stops before a record that more data could lengthen."""
    match_cell, at = _cell_pattern(delimiter).match, 0
    while at < len(data):
        cells: list[Cell] = []
        flaw: Flaw = ""
        while True:
            found = match_cell(data, at)
            assert found is not None
            at, is_quoted = found.end(), found["quoted"] is not None
            has_tail = is_quoted and _trim(data, *found.span("rest")) != (at, at)
            cells.append(Cell(*_trim(data, *found.span("quoted" if is_quoted else "rest")), is_quoted, has_tail))
            if is_quoted and not found["close"]:
                flaw = flaw or "unclosed quote"
            elif has_tail and count_lines(found["quoted"]):  # a stray quote may have swallowed whole rows
                flaw = flaw or "text after quote"
            if not (delimiter and data.startswith(delimiter, at)):
                break
            at += 1
        if not at_end and data[at : at + 2] in (b"", b"\r"):
            return
        at = min(at + 1 + data.startswith(b"\r\n", at), len(data))
        yield Record(cells, at, flaw)


@cache
def _cell_pattern(delimiter: bytes) -> re.Pattern[bytes]:
    opening = rb' *+"' if delimiter else rb"(?!)"
    return re.compile(
        rb'(?:%b(?P<quoted>(?:[^"]++|"")*+)(?P<close>"?))?(?P<rest>[^\r\n%b]*+)' % (opening, re.escape(delimiter))
    )


def _trim(data: bytes, start: int, end: int) -> tuple[int, int]:
    """Drops spaces, tabs and no-break spaces."""
    found = _LEADING.match(data, start, end)
    start = found.end() if found else start
    while start < end and (data[end - 1] in b" \t" or data.endswith(b"\xc2\xa0", start, end)):
        end -= 1 if data[end - 1] < 0x80 else 2
    return start, end
