"""The copy of the schema under the key ARROW:schema. It is edited here, since pyarrow refuses some of Polars' types."""

import base64
import binascii
from collections.abc import Iterator
from typing import Any

from fpe_core.files.cells import decode

from ..names import shown
from . import flatbuffers
from .flatbuffers import Layout, Table, Union, Unreadable
from .footer import Entry
from .schema import Leaf, Schema

KEY = b"ARROW:schema"
_CONTINUATION = b"\xff" * 4

# From Arrow's Schema.fbs and Message.fbs.
_INT, _LIST, _FIXED_SIZE_LIST, _SCHEMA_HEADER = 2, 12, 16, 1
_LISTS = (_LIST, _FIXED_SIZE_LIST, 17, 21, 25, 26)  # and maps
_INTEGER = {"bits": "i", "is_signed": "?"}
_TYPES: dict[int, Layout] = {tag: {} for tag in range(1, 27)}
_TYPES |= {tag: {"unit": "h"} for tag in (3, 8, 11, 18)}
_TYPES |= {
    _INT: _INTEGER,
    7: {"precision": "i", "scale": "i", "bits": "i"},
    9: {"unit": "h", "bits": "i"},
    10: {"unit": "h", "zone": bytes},
    14: {"mode": "h", "ids": ["i"]},
    15: {"size": "i"},
    _FIXED_SIZE_LIST: {"size": "i"},
    17: {"is_sorted": "?"},
}
_METADATA = [{"key": bytes, "value": bytes}]
_DICTIONARY = {"id": "q", "index": _INTEGER, "is_ordered": "?", "kind": "h"}
_FIELD: dict[str, Any] = {"name": bytes, "nullable": "?", "tag": "B", "type": Union("tag", _TYPES)}
_FIELD |= {"dictionary": _DICTIONARY, "children": [_FIELD], "metadata": _METADATA}
_SCHEMA = {"endianness": "h", "children": [_FIELD], "metadata": _METADATA, "features": ["q"]}
_MESSAGE = {"version": "h", "tag": "B", "schema": Union("tag", {_SCHEMA_HEADER: _SCHEMA}), "body_length": "q"}


class ArrowSchema:
    """A file that has none, or one that cannot be read, gets one with no fields."""

    def __init__(self, entries: list[Entry], schema: Schema) -> None:
        self._message = _decode(dict(entries).get(KEY) or b"")
        self.is_usable = "schema" in self._message  # it can be read, and has each leaf that was changed
        self.root: Table = self._message.get("schema", {})
        self._paths: dict[int, list[Table]] = {}  # the fields from its column down to each leaf
        columns = self.root.get("children", [])
        for column, field in zip(schema.columns, columns if len(columns) == len(schema.columns) else [], strict=False):
            paths = list(_paths(field))
            if len(paths) == len(column.leaves):
                self._paths |= zip(column.leaves, paths, strict=True)

    def tables(self) -> Iterator[Table]:
        """Each that may have metadata."""
        waiting = [self.root]
        while waiting:
            yield (table := waiting.pop())
            waiting += table.get("children", [])

    def special_type(self, leaf: Leaf) -> str | None:
        """Its name, if the leaf's Parquet type is only how it is stored."""
        field = self._field(leaf)
        if field.get("tag") == _INT and (bits := field.get("type", {}).get("bits", 0)) > 64:
            return f"Int{bits}"
        name = dict(entries_of(field)).get(b"ARROW:extension:name")
        return shown(decode(name), "extension") if name and name != b"arrow.json" else None

    def is_categorical(self, leaf: Leaf) -> bool:
        return "dictionary" in self._field(leaf)

    def forget_values(self, leaf: Leaf, *, has_row_tweaks: bool) -> None:
        """For a leaf that is written anew."""
        self.is_usable &= leaf.number in self._paths
        field = self._field(leaf)
        # Polars lists every category of an Enum here, used or not.
        set_entries(field, [entry for entry in entries_of(field) if b"_PL_ENUM" not in entry[0]])
        if (dictionary := field.get("dictionary")) is not None:
            dictionary.pop("is_ordered", None)  # the old order would show, or mean nothing
            if has_row_tweaks and dictionary.get("index", {}).get("bits", 32) < 32:
                dictionary["index"] = {"bits": 32, "is_signed": True}

    def allow_nulls(self, leaf: Leaf, lists_above: int) -> None:
        """For a leaf under a blanked field. pyarrow cannot read a fixed-size list that is null."""
        lists = [field for field in self._paths.get(leaf.number, []) if field.get("tag") in _LISTS]
        for field in lists[lists_above:]:
            if field["tag"] == _FIXED_SIZE_LIST:
                field |= {"tag": _LIST, "type": {}}

    def encode(self) -> bytes:
        data = flatbuffers.encode(self._message, _MESSAGE)
        return base64.b64encode(_CONTINUATION + len(data).to_bytes(4, "little") + data)

    def _field(self, leaf: Leaf) -> Table:
        return self._paths.get(leaf.number, [{}])[-1]


def entries_of(table: Table) -> list[Entry]:
    return [(pair.get("key", b""), pair.get("value")) for pair in table.get("metadata", [])]


def set_entries(table: Table, entries: list[Entry]) -> None:
    table.pop("metadata", None)
    if entries:
        table["metadata"] = [{"key": key, "value": value or b""} for key, value in entries]


def _decode(text: bytes) -> Table:
    try:
        return flatbuffers.decode(base64.b64decode(text).removeprefix(_CONTINUATION)[4:], _MESSAGE)
    except (binascii.Error, Unreadable):
        return {}


def _paths(field: Table) -> Iterator[list[Table]]:
    if not field.get("children"):
        yield [field]
    for child in field.get("children", []):
        yield from ([field, *path] for path in _paths(child))
