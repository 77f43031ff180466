"""Finds rows of CSV that scan without a flaw, and yet would leave a chosen value in clear."""

import re
from collections.abc import Iterable

from fpe_core.files.cells import encode
from fpe_core.files.csv import CsvRows, Grid

from .blocks import Block
from .names import fold
from .report import Report
from .table import BadPlace
from .top_rows import Header, top_rows

_SWALLOWED = "a quoted cell takes in lines that look like rows, whose values would stay in clear."
_MOST_TRIED = 50  # lines of a block, since a name may be a common word


class RowChecks:
    def __init__(self, header: Header, grid: Grid, hidden: Iterable[int], report: Report) -> None:
        """`hidden` has the positions of the columns to be encrypted."""
        self._header, self._grid, self._report = header, grid, report
        self._names = {header.cells[position]: position for position in hidden if header.cells[position]}
        self._has_warned = False

    def check(self, rows: CsvRows, block: Block) -> None:
        for start, end in rows.suspects:
            self._check_quote(block.data[start:end], block, start)
        if self._names:
            self._check_headers(block, rows.used)

    def _check_quote(self, text: bytes, block: Block, start: int) -> None:
        """Two stray quotes in one column, such as ditto marks, make one cell of the rows between them."""
        delimiter = self._grid.syntax.delimiter
        bare, ends = text.strip(b" "), (delimiter, b"\r", b"\n")
        are_lone = (
            bare.startswith(ends) and bare.endswith(ends) and (bare.startswith(delimiter) or bare.endswith(delimiter))
        )
        if are_lone and not self._grid.is_ragged:
            advice = 'Write a quote that is a value as """". If it is one cell, --ragged takes it, in clear.'
            raise BadPlace(("line", block.line_at(start)), None, f"{_SWALLOWED} {advice}")
        if not self._has_warned and (are_lone or self._holds_rows(text, self._position(block.data, start))):
            self._has_warned = True
            self._report.warn(f"line {block.line_at(start)}: {_SWALLOWED} Check that its quotes are not stray ones.")

    def _position(self, data: bytes, start: int) -> int:
        """Of the quoted cell whose text starts there, in its line."""
        line_end = data.rfind(b"\n", 0, start)
        before = data[max(line_end, data.rfind(b"\r", line_end + 1, start)) + 1 : start - 1] + b"x"
        row = next(top_rows(before, 0, self._grid.syntax, at_end=True), None)
        return len(row.cells) - 1 if row else 0

    def _holds_rows(self, text: bytes, position: int) -> bool:
        """Its whole lines are rows, and its ends would complete theirs. Prose has a space after its commas."""
        delimiter, between = self._grid.syntax.delimiter, self._grid.width - 1
        first, *whole, last = re.split(rb"[\r\n]+", text)
        if len(whole) >= 3 and all(line.count(delimiter) == between for line in whole):
            return True
        in_prose = b"\n" if self._header.is_spaced else delimiter + b" "
        needs = [(first, between - position), (last, position), *((line, between) for line in whole)]
        return all(line.count(delimiter) - line.count(in_prose) >= least for line, least in needs)

    def _check_headers(self, block: Block, used: int) -> None:
        """Files that were joined end to end need not have their columns in one order."""
        data, word, at = block.data, encode(max(self._names, key=len)), 0
        for _ in range(_MOST_TRIED):
            if (found := data.find(word, at, used)) < 0:
                return
            start = max(data.rfind(b"\n", at, found), data.rfind(b"\r", at, found), at - 1) + 1
            start += 3 * data.startswith("\ufeff".encode(), start)
            line = re.compile(rb"[^\r\n]*+").match(data, start, used)
            at = line.end() if line else used
            row = next(top_rows(data[start:at], 0, self._grid.syntax, at_end=True), None)
            if row and self._is_other_header(row):
                cause = (
                    "the header comes again, with its columns in another order. Encrypt each part of the file alone."
                )
                raise BadPlace(("line", block.line_at(start)), None, cause)

    def _is_other_header(self, row: Header) -> bool:
        places = [row.places.get(fold(name), position) for name, position in self._names.items()]
        shared = row.places.keys() & self._header.places.keys() - {""}
        return places != list(self._names.values()) and 2 * len(shared) > row.filled
