"""Changes the chosen cells of a CSV file or a plain list, a block at a time."""

import hashlib
import os
import re
import unicodedata
from argparse import Namespace
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, BinaryIO

import fpe_core
from fpe_core.csv import Grid, Rows, count_lines, read_records
from fpe_core.errors import FPEError

from .arguments import DELIMITERS
from .changes import BadCell
from .dialect import Header, find_header
from .encodings import Transcoder, guess_encoding
from .job import Job, number_of
from .messages import counted, progress, say
from .output import Output
from .record import write_record

BLOCK_SIZE = 1 << 18
LONGEST_RECORD = 1 << 24


def change_csv(file: BinaryIO, output: Output, job: Job, options: Namespace, recorded: Mapping[str, Any]) -> int:
    """`recorded` is what the input's record says of it, if it has one. Returns the number of rows."""
    dialect = _dialect(file, options, recorded, job)
    size = os.fstat(file.fileno()).st_size if options.input != "-" else 0
    with progress(size or None, "B") as advance, ThreadPoolExecutor(1) as thread:
        rewrite = _Rewrite(
            Transcoder(file, dialect["encoding"], advance), _Sink(output, thread), job, dialect["ragged"]
        )
        header = rewrite.run(dialect["delimiter"], dialect["header_line"])
    encoding = rewrite.source.encoding or "utf-8"
    if rewrite.source.is_guess and encoding == "windows-1252":
        say("the file is not UTF-8, and was read as Windows-1252.")
    if header.widest_above:
        say(f"{counted(header.line - 1, 'line')} above the header stayed as before.")
    if job.encrypted and output.takes_record:
        found = {"encoding": encoding, "delimiter": header.delimiter, "header_line": header.line}
        output.record = write_record(
            job.key, job.encrypted, dialect | found | {"sha256": rewrite.sink.hash.hexdigest()}
        )
    return rewrite.count


def _dialect(file: BinaryIO, options: Namespace, recorded: Mapping[str, Any], job: Job) -> dict[str, Any]:
    """A flag comes first, and then the record. None is left to be found."""
    dialect = {name: recorded.get(name) for name in ("encoding", "delimiter", "header_line", "ragged")}
    if recorded:
        has_changed = hashlib.file_digest(file, "sha256").hexdigest() != recorded["sha256"]  # type: ignore[call-overload]
        file.seek(0)
        if has_changed:  # it may have been saved in another dialect
            say("warning: the file has changed since its record was written. An edited token will come out wrong.")
            dialect["encoding"] = None
            if not all(map(number_of, job.names)):
                dialect |= {"delimiter": None, "header_line": None}
    if options.header_line is not None and not 0 <= options.header_line < 1 << 31:
        raise FPEError("--header-line counts from 1, and 0 means that there is no header.")
    given = {
        "encoding": options.encoding,
        "delimiter": "" if options.format else DELIMITERS.get(options.delimiter),
        "header_line": options.header_line,
        "ragged": bool(options.ragged or dialect["ragged"]),
    }
    return dialect | {name: value for name, value in given.items() if value is not None}


class _Sink:
    """Hashes and writes one block on its thread while the next is encrypted."""

    def __init__(self, output: Output, thread: ThreadPoolExecutor) -> None:
        self.hash = hashlib.sha256()
        self.takes_record = output.takes_record
        self._file = output.file
        self._thread = thread
        self._writing: Future[None] | None = None

    def write(self, data: bytes) -> None:
        if self.takes_record:
            self.wait()
            self._writing = self._thread.submit(self._write, data)
        else:  # a pipe may block, and a signal interrupts only the main thread
            self._file.write(data)

    def wait(self) -> None:
        if self._writing:
            self._writing.result()

    def _write(self, data: bytes) -> None:
        self.hash.update(data)
        self._file.write(data)


class _Rewrite:
    def __init__(self, source: Transcoder, sink: _Sink, job: Job, is_ragged: bool) -> None:
        self.source = source
        self.sink = sink
        self.count = 0
        self._job = job
        self._is_ragged = is_ragged
        self._data = b""  # read, but not yet written
        self._line = 1  # on which that starts
        self._is_first_guess = source.is_guess and not sink.takes_record

    def run(self, delimiter: str | None, header_line: int | None) -> Header:
        header = Header("", 0, [""], 0) if delimiter == "" else None
        while header is None:
            self._read_more(max(BLOCK_SIZE, len(self._data)))
            header = find_header(self._data, self.source.at_end, self._job.names, delimiter, header_line)
        positions = self._job.locate(header.cells)
        _check_alphabets(self._job, header.delimiter)
        width = 0 if self._is_ragged else len(header.cells)
        grid = Grid(header.delimiter.encode(), width, tuple(sorted(set(positions.values()))))
        places = {name: grid.positions.index(position) for name, position in positions.items()}

        self.sink.write(self.source.mark)
        self._pass_on(self._data[: header.end], header.end, count_lines(self._data[: header.end]))
        while True:
            rows = fpe_core.backend.split_csv(self._data, grid, self.source.at_end)
            self._pass_on(self._change(rows, places), rows.used, rows.lines)
            self.count += rows.count
            if rows.flaw:
                raise FPEError(f"line {self._line}: {self._explain(rows.flaw, grid)}")
            if self.source.at_end:
                self.sink.wait()
                return header
            self._read_more(max(BLOCK_SIZE, len(self._data)))

    def _read_more(self, size: int) -> None:
        if len(self._data) > LONGEST_RECORD:
            raise FPEError(
                f"line {self._line}: a record is over the limit of {LONGEST_RECORD >> 20} MiB. "
                "Look for a quote that is never closed, from that line on."
            )
        self._data += self.source.read(min(size, LONGEST_RECORD + 1 - len(self._data)))

    def _change(self, rows: Rows, places: dict[str, int]) -> bytes:
        columns = {name: rows.columns[place] for name, place in places.items()}
        tokens: list[list[str | None] | None] = [None] * len(rows.columns)
        errors = []
        for change in self._job.changes:
            try:
                tokens[places[change.name]] = change.run(columns[change.name], columns)
            except BadCell as bad:
                is_broken = re.search("[\ud800-\udfff]", columns[change.name][bad.row] or "")
                cause = f"the cell is not valid {self.source.encoding}. Pass --encoding." if is_broken else bad.cause
                errors.append((rows.offset(bad.row, places[change.name]), change.name, cause))
        if errors:
            offset, name, cause = min(errors)
            raise FPEError(f"line {self._line + count_lines(self._data[:offset])}, column {name!r}: {cause}")
        return rows.join(tokens)

    def _pass_on(self, changed: bytes, used: int, lines: int) -> None:
        try:
            encoded = self.source.encode(changed)
        except UnicodeEncodeError as error:
            line = self._line + count_lines(error.object[: error.start].encode())
            raise FPEError(
                f"line {line}: a result has a character that {self.source.encoding} cannot hold. Save the file as "
                "UTF-8, or use an alphabet within its encoding."
            ) from None
        if self._is_first_guess and not encoded.isascii():
            self._is_first_guess = False
            if self.source.encoding == "windows-1252" and guess_encoding(encoded + b"\n") == "utf-8":
                raise FPEError("the output would pass for UTF-8. Give --encoding windows-1252, now and to read it.")
        self.sink.write(encoded)
        self._data, self._line = self._data[used:], self._line + lines

    def _explain(self, fault: str, grid: Grid) -> str:
        if fault == "unclosed quote":
            return "a quote that opens in this row is never closed. Close it, or double it inside quotes."
        if fault == "text after quote":
            return "text follows a closing quote, so the cell's end is unclear. Quote it all, doubling inner quotes."
        cells = len(next(read_records(self._data, grid.delimiter, at_end=True)).cells)
        return (
            f"the row has {counted(cells, 'cell')} where {grid.width} are expected, so a chosen value may be out of "
            "its column. Correct the row or --delimiter, or pass --ragged to count its cells from the left."
        )


def _check_alphabets(job: Job, delimiter: str) -> None:
    """Old tokens may start as formulas do, but they too must be found whole in their cells."""
    for change in job.changes:
        for side in change.sides:
            alphabet = getattr(side.cipher, "alphabet", "")
            has_sign = side is change.new and any(unicodedata.normalize("NFKC", s) in tuple("=+-@") for s in alphabet)
            if has_sign or any(s in f'"{delimiter}' or s.isspace() or not s.isprintable() for s in alphabet):
                raise FPEError(
                    f"column {change.name!r}: in CSV, a token of this alphabet could become a spreadsheet formula or "
                    'change its quoting. Leave out = + - @ ", the delimiter, spaces and control characters, or use '
                    "Parquet."
                )
