"""FlatBuffers, as far as Arrow's schema needs them. A table is a dict, which lacks the fields that are absent."""

from collections.abc import Mapping
from struct import calcsize, error, pack, pack_into, unpack_from
from typing import Any, NamedTuple, TypeAlias

Table: TypeAlias = dict[str, Any]
# A table's fields in order. Each is a scalar's struct code, `bytes`, a Layout, a list of one of these, or a Union.
Layout: TypeAlias = Mapping[str, Any]

_DEEPEST = 110  # a little more than a Parquet schema may have


class Union(NamedTuple):
    tag: str  # the field that tells which
    layouts: Mapping[int, Layout]


class Unreadable(Exception):
    """The buffer is damaged, or has a field or type that its layout lacks."""


def decode(data: bytes, layout: Layout) -> Table:
    try:
        table: Table = _Decoder(data).follow(0, layout, 0)
    except (error, KeyError):
        raise Unreadable from None
    return table


class _Decoder:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self._bytes_left = 4 * len(data)  # parts may be shared, so a small buffer could unfold without end

    def follow(self, at: int, kind: Any, depth: int) -> Any:
        if isinstance(kind, str):
            return self._scalar(at, kind)
        at += self._scalar(at, "I")
        if isinstance(kind, Mapping):
            return self._table(at, kind, depth + 1)
        count = self._scalar(at, "I")
        width = 1 if kind is bytes else _width(kind[0])
        self._spend(4 + count * width, depth)
        if kind is bytes:
            return unpack_from(f"{count}s", self._data, at + 4)[0]
        return [self.follow(at + 4 + place * width, kind[0], depth) for place in range(count)]

    def _table(self, at: int, layout: Layout, depth: int) -> Table:
        vtable = at - self._scalar(at, "i")
        count = max(self._scalar(vtable, "H") // 2 - 2, 0)
        self._spend(8 + count, depth)
        slots = unpack_from(f"<{count}H", self._data, vtable + 4)
        if any(slots[len(layout) :]):
            raise Unreadable
        table: Table = {}
        for (name, kind), slot in zip(layout.items(), slots, strict=False):
            if slot:
                table[name] = self.follow(at + slot, _chosen(kind, table), depth)
        return table

    def _scalar(self, at: int, code: str) -> Any:
        if at < 0:
            raise Unreadable
        return unpack_from("<" + code, self._data, at)[0]

    def _spend(self, size: int, depth: int) -> None:
        self._bytes_left -= size
        if self._bytes_left < 0 or depth > _DEEPEST:
            raise Unreadable


def encode(table: Table, layout: Layout) -> bytes:
    """Its length is a multiple of 8."""
    out = bytearray(4)
    _put(out, 0, table, layout)
    _align(out, 8)
    return bytes(out)


def _put(out: bytearray, slot: int, value: Any, kind: Any) -> None:
    """Fills the slot. What is no scalar goes to the end of the buffer, since offsets only point forward."""
    if isinstance(kind, str):
        pack_into("<" + kind, out, slot, value)
        return
    start = _put_table(out, value, kind) if isinstance(kind, Mapping) else _put_vector(out, value, kind)
    pack_into("<I", out, slot, start - slot)


def _put_vector(out: bytearray, items: Any, kind: Any) -> int:
    _align(out, 8 if kind == ["q"] else 4, before=4)
    start = len(out)
    out += pack("<I", len(items))
    if kind is bytes:
        out += items + b"\0"
        return start
    width = _width(kind[0])
    out += bytes(width * len(items))
    for place, item in enumerate(items):
        _put(out, start + 4 + place * width, item, kind[0])
    return start


def _put_table(out: bytearray, table: Table, layout: Layout) -> int:
    slots, size = {}, 4
    for name in table:
        width = _width(layout[name])
        slots[name] = size + -size % width
        size = slots[name] + width
    _align(out, 2)
    vtable = len(out)
    out += pack(f"<{len(layout) + 2}H", 4 + 2 * len(layout), size, *(slots.get(name, 0) for name in layout))
    _align(out, 8)
    start = len(out)
    out += pack("<i", start - vtable) + bytes(size - 4)
    for name, slot in slots.items():
        _put(out, start + slot, table[name], _chosen(layout[name], table))
    return start


def _chosen(kind: Any, table: Table) -> Any:
    return kind.layouts[table[kind.tag]] if isinstance(kind, Union) else kind


def _width(kind: Any) -> int:
    return calcsize("<" + kind) if isinstance(kind, str) else 4


def _align(out: bytearray, width: int, before: int = 0) -> None:
    out += bytes(-(len(out) + before) % width)
