"""What a run did. Nothing here holds a cell."""

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

_MOST_CLEAR = 10_000
_MOST_SHOWN = 200


@dataclass(frozen=True, kw_only=True)
class Summary:
    """What `encrypt_file` or `decrypt_file` did. Its `str` is what the command prints.

    Attributes:
        rows: In all the tables.
        changed: For each chosen column, the cells that were encrypted or decrypted.
        kept: For each column that has any, the invalid cells that stayed as they were.
        blanked: For each column that has any, the cells that were blanked.
        clear: The columns and fields that the output has in clear.
        copied: A folder's tables that have no chosen column.
        left_out: A folder's files that are not tables, and so are not in the output.
        warnings: Reasons to doubt the output. Check that there are none.
        lines: All of this in words.
    """

    rows: int
    changed: Mapping[str, int]
    kept: Mapping[str, int]
    blanked: Mapping[str, int]
    clear: Sequence[str]
    copied: Sequence[str]
    left_out: Sequence[str]
    warnings: Sequence[str]
    lines: Sequence[str]

    def __str__(self) -> str:
        return "\n".join(self.lines)


Summary.__module__ = "fpe"


class Report:
    """Gathers a run's Summary, from any thread."""

    def __init__(self, advance: Callable[[int], object] = lambda _: None) -> None:
        self.advance = advance  # takes each number of the input's bytes that are done
        self.rows = 0
        self.changed: dict[str, int] = {}
        self.kept: dict[str, int] = {}
        self.blanked: dict[str, int] = {}
        self.blank_columns: set[str] = set()  # those of the format blank
        self.clear: dict[str, None] = {}
        self.copied: list[str] = []
        self.left_out: dict[str, str] = {}  # with what each is
        self.notes: dict[str, None] = {}
        self.warnings: dict[str, None] = {}
        self._lock = threading.Lock()

    def note(self, message: str) -> None:
        self.notes[message] = None

    def warn(self, message: str) -> None:
        self.warnings[message] = None

    def leave_clear(self, name: str) -> None:
        self.clear[name if len(self.clear) < _MOST_CLEAR or name in self.clear else "…"] = None

    def count(self, name: str, *, changed: int = 0, kept: int = 0, blanked: int = 0) -> None:
        with self._lock:
            self.changed[name] = self.changed.get(name, 0) + changed
            for counts, more in [(self.kept, kept), (self.blanked, blanked)]:
                if more:
                    counts[name] = counts.get(name, 0) + more

    def absorb(self, other: "Report", file: str | None = None) -> None:
        """Takes in that of one table. In a folder, its messages name the file."""
        self.rows += other.rows
        self.blank_columns |= other.blank_columns
        for name, count in other.changed.items():
            self.count(name, changed=count, kept=other.kept.get(name, 0), blanked=other.blanked.get(name, 0))
        for name in other.clear:
            self.leave_clear(name)
        for mine, theirs in [(self.notes, other.notes), (self.warnings, other.warnings)]:
            mine |= dict.fromkeys(f"{file}: {message}" if file else message for message in theirs)

    def summary(self, command: str) -> Summary:
        for name, count in self.changed.items():
            if not count and self.kept.get(name):
                self.warn(f"no cell of column {name!r} is valid, so all stayed as they were. Check its format.")
        return Summary(
            rows=self.rows,
            changed=self.changed,
            kept=self.kept,
            blanked=self.blanked,
            clear=list(self.clear),
            copied=self.copied,
            left_out=list(self.left_out),
            warnings=list(self.warnings),
            lines=list(self._lines(command.removesuffix("e") + "ed")),
        )

    def _lines(self, done: str) -> Iterator[str]:
        yield f"{done} {counted(sum(map(bool, self.changed.values())), 'column')} in {counted(self.rows, 'row')}."
        for name, count in self.changed.items():
            kept, blanked = self.kept.get(name), self.blanked.get(name)
            is_blank = name in self.blank_columns  # in a folder, it may also be encrypted
            outcomes = [f"{counted(count, 'cell')} {done}"] if count or not is_blank else []
            outcomes += [f"{counted(kept, 'invalid cell')} kept in clear"] if kept else []
            if is_blank:
                outcomes.append(f"{counted(blanked or 0, 'cell')} blanked for good")
            elif blanked:
                outcomes.append(f"{counted(blanked, 'invalid cell')} blanked")
            yield f"column {name!r}: {', '.join(outcomes)}."
        if self.clear and done != "decrypted":
            yield f"left in clear: {_listed(list(map(repr, self.clear)))}."
        if self.copied:
            yield f"copied whole, having no chosen column: {_listed(self.copied)}."
        if self.left_out:
            yield f"left out: {_listed([f'{name} ({what})' for name, what in self.left_out.items()])}."
        yield from self.notes
        yield from (f"warning: {message}" for message in self.warnings)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _listed(names: list[str]) -> str:
    more = len(names) - _MOST_SHOWN
    return ", ".join(names[:_MOST_SHOWN]) + (f", and {more:,} more" if more > 0 else "")
