"""A text file as UTF-8, a block at a time. What a scan leaves of one block starts the next."""

from typing import NamedTuple

from fpe_core.files.spans import count_lines

from .encodings import Decoder
from .table import BadPlace

BLOCK_SIZE = 1 << 20
LONGEST_RECORD = 1 << 24


class Block(NamedTuple):
    data: bytes
    line: int  # on which it starts

    def line_at(self, offset: int) -> int:
        return self.line + count_lines(self.data[:offset])


class Blocks:
    def __init__(self, source: Decoder, first_size: int) -> None:
        self._source = source
        self.data, self.line = source.read(first_size), 1

    @property
    def at_end(self) -> bool:
        return self._source.at_end

    @property
    def block(self) -> Block:
        return Block(self.data, self.line)

    def skip(self, size: int) -> None:
        self.data, self.line = self.data[size:], self.block.line_at(size)

    def advance(self, used: int, lines: int, advice: str) -> None:
        """A record that is still growing doubles its block, so it is scanned only a few times."""
        rest, self.line = self.data[used:], self.line + lines
        if len(rest) > LONGEST_RECORD:
            cause = f"a record is over the limit of {LONGEST_RECORD >> 20} MiB. {advice}"
            raise BadPlace(("line", self.line), None, cause)
        self.data = rest + self._source.read(min(max(BLOCK_SIZE, len(rest)), LONGEST_RECORD + 1 - len(rest)))
