"""Judges by its shape whether a folder's text file is a table, since it may have none of the chosen names."""

import re
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from fpe_core.errors import FPEError

from .names import fold, is_name
from .report import Report
from .table import NotATable
from .top_rows import NUMBER, Header, Names


class Shape(NamedTuple):
    header: Header  # the first row that is mostly filled, and at least of the commonest width
    below: list[Header]
    is_first: bool

    @property
    def evenness(self) -> float:
        """The share of rows that are as wide as the header, or 0 if that has one cell."""
        width = len(self.header.cells)
        return (1 + sum(len(row.cells) == width for row in self.below)) / (1 + len(self.below)) * (width > 1)

    @property
    def is_even(self) -> bool:
        return self.evenness == 1 and bool(self.below)

    @property
    def is_grid(self) -> bool:
        cells = self.header.cells
        is_prose = any(re.search(r"[.!?:]$", cell) or len(cell.split()) > 4 for cell in cells)
        is_drawn = self.header.delimiter == "|" and not (cells[0] or cells[-1])  # as Markdown's tables are
        return self.is_even and not (is_prose or is_drawn)

    @property
    def has_clear_header(self) -> bool:
        """Some word in it stands over a value that is none, and the next row repeats none of its cells."""
        pairs = list(zip(self.header.cells, self.below[0].cells if self.below else (), strict=False))
        differs = any(_is_word(name) and cell and not _is_word(cell) for name, cell in pairs)
        return differs and not any(name == cell != "" for name, cell in pairs)

    @property
    def may_lack_header(self) -> bool:
        """Its first row could be people's names, or numbers."""
        return not self.has_clear_header and any(re.search(r"^[A-Z][^_]*[a-z]$| |^\d", c) for c in self.header.cells)


def shape_of(rows: list[Header]) -> Shape:
    width = max(Counter(len(row.cells) for row in rows).items(), key=lambda entry: entry[::-1])[0]
    wide = [at for at, row in enumerate(rows) if len(row.cells) >= width]
    at = next((at for at in wide if 2 * rows[at].filled >= width + (width > 2)), wide[0])
    return Shape(rows[at], rows[at + 1 :], at == 0)


def likely_splits(splits: list[list[Header]]) -> list[list[Header]]:
    """Takes the rows under each delimiter. One that gives every line the same width rules out those that do not."""
    return [rows for rows in splits if rows and (shape := shape_of(rows)).is_first and shape.is_even] or splits


def best_shape(splits: list[list[Header]]) -> Shape:
    if not any(splits):
        raise NotATable("empty, or text with no rows", "")
    shapes = [shape_of(rows) for rows in splits if rows]
    return max(shapes, key=lambda s: (s.evenness > 0, _has_only_words(s.header), s.evenness, len(s.header.cells)))


def names_present(rows: list[Header], names: Names, report: Report) -> Names:
    """Those on the line that has the most of them, and that could be a header."""
    best: dict[str, int] = {}
    for row in rows:
        found = row.matches(names)
        if len(found) > len(best) and not _is_data(row, found, rows, report):
            best = found
    return {name: names[name] for name in best}


def _is_data(row: Header, found: dict[str, int], rows: list[Header], report: Report) -> bool:
    """A value may be a word such as email. Then a header is above it, and other such words are below it."""
    alike = [other for other in rows if (other.delimiter, len(other.cells)) == (row.delimiter, len(row.cells))]
    least = max(row.filled - 1, min(len(row.cells), 2))
    if not any(other.line < row.line and other.filled >= least and _has_only_words(other) for other in alike):
        return False
    name, place = next(iter(found.items()))
    below = [other.cells[at] for other in alike if other.line > row.line for at in found.values() if other.cells[at]]
    if not all(map(_is_word, below)):
        return False
    repeats = any(other.cells != row.cells and other.cells[place] == row.cells[place] for other in alike)
    if repeats or all(cell.islower() for cell in below):
        return True
    if _has_only_words(row):
        return False
    if not any(cause.startswith("line ") for cause in report.warnings):
        report.warn(f"line {row.line} has the word {name!r}, taken as a value. If that is the header, it is in clear.")
    return True


def _is_word(cell: str) -> bool:
    return is_name(cell) and not NUMBER.match(cell)


def _has_only_words(row: Header) -> bool:
    return all(map(_is_word, filter(None, row.cells)))


def check_unchosen(shape: Shape, names: Names, listed: Collection[str]) -> None:
    """For a table that would be copied in clear, since no name is a cell of its header."""
    header = shape.header
    is_lone = len(header.cells) == 1
    if header.tails or (is_lone and header.cells[0].startswith(("#", "//", "--"))):
        raise NotATable("text with no header", "")
    splits_at_spaces = is_lone and {len(row.cells[0].split()) for row in shape.below} == {len(header.cells[0].split())}
    breaks = r"[^\w.()/-]" if splits_at_spaces else r"[^\w .()/-]|  "
    unlisted = header.places.keys() - set(map(fold, listed))
    words = {fold(word) for cell in header.cells if fold(cell) in unlisted for word in re.split(breaks, cell)}
    if any(start in words for starts in names.values() for start in starts):
        raise FPEError(
            "a chosen name is in the header, but not as a whole cell. Name the delimiter with --delimiter, or give "
            "that cell, as it is spelt, a format of its own, which may be keep."
        )
    if not header.has_only_names or (is_lone and not re.fullmatch(r"[\w .()/-]+", header.cells[0])):
        raise NotATable("text with no header", "")
