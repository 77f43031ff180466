"""Valid tokens for real data. One key serves every format, and each has a cipher's four methods."""

import datetime
from typing import SupportsIndex

from fpe_core.formats import masks as _masks
from fpe_core.formats import numbers as _numbers
from fpe_core.formats import ranges as _ranges
from fpe_core.formats import text as _text
from fpe_core.formats.scalars import EPOCH as _EPOCH
from fpe_core.params import Bytes

from .. import _registry
from ._base import Format as _Format

__all__ = ["IBAN", "SSN", "CardNumber", "Date", "Digits", "Email", "Integer", "Mask", "Text"]


@_registry.register("card")
class CardNumber(_Format):
    """12 to 19 digits that pass the Luhn check. Spaces, dashes and the kept digits at each end stay."""

    __slots__ = ()

    def __init__(self, key: Bytes, keep_first: int = 6, keep_last: int = 0, *, tweak: Bytes = b"") -> None:
        format = _numbers.CardNumber(keep_first, keep_last)
        first, last = format.keep_first, format.keep_last
        self._set_up(key, tweak, format, first, last, keep_first=first, keep_last=last)


@_registry.register("ssn")
class SSN(_Format):
    """A US social security number: no area 000, 666 or 9xx, and no zero group or serial."""

    __slots__ = ()

    def __init__(self, key: Bytes, *, tweak: Bytes = b"") -> None:
        self._set_up(key, tweak, _numbers.SSN())


@_registry.register("iban")
class IBAN(_Format):
    """The same country and length, letters and digits in the same places, and a valid mod-97 check.

    National check digits within the account number are not kept valid.
    """

    __slots__ = ()

    def __init__(self, key: Bytes, *, tweak: Bytes = b"") -> None:
        self._set_up(key, tweak, _numbers.IBAN())


@_registry.register("digits")
class Digits(_Format):
    """Phone and account numbers. Punctuation, spaces and the kept digits stay, and a letter is refused."""

    __slots__ = ()

    def __init__(self, key: Bytes, keep_first: int = 0, keep_last: int = 0, *, tweak: Bytes = b"") -> None:
        format = _numbers.Digits(keep_first, keep_last)
        first, last = format.keep_first, format.keep_last
        self._set_up(key, tweak, format, first, last, keep_first=first, keep_last=last)


@_registry.register("text")
class Text(_Format):
    """Names and other text. Letters and digits change within their script and case, and the rest stays."""

    __slots__ = ()

    def __init__(self, key: Bytes, *, tweak: Bytes = b"") -> None:
        self._set_up(key, tweak, _text.Text())


@_registry.register("email")
class Email(_Format):
    """An address of the same shape. The top-level domain stays, or with `keep_domain` the whole domain."""

    __slots__ = ()

    def __init__(self, key: Bytes, keep_domain: bool = False, *, tweak: Bytes = b"") -> None:
        self._set_up(key, tweak, _text.Email(keep_domain), int(keep_domain), keep_domain=keep_domain)


@_registry.register("integer", _registry.INTEGER)
class Integer(_Format):
    """An integer from `low` to `high` inclusive, in the caller's type. Other bounds give other tokens."""

    __slots__ = ()

    def __init__(self, key: Bytes, low: SupportsIndex, high: SupportsIndex, *, tweak: Bytes = b"") -> None:
        format = _ranges.Integer(low, high)
        self._set_up(key, tweak, format, format.low, format.high, low=format.low, high=format.high)


@_registry.register("date", _registry.DATE)
class Date(_Format):
    """A date from `first` to `last` inclusive, in the caller's type. Other bounds give other tokens."""

    __slots__ = ()

    def __init__(self, key: Bytes, first: datetime.date, last: datetime.date, *, tweak: Bytes = b"") -> None:
        format = _ranges.Date(first, last)
        first, last = (datetime.date.fromordinal(days + _EPOCH) for days in (format.low, format.high))
        self._set_up(key, tweak, format, first.isoformat(), last.isoformat(), first=first, last=last)


@_registry.register("mask")
class Mask(_Format):
    """A fixed pattern: `A` is a letter A-Z, `a` a letter a-z, `9` a digit, and any other character itself.

    A backslash makes the next character literal.
    """

    __slots__ = ()

    def __init__(self, key: Bytes, mask: str, *, tweak: Bytes = b"") -> None:
        format = _masks.Mask(mask)
        self._set_up(key, tweak, format, format.mask, mask=format.mask)
