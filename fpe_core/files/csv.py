"""Finds the chosen cells in UTF-8 CSV."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Literal, NamedTuple, TypeAlias

from .cells import decode
from .escapes import Spelling, Syntax
from .spans import Span, Spans, count_lines

Flaw: TypeAlias = Literal["", "width", "unclosed quote", "text after quote", "too wide"]

MOST_CELLS = 100_000  # in a row
_LEADING = re.compile(rb"(?:[ \t]|\xc2\xa0)*+")


@dataclass(frozen=True)
class Grid:
    syntax: Syntax
    width: int  # the cells of the header
    positions: tuple[int, ...]  # of the chosen cells, rising
    is_ragged: bool = False  # otherwise a row that is not blank has that width
    nulls: tuple[bytes, ...] = ()  # as they are spelt


class Cell(NamedTuple):
    """A value's bytes, without the quotes and spaces around it."""

    start: int
    end: int
    is_quoted: bool = False
    has_tail: bool = False  # text follows its closing quote

    def text(self, data: bytes, syntax: Syntax) -> str:
        text = data[self.start : self.end]
        return decode(Spelling(text, syntax, self.is_quoted).value if self.is_quoted or syntax.escape else text)


class Record(NamedTuple):
    cells: list[Cell]
    end: int  # past its line end
    flaw: Flaw
    long_quotes: list[tuple[int, int]]  # the insides of those that span lines

    @property
    def is_blank(self) -> bool:
        return not any(cell.start < cell.end or cell.has_tail for cell in self.cells)


class CsvRows(Spans):
    """The whole records at the start of some data, up to the first flawed one. Blank rows do not count."""

    def __init__(self, data: bytes, grid: Grid, at_end: bool) -> None:
        super().__init__(data, grid.syntax)
        self._width = len(grid.positions)
        self.flaw: Flaw = ""
        self.flawed_width = 0
        self.widest = 0
        self.suspects: list[tuple[int, int]] = []  # long quotes with enough delimiters in them for a row
        for record in read_records(data, grid.syntax, at_end):
            cells = record.cells
            chosen = [cells[at] if at < len(cells) else Cell(cells[-1].end, cells[-1].end) for at in grid.positions]
            self.flaw = record.flaw or ("text after quote" if any(cell.has_tail for cell in chosen) else "")
            if not (self.flaw or record.is_blank or grid.is_ragged or len(cells) == grid.width):
                self.flaw, self.flawed_width = "width", len(cells)
            if self.flaw:
                break
            if not record.is_blank:
                for column, (start, end, is_quoted, _) in enumerate(chosen):
                    end = start if data[start:end] in grid.nulls else end
                    self._spans.append(Span(start, end, is_quoted, column, self.count))
                self.count, self.widest = self.count + 1, max(self.widest, len(cells))
            first = grid.syntax.delimiter[:1]
            self.suspects += [span for span in record.long_quotes if data.count(first, *span) >= grid.width - 1 > 0]
            self.used = record.end
        self.lines = count_lines(data[: self.used])


def read_records(data: bytes, syntax: Syntax, at_end: bool, at: int = 0) -> Iterator[Record]:
    """Stops before a record that more data could lengthen."""
    match_cell, delimiter = _cell_pattern(syntax).match, syntax.delimiter
    while at < len(data):
        record = Record([], 0, "", [])
        flaw: Flaw = ""
        while True:
            found = match_cell(data, at)
            assert found is not None
            at, is_quoted = found.end(), found["quoted"] is not None
            has_tail = is_quoted and _trim(data, *found.span("rest"), b"") != (at, at)
            span = found.span("quoted" if is_quoted else "rest")
            record.cells.append(Cell(*_trim(data, *span, syntax.escape), is_quoted, has_tail))
            if is_quoted and not found["close"]:
                flaw = flaw or "unclosed quote"
            elif is_quoted and count_lines(found["quoted"]):
                record.long_quotes.append(span)
                flaw = flaw or ("text after quote" if has_tail else "")  # a stray quote may have swallowed rows
            if not (delimiter and data.startswith(delimiter, at)):
                break
            if len(record.cells) == MOST_CELLS:
                yield record._replace(flaw="too wide")
                return
            at += len(delimiter)
        if not at_end and data[at : at + 2] in (b"", b"\r"):
            return
        at = min(at + 1 + data.startswith(b"\r\n", at), len(data))
        yield record._replace(end=at, flaw=flaw)


@cache
def _cell_pattern(syntax: Syntax) -> re.Pattern[bytes]:
    delimiter, escape = syntax.delimiter, re.escape(syntax.escape)
    escaped = b"|%b.?" % escape if escape else b""
    opening = b"(?!)" if not delimiter else b'"' if delimiter == b" " else b' *+"'
    if escape and delimiter == b"\t":  # COPY's text format has no quotes, so here only a whole cell can be in them
        opening += rb'(?=(?:[^"\t\r\n%b]++|%b[^\r\n]|"")*+" *+(?:[\t\r\n]|\Z))' % (escape, escape)
    first = re.escape(delimiter[:1])
    other = b"|(?!%b)%b" % (re.escape(delimiter), first) if len(delimiter) > 1 else b""
    quoted = rb'%b(?P<quoted>(?:[^"%b]++|""%b)*+)(?P<close>"?)' % (opening, escape, escaped)
    return re.compile(rb"(?:%b)?(?P<rest>(?:[^\r\n%b%b]++%b%b)*+)" % (quoted, first, escape, other, escaped), re.DOTALL)


def _trim(data: bytes, start: int, end: int, escape: bytes) -> tuple[int, int]:
    """Drops spaces, tabs and no-break spaces, but not one that is escaped."""
    found, whole = _LEADING.match(data, start, end), end
    start = found.end() if found else start
    while start < end and (data[end - 1] in b" \t" or data.endswith(b"\xc2\xa0", start, end)):
        end -= 1 if data[end - 1] < 0x80 else 2
    if escape and end < whole and (end - start - len(data[start:end].rstrip(escape))) % 2:
        end += 1 if data[end] < 0x80 else 2
    return start, end
