"""What is known of the usual entries of key-value metadata: which parts of each could quote a value."""

import json
import re
from collections.abc import Collection, Iterator
from typing import Any

from fpe_core.errors import FPEError

from .footer import Entry
from .quotes import Text

PANDAS = b"pandas"
_GEO = b"geo"
_SPARK_SCHEMA = b"org.apache.spark.sql.parquet.row.metadata"
_SCHEMAS = (_GEO, _SPARK_SCHEMA, b"parquet.avro.schema", b"avro.schema", b"iceberg.schema")
_POLARS_ENUM = b"_PL_ENUM_VALUES2"
_ONLY_STRUCTURE = re.compile(
    rb"PARQUET:field_id|ARROW:extension:\w+|_PL_CATEGORICAL\d*|org\.apache\.spark\.\w+|writer\.model\.name"
)
# In a schema's JSON these keys have names and types as their values, where comments and labels are free text.
_NAMING = {"name", "type", "elementType", "keyType", "valueType", "items", "logicalType", "namespace", "version"}
_NAMING |= {"primary_column", "encoding", "edges", "orientation"}
_SKIPPED = {"crs", "bbox", "covering", "geometry_types"}
_KEYWORDS = _NAMING | _SKIPPED | {"fields", "metadata", "nullable", "columns", "id", "required", "default", "doc"}


def texts_of(entry: Entry) -> list[Text]:
    """Those that must quote no value if the entry is to stay. pandas' entry only loses its attributes."""
    key, value = entry[0], entry[1] or b""
    if _ONLY_STRUCTURE.fullmatch(key):
        return []
    if key == PANDAS:
        attributes = _load_pandas(value).get("attributes")
        return [Text(json.dumps(attributes).encode())] if attributes else []
    if key == _POLARS_ENUM:
        return [Text(b"\0".join(_categories(value)))]
    if key in _SCHEMAS and isinstance(document := _load(value), dict):
        return [Text("\0".join(_free_text(document)).encode("utf-8", "surrogatepass"), is_schema=True)]
    return [Text(key), Text(value)]


def describes_values(entry: Entry, columns: Collection[str]) -> bool:
    """GeoParquet's entry has the bounds of its columns."""
    document = _load(entry[1] or b"") if entry[0] == _GEO else None
    described = document.get("columns") if isinstance(document, dict) else None
    return isinstance(described, dict) and any(name in columns for name in described)


def changed_pandas(value: bytes, columns: Collection[str], *, keeps_attributes: bool) -> bytes:
    """The categories of these columns are no longer in order."""
    document = _load_pandas(value)
    try:
        for column in document["columns"]:
            if column.get("field_name", column["name"]) in columns and column["pandas_type"] == "categorical":
                column["metadata"]["ordered"] = False
    except (KeyError, TypeError, AttributeError):
        raise _damaged_pandas() from None
    document |= {} if keeps_attributes else {"attributes": {}}
    return value if document == _load(value) else json.dumps(document).encode()


def _load(value: bytes) -> Any:
    try:
        return json.loads(value)
    except (ValueError, RecursionError):
        return None


def range_names(value: bytes) -> list[str]:
    """pandas stores an index of evenly spaced integers here, and not as a column."""
    try:
        indexes = _load_pandas(value).get("index_columns", [])
        return [str(index["name"]) for index in indexes if isinstance(index, dict) and index.get("name") is not None]
    except (FPEError, TypeError):  # damage matters only if the entry must be changed
        return []


def _load_pandas(value: bytes) -> dict[str, Any]:
    if not isinstance(document := _load(value), dict):
        raise _damaged_pandas()
    return document


def _damaged_pandas() -> FPEError:
    return FPEError("the file's pandas metadata is damaged. Write the file again, or without it.")


def _free_text(document: Any) -> Iterator[str]:
    waiting = [(document, "", False)]
    while waiting:
        value, key, is_own = waiting.pop()  # all under "metadata" is the user's own, whatever its keys
        if isinstance(value, dict):
            yield from (name for name in value if is_own or name not in _KEYWORDS)
            kept = value.keys() if is_own else value.keys() - _SKIPPED
            waiting += [(value[name], name, is_own or name == "metadata") for name in sorted(kept)]
        elif isinstance(value, list):
            waiting += [(item, key, is_own) for item in value]
        elif not isinstance(value, bool | None) and (is_own or key not in _NAMING):
            yield str(value)


def _categories(text: bytes) -> Iterator[bytes]:
    """Of a Polars Enum. Each follows its size and a semicolon."""
    at, size = 0, re.compile(rb"(\d{1,9});")
    while found := size.match(text, at):
        at = found.end() + int(found[1])
        yield text[found.end() : at]
    yield text[at:]
