"""The codecs of integers and dates as text. A cell is read only if it would be written back the same."""

import datetime
import re
from functools import lru_cache
from typing import Any, Self

from ..columns.chunk import CellType
from ..domain import wrong_value_type
from ..errors import FPEError
from ..faults import Fault, fault
from .ranges import Bounds
from .scalars import EPOCH

_MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
MONTH_NAMES = {"%b": tuple(month[:3] for month in _MONTHS), "%B": _MONTHS}
# The part of a date that each field gives, its pattern, and how it is written.
_FIELDS = {
    "%Y": ("year", "[0-9]{4}", "{year:04}"),
    "%m": ("month", "[0-9]{2}", "{month:02}"),
    "%-m": ("month", "[1-9][0-9]?", "{month}"),
    "%b": ("month", "|".join(MONTH_NAMES["%b"]), "{name:.3}"),
    "%B": ("month", "|".join(_MONTHS), "{name}"),
    "%d": ("day", "[0-9]{2}", "{day:02}"),
    "%-d": ("day", "[1-9][0-9]?", "{day}"),
}


class Spelling:
    """Takes str, or bytes of UTF-8. A token may be longer or shorter than its value."""

    def read(self, cell: Any, bounds: Bounds) -> int | Fault:
        if not isinstance(cell, str | bytes):
            return wrong_value_type(cell)
        return self.read_text(cell if isinstance(cell, str) else cell.decode("utf-8", "surrogateescape"))

    def write(self, number: int, like: Any) -> Any:
        text = self.write_text(number)
        return text if isinstance(like, str) else text.encode()

    def for_cells(self, cells: CellType, bounds: Bounds) -> Self:
        if cells.is_number:
            raise fault("column of numbers").error()
        return self

    def read_text(self, text: str) -> int | Fault:
        raise NotImplementedError

    def write_text(self, number: int) -> str:
        raise NotImplementedError


class IntegerSpelling(Spelling):
    _PLAIN = re.compile("0|-?[1-9][0-9]{0,1999}")

    def read_text(self, text: str) -> int | Fault:
        return int(text) if self._PLAIN.fullmatch(text) else fault("integer spelling")

    def write_text(self, number: int) -> str:
        return str(number)

    def longest(self, bounds: Bounds) -> int:
        return max(len(str(bounds.low)), len(str(bounds.high)))


class DateSpelling(Spelling):
    """strftime's commonest fields, in English on every system."""

    def __init__(self, pattern: str) -> None:
        parts = re.findall("%-?.?|[^%]+", pattern, re.DOTALL)
        fields = [part for part in parts if part[0] == "%"]
        if sorted(_FIELDS.get(field, ("",))[0] for field in fields) != ["day", "month", "year"]:
            raise FPEError(
                "date_format must have %Y, one of %m, %-m, %b and %B, one of %d and %-d, and no other field. "
                "For a two-digit year, use the format digits."
            )
        if re.search(r"%-[dm](?:[0-9]|%[-Ymd])|(?:[0-9]|%[Ymd])%-", pattern) or pattern != pattern.strip():
            raise FPEError("date_format must have a separator on each side of %-m and %-d, and no space at its ends.")
        if re.search("[\ud800-\udfff]", pattern):
            raise FPEError("date_format is not valid text. Give it in UTF-8.")
        self.fields = tuple(fields)
        self.texts = tuple(re.split("%-?.", pattern))  # before each field, and after the last
        self._pattern = pattern
        self._month_names = next((MONTH_NAMES[field] for field in fields if field in MONTH_NAMES), ())
        self._reader = re.compile(
            "".join("(?P<{}>{})".format(*_FIELDS[part]) if part in _FIELDS else re.escape(part) for part in parts)
        )
        self._writer = "".join(
            _FIELDS[part][2] if part in _FIELDS else re.sub("([{}])", r"\1\1", part) for part in parts
        )
        self._longest = max(len(self._writer.format(year=1, month=10, day=10, name=name).encode()) for name in _MONTHS)
        self._read_again = lru_cache(1 << 16)(self._read)
        self._write_again = lru_cache(1 << 16)(self._write)

    def read_text(self, text: str) -> int | Fault:
        return self._read_again(text)

    def write_text(self, number: int) -> str:
        return self._write_again(number)

    def longest(self, bounds: Bounds) -> int:
        return self._longest

    def _read(self, text: str) -> int | Fault:
        if found := self._reader.fullmatch(text):
            month = self._month_names.index(found["month"]) + 1 if self._month_names else int(found["month"])
            try:
                return datetime.date(int(found["year"]), month, int(found["day"])).toordinal() - EPOCH
            except ValueError:
                pass
        return fault("date spelling", pattern=self._pattern)

    def _write(self, days: int) -> str:
        date = datetime.date.fromordinal(days + EPOCH)
        return self._writer.format(year=date.year, month=date.month, day=date.day, name=_MONTHS[date.month - 1])
