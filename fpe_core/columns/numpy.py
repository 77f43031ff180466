"""Describes, reads and fills one-dimensional NumPy arrays, without importing NumPy."""

import sys
from typing import Any

from .batches import OBJECT_BATCH_ROWS, Column, column_of_chunks, column_of_lists
from .chunk import CellType, Chunk, Storage

STORAGES = {
    "S": Storage.NUMPY_BYTES,
    "U": Storage.NUMPY_UCS4,
    "T": Storage.NUMPY_STRINGS,
    "V": Storage.FIXED,
    "i": Storage.SIGNED,
    "u": Storage.UNSIGNED,
}


def describe_numpy(array: Any) -> Chunk | None:
    """None for an array that only NumPy itself can read."""
    dtype = array.dtype
    if dtype.kind not in STORAGES or not dtype.isnative or not array.flags.aligned:
        return None
    if dtype.kind == "T":
        # The native backend calls NumPy 2's string functions. A text sentinel marks nulls by equality.
        knows_functions = sys.modules["numpy"].__version__.startswith("2.")
        if not knows_functions or isinstance(getattr(dtype, "na_object", None), str):
            return None
    cells = CellType(STORAGES[dtype.kind], dtype.itemsize, is_text=dtype.kind in "UT")
    return Chunk(cells, len(array), array.ctypes.data, array.strides[0], owner=array, is_numpy=True)


def column_of_numpy(array: Any, chunk: Chunk | None) -> Column:
    # NumPy would make a str that breaks Python's own functions.
    if array.dtype.kind == "U" and array[:, None].view(array.dtype.byteorder + "u4").max(initial=0) > sys.maxunicode:
        raise ValueError("the NumPy array holds a number that is no code point. Check its byte order and its source.")
    if chunk is not None:
        return column_of_chunks([chunk])
    starts = range(0, len(array), OBJECT_BATCH_ROWS)
    return column_of_lists((numpy_cells(array[start : start + OBJECT_BATCH_ROWS]) for start in starts), len(array))


def numpy_cells(array: Any) -> list[Any]:
    cells: list[Any] = array.tolist()
    if not hasattr(array.dtype, "na_object"):
        return cells
    null = array.dtype.na_object
    if isinstance(null, str):
        return [None if cell == null else cell for cell in cells]
    return [cell if isinstance(cell, str) else None for cell in cells]


def store_in_numpy(array: Any, first_row: int, cells: list[Any]) -> None:
    if hasattr(array.dtype, "na_object"):
        null = array.dtype.na_object
        if isinstance(null, str) and null in cells:
            raise ValueError(
                f"row {first_row + cells.index(null)}: the result equals the array's na_object, and would be lost "
                "as a null. Use StringDType(na_object=None)."
            )
        cells = [null if cell is None else cell for cell in cells]
    array[first_row : first_row + len(cells)] = cells
