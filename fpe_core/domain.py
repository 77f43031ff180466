"""Which values a cipher takes.

Every error about a value is worded here. The native backend only detects that a value is bad, and
then asks this module why, so the two backends cannot disagree.
"""

import operator
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import repeat
from typing import Any, AnyStr, Self, SupportsIndex

from .columns.chunk import CellType, Storage
from .errors import DomainTooSmallError, InvalidAlphabetError, InvalidValueError, in_row
from .params import MAX_RADIX, MIN_DOMAIN, MIN_SMALL_DOMAIN, require_bool, require_int
from .tweaks import ANY_TWEAK, TweakRule

NUMBERS_ARE_NOT_TEXT = (
    "a column of values must be text or binary. Read it as text, as with dtype=str in pandas or infer_schema=False "
    "in Polars: a number may already have lost digits or leading zeros."
)
_BAD_BYTE = 255


def choose_symbols(alphabet: object, radix: object, default_symbols: str) -> tuple[str | None, int]:
    """The alphabet, if there is one, and the radix."""
    if alphabet is None:
        count = 10 if radix is None else _check_radix(radix)
        return default_symbols[:count] if count <= len(default_symbols) else None, count
    symbols = _check_alphabet(alphabet)
    if radix is not None and _check_radix(radix) != len(symbols):
        raise InvalidAlphabetError(
            f"the alphabet has {len(symbols)} symbols but radix is {radix}. Give only one of them."
        )
    return symbols, len(symbols)


def shortest_length(radix: int, allow_small_domain: object) -> int:
    """What a Feistel mode needs."""
    size = MIN_SMALL_DOMAIN if require_bool(allow_small_domain, "allow_small_domain") else MIN_DOMAIN
    length = 2
    while radix**length < size:
        length += 1
    return length


class Domain:
    """An alphabet (or only a radix), a range of lengths, and the tweaks that go with them."""

    def __init__(
        self,
        alphabet: str | None,
        radix: int,
        min_length: int,
        max_length: int,
        tweaks: TweakRule = ANY_TWEAK,
        if_too_long: str = "Split it, or use an ordinary cipher such as AES-GCM.",
    ) -> None:
        self.alphabet = alphabet
        self.radix = radix
        self.min_length = min_length
        self.max_length = max_length
        self.tweaks = tweaks
        self._if_too_long = if_too_long

    def for_objects(self) -> Self:
        self.require_alphabet(binary=False)
        return self

    def for_cells(self, cells: CellType) -> Self:
        if cells.is_number:
            raise TypeError(NUMBERS_ARE_NOT_TEXT)
        alphabet = self.require_alphabet(binary=cells.is_binary)
        if cells.storage in (Storage.NUMPY_BYTES, Storage.NUMPY_UCS4) and "\0" in alphabet:
            raise InvalidAlphabetError(
                "NumPy's U and S types drop trailing NUL symbols, and this alphabet has one. "
                "Pass a list, an object array or a StringDType array."
            )
        return self

    def require_alphabet(self, *, binary: bool, row: int | None = None) -> str:
        """The alphabet, if it can spell text values, or binary ones."""
        if self.alphabet is None:
            raise InvalidAlphabetError(
                f"radix {self.radix} has no default alphabet. "
                "Give the cipher an alphabet, or use encrypt_numerals and decrypt_numerals."
            )
        if binary and not self.alphabet.isascii():
            raise TypeError(in_row(row, "bytes values need an ASCII alphabet. Decode them to str first."))
        return self.alphabet

    def parse(self, value: object, row: int | None = None) -> Sequence[int]:
        """The numerals of a str or bytes value."""
        if isinstance(value, str) and self.alphabet is not None:
            text = value
        elif isinstance(value, str | bytes):
            self.require_alphabet(binary=isinstance(value, bytes), row=row)
            text = value.decode("latin-1") if isinstance(value, bytes) else value
        else:
            raise TypeError(in_row(row, wrong_value_type(value)))
        if len(text) > self.max_length:
            raise self._too_long(row)
        numerals: Sequence[int]
        if text.isascii() and self.radix < _BAD_BYTE:
            numerals, bad = text.encode().translate(self._numeral_of_byte), _BAD_BYTE
        else:
            numerals, bad = list(map(self._numeral_of.get, text, repeat(-1))), -1
        if bad in numerals:
            position = numerals.index(bad)
            raise InvalidValueError(
                f"the symbol at position {position} is not in the alphabet. Remove it or add it to the "
                "alphabet. Keeping separators in place is a job for fpe.formats, not for a plain cipher.",
                row=row,
                position=position,
            )
        if len(text) < self.min_length:
            raise self._too_short(len(text), row)
        return numerals

    def check_numerals(self, numerals: Any) -> list[int]:
        is_sequence = hasattr(numerals, "__len__") and hasattr(numerals, "__getitem__")
        if not is_sequence or isinstance(numerals, str | Mapping):
            raise TypeError(f"numerals must be a sequence of int, not {type(numerals).__name__}.")
        if len(numerals) > self.max_length:
            raise self._too_long(None)
        checked = list(map(operator.index, numerals))
        if checked and not (min(checked) >= 0 and max(checked) < self.radix):
            position = next(i for i, numeral in enumerate(checked) if not 0 <= numeral < self.radix)
            raise InvalidValueError(
                f"the numeral at position {position} is out of range. It must be from 0 to {self.radix - 1}.",
                position=position,
            )
        if len(checked) < self.min_length:
            raise self._too_short(len(checked), None)
        return checked

    def spell(self, numerals: Sequence[int], like: AnyStr) -> AnyStr:
        """The reverse of `parse`, in the type of `like`."""
        alphabet = self.alphabet or ""
        if alphabet.isascii():
            spelt = bytes(numerals).translate(self._byte_of_numeral)
            return spelt.decode() if isinstance(like, str) else spelt
        text = "".join([alphabet[numeral] for numeral in numerals])
        return text if isinstance(like, str) else text.encode()

    @cached_property
    def _numeral_of(self) -> dict[str, int]:
        return {symbol: numeral for numeral, symbol in enumerate(self.alphabet or "")}

    @cached_property
    def _numeral_of_byte(self) -> bytes:
        return bytes(self._numeral_of.get(chr(byte), _BAD_BYTE) for byte in range(256))

    @cached_property
    def _byte_of_numeral(self) -> bytes:
        return (self.alphabet or "").encode().ljust(256)

    def _too_long(self, row: int | None) -> InvalidValueError:
        message = f"the value is over the limit of {self.max_length:,} symbols. {self._if_too_long}"
        return InvalidValueError(message, row=row)

    def _too_short(self, length: int, row: int | None) -> DomainTooSmallError:
        if self.min_length == 1:
            return DomainTooSmallError("the value is empty. Leave it out, or make it a null.", row=row)
        message = (
            f"the value is too short to encrypt safely: radix {self.radix} needs at least "
            f"{self.min_length} symbols, and it has {length}. Pad it, or use a larger alphabet."
        )
        if length >= shortest_length(self.radix, allow_small_domain=True):
            message += " To read old data, make a cipher of fpe with allow_small_domain=True."
        return DomainTooSmallError(message, row=row)


def wrong_value_type(value: object) -> str:
    message = f"a value must be str or bytes, not {type(value).__name__}."
    if isinstance(value, float | SupportsIndex):
        message += " A number may have lost digits or leading zeros: read it as text. A null is None."
    return message


def _check_radix(radix: object) -> int:
    count = require_int(radix, "radix")
    if not 2 <= count <= MAX_RADIX:
        raise InvalidAlphabetError(f"radix must be from 2 to {MAX_RADIX:,}.")
    return count


def _check_alphabet(alphabet: object) -> str:
    if not isinstance(alphabet, str):
        raise TypeError(
            f"the alphabet must be a str of its symbols, not {type(alphabet).__name__}. "
            "To give only their number, use radix=."
        )
    if not 2 <= len(alphabet) <= MAX_RADIX:
        raise InvalidAlphabetError(
            f"an alphabet needs from 2 to {MAX_RADIX:,} symbols, and this one has {len(alphabet):,}."
        )
    seen: set[str] = set()
    for position, symbol in enumerate(alphabet):
        if symbol in seen:
            raise InvalidAlphabetError(f"the alphabet repeats a symbol at position {position}. List each symbol once.")
        if "\ud800" <= symbol <= "\udfff":
            raise InvalidAlphabetError(
                f"the alphabet has a surrogate at position {position}, and a token with one could not be "
                "stored as UTF-8. Leave out U+D800 to U+DFFF."
            )
        seen.add(symbol)
    return "".join(alphabet)  # a plain str, even from a subclass
