"""One column's way from its old tokens, or its plaintext, to its new ones."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from fpe_core.errors import FPEError
from fpe_core.faults import fault_of
from fpe_core.files.cells import Cells, Indices, indices
from fpe_core.plans.spellings import Spelling

from .._config import ColumnSpec
from .faults import word_fault

BROKEN_TEXT = re.compile("[\ud800-\udfff]")
NOT_TEXT = "the cell is not valid utf-8. Pass --encoding if the file is text in another encoding."


class BadCell(Exception):
    """An invalid cell, by its index among those of a batch."""

    def __init__(self, index: int, cause: str) -> None:
        self.index, self.cause = index, cause


class Outcome(NamedTuple):
    cells: Cells  # with the invalid ones kept or blanked
    changed: int
    invalid: Indices


class Side:
    """A column's cipher under one key."""

    def __init__(self, spec: ColumnSpec, key: bytes) -> None:
        self.spec = spec
        cipher: Any = spec.cipher(key)
        self.cipher, self.spelling = cipher, spec.spelling()
        self._for_text = cipher._with_codec(self.spelling) if self.spelling else cipher

    def run(self, cells: Cells, tweaks: Cells | None, *, decrypt: bool, policy: str) -> Outcome:
        """A null marker stays, and a result that equals one takes another step, so this still is a permutation."""
        markers = self.spec.null
        marked = self._find_markers(cells) if markers else indices()
        values = cells.put(marked, None) if marked else cells
        if markers and tweaks is not None and (unset := tweaks.find(markers)):
            tweaks = tweaks.put(unset, None)
        results = self._crypt(values, tweaks, decrypt, is_strict=policy == "raise")
        while markers and (again := self._find_markers(results)):
            own_tweaks = None if tweaks is None else tweaks.take(again)
            results = results.put(again, self._crypt(results.take(again), own_tweaks, decrypt, is_strict=True))
        changed = len(results) - results.null_count
        invalid = results.nulls_beyond(values) if results.null_count > values.null_count else indices()
        if invalid and cells.is_text:  # a wrong encoding must not leave a value in clear, or lose it
            for index, cell in zip(invalid, cells.take(invalid).to_list(), strict=True):
                if BROKEN_TEXT.search(cell):
                    raise BadCell(index, NOT_TEXT)
        for staying in (marked, invalid if policy == "keep" else None):
            results = results.put(staying, cells.take(staying)) if staying else results
        return Outcome(results, changed, invalid)

    def _find_markers(self, cells: Any) -> Indices:
        """Integers and dates have those that the markers spell, so that their tokens join with those in text."""
        if cells.is_text or not isinstance(self.spelling, Spelling):
            found: Indices = cells.find(self.spec.null)
        else:
            found = cells.find_numbers([n for n in map(self.spelling.read_text, self.spec.null) if isinstance(n, int)])
        return found

    def _crypt(self, cells: Cells, tweaks: Cells | None, decrypt: bool, *, is_strict: bool) -> Cells:
        """On one thread, since batches have one each. Unless it is strict, an invalid cell gives a null."""
        cipher = self._for_text if cells.is_text else self.cipher
        crypt = cipher.decrypt_many if decrypt else cipher.encrypt_many
        column = None if tweaks is None else tweaks.column
        try:
            results = crypt(cells.column, tweaks=column, on_invalid="raise" if is_strict else "null", threads=1)
        except (FPEError, TypeError) as error:
            fault, tweak_column = fault_of(error), self.spec.tweak_column
            cause = word_fault(fault, tweak_column) if fault else str(error)
            if fault and fault.row is not None:
                raise BadCell(fault.row, cause) from None
            also = f", or its tweak column {tweak_column!r}" if tweak_column else ""
            raise FPEError(f"column {self.spec.name!r}{also}: {cause}") from None
        return cells.like(results)


@dataclass(frozen=True, repr=False, eq=False)
class Change:
    """With no side, a column is kept or blanked. With the same on both, its tokens stay."""

    name: str
    old: Side | None = None  # how the input's cells are encrypted
    new: Side | None = None  # and the output's
    blanks: bool = False
    blank_markers: Sequence[str] = ()
    was_clear: bool = False  # the input's record says so
    is_listed: bool = True  # otherwise only the record has it

    @property
    def markers(self) -> Sequence[str]:
        """The cells that are nulls."""
        return self.blank_markers if self.blanks or not self.sides else self.sides[-1].spec.null

    @property
    def sides(self) -> list[Side]:
        return [side for side in (self.old, self.new) if side]

    @property
    def is_kept(self) -> bool:
        return not (self.sides or self.blanks)

    @property
    def rewrites(self) -> bool:
        return self.blanks or self.old is not self.new

    @property
    def hides(self) -> bool:
        """The input has it in clear, and the output must not."""
        return self.rewrites and not self.old

    @property
    def loses_values(self) -> bool:
        return self.blanks or bool(self.rewrites and self.new and self.new.spec.on_invalid == "null")

    @property
    def makes_nulls(self) -> bool:
        return self.blanks or (self.rewrites and any(side.spec.on_invalid == "null" for side in self.sides))

    def encrypt(self, plain: Outcome, tweaks: Cells | None) -> Outcome:
        """Takes what the old side gave. A value that the new side refuses must be one that was in clear before."""
        assert self.new
        policy = self.new.spec.on_invalid
        if not self.old:
            return self.new.run(plain.cells, tweaks, decrypt=False, policy=policy)
        kept = plain.invalid if self.old.spec.on_invalid == "keep" else indices()
        decrypted = plain.cells.put(kept, None) if kept else plain.cells
        try:
            tokens = self.new.run(decrypted, tweaks, decrypt=False, policy="raise")
        except BadCell as bad:
            raise BadCell(bad.index, f"the new format refuses the decrypted value: {bad.cause}") from None
        if not kept:
            return tokens
        try:
            own_tweaks = None if tweaks is None else tweaks.take(kept)
            more = self.new.run(plain.cells.take(kept), own_tweaks, decrypt=False, policy=policy)
        except BadCell as bad:
            raise BadCell(kept[bad.index], bad.cause) from None
        return Outcome(tokens.cells.put(kept, more.cells), tokens.changed + more.changed, more.invalid)
