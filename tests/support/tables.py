"""Each kind of table, written and read by other libraries than ours. A row is a dict of texts, lists and dicts."""

import csv
import gzip
import io
import json
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from support.cli import read, write


def _flat(value):
    return json.dumps(value) if isinstance(value, dict | list) else value


def _nested(cell):
    return json.loads(cell) if cell and cell[0] in "{[" else cell or None


class Csv:
    """A nested value is a cell of JSON."""

    suffix, flags, options, first_row = ".csv", "", {}, "line 2"

    def name(self, stem):
        return stem + self.suffix

    def save(self, stem, rows):
        file = io.StringIO()
        csv.writer(file, **self.options).writerows([rows[0], *([*map(_flat, row.values())] for row in rows)])
        write(self.name(stem), file.getvalue())

    def load(self, stem):
        """With escapes, a null is \\N."""
        rows = csv.DictReader(
            io.StringIO(read(self.name(stem)).decode().replace("^\\N", "^"), newline=""), **self.options
        )
        return [{name: _nested(cell) for name, cell in row.items()} for row in rows]


class EscapedCsv(Csv):
    flags = "--delimiter ^ --escape \\"
    options = {"delimiter": "^", "escapechar": "\\", "doublequote": False}  # noqa: RUF012


class JsonLines(Csv):
    suffix, first_row = ".jsonl", "line 1"

    def save(self, stem, rows):
        write(self.name(stem), "".join(json.dumps(row) + "\n" for row in rows))

    def load(self, stem):
        return [json.loads(line) for line in read(self.name(stem)).splitlines()]


class JsonArray(Csv):
    suffix, first_row = ".json", "row 1"

    def save(self, stem, rows):
        write(self.name(stem), json.dumps(rows, indent=2, ensure_ascii=False))

    def load(self, stem):
        return json.loads(read(self.name(stem)))


class Parquet(Csv):
    suffix, first_row = ".parquet", "row 1"

    def save(self, stem, rows):
        Path(stem).parent.mkdir(parents=True, exist_ok=True)
        pq.write_table(pa.Table.from_pylist(rows), self.name(stem), row_group_size=max(len(rows) // 3, 2))

    def load(self, stem):
        return pq.ParquetFile(self.name(stem)).read().to_pylist()


class ParquetOfJson(Parquet):
    def save(self, stem, rows):
        super().save(stem, [{name: _flat(value) for name, value in row.items()} for row in rows])

    def load(self, stem):
        return [{name: _nested(cell) for name, cell in row.items()} for row in super().load(stem)]


def zstd(data):
    return pa.compress(data, "zstd", asbytes=True)


def unzstd(data):
    return pa.CompressedInputStream(pa.BufferReader(data), "zstd").read()


class Compressed(Csv):
    def __init__(self, inner, suffix, pack, unpack):
        self.inner, self.suffix, self.first_row = inner, inner.suffix + suffix, inner.first_row
        self.pack, self.unpack = pack, unpack

    def save(self, stem, rows):
        self.inner.save(stem, rows)
        write(self.name(stem), self.pack(read(self.inner.name(stem))))
        Path(self.inner.name(stem)).unlink()

    def load(self, stem):
        write(self.inner.name("unpacked"), self.unpack(read(self.name(stem))))
        return self.inner.load("unpacked")


KINDS = {
    "csv": Csv(),
    "escaped csv": EscapedCsv(),
    "json lines": JsonLines(),
    "json array": JsonArray(),
    "parquet": Parquet(),
    "parquet of json": ParquetOfJson(),
    "csv.gz": Compressed(Csv(), ".gz", gzip.compress, gzip.decompress),
    "jsonl.zst": Compressed(JsonLines(), ".zst", zstd, unzstd),
}


def policy(columns, top=""):
    """Writes a config, and gives its flag. Each column's settings are TOML, with semicolons for line ends."""
    tables = [f"[columns.'{name}']; {settings}" for name, settings in columns.items()]
    write("fpe.toml", "; ".join([top, *tables]).replace("; ", "\n"))
    return "--config fpe.toml"
