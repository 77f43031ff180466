"""One column's way from its old tokens, or its plaintext, to its new ones."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from fpe_core.errors import FPEError
from fpe_core.faults import fault_of

from .._config import ColumnSpec
from .._extras import import_extra
from .faults import word_fault


class BadCell(Exception):
    """An invalid cell in a batch, by its row."""

    def __init__(self, row: int, cause: str) -> None:
        self.row, self.cause = row, cause


class Side:
    """A column's cipher under one key."""

    def __init__(self, spec: ColumnSpec, key: bytes) -> None:
        self.spec = spec
        cipher: Any = spec.cipher(key)
        self.cipher, self.spelling = cipher, spec.spelling()
        self._for_text = cipher._with_codec(self.spelling) if self.spelling else cipher

    def crypt(self, cells: Any, columns: Mapping[str, Any], *, decrypt: bool, is_text: bool, is_strict: bool) -> Any:
        """Unless it is strict, an invalid cell gives a null."""
        tweak_column = self.spec.tweak_column
        tweaks = columns[tweak_column] if tweak_column else None
        cipher = self._for_text if is_text else self.cipher
        crypt = cipher.decrypt_many if decrypt else cipher.encrypt_many
        try:
            return crypt(cells, tweaks=tweaks, on_invalid="raise" if is_strict else "null")
        except (FPEError, TypeError) as error:
            fault = fault_of(error)
            cause = word_fault(fault, tweak_column) if fault else str(error)
            if fault and fault.row is not None:
                raise BadCell(fault.row, cause) from None
            also = f", or its tweak column {tweak_column!r}" if tweak_column else ""
            raise FPEError(f"column {self.spec.name!r}{also}: {cause}") from None


@dataclass(repr=False)
class Change:
    name: str
    old: Side | None
    new: Side | None
    counts: dict[str, int] = field(default_factory=lambda: {"keep": 0, "null": 0})

    @property
    def sides(self) -> list[Side]:
        return [side for side in (self.old, self.new) if side]

    def run(self, cells: Any, columns: Mapping[str, Any], is_text: bool = True) -> Any:
        """Applies on_invalid to a list or a pyarrow array, and gives the same kind back."""
        results, invalid, count = self._run_side(self.sides[0], cells, columns, is_text)
        policy = self.sides[0].spec.on_invalid
        if self.old and self.new:
            try:
                results = self.new.crypt(results, columns, decrypt=False, is_text=is_text, is_strict=True)
            except BadCell as bad:
                raise BadCell(bad.row, f"the new format refuses the decrypted value: {bad.cause}") from None
            if count and policy == "keep":  # They were kept in clear, and the new format may take them.
                tokens, invalid, count = self._run_side(self.new, invalid, columns, is_text)
                results, policy = _fill_nulls(results, tokens), self.new.spec.on_invalid
        if count:
            self.counts[policy] += count
        return _fill_nulls(results, invalid) if count and policy == "keep" else results

    def _run_side(self, side: Side, cells: Any, columns: Mapping[str, Any], is_text: bool) -> tuple[Any, Any, int]:
        """Gives the results, a column that is null but for the invalid cells, and their number."""
        is_strict = side.spec.on_invalid == "raise"
        results = side.crypt(cells, columns, decrypt=side is self.old, is_text=is_text, is_strict=is_strict)
        if is_strict or not (count := _count_nulls(results) - _count_nulls(cells)):
            return results, None, 0
        if not isinstance(cells, list):
            return results, import_extra("pyarrow.compute", "arrow").if_else(results.is_null(), cells, None), count
        invalid = [cell if result is None else None for cell, result in zip(cells, results, strict=True)]
        for row, cell in enumerate(invalid):
            if cell and re.search("[\ud800-\udfff]", cell):
                raise BadCell(row, "the cell is not valid text.")  # a wrong encoding must not leave it in clear
        return results, invalid, count


def _count_nulls(cells: Any) -> int:
    return cells.count(None) if isinstance(cells, list) else int(cells.null_count)


def _fill_nulls(cells: Any, others: Any) -> Any:
    if isinstance(cells, list):
        return [other if cell is None else cell for cell, other in zip(cells, others, strict=True)]
    return cells.fill_null(others)
