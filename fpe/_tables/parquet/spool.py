"""Holds a row group's new pages until the last is made, since each chunk must lie in one piece."""

import os
from collections.abc import Iterator
from typing import IO, Any, BinaryIO

from .source import Span

_MOST_IN_MEMORY = 1 << 25


class Spool:
    def __init__(self, output: BinaryIO | None) -> None:
        name = getattr(output, "name", None)
        is_file = isinstance(name, str | bytes) and os.path.isfile(name)
        # After decryption it holds plaintext, which should stay on the output's disk.
        self._folder = os.path.dirname(os.path.realpath(os.fsdecode(name))) if name and is_file else None
        self._file: IO[bytes] | None = None
        self._size = 0

    def put(self, data: Any) -> bytes | Span:
        """Gives what `get` takes."""
        self._size += len(data)
        if self._size <= _MOST_IN_MEMORY:
            return bytes(data)  # the buffer that it is a slice of may be twice as large
        if not self._file:
            import tempfile

            self._file = tempfile.TemporaryFile(prefix=".fpe-", suffix=".tmp", dir=self._folder)  # noqa: SIM115
        return Span(self._file.tell(), self._file.write(data))

    def get(self, pieces: list[bytes | Span]) -> Iterator[bytes]:
        for piece in pieces:
            if isinstance(piece, Span):
                assert self._file
                self._file.seek(piece.start)
                yield self._file.read(piece.size)
            else:
                yield piece

    def clear(self) -> None:
        file, self._file, self._size = self._file, None, 0
        if file:
            file.close()
