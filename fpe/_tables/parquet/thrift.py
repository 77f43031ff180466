"""Thrift's compact protocol. A struct is a dict by field number, and each value's class tells its Thrift type."""

from collections.abc import Iterator
from contextlib import contextmanager
from struct import Struct as Packing
from typing import Any, TypeAlias, TypeVar

from fpe_core.errors import FPEError

from .errors import damaged, too_large

Struct: TypeAlias = dict[int, Any]
_T = TypeVar("_T")

MOST_VALUES = 1_000_000  # of one Decoder, until it is given more: this bounds its time and memory
_DEEPEST = 16  # Parquet's own structs go 8 deep
_TRUE, _FALSE, _I8, _I16, _I32, _I64, _DOUBLE, _BINARY, LIST, _STRUCT = 1, 2, 3, 4, 5, 6, 7, 8, 9, 12
_FLOAT = Packing("<d")


class I8(int):
    __slots__ = ()


class I16(int):
    __slots__ = ()


class I32(int):
    """A plain int is an i64."""

    __slots__ = ()


class _EmptyList(list[Any]):
    """Any other empty list is one of structs."""

    def __init__(self, kind: int) -> None:
        self.kind = kind


class Encoded(bytes):
    """A struct that `encode` has been through already."""


_KINDS = {bool: _TRUE, I8: _I8, I16: _I16, I32: _I32, int: _I64, float: _DOUBLE, bytes: _BINARY, dict: _STRUCT}
_KINDS |= {list: LIST, _EmptyList: LIST, Encoded: _STRUCT}


def get(struct: Struct, field: int, kind: type[_T], default: _T | None = None) -> _T:
    """With no default, the field must be there."""
    value = struct.get(field, default)
    if not isinstance(value, kind):
        raise damaged("its footer lacks a field, or has one of the wrong type")
    return value


def get_structs(struct: Struct, field: int) -> list[Struct]:
    """A list that is absent is empty."""
    items = get(struct, field, list, [])
    if items and not isinstance(items[0], dict):
        raise damaged("its footer has a list of the wrong type")
    return items


def decode(data: Any, at: int = 0) -> tuple[Struct, int]:
    """Gives the struct, and where it ends."""
    decoder = Decoder(data, at)
    return decoder.struct(), decoder.at


class Decoder:
    """Past the end of its data, its private methods raise IndexError."""

    def __init__(self, data: bytes, at: int = 0) -> None:
        self._data, self.at, self.values_left = data, at, MOST_VALUES

    def struct(self) -> Struct:
        struct: Struct = self.value(_STRUCT)
        return struct

    def value(self, kind: int) -> Any:
        with _inside():
            return self._value(kind, 0)

    def field(self, last: int) -> tuple[int, int]:
        """The next field's number and type, which is 0 at the end of the struct."""
        with _inside():
            head = self._take(1)[0]
            return last + (head >> 4) if head > 15 or not head else self._value(_I64, 0), head & 15

    def list_head(self) -> tuple[int, int]:
        """Its length, and the type of its items."""
        head = self._take(1)[0]
        if head < 0xF0:
            return head >> 4, head & 15
        with _inside():
            return self._unsigned(), head & 15

    def _value(self, kind: int, depth: int) -> Any:
        self.values_left -= 1
        if self.values_left < 0:
            raise _too_many()
        if _I16 <= kind <= _I64:
            number = self._unsigned()
            number = (number >> 1) ^ -(number & 1)
            return number if kind == _I64 else I32(number) if kind == _I32 else I16(number)
        if kind == _BINARY:
            return self._take(self._unsigned())
        if kind in (_STRUCT, LIST):
            if depth >= _DEEPEST:
                raise damaged("its footer is nested too deeply")
            return self._struct(depth + 1) if kind == _STRUCT else self._list(depth + 1)
        if kind in (_TRUE, _FALSE):
            return kind == _TRUE
        if kind == _I8:
            return I8(self._take(1)[0])
        if kind == _DOUBLE:
            return _FLOAT.unpack(self._take(8))[0]
        raise damaged("its footer has a value of no known type")

    def _struct(self, depth: int) -> Struct:
        struct, field, data = {}, 0, self._data
        while head := data[self.at]:
            self.at += 1
            field = field + (head >> 4) if head > 15 else self._value(_I64, depth)
            struct[field] = self._value(head & 15, depth)
        self.at += 1
        return struct

    def _list(self, depth: int) -> list[Any]:
        count, kind = self.list_head()
        if count > self.values_left:
            raise _too_many()
        if kind in (_TRUE, _FALSE):
            self.values_left -= count
            return [byte == _TRUE for byte in self._take(count)] or _EmptyList(kind)
        return [self._value(kind, depth) for _ in range(count)] or _EmptyList(kind)

    def _take(self, size: int) -> bytes:
        self.at += size
        if self.at > len(self._data):
            raise damaged("its footer ends early")
        return self._data[self.at - size : self.at]

    def _unsigned(self) -> int:
        data, at, value, shift = self._data, self.at, 0, 0
        while (byte := data[at]) > 127:
            value, shift, at = value | (byte - 128) << shift, shift + 7, at + 1
            if shift > 63:
                raise damaged("its footer has a number that is too long")
        self.at = at + 1
        return value | byte << shift


@contextmanager
def _inside() -> Iterator[None]:
    try:
        yield
    except IndexError:
        raise damaged("its footer ends early") from None


def _too_many() -> FPEError:
    return too_large(f"{MOST_VALUES:,} values in the footer for one row group, which is about 30,000 columns")


def encode(struct: Struct) -> Encoded:
    out = bytearray()
    _put(out, struct)
    return Encoded(out)


def _put(out: bytearray, value: Any) -> None:
    kind = _KINDS[type(value)]
    if _I16 <= kind <= _I64:
        _put_unsigned(out, value << 1 if value >= 0 else ~(value << 1))
    elif kind == _BINARY:
        _put_unsigned(out, len(value))
        out += value
    elif isinstance(value, Encoded):
        out += value
    elif kind == _STRUCT:
        _put_struct(out, value)
    elif kind == LIST:
        out.append(min(len(value), 15) << 4 | (_KINDS[type(value[0])] if value else getattr(value, "kind", _STRUCT)))
        if len(value) >= 15:
            _put_unsigned(out, len(value))
        for item in value:
            _put(out, item)
    elif kind == _DOUBLE:
        out += _FLOAT.pack(value)
    else:
        out.append(_FALSE if value is False else value)


def _put_struct(out: bytearray, struct: Struct) -> None:
    last = 0
    for field in sorted(struct):
        value = struct[field]
        kind = _FALSE if value is False else _KINDS[type(value)]
        if 0 < field - last <= 15:
            out.append((field - last) << 4 | kind)
        else:
            out.append(kind)
            _put(out, field)
        if kind > _FALSE:  # a field's type holds the value of a bool
            _put(out, value)
        last = field
    out.append(0)


def _put_unsigned(out: bytearray, value: int) -> None:
    while value > 127:
        out.append(value & 127 | 128)
        value >>= 7
    out.append(value)
