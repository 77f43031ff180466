"""The `Table` of a Parquet file."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, BinaryIO

from fpe_core.errors import FPEError

from ..paths import Paths
from ..report import Report
from ..table import Batch, Facts, Part
from .arrow import pa
from .arrow_schema import ArrowSchema, entries_of
from .batch import GroupWork, LeafPart, RowBatch, Work
from .cells import ArrowCells
from .chunks import NewChunk
from .digests import Digests
from .entries import PANDAS, range_names
from .footer import Entry, Footer, Group
from .metadata import RECORD_KEY, Metadata
from .reader import Reader
from .source import Source
from .spool import Spool
from .targets import Finder, is_hidden
from .writer import Writer


class ParquetTable:
    """With no output, it can only `read_record`."""

    kind, escape = "parquet", ""

    def __init__(self, path: str, output: BinaryIO | None, report: Report) -> None:
        self._source, self._output, self._report = Source(path), output, report
        self._spool = Spool(output)
        self._recalled: Facts = {}
        self._bytes_left = self._source.size

    @cached_property
    def _footer(self) -> Footer:
        return Footer(self._source)

    @cached_property
    def _writer(self) -> Writer:
        assert self._output is not None
        return Writer(self._source, self._footer, self._output, self._advance)

    def read_record(self) -> bytes | None:
        return dict(self._footer.entries).get(RECORD_KEY)

    def recall(self, facts: Facts) -> None:
        self._recalled = facts

    def batches(self, paths: Paths) -> Iterator[Batch]:
        footer = self._footer
        self._arrow_schema = ArrowSchema(footer.entries, footer.schema)
        targets = list(Finder(footer.schema, self._arrow_schema, paths).targets())
        _meet_ranges([*footer.entries, *entries_of(self._arrow_schema.root)], paths)
        self._written = [target for target in targets if target.node.is_written]
        self._metadata = Metadata(footer, self._arrow_schema, targets, self._report)
        old = Digests([target for target in targets if target.has_old_digest and self._recalled])
        new = Digests([target for target in targets if target.has_new_digest])
        self._work = Work(targets, self._metadata.quotes, old, new)
        if not targets:
            yield RowBatch(self._work, None, [], range(0), is_last=False)
            yield RowBatch(self._work, None, [], range(footer.rows), is_last=False)
            return
        reader, row = Reader(self._source, footer, targets), 0
        yield RowBatch(self._work, None, reader.no_rows(), range(0), is_last=False)
        for group in footer.groups:
            work, end = self._start(group), row + group.rows
            for columns in reader.batches(group) if group.rows else [reader.no_rows()]:
                first, row = row, row + len(columns[0])
                yield RowBatch(self._work, work, columns, range(first, row), is_last=row == end)

    def _start(self, group: Group) -> GroupWork:
        chunks = {
            leaf.number: NewChunk(
                leaf,
                group.chunks[leaf.number],
                self._spool,
                is_categorical=self._arrow_schema.is_categorical(leaf),
                is_blanked=node.is_blanked,
            )
            for node, leaf, *_ in self._written
        }
        return GroupWork(group, chunks)

    def check(self, part: Part) -> None:
        if isinstance(part, LeafPart):
            part.check_text()
        elif is_hidden(part.node) and not self._work.quotes.is_done:  # it is from a cell of JSON
            self._work.quotes.check(ArrowCells(pa.nulls(0, pa.string())).like(part.cells.column).values)

    def write(self, batch: Batch, changed: Any) -> None:
        assert isinstance(batch, RowBatch)
        if not batch.group:
            return
        group, chunks = batch.group
        for target, joined in zip(self._work.targets if batch.rows else [], changed, strict=True):
            if joined.encoded:
                chunks[target.leaf.number].add(joined.encoded, batch.rows)
                self._advance(group.chunks[target.leaf.number].pages.size * batch.rows // group.rows)
            for digests, values in [(self._work.old_digests, joined.old), (self._work.new_digests, joined.new)]:
                if values:
                    digests.add(target, values)
        if batch.is_last and self._written:
            self._writer.add_group(group, chunks)
            self._spool.clear()

    @property
    def has_changed(self) -> bool:
        return self._work.old_digests.differ_from(self._recalled, self._footer.rows)

    def commit(self, record: Callable[[Facts], bytes | None]) -> None:
        entries = self._metadata.entries(record(self._work.new_digests.facts(self._footer.rows)))
        if self._written:
            self._writer.finish(entries or [], self._metadata.keep)
        else:
            self._writer.copy_whole(entries)
        self._advance(self._bytes_left)

    def close(self) -> None:
        self._source.file.close()
        self._spool.clear()

    def _advance(self, size: int) -> None:
        self._bytes_left -= size
        self._report.advance(size)


def _meet_ranges(entries: list[Entry], paths: Paths) -> None:
    for name in {name for key, value in entries if key == PANDAS for name in range_names(value or b"")}:
        node = paths.outside_rows(name)
        if node.is_read and not any(change.old for change in node.changes):
            raise FPEError(
                f"{name!r} is pandas' index, which this file has as a range in its metadata. Write the file again "
                "after reset_index()."
            )
        if not node.is_read:
            paths.meet(node)
