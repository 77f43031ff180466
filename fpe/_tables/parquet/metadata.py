"""The output's key-value metadata: the input's, less what shows a value of a changed column, and with the record."""

from fpe_core.files.cells import decode

from ..names import is_name
from ..report import Report
from . import arrow_schema
from .arrow_schema import ArrowSchema, entries_of, set_entries
from .entries import PANDAS, changed_pandas, describes_values, texts_of
from .footer import Entry, Footer
from .quotes import Quotes, Text
from .targets import Target

RECORD_KEY = b"fpe"
_OWN_KEYS = (RECORD_KEY, arrow_schema.KEY)


class Metadata:
    """The batches tell `quotes` of their values. After the last, `entries` gives the result."""

    def __init__(self, footer: Footer, schema: ArrowSchema, targets: list[Target], report: Report) -> None:
        self._footer, self._schema, self._report = footer, schema, report
        written = [target for target in targets if target.node.is_written]
        self._columns = {decode(target.leaf.path[0]) for target in written}
        for target in written:
            sides = [side for change in target.node.changes for side in change.sides]
            schema.forget_values(target.leaf, has_row_tweaks=any(side.spec.tweak_column for side in sides))
            if target.node.is_blanked:
                schema.allow_nulls(target.leaf, target.field.steps.count("r"))
        entries = {*footer.entries, *footer.chunk_entries, *(e for table in schema.tables() for e in entries_of(table))}
        self._texts = {entry: texts_of(entry) for entry in entries if written and entry[0] not in _OWN_KEYS}
        self.quotes = Quotes(text for texts in self._texts.values() for text in texts)
        self.keep([entry for entry in footer.entries if entry[0] == PANDAS])  # if it is damaged, say so at once

    def entries(self, record: bytes | None) -> list[Entry] | None:
        """None if the file is to stay as it is."""
        old, schema = self._footer.entries, self._schema
        new: list[Entry] = [(RECORD_KEY, record)] if record else []
        if not (self._columns or new or RECORD_KEY in dict(old + entries_of(schema.root))):
            return None
        for table in schema.tables():
            set_entries(table, self.keep(entries_of(table)) + (new if table is schema.root else []))
        if schema.is_usable:
            new.append((arrow_schema.KEY, schema.encode()))
        elif arrow_schema.KEY in dict(old):
            self._report.note("the metadata 'ARROW:schema' was left out: it is damaged, or is not this file's schema.")
        return self.keep(old) + new

    def keep(self, entries: list[Entry]) -> list[Entry]:
        """Those that may stay. The others are named in the report."""
        kept: list[Entry] = []
        for key, value in entries:
            quotes = any(text in self.quotes.found for text in self._texts.get((key, value), []))
            if key == PANDAS and self._columns:
                kept.append((key, changed_pandas(value or b"", self._columns, keeps_attributes=not quotes)))
                if quotes:
                    self._report.note("pandas' attributes were left out: they quote a value of a changed column.")
            elif quotes or describes_values((key, value), self._columns):
                can_show = is_name(decode(key)) and Text(key) not in self.quotes.found
                name = f"the metadata {decode(key)!r}" if can_show else "an entry of the metadata"
                self._report.note(f"{name} was left out: it quotes a value of a changed column.")
            elif key not in _OWN_KEYS:
                kept.append((key, value))
        return kept
