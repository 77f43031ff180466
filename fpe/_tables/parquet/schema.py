"""A file's schema as structs, lists, maps and leaves, whichever of the ways to spell a list its writer took."""

from collections.abc import Iterator
from typing import NamedTuple

from fpe_core.files.cells import decode

from .errors import damaged, too_large
from .format import ConvertedType, IntType, LogicalType, Repetition, SchemaElement, Type
from .thrift import Struct, get

_DEEPEST = 100
_GROUPS = ("list", "map", "variant")
_STEPS = {Repetition.REQUIRED: "", Repetition.OPTIONAL: "o", Repetition.REPEATED: "r"}

_LOGICAL = {1: "string", 2: "map", 3: "list", 4: "string", 5: "decimal", 6: "date", 7: "time", 8: "timestamp"}
_LOGICAL |= {10: "integer", 11: "null", 12: "JSON", 13: "BSON", 14: "UUID", 15: "float16", 16: "variant"}
_LOGICAL |= {17: "geometry", 18: "geography"}
_CONVERTED = {0: "string", 1: "map", 2: "map", 3: "list", 4: "string", 5: "decimal", 6: "date", 7: "time", 8: "time"}
_CONVERTED |= {9: "timestamp", 10: "timestamp", 19: "JSON", 20: "BSON", 21: "interval"}
_CONVERTED |= dict.fromkeys(range(11, 19), "integer")
_PHYSICAL = {Type.BOOLEAN: "boolean", Type.INT32: "integer", Type.INT64: "integer", Type.INT96: "timestamp"}
_PHYSICAL |= {Type.FLOAT: "float", Type.DOUBLE: "float", Type.BYTE_ARRAY: "binary"}
_PHYSICAL |= {Type.FIXED_LEN_BYTE_ARRAY: "fixed-size binary"}


class Leaf(NamedTuple):
    number: int  # among the file's leaves, and so of its chunk in each row group
    path: tuple[bytes, ...]
    steps: (
        str  # an o for each optional field on its path, and an r for each repeated one: all that its levels depend on
    )
    element: Struct
    kind: str

    @property
    def physical(self) -> int:
        return get(self.element, SchemaElement.TYPE, int)

    @property
    def is_unsigned(self) -> bool:
        if logical := get(self.element, SchemaElement.LOGICAL_TYPE, dict, {}):
            return get(logical, LogicalType.INTEGER, dict, {}).get(IntType.IS_SIGNED) is False
        return self.element.get(SchemaElement.CONVERTED_TYPE) in ConvertedType.UNSIGNED


class Field(NamedTuple):
    name: str
    kind: str  # in words
    steps: str  # down to and with this field
    step: str  # its own, which is empty if it is required
    leaves: range
    children: "list[Field] | None"  # a struct's fields, a list's item, or a map's value. None for a leaf.


class Schema:
    def __init__(self, elements: list[Struct]) -> None:
        self.leaves: list[Leaf] = []
        rest = iter(elements)
        self.columns = list(map(_plain, self._children(_next(rest), rest, (), "")))
        if next(rest, None) is not None:
            raise damaged("its schema has fields that belong nowhere")

    def _children(self, parent: Struct, rest: Iterator[Struct], path: tuple[bytes, ...], steps: str) -> list[Field]:
        if len(path) >= _DEEPEST:
            raise too_large(f"{_DEEPEST} levels of nesting")
        count = get(parent, SchemaElement.NUM_CHILDREN, int, 0)
        return [self._field(_next(rest), rest, path, steps) for _ in range(count)]

    def _field(self, element: Struct, rest: Iterator[Struct], path: tuple[bytes, ...], above: str) -> Field:
        """As the file spells it."""
        path += (get(element, SchemaElement.NAME, bytes),)
        step = _STEPS.get(get(element, SchemaElement.REPETITION, int))
        if step is None:
            raise damaged("a field is neither required, optional nor repeated")
        kind, steps, first, children = _annotation(element), above + step, len(self.leaves), None
        if SchemaElement.TYPE in element and not element.get(SchemaElement.NUM_CHILDREN):
            physical = _PHYSICAL.get(get(element, SchemaElement.TYPE, int))
            if not physical or kind in _GROUPS:
                raise damaged("a column has no known type")
            kind = kind or physical
            self.leaves.append(Leaf(first, path, steps, element, kind))
        else:
            kind = kind if kind and kind in _GROUPS else "struct"
            children = self._children(element, rest, path, steps)
        return Field(decode(path[-1]), kind, steps, step, range(first, len(self.leaves)), children)


def _plain(field: Field) -> Field:
    """Without the groups that only spell a list or a map, by the rules of Parquet's LogicalTypes.md."""
    if field.step == "r":
        return Field(field.name, "list", field.steps[:-1], "", field.leaves, [_plain(field._replace(step=""))])
    if field.children is None:
        return field
    if field.kind not in ("list", "map") or [child.step for child in field.children] != ["r"]:
        kind = "variant" if field.kind == "variant" else "struct"
        return field._replace(kind=kind, children=list(map(_plain, field.children)))
    repeated = field.children[0]
    inner = repeated.children or []
    if field.kind == "map" and len(inner) == 2:
        return field._replace(children=[_plain(inner[1])])
    is_wrapper = len(inner) == 1 and inner[0].step != "r" and repeated.name not in ("array", f"{field.name}_tuple")
    return field._replace(kind="list", children=[_plain(inner[0] if is_wrapper else repeated._replace(step=""))])


def _annotation(element: Struct) -> str | None:
    if logical := get(element, SchemaElement.LOGICAL_TYPE, dict, {}):
        return _LOGICAL.get(min(logical), "unknown")
    if SchemaElement.CONVERTED_TYPE in element:
        return _CONVERTED.get(get(element, SchemaElement.CONVERTED_TYPE, int), "unknown")
    return None


def _next(elements: Iterator[Struct]) -> Struct:
    if (element := next(elements, None)) is None:
        raise damaged("its schema ends early")
    return element
