"""The codecs of integers and dates as Python objects, and as the items of a typed column."""

import datetime
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ..columns.chunk import CellType, Storage
from ..faults import Fault, fault, or_raise
from .ranges import Bounds, Codec
from .scalars import Scalar, open_date, open_integer


@dataclass(frozen=True)
class ObjectCodec:
    plain_type: type  # the native backend reads and makes objects of just this type by itself
    open: Callable[[Any], Scalar | Fault]
    column: str  # for errors: what a typed column must hold

    def read_bound(self, bound: object) -> int:
        return or_raise(or_raise(self.open(bound)).whole_steps())

    def read(self, cell: Any, bounds: Bounds) -> int | Fault:
        scalar = self.open(cell)
        return scalar if isinstance(scalar, Fault) else _lacks_room(scalar, bounds) or scalar.whole_steps()

    def write(self, number: int, like: Any) -> Any:
        scalar = or_raise(self.open(like))
        return scalar.remake(number * scalar.step)

    def for_cells(self, cells: CellType, bounds: Bounds) -> Codec:
        if cells.storage is Storage.NULLS:
            return self
        if not cells.is_number or bool(cells.per_day) != (self.plain_type is datetime.date):
            raise TypeError(f"this format needs a column of {self.column}. Convert the column first.")
        bits, codec = 8 * cells.width, ItemCodec(cells)
        least = -(1 << bits - 1) if cells.storage is Storage.SIGNED else 0
        limits = least + bool(cells.per_day), least + (1 << bits) - 1  # the least date is NaT
        or_raise(_lacks_room(Scalar(0, int, codec.step, *limits), bounds))
        return codec

    def longest(self, bounds: Bounds) -> int:
        return 0


@dataclass(frozen=True)
class ItemCodec:
    """For one column, whose type is known to be wide enough."""

    cells: CellType

    @property
    def step(self) -> int:
        return self.cells.per_day or 1

    def read(self, cell: int, bounds: Bounds) -> int | Fault:
        return Scalar(cell, int, self.step).whole_steps()

    def write(self, number: int, like: int) -> int:
        return number * self.step

    def for_cells(self, cells: CellType, bounds: Bounds) -> Codec:
        return self

    def longest(self, bounds: Bounds) -> int:
        return 0


INTEGERS = ObjectCodec(int, open_integer, "integers")
DAYS = ObjectCodec(datetime.date, open_date, "dates, or of timestamps with no time zone")  # since 1970-01-01


def _lacks_room(scalar: Scalar, bounds: Bounds) -> Fault | None:
    has_room = scalar.least <= bounds.low * scalar.step and bounds.high * scalar.step <= scalar.most
    return None if has_room else fault("narrow type", bounds=bounds.names)
