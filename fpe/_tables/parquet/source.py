"""The input file, read by position."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from .arrow import pa
from .errors import damaged

_BLOCK_BYTES = 1 << 20


class Span(NamedTuple):
    start: int
    size: int


NOWHERE = Span(0, 0)


class Source:
    def __init__(self, path: str) -> None:
        self.file = pa.OSFile(os.fsencode(path))  # a name need not be UTF-8, and is never a URL
        self.size: int = self.file.size()

    def read(self, start: int, size: int) -> bytes:
        data: bytes = self.file.read_at(size, start) if 0 <= start <= start + size <= self.size else b""
        if len(data) != size:
            raise damaged("a part of it is missing")
        return data

    def peek(self, start: int) -> bytes:
        """Enough for the header of a dictionary page or a Bloom filter."""
        return self.read(start, max(min(256, self.size - start), 1))

    def blocks(self, span: Span) -> Iterator[bytes]:
        for done in range(0, span.size, _BLOCK_BYTES):
            yield self.read(span.start + done, min(_BLOCK_BYTES, span.size - done))
