"""Integers and dates between two bounds. A value's rank is its distance from the lower one."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

from ..columns.chunk import CellType, Storage
from ..errors import DomainTooSmallError, FPEError, InvalidValueError, in_row
from ..tweaks import ANY_TWEAK
from .ranks import Ranked
from .scalars import Scalar, open_date, open_integer

_MAX_BOUND_BITS = 4096


class Range:
    """Takes Python objects. The native backend sees each as a cell: its rank in little-endian bytes."""

    name: ClassVar[str]
    tweaks = ANY_TWEAK
    _BOUNDS: ClassVar[str]
    _COLUMN: ClassVar[str]

    def __init__(self, low: Any, high: Any) -> None:
        self.low, self.high = (self._open(bound).whole_steps(None) for bound in (low, high))
        if max(self.low.bit_length(), self.high.bit_length()) > _MAX_BOUND_BITS:
            raise FPEError(f"{self._BOUNDS} must each fit {_MAX_BOUND_BITS:,} bits. Use FF1.encrypt_int.")
        if self.low >= self.high:
            error = DomainTooSmallError if self.low == self.high else FPEError
            raise error(f"{self._BOUNDS} must be in order, and differ.")
        self.size = self.high - self.low + 1
        self.cell_size = self.size.bit_length() // 8 + 1

    def for_objects(self) -> Self:
        return self

    def for_cells(self, cells: CellType) -> "RangeOfItems | Self":
        if cells.storage is Storage.NULLS:
            return self
        if not cells.is_number or bool(cells.per_day) != (self.name == "date"):
            raise TypeError(f"this format needs a column of {self._COLUMN}. Convert the column first.")
        bits = 8 * cells.width
        least = -(1 << bits - 1) if cells.storage is Storage.SIGNED else 0
        self._require_room(Scalar(0, int, cells.per_day or 1, least + bool(cells.per_day), least + (1 << bits) - 1))
        return RangeOfItems(self, cells)

    def parse(self, value: object, row: int | None = None) -> Ranked:
        scalar = self._open(value, row)
        self._require_room(scalar, row)
        return self.rank(scalar, row)

    def rank(self, scalar: Scalar, row: int | None) -> Ranked:
        number = scalar.whole_steps(row)
        if not self.low <= number <= self.high:
            raise InvalidValueError(f"the value is outside {self._BOUNDS}. Tokens need other bounds for it.", row=row)
        return Ranked(number - self.low, self.size, b"", lambda rank: scalar.remake((self.low + rank) * scalar.step))

    def to_cells(self, values: list[Any]) -> list[Any]:
        """An invalid value becomes an empty cell, and one of a wrong type becomes no cell at all."""
        return [None if value is None else self._to_cell(value) for value in values]

    def from_cells(self, cells: list[Any], values: list[Any]) -> list[Any]:
        return [
            self._from_cell(cell, value) if cell else None if cell is None else value
            for cell, value in zip(cells, values, strict=True)
        ]

    def _to_cell(self, value: object) -> object:
        try:
            return self.parse(value).rank.to_bytes(self.cell_size, "little")
        except InvalidValueError:
            return b""
        except TypeError:
            return NotImplemented

    def _from_cell(self, cell: bytes, like: object) -> Any:
        scalar = self._open(like)
        return scalar.remake((self.low + int.from_bytes(cell, "little")) * scalar.step)

    def _require_room(self, scalar: Scalar, row: int | None = None) -> None:
        if not scalar.least <= self.low * scalar.step <= self.high * scalar.step <= scalar.most:
            message = f"the type is too narrow to hold every token between {self._BOUNDS}. Convert to a wider one."
            raise TypeError(in_row(row, message))

    def _open(self, value: object, row: int | None = None) -> Scalar:
        raise NotImplementedError


class Integer(Range):
    name = "integer"
    _BOUNDS = "low and high"
    _COLUMN = "integers"

    def _open(self, value: object, row: int | None = None) -> Scalar:
        return open_integer(value, row)

    def _to_cell(self, value: object) -> object:
        if type(value) is int and self.low <= value <= self.high:
            return (value - self.low).to_bytes(self.cell_size, "little")
        return super()._to_cell(value)

    def _from_cell(self, cell: bytes, like: object) -> Any:
        return self.low + int.from_bytes(cell, "little") if type(like) is int else super()._from_cell(cell, like)


class Date(Range):
    """Its numbers are days since 1970-01-01."""

    name = "date"
    _BOUNDS = "first and last"
    _COLUMN = "dates, or of timestamps with no time zone"

    def _open(self, value: object, row: int | None = None) -> Scalar:
        return open_date(value, row)


@dataclass(frozen=True)
class RangeOfItems:
    """Takes the raw items of one column, whose type is known to be wide enough."""

    range: Range
    cells: CellType
    tweaks = ANY_TWEAK

    def parse(self, value: Any, row: int | None = None) -> Ranked:
        return self.range.rank(Scalar(value, int, self.cells.per_day or 1), row)
