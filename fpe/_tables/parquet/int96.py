"""Spark's INT96 timestamps. No Arrow type has both their years and their nanoseconds, so they are read as bytes."""

from array import array
from struct import Struct
from typing import Any

from .arrow import bytes_of, pa, to_numbers

WIDTH = 12
_CELL = Struct("<qi")  # the nanosecond of the day, and the Julian day
_EPOCH = 2_440_588
_DAY = 86_400 * 10**9
_LATEST = (1 << 63) - 1


def to_timestamps(cells: Any) -> Any:
    """In microseconds. The cells are no slice."""
    times = array("q", (_microseconds(_nanoseconds(*cell)) for cell in _CELL.iter_unpack(bytes_of(cells))))
    return pa.Array.from_buffers(pa.timestamp("us"), len(cells), [cells.buffers()[0], pa.py_buffer(times)])


def from_timestamps(times: Any, old_cells: Any) -> Any:
    """Moves each old cell by as much as its timestamp has moved, so that one which was kept keeps its bytes."""
    times, data = pa.concat_arrays([times]), bytearray()
    for new, cell in zip(to_numbers(times), _CELL.iter_unpack(bytes_of(old_cells)), strict=True):
        old = _nanoseconds(*cell)
        shift = new - _microseconds(old)
        day, nanosecond = divmod(old + 1000 * shift, _DAY)
        data += _CELL.pack(nanosecond, _wrap(day + _EPOCH)) if shift else _CELL.pack(*cell)
    return pa.Array.from_buffers(old_cells.type, len(times), [times.buffers()[0], pa.py_buffer(data)])


def _nanoseconds(nanosecond: int, day: int) -> int:
    return (day - _EPOCH) * _DAY + nanosecond


def _microseconds(nanoseconds: int) -> int:
    """Odd if digits were cut, so that a moment after midnight does not pass for a date."""
    whole, rest = divmod(nanoseconds, 1000)
    return max(-_LATEST, min(whole | bool(rest), _LATEST))


def _wrap(day: int) -> int:
    """The bytes under a null are anything."""
    return (day + (1 << 31)) % (1 << 32) - (1 << 31)
