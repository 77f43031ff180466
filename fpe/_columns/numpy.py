"""One-dimensional NumPy arrays."""

import sys
from dataclasses import dataclass
from functools import partial
from typing import Any

from fpe_core.columns.batches import Column, column_of_chunks
from fpe_core.columns.chunk import UNITS_PER_DAY, CellType, Chunk, Storage
from fpe_core.columns.numpy import STORAGES, column_of_numpy, describe_numpy, store_in_numpy
from fpe_core.seam import AnyDomain, ColumnJob, ListTarget, NumpyTarget

from .values import Values


@dataclass(frozen=True, repr=False)
class Numbers:
    """An array of integers or dates, and an array that marks its nulls."""

    items: Any
    nulls: Any


def unsupported(type_name: str) -> TypeError:
    return TypeError(
        f"a column must be text or binary, or for a range integers or dates, not {type_name}. Read it as text, as "
        "with dtype=str in pandas (or 'Int64' for formats.Integer): a number may already have lost digits or "
        "leading zeros."
    )


def open_values(values: Any, domain: AnyDomain, makes_nulls: bool) -> Values:
    numpy, dtype = sys.modules["numpy"], values.dtype
    if dtype.kind in "iuM":
        nulls = numpy.isnat(values) if dtype.kind == "M" else numpy.zeros(len(values), bool)
        opened = open_numbers(Numbers(values, nulls), domain)
        return opened._replace(wrap=lambda job: _fill_nulls(opened.wrap(job), dtype, makes_nulls))
    if dtype.kind not in "USTO":
        raise unsupported(dtype.name)
    cells = None if dtype.kind == "O" else CellType(STORAGES[dtype.kind], dtype.itemsize, is_text=dtype.kind != "S")
    parser = domain.for_cells(cells) if cells else domain.for_objects()
    if makes_nulls and dtype.kind in "US":
        dtype = numpy.dtype(object)
    elif parser.longest_token and dtype.kind in "US":
        dtype = numpy.promote_types(dtype, f"{dtype.kind}{parser.longest_token}")
    elif makes_nulls and dtype.kind == "T" and not hasattr(dtype, "na_object"):
        dtype = numpy.dtypes.StringDType(na_object=None, coerce=dtype.coerce)

    tokens = numpy.empty(len(values), dtype)
    source, sink = describe_numpy(values), describe_numpy(tokens)
    if source and sink:
        return Values(parser, column_of_numpy(values, source), NumpyTarget(sink), lambda _: tokens)
    return Values(parser, column_of_numpy(values, None), ListTarget(partial(store_in_numpy, tokens)), lambda _: tokens)


def open_numbers(numbers: Numbers, domain: AnyDomain) -> Values:
    numpy, source = sys.modules["numpy"], _describe_numbers(numbers)
    parser = domain.for_cells(source.cells)
    items = numpy.empty(source.length, source.owner[0].dtype)
    raw = items.view("int64") if source.cells.per_day else items
    sink = Chunk(source.cells, len(raw), raw.ctypes.data, raw.itemsize, owner=raw, is_numpy=True)
    result = Numbers(items, numpy.zeros(len(items), bool))

    def wrap(_: ColumnJob) -> Numbers:
        if source.cells.per_day:
            items[result.nulls] = "NaT"
        return result

    return Values(parser, column_of_chunks([source]), NumpyTarget(sink, result.nulls), wrap)


def open_tweaks(tweaks: Any, noun: str) -> Column:
    dtype = tweaks.items.dtype if isinstance(tweaks, Numbers) else tweaks.dtype
    if dtype.kind == "S":
        raise TypeError(
            f"NumPy's S type drops trailing zero bytes, so it cannot hold {noun}s. "
            "Pass a list of bytes, or a V array of the same width."
        )
    if dtype.kind not in "UTOViu" or dtype.names:
        raise TypeError(f"{noun}s must be binary, text or integers, not NumPy's {dtype.name}.")
    if isinstance(tweaks, Numbers):
        return column_of_chunks([_describe_numbers(tweaks)])
    return column_of_numpy(tweaks, describe_numpy(tweaks))


def _describe_numbers(numbers: Numbers) -> Chunk:
    """As Arrow would hold them, but for the stride."""
    numpy, dtype, per_day = sys.modules["numpy"], numbers.items.dtype, 0
    if dtype.kind == "M":
        unit, multiple = numpy.datetime_data(dtype)
        if unit not in UNITS_PER_DAY or multiple != 1:
            raise TypeError(f"a column of {dtype.name} does not count days. Convert it to datetime64[D].")
        per_day = UNITS_PER_DAY[unit]
    items = numbers.items.astype(dtype.newbyteorder("="), copy=False)
    cells = CellType(Storage.UNSIGNED if dtype.kind == "u" else Storage.SIGNED, dtype.itemsize, per_day=per_day)
    bitmap = numpy.packbits(~numbers.nulls, bitorder="little") if numbers.nulls.any() else None
    validity = 0 if bitmap is None else bitmap.ctypes.data
    return Chunk(cells, len(items), items.ctypes.data, items.strides[0], validity=validity, owner=(items, bitmap))


def _fill_nulls(result: Numbers, dtype: Any, makes_nulls: bool) -> Any:
    if dtype.kind == "M" or not makes_nulls:
        return result.items.astype(dtype, copy=False)
    objects = result.items.astype(object)
    objects[result.nulls] = None
    return objects
