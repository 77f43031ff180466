"""A leaf on its own, inside the plainest lists and structs that have its levels.

pyarrow reads and writes a leaf under this schema, so it never sees the leaf's siblings or the file's own way to spell
a list, and the pages that it writes fit the file's schema.
"""

import re
from typing import Any

from fpe_core.files.cells import Indices

from .arrow import call, pa, to_numbers
from .format import ConvertedType, Repetition, SchemaElement
from .thrift import I32, Struct

_LAYER = re.compile("o?r|o")  # a list, which may be optional, or an optional struct of one field


def depth_of(steps: str) -> int:
    """The number of layers around the field that has these steps. If the last is an o, it is the field's own."""
    return len(_LAYER.findall(steps.removesuffix("o")))


def elements(name: bytes, steps: str, leaf: Struct) -> list[Struct]:
    """The schema of one column. `leaf` gives its type."""
    found = []
    for layer in _LAYER.findall(steps.removesuffix("o")):
        group = _element(name, layer[0] == "o") | {SchemaElement.NUM_CHILDREN: I32(1)}
        if layer == "o":
            found.append(group)
        else:
            found.append(group | {SchemaElement.CONVERTED_TYPE: I32(ConvertedType.LIST)})
            found.append(group | {SchemaElement.NAME: b"list", SchemaElement.REPETITION: I32(Repetition.REPEATED)})
        name = b"element"
    return [*found, leaf | _element(name, steps.endswith("o"))]


def _element(name: bytes, is_optional: bool) -> Struct:
    repetition = Repetition.OPTIONAL if is_optional else Repetition.REQUIRED
    return {SchemaElement.NAME: name, SchemaElement.REPETITION: I32(repetition)}


class Layers:
    """A column of a batch, opened down to a depth. No array in it may be a slice."""

    def __init__(self, column: Any, depth: int) -> None:
        self.rows = len(column)
        self._outer = []
        for _ in range(depth):
            self._outer.append(column)
            column = column.values if pa.types.is_list(column.type) else column.field(0)
        self.values = column

    def owners(self) -> Indices | None:
        """The row of each value, or None if there is no list."""
        rows = None
        for layer in self._outer:
            if pa.types.is_list(layer.type):
                parents = call("list_parent_indices", layer)
                rows = parents if rows is None else call("take", rows, parents)
        return None if rows is None else to_numbers(rows)

    def around(self, values: Any) -> Any:
        """The column, with other values."""
        for layer in reversed(self._outer):
            field = layer.type.field(0).with_type(values.type)
            kind = pa.list_(field) if pa.types.is_list(layer.type) else pa.struct([field])
            values = pa.Array.from_buffers(kind, len(layer), layer.buffers()[: kind.num_buffers], children=[values])
        return values
