"""Where a text file's output goes."""

import hashlib
from concurrent.futures import Future, ThreadPoolExecutor

from .compression import compressor
from .output import Output

_WORTH_A_THREAD = 1 << 18


class Sink:
    """Hashes, compresses and writes one block on its own thread while the next is read."""

    def __init__(self, output: Output) -> None:
        self._output = output
        self._hash = hashlib.sha256()
        self._compressor = compressor(output.compression) if output.compression else None
        self._thread = ThreadPoolExecutor(1, "fpe")
        self._writing: Future[None] | None = None

    def write(self, data: bytes) -> None:
        self._wait()
        # A pipe may block, and a signal interrupts only the main thread.
        if self._output.takes_record and len(data) >= _WORTH_A_THREAD:
            self._writing = self._thread.submit(self._write, data)
        else:
            self._write(data)

    def finish(self) -> str:
        """Gives the SHA-256 of the uncompressed bytes."""
        self._wait()
        if self._compressor:
            self._output.file.write(self._compressor.flush())
        return self._hash.hexdigest()

    def close(self) -> None:
        self._thread.shutdown()

    def _wait(self) -> None:
        if self._writing:
            self._writing.result()

    def _write(self, data: bytes) -> None:
        if self._output.takes_record:
            self._hash.update(data)
        self._output.file.write(self._compressor.compress(data) if self._compressor else data)
