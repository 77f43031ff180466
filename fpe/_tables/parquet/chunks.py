"""Builds a leaf's new chunk from the batches of a row group."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from . import pages
from .arrow import POOL, call, pa
from .footer import Chunk
from .format import Codec, ColumnMetaData, Encoding, OffsetIndex
from .layers import Layers
from .pages import Pages
from .schema import Leaf
from .source import Span
from .spool import Spool
from .statistics import Tally
from .thrift import I32, Encoded, Struct, encode

_DICTIONARY_BYTES = 1 << 20
_CATEGORY_BYTES = 1 << 23  # Polars 1 reads a categorical column only if all its pages use the dictionary


class Coded(NamedTuple):
    """A batch's values with a dictionary of their own, which is yet to be merged with the chunk's."""

    layers: Layers
    values: Any


class Written(NamedTuple):
    """What the footer needs of a new chunk."""

    meta: Struct
    offset_index: Encoded


class NewChunk:
    """It has a dictionary if the old one had, until that grows too large. Then the pages that follow are plain."""

    def __init__(self, leaf: Leaf, old: Chunk, spool: Spool, *, is_categorical: bool, is_blanked: bool) -> None:
        self._leaf, self._spool, self._is_optional = leaf, spool, leaf.steps.startswith("o")
        self._codec = old.codec if old.codec in pages.CODECS else Codec.SNAPPY  # pyarrow cannot write Hadoop's LZ4
        self._most_bytes = _CATEGORY_BYTES if is_categorical else _DICTIONARY_BYTES
        self._is_coding = is_categorical or (old.has_dictionary and not is_blanked)
        self._dictionary: Any = None  # as an array with no rows
        self._pieces: list[bytes | Span] = []
        self._locations: list[Struct] = []
        self._encodings = {I32(Encoding.PLAIN)}
        self._tally = Tally(leaf)
        self._rows = self._values = self._size = self._uncompressed_size = 0

    def encode(self, layers: Layers, values: Any) -> Pages | Coded:
        """Any thread may call it. The chunk's bytes do not depend on how far `add` has got."""
        if self._is_coding and not (pa.types.is_nested(values.type) or values.type in (pa.null(), pa.bool_())):
            coded = call("dictionary_encode", values)
            if coded.dictionary.nbytes <= self._most_bytes:
                return Coded(layers, coded)
        return pages.plain_pages(layers.around(values), self._is_optional, self._codec)

    def add(self, encoded: Pages | Coded, rows: int) -> None:
        """Takes the batches in order."""
        new = self._index_pages(encoded) if isinstance(encoded, Coded) else None
        if not new:
            self._is_coding = False
            new = encoded if isinstance(encoded, Pages) else self._plain_pages(encoded)
            self._tally.add_bounds(new.meta)
        self._pieces.append(self._spool.put(new.data))
        self._locations += pages.moved(new.locations, self._size, self._rows)
        self._encodings.update(new.meta[ColumnMetaData.ENCODINGS])
        self._tally.add_nulls(new.meta)
        self._rows += rows
        self._values += new.meta[ColumnMetaData.NUM_VALUES]
        self._size += len(new.data)
        self._uncompressed_size += new.uncompressed_size

    def _index_pages(self, coded: Coded) -> Pages | None:
        if not self._is_coding:
            return None
        values = coded.values
        if self._dictionary is not None:  # the entries so far keep their numbers
            values = pa.chunked_array([self._dictionary, values]).unify_dictionaries(POOL).chunk(1)
        if values.dictionary.nbytes > self._most_bytes:
            return None
        self._dictionary = pa.DictionaryArray.from_arrays(pa.nulls(0, pa.int32()), values.dictionary)
        column = coded.layers.around(pages.with_stand_ins(values))
        return pages.index_pages(column, self._is_optional, self._codec, len(values.dictionary))

    def _plain_pages(self, coded: Coded) -> Pages:
        values = call("dictionary_decode", coded.values)
        return pages.plain_pages(coded.layers.around(values), self._is_optional, self._codec)

    def finish(self, start: int) -> tuple[Iterator[bytes], Written]:
        """Gives the bytes of a chunk that starts there."""
        meta: Struct = {}
        pieces, self._pieces, head = self._pieces, [], b""
        if self._dictionary is not None:
            page = pages.dictionary_page(self._dictionary.dictionary, self._codec)
            head, self._dictionary = bytes(page.data), None
            self._uncompressed_size += page.uncompressed_size
            self._tally.add_bounds(page.meta)
            meta[ColumnMetaData.DICTIONARY_PAGE_OFFSET] = start
        meta |= {
            ColumnMetaData.TYPE: I32(self._leaf.physical),
            ColumnMetaData.ENCODINGS: sorted(self._encodings),
            ColumnMetaData.PATH: list(self._leaf.path),
            ColumnMetaData.CODEC: I32(self._codec),
            ColumnMetaData.NUM_VALUES: self._values,
            ColumnMetaData.UNCOMPRESSED_SIZE: self._uncompressed_size,
            ColumnMetaData.COMPRESSED_SIZE: len(head) + self._size,
            ColumnMetaData.DATA_PAGE_OFFSET: start + len(head),
            ColumnMetaData.STATISTICS: self._tally.statistics(),
        }
        index = encode({OffsetIndex.PAGE_LOCATIONS: pages.moved(self._locations, start + len(head))})
        return self._spool.get([head, *pieces]), Written(meta, index)
