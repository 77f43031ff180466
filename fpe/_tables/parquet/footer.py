"""Reads a file's footer, and checks that the parts it points to lie inside the file and apart."""

import re
from typing import NamedTuple, TypeAlias

from fpe_core.errors import FPEError

from . import thrift
from .errors import damaged, too_large
from .format import (
    ENCRYPTED_MAGIC,
    MAGIC,
    BloomFilterHeader,
    ColumnChunk,
    ColumnMetaData,
    Encoding,
    FileMetaData,
    KeyValue,
    RowGroup,
)
from .schema import Schema
from .source import NOWHERE, Source, Span
from .thrift import Struct, get, get_structs

Entry: TypeAlias = tuple[bytes, bytes | None]  # of key-value metadata

_MOST_BYTES = 1 << 27
_MOST_FIELDS = 100  # Parquet defines 9
_MOST_CHUNKS = 1_000_000
# Before 1.2.9, parquet-mr left the header of the dictionary page out of a chunk's size.
_SHORT_SIZES = re.compile(rb"parquet-mr(?: version (?:0\.|1\.[01]\.|1\.2\.[0-8]\b)|$)")


class Chunk(NamedTuple):
    """One leaf's part of a row group."""

    pages: Span
    codec: int
    values: int
    has_dictionary: bool
    bloom_filter: Span
    column_index: Span
    offset_index: Span


class Group(NamedTuple):
    rows: int
    chunks: list[Chunk]
    at: int  # in the footer's bytes. Decoded, the row groups of a large file would fill the memory.


class Footer:
    def __init__(self, source: Source) -> None:
        self._source = source
        self.start, self._data = _read(source)
        self.groups: list[Group] = []
        self.chunk_entries: set[Entry] = set()
        self.fields = self._decode()
        if FileMetaData.ENCRYPTION in self.fields:
            raise _encrypted()
        self.schema = Schema(get_structs(self.fields, FileMetaData.SCHEMA))
        self.entries = read_entries(self.fields, FileMetaData.KEY_VALUES)
        self.rows = sum(group.rows for group in self.groups)
        if self.rows >> 63 or any(len(group.chunks) != len(self.schema.leaves) for group in self.groups):
            raise damaged("a row group does not match the schema")
        if _SHORT_SIZES.match(get(self.fields, FileMetaData.CREATED_BY, bytes, b"")):
            self._add_dictionary_headers()
        self._check_spans()

    def row_group(self, group: Group) -> Struct:
        return thrift.decode(self._data, group.at)[0]

    def _decode(self) -> Struct:
        """All but the row groups, which are checked one by one so that nonsense is refused early."""
        decoder = thrift.Decoder(self._data)
        fields: Struct = {}
        field, kind = decoder.field(0)
        while kind:
            if field in fields or len(fields) >= _MOST_FIELDS:
                raise damaged("its footer has too many fields")
            if (field, kind) == (FileMetaData.ROW_GROUPS, thrift.LIST):
                fields[field] = []
                self._decode_groups(decoder)
            else:
                fields[field] = decoder.value(kind)
            field, kind = decoder.field(field)
        get(fields, FileMetaData.ROW_GROUPS, list)
        return fields

    def _decode_groups(self, decoder: thrift.Decoder) -> None:
        count, _ = decoder.list_head()
        for _ in range(count):
            at, decoder.values_left = decoder.at, thrift.MOST_VALUES
            group = decoder.struct()
            rows, columns = get(group, RowGroup.NUM_ROWS, int), get_structs(group, RowGroup.COLUMNS)
            if count * max(len(columns), 1) > _MOST_CHUNKS:
                raise too_large(f"{_MOST_CHUNKS:,} column chunks")
            if rows < 0:
                raise damaged("a row group has fewer than no rows")
            self.groups.append(Group(rows, list(map(self._chunk, columns)), at))

    def _chunk(self, column: Struct) -> Chunk:
        if column.get(ColumnChunk.FILE_PATH):
            raise FPEError(
                "the Parquet file keeps its columns in other files, as a _metadata summary does. Give those files."
            )
        if ColumnChunk.CRYPTO_METADATA in column:
            raise _encrypted()
        meta = get(column, ColumnChunk.META_DATA, dict)
        self.chunk_entries.update(read_entries(meta, ColumnMetaData.KEY_VALUES))
        # An offset of 0 or less means that there is no such page.
        starts = (
            get(meta, ColumnMetaData.DATA_PAGE_OFFSET, int),
            get(meta, ColumnMetaData.DICTIONARY_PAGE_OFFSET, int, 0),
        )
        encodings = get(meta, ColumnMetaData.ENCODINGS, list)
        return Chunk(
            pages=Span(
                min((start for start in starts if start > 0), default=0), get(meta, ColumnMetaData.COMPRESSED_SIZE, int)
            ),
            codec=get(meta, ColumnMetaData.CODEC, int),
            values=get(meta, ColumnMetaData.NUM_VALUES, int),
            has_dictionary=Encoding.RLE_DICTIONARY in encodings or Encoding.PLAIN_DICTIONARY in encodings,
            bloom_filter=self._bloom_filter(meta),
            column_index=_span(column, ColumnChunk.COLUMN_INDEX_OFFSET, ColumnChunk.COLUMN_INDEX_LENGTH),
            offset_index=_span(column, ColumnChunk.OFFSET_INDEX_OFFSET, ColumnChunk.OFFSET_INDEX_LENGTH),
        )

    def _bloom_filter(self, meta: Struct) -> Span:
        start = get(meta, ColumnMetaData.BLOOM_FILTER_OFFSET, int, 0)
        if start <= 0 or ColumnMetaData.BLOOM_FILTER_LENGTH in meta:
            return _span(meta, ColumnMetaData.BLOOM_FILTER_OFFSET, ColumnMetaData.BLOOM_FILTER_LENGTH)
        header, size = thrift.decode(self._source.peek(start))
        return Span(start, size + get(header, BloomFilterHeader.NUM_BYTES, int))

    def _add_dictionary_headers(self) -> None:
        """But not to a chunk that already reaches the next one."""
        starts = {self.start, *(chunk.pages.start for group in self.groups for chunk in group.chunks)}
        for group in self.groups:
            for place, chunk in enumerate(group.chunks):
                start, size = chunk.pages
                if start + size not in starts:
                    size += thrift.decode(self._source.peek(start))[1]
                    group.chunks[place] = chunk._replace(pages=Span(start, size)) if start + size in starts else chunk

    def _check_spans(self) -> None:
        """A part that is copied must not reach into the plaintext of one that is not."""
        chunks = [chunk for group in self.groups for chunk in group.chunks]
        spans = [
            span for c in chunks for span in (c.pages, c.bloom_filter, c.column_index, c.offset_index) if span.size
        ]
        end = len(MAGIC)
        for start, size in [*sorted(spans), Span(self.start, 0)]:
            if start < end or size < 0:
                raise damaged("its columns overlap, or lie outside it")
            end = start + size


def read_entries(struct: Struct, field: int) -> list[Entry]:
    return [
        (get(pair, KeyValue.KEY, bytes), get(pair, KeyValue.VALUE, bytes) if KeyValue.VALUE in pair else None)
        for pair in get_structs(struct, field)
    ]


def set_entries(struct: Struct, field: int, entries: list[Entry]) -> None:
    struct.pop(field, None)
    if entries:
        struct[field] = [{KeyValue.KEY: k} | ({} if v is None else {KeyValue.VALUE: v}) for k, v in entries]


def frame(fields: Struct) -> bytes:
    """The end of a file."""
    data = thrift.encode(fields)
    return data + len(data).to_bytes(4, "little") + MAGIC


def _read(source: Source) -> tuple[int, bytes]:
    tail = source.read(source.size - 8, 8)
    if tail[4:] == ENCRYPTED_MAGIC:
        raise _encrypted()
    size = int.from_bytes(tail[:4], "little")
    if tail[4:] != MAGIC or size > source.size - 12:
        raise damaged("it does not end in a footer")
    if size > _MOST_BYTES:
        raise too_large(f"{_MOST_BYTES >> 20} MiB for its footer")
    return source.size - 8 - size, source.read(source.size - 8 - size, size)


def _span(struct: Struct, offset: int, length: int) -> Span:
    start = get(struct, offset, int, 0)
    return Span(start, get(struct, length, int, 0)) if start > 0 else NOWHERE


def _encrypted() -> FPEError:
    return FPEError("the file uses Parquet's own modular encryption. Write it again without that.")
