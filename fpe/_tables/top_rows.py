"""The first rows of a CSV file, any of which may be its header."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from fpe_core.errors import FPEError
from fpe_core.files.cells import decode
from fpe_core.files.csv import MOST_CELLS, read_records
from fpe_core.files.escapes import Syntax
from fpe_core.files.spans import count_lines

from .names import fold, is_name

_PLAIN_LINE = re.compile(rb'([^"\r\n]*+)(?:\r\n|\r|\n)')
NUMBER = re.compile(r"[-+(]?\d")

Names: TypeAlias = Mapping[str, Sequence[str]]  # each with those of the columns that it could start in, longest last


@dataclass(repr=False)
class Header:
    delimiter: str
    line: int  # from 1; zero if the file has none, and the cells are empty
    cells: list[str]
    end: int  # where the rows to be changed start
    widest_above: int = 0  # the most cells that any row above it fills
    tails: Collection[int] = ()  # the cells in which text follows a closing quote
    is_spaced: bool = False  # a space follows each delimiter
    may_be_values: bool = False  # then no message shows its cells
    filled: int = field(init=False)
    places: dict[str, int] = field(init=False)

    def __post_init__(self) -> None:
        self.filled = len(self.cells) - self.cells.count("")
        self.places = {fold(cell): place for place, cell in enumerate(self.cells)}

    @property
    def has_only_names(self) -> bool:
        cells = list(filter(None, self.cells))
        return all(map(is_name, cells)) and not all(map(NUMBER.match, cells))

    def matches(self, names: Names) -> dict[str, int]:
        """The place of each name's column, or of the column that its path starts in."""
        return {name: self.places[start] for name in names for start in names[name] if start in self.places}


def with_starts(names: list[str], rows: list[Header]) -> Names:
    """A path goes into a column only if no line has it as a whole name."""
    starts = {}
    for name in names:
        whole, cuts = fold(name), [cut.start() for cut in re.finditer(r"\.|\[\]", name)]
        cuts = [] if cuts and any(whole in row.places for row in rows) else cuts
        starts[name] = [*filter(None, (fold(name[:cut]) for cut in cuts)), whole]
    return starts


def top_rows(data: bytes, start: int, syntax: Syntax, at_end: bool) -> Iterator[Header]:
    """Ends at the first flaw."""
    delimiter, line, widest = decode(syntax.delimiter), 1 + bool(start), 0
    while start < len(data):
        tails = []
        plain = None if syntax.escape else _PLAIN_LINE.match(data, start)
        if plain and plain[1].count(syntax.delimiter) < MOST_CELLS:  # far quicker, which a folder of small files needs
            cells, end = [cell.strip(" \t\xa0") for cell in decode(plain[1]).split(delimiter)], plain.end()
        else:
            record = next(read_records(data, syntax, at_end, start), None)
            if record and record.flaw == "too wide" and line == 1:
                raise FPEError(f"line 1: the row is over the limit of {MOST_CELLS:,} cells. Check the line ends.")
            if not record or record.flaw:
                return
            cells, end = [cell.text(data, syntax) for cell in record.cells], record.end
            tails = [place for place, cell in enumerate(record.cells) if cell.has_tail]
        is_spaced = data.count(syntax.delimiter + b" ", start, end) >= len(cells) - 1
        yield (row := Header(delimiter, line, cells, end, widest, tails, is_spaced))
        line, widest, start = line + count_lines(data[start:end]), max(widest, row.filled), end
