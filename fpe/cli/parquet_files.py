"""Changes the chosen columns of a Parquet file, a batch at a time."""

import json
import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import chain, islice
from typing import Any

from fpe_core.errors import FPEError

from .._extras import import_extra
from .changes import BadCell, Change
from .job import Job
from .messages import progress, say
from .output import Output
from .parquet_schema import RECORD_KEY, output_schema
from .record import write_record

_arrow = import_extra("pyarrow", "arrow")
_compute = import_extra("pyarrow.compute", "arrow")
_parquet = import_extra("pyarrow.parquet", "arrow")

_BATCH_ROWS = 1 << 17
_BATCH_BYTES = 1 << 23
_TEXT = (_arrow.string(), _arrow.large_string())
_VIEWS = {_arrow.string_view(): _arrow.large_string(), _arrow.binary_view(): _arrow.large_binary()}


def read_record(path: str) -> bytes | None:
    with _own_words(), _open(path) as file:
        record: bytes | None = (file.metadata.metadata or {}).get(RECORD_KEY)
    return record


def change_parquet(path: str, output: Output, job: Job) -> int:
    """Returns the number of rows."""
    with _own_words(), _open(path, _int96_unit(path)) as file:
        positions = job.locate(file.schema_arrow.names)
        record = write_record(job.key, job.encrypted) if job.encrypted and output.takes_record else None
        changes = {positions[change.name]: change for change in job.changes}
        _check_types(job, {name: file.schema_arrow.field(position).type for name, position in positions.items()})
        schema = output_schema(file.schema_arrow, changes, lambda names: _batches(file, names), record)
        # Reading finds a damaged column chunk. Asked about one first, pyarrow would abort the process.
        batches = _batches(file, None)
        batches = chain(list(islice(batches, 1)), batches)
        done, writing = 0, None
        with (
            _parquet.ParquetWriter(output.file, schema, **_writer_options(file, schema)) as writer,
            progress(file.metadata.num_rows, "row") as advance,
            ThreadPoolExecutor(1) as thread,
        ):
            for batch in batches:
                arrays = batch.columns
                columns = {name: arrays[position] for name, position in positions.items()}
                for position, change in changes.items():
                    arrays[position] = _change_column(change, columns, schema.field(position).type, done)
                if writing:
                    writing.result()
                writing = thread.submit(writer.write_batch, _arrow.RecordBatch.from_arrays(arrays, schema=schema))
                done += len(batch)
                advance(len(batch))
            if writing:
                writing.result()
    return done


@contextmanager
def _open(path: str, int96_unit: str = "ns") -> Iterator[Any]:
    with _arrow.OSFile(os.fsencode(path)) as source:  # a name need not be UTF-8, and is never a URL
        yield _parquet.ParquetFile(
            source, buffer_size=1 << 20, pre_buffer=False, coerce_int96_timestamp_unit=int96_unit
        )


def _int96_unit(path: str) -> str:
    """Spark's timestamps. Read as nanoseconds, those outside the years 1677 to 2262 would wrap round."""
    extremes = (_compute.min_max(times).as_py().values() for times in _int96_times(path, "us"))
    if all(abs(time or 0) < (1 << 63) // 1000 for pair in extremes for time in pair):
        return "ns"
    for coarse, fine in zip(_int96_times(path, "us"), _int96_times(path, "ns"), strict=True):
        if not _compute.multiply(coarse, 1000).equals(fine):  # both wrap alike
            raise FPEError(
                "the file's INT96 timestamps have both nanoseconds and years outside 1677 to 2262, which pyarrow "
                "cannot copy. Write the file again with timestamps in microseconds."
            )
    return "us"


def _int96_times(path: str, unit: str) -> Iterator[Any]:
    with _open(path, unit) as file:
        names = [leaf.path for leaf in file.schema if leaf.physical_type == "INT96"]
        for batch in _batches(file, names) if names else ():
            arrays = batch.columns
            while arrays:
                array = arrays.pop()
                if _arrow.types.is_struct(array.type):
                    arrays += array.flatten()
                elif _arrow.types.is_nested(array.type):
                    arrays.append(array.values)
                elif _arrow.types.is_timestamp(array.type):
                    yield array.view(_arrow.int64())


def _batches(file: Any, names: list[str] | None) -> Iterator[Any]:
    """One row group at a time, since pyarrow holds on to all that one reader has read."""
    for number in range(file.num_row_groups):
        group = file.metadata.row_group(number)
        rows = min(max(_BATCH_BYTES * group.num_rows // max(group.total_byte_size, 1), 1), _BATCH_ROWS)
        yield from file.iter_batches(rows, [number], names, use_threads=False)


def _check_types(job: Job, types: dict[str, Any]) -> None:
    for name, kind in types.items():
        if _arrow.types.is_nested(kind) or isinstance(kind, _arrow.BaseExtensionType):
            raise FPEError(f"column {name!r} has the type {kind}. Export it as text, integers or dates.")
    for change in job.changes:  # with no rows, only a type can be wrong
        _change_column(change, {name: _arrow.nulls(0, kind) for name, kind in types.items()}, types[change.name], 0)


def _change_column(change: Change, columns: dict[str, Any], result_type: Any, first_row: int) -> Any:
    # Few of pyarrow's functions take views.
    columns = {
        name: cells.cast(_VIEWS[cells.type]) if cells.type in _VIEWS else cells for name, cells in columns.items()
    }
    cells = columns[change.name]
    if _arrow.types.is_dictionary(cells.type):
        cells = cells.dictionary_decode()
    is_text, empty = cells.type in _TEXT, _empty_cells(cells)
    values = cells if empty is None else _compute.if_else(empty, None, cells)
    try:
        if is_text and any(side.spelling for side in change.sides):
            values.validate(full=True)  # broken text must not pass for a misspelt cell, which may be kept
        tokens = change.run(values, columns, is_text)
    except BadCell as bad:
        raise FPEError(f"row {first_row + bad.row + 1}, column {change.name!r}: {bad.cause}") from None
    tokens = tokens if empty is None else _compute.if_else(empty, cells, tokens)
    return (tokens.dictionary_encode() if _arrow.types.is_dictionary(result_type) else tokens).cast(result_type)


def _empty_cells(cells: Any) -> Any:
    """A mask, or None if there are none. They stay empty whatever the format, as in CSV."""
    if cells.type not in (*_TEXT, _arrow.binary(), _arrow.large_binary()):
        return None
    sizes = _compute.binary_length(cells)
    return _compute.equal(sizes, 0) if _compute.min(sizes).as_py() == 0 else None


def _writer_options(file: Any, schema: Any) -> dict[str, Any]:
    """As the input was written. Warns of a type that cannot be."""
    leaves = list(file.schema)
    options: dict[str, Any] = {
        "use_deprecated_int96_timestamps": any(leaf.physical_type == "INT96" for leaf in leaves),
        "store_decimal_as_integer": any(
            leaf.logical_type.type == "DECIMAL" and leaf.physical_type.startswith("INT") for leaf in leaves
        ),
        "use_compliant_nested_type": not any(".list.item" in leaf.path for leaf in leaves),
    }
    trial = _arrow.BufferOutputStream()
    _parquet.ParquetWriter(trial, schema, **options).close()
    written = list(_parquet.ParquetFile(trial.getvalue()).schema)  # pyarrow renames some nested columns
    for old, new in zip(leaves, written, strict=True):
        if _meaning(old) != _meaning(new):
            say(f"warning: column {old.path!r} keeps its values, but pyarrow cannot write its type {old.logical_type}.")
    if not file.num_row_groups:
        return options
    chunks = {leaf.path: file.metadata.row_group(0).column(number) for number, leaf in enumerate(written)}
    coded = {field.name for field in schema if _arrow.types.is_dictionary(field.type)}  # Polars 1 reads no plain one
    return options | {
        "use_dictionary": [path for path, chunk in chunks.items() if path in coded or _gains_by_dictionary(chunk)],
        "compression": {path: chunk.compression.replace("UNCOMPRESSED", "NONE") for path, chunk in chunks.items()},
    }


def _meaning(leaf: Any) -> object:
    """Writers differ in whether they mark a plain integer as one."""
    logical = json.loads(leaf.logical_type.to_json())
    return None if logical["Type"] in ("None", "Int") else (logical["Type"], logical.get("isAdjustedToUTC"))


def _gains_by_dictionary(chunk: Any) -> bool:
    """A large one would be built again for each of our smaller row groups, in vain."""
    return bool(chunk.has_dictionary_page and chunk.data_page_offset - chunk.dictionary_page_offset <= _BATCH_ROWS)


@contextmanager
def _own_words() -> Iterator[None]:
    """pyarrow's messages may quote a value."""
    try:
        yield
    except (_arrow.ArrowException, OSError, UnicodeError) as error:
        if isinstance(error, MemoryError) or getattr(error, "errno", None):
            raise
        raise FPEError(
            f"pyarrow could not copy this Parquet file ({type(error).__name__}). It may be damaged or cut short: "
            "read it with pyarrow to see why."
        ) from None
