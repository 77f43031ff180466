"""What the tests of Parquet files share."""

import base64
import datetime
import decimal

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from fpe._tables.parquet import thrift
from support.cli import CARD, OTHER_CARD, read, succeed, write

ENCRYPT = "encrypt in.parquet -o safe.parquet --force "
DATES = 'format="date"; first=1900-01-01; last=2030-12-31'
INTEGERS = 'format="integer"; low=0; high=9999999'
CARDS = [CARD, None, OTHER_CARD, CARD]
TABLE = pa.table(
    {
        "id": [4, 3, None, 1],
        "card": CARDS,
        "price": [decimal.Decimal("1.50")] * 4,
        "at": [datetime.datetime(1960, 1, 2, 3, 4, 5, 6, datetime.UTC)] * 4,
        "tags": [["a"], [], None, ["b", None]],
        "place": [{"x": 1.5, "card": "stays"}] * 4,
    }
)


def paths(columns):
    """As `config`, for names that need quotes."""
    tables = (f'[columns."{name}"]\n{text.replace("; ", chr(10))}\n' for name, text in columns.items())
    write("fpe.toml", "".join(tables))
    return "--config fpe.toml"


def encrypt(table, flags, **options):
    pq.write_table(table, "in.parquet", **options)
    succeed(ENCRYPT + flags)
    return pq.read_table("safe.parquet")


def decrypted():
    assert "warning" not in succeed("decrypt safe.parquet -o back.parquet --force")
    return pq.read_table("back.parquet")


def chunks(path, group=0):
    group = pq.read_metadata(path).row_group(group)
    return [group.column(number) for number in range(group.num_columns)]


def storage(path):
    return [(chunk.physical_type, chunk.compression) for chunk in chunks(path)]


def everything(path="safe.parquet"):
    """Statistics and metadata are not compressed, but Arrow's copy of the schema is in base64."""
    return read(path) + base64.b64decode(dict(entries(path)).get(b"ARROW:schema", b""))


def read_by_all(name, path="safe.parquet"):
    """A column's values, on which three readers agree."""
    values = pq.read_table(path)[name].to_pylist()
    assert [row[0] for row in duckdb.sql(f"select \"{name}\" from '{path}'").fetchall()] == values
    assert pl.read_parquet(path)[name].to_list() == values
    return values


def split(path):
    """The bytes before the footer, and the footer by Thrift's field numbers."""
    data = read(path)
    start = len(data) - 8 - int.from_bytes(data[-8:-4], "little")
    return data[:start], thrift.decode(data, start)[0]


def join(body, footer, path="in.parquet"):
    data = footer if isinstance(footer, bytes) else thrift.encode(footer)
    write(path, body + data + len(data).to_bytes(4, "little") + b"PAR1")


def entries(path):
    return [(pair[1], pair.get(2)) for pair in split(path)[1].get(5, [])]


def chunk_bytes(path):
    """By leaf, for each row group. pyarrow cannot open every file that this can."""
    body, footer = split(path)
    found = {}
    for meta in (column[3] for group in footer[4] for column in group[1]):
        start = meta.get(11) or meta[9]
        found.setdefault(b".".join(meta[3]).decode(), []).append(body[start : start + meta[7]])
    return found


def changed_leaves(before="in.parquet", after="safe.parquet"):
    """Those whose bytes differ. The schema must not."""
    assert split(before)[1][2] == split(after)[1][2]
    old, new = chunk_bytes(before), chunk_bytes(after)
    return [name for name in old if old[name] != new[name]]
