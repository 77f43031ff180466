"""Describes an Arrow column, through the C data interface and without any Arrow library."""

import ctypes
from ctypes import POINTER, c_char_p, c_int, c_int64, c_void_p
from typing import Any

from .chunk import ArrowType, CellType, Chunk, Storage, arrow_cell_type

_Release = ctypes.CFUNCTYPE(None, c_void_p)
_Get = ctypes.CFUNCTYPE(c_int, c_void_p, c_void_p)
_capsule_pointer = ctypes.PYFUNCTYPE(c_void_p, ctypes.py_object, c_char_p)(("PyCapsule_GetPointer", ctypes.pythonapi))

_BUFFER_COUNTS = {Storage.OFFSETS: 3, Storage.VIEWS: 3}  # at least; other kinds of storage have two


class _Schema(ctypes.Structure):
    _fields_ = (
        ("format", c_char_p),
        ("name", c_void_p),
        ("metadata", c_void_p),
        ("flags", c_int64),
        ("n_children", c_int64),
        ("children", c_void_p),
        ("dictionary", c_void_p),
        ("release", _Release),
        ("private_data", c_void_p),
    )


class _Array(ctypes.Structure):
    _fields_ = (
        ("length", c_int64),
        ("null_count", c_int64),
        ("offset", c_int64),
        ("n_buffers", c_int64),
        ("n_children", c_int64),
        ("buffers", POINTER(c_void_p)),
        ("children", c_void_p),
        ("dictionary", c_void_p),
        ("release", _Release),
        ("private_data", c_void_p),
    )


class _Stream(ctypes.Structure):
    _fields_ = (
        ("get_schema", _Get),
        ("get_next", _Get),
        ("get_last_error", c_void_p),
        ("release", _Release),
        ("private_data", c_void_p),
    )


class _Received:
    """A structure that a stream fills and that we must release."""

    def __init__(self, structure: Any, get: Any, stream: int) -> None:
        self.structure = structure
        self.address = ctypes.addressof(structure)
        if code := get(stream, self.address):
            # The producer's own message is left out: it may quote a value.
            raise OSError(code, "the Arrow stream failed. Read it with its own library to see why.")

    def __del__(self) -> None:
        if self.structure.release:
            self.structure.release(self.address)


def import_arrow(column: Any) -> tuple[ArrowType, list[Chunk]]:
    if hasattr(column, "__arrow_c_stream__"):
        return _import_stream(column.__arrow_c_stream__())
    schema, array = column.__arrow_c_array__()
    arrow_type = _read_type(_Schema.from_address(_capsule_pointer(schema, b"arrow_schema")))
    structure = _Array.from_address(_capsule_pointer(array, b"arrow_array"))
    return arrow_type, [_read_chunk(arrow_type, structure, array)]


def inconsistent(cause: str) -> ValueError:
    return ValueError(f"the Arrow column is inconsistent: {cause}. Check it with its library's validation.")


def _import_stream(capsule: object) -> tuple[ArrowType, list[Chunk]]:
    address = _capsule_pointer(capsule, b"arrow_array_stream")
    stream = _Stream.from_address(address)
    if not stream.release:
        raise inconsistent("its stream was already consumed")
    schema = _Received(_Schema(), stream.get_schema, address)
    arrow_type = _read_type(schema.structure)
    chunks = []
    while (array := _Received(_Array(), stream.get_next, address)).structure.release:
        chunks.append(_read_chunk(arrow_type, array.structure, array))
    return arrow_type, chunks


def _read_type(schema: _Schema) -> ArrowType:
    if not schema.release or not schema.format:
        raise inconsistent("its schema was already consumed")
    arrow_format = schema.format.decode("latin-1")
    cells = arrow_cell_type(arrow_format)
    if not schema.dictionary:
        return ArrowType(arrow_format)
    entries = _read_type(_Schema.from_address(schema.dictionary))
    if not cells.is_integer or entries.index_format:
        raise TypeError("an Arrow dictionary needs integer indices and plain entries. Decode it first.")
    return ArrowType(entries.format, arrow_format)


def _read_chunk(arrow_type: ArrowType, array: _Array, owner: object) -> Chunk:
    if not array.release:
        raise inconsistent("its array was already consumed")
    if arrow_type.index_format is None:
        return _read_plain(arrow_type.cells, array, owner)
    if not array.dictionary:
        raise inconsistent("its dictionary is missing")
    chunk = _read_plain(arrow_type.indices, array, owner)
    chunk.dictionary = _read_plain(arrow_type.cells, _Array.from_address(array.dictionary), owner)
    return chunk


def _read_plain(cells: CellType, array: _Array, owner: object) -> Chunk:
    length, offset = array.length, array.offset
    if length < 0 or offset < 0:
        raise inconsistent("its length or offset is negative")
    if cells.storage is Storage.NULLS or length == 0:
        return Chunk(cells, length, items=0, stride=0)
    if array.n_buffers < _BUFFER_COUNTS.get(cells.storage, 2) or not array.buffers:
        raise inconsistent("a buffer is missing")
    validity, items, *rest = (address or 0 for address in array.buffers[: array.n_buffers])

    buffers: tuple[tuple[int, int], ...] = ()
    if items and cells.storage is Storage.OFFSETS:
        # The interface does not give the data's size. The last offset stands for it.
        offset_type = ctypes.c_int32 if cells.width == 4 else c_int64
        buffers = ((rest[0], offset_type.from_address(items + (offset + length) * cells.width).value),)
    elif cells.storage is Storage.VIEWS and len(rest) > 1:
        *data, sizes = rest
        if not sizes:
            raise inconsistent("a buffer is missing")
        buffers = tuple(zip(data, (c_int64 * len(data)).from_address(sizes), strict=True))
    if (cells.width and not items) or any(size < 0 or (size and not address) for address, size in buffers):
        raise inconsistent("a buffer is missing or has a negative size")

    validity = validity if array.null_count else 0
    return Chunk(cells, length, items, cells.width, offset, validity, buffers, owner=owner)
