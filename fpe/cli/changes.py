"""One column's way from its old tokens, or its plaintext, to its new ones."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from fpe_core.errors import FPEError, InvalidValueError

from .._config import ColumnSpec
from .._extras import import_extra

_ADVICE = {
    "has a lone surrogate, so it has no UTF-8 form. Pass it as bytes": "is not valid text. Pass --encoding",
    "a job for fpe.formats": "a job for the formats digits, text and mask",
    "make a cipher of fpe with allow_small_domain=True": "set allow_small_domain = true",
    "Read it as text, as with dtype=str in pandas or infer_schema=False in Polars": (
        "Use the format integer or date, or export the column as text"
    ),
}


class BadCell(Exception):
    """The kind of file knows where that row is."""

    def __init__(self, row: int, cause: str) -> None:
        self.row, self.cause = row, cause


class Side:
    """A column's cipher under one key."""

    def __init__(self, spec: ColumnSpec, key: bytes) -> None:
        self.spec = spec
        self.cipher = spec.cipher(key)
        self.spelling = spec.spelling()

    def crypt(self, cells: Any, columns: Mapping[str, Any], *, decrypt: bool, is_text: bool, is_strict: bool) -> Any:
        """Unless it is strict, an invalid cell gives a null. Text for a spelling must be a list."""
        tweaks = columns[self.spec.tweak_column] if self.spec.tweak_column else None
        crypt = self.cipher.decrypt_many if decrypt else self.cipher.encrypt_many
        spelling = self.spelling if is_text else None
        values, misspelt = self._read(cells) if spelling else (cells, None)
        if misspelt and is_strict:  # an earlier bad row comes first
            values, tweaks = values[: misspelt.row], tweaks and tweaks[: misspelt.row]
        try:
            results = crypt(values, tweaks=tweaks, on_invalid="raise" if is_strict else "null")
        except (FPEError, TypeError) as error:
            if not (found := re.fullmatch(r"row (\d+): (.*)", str(error))):
                also = f", or its tweak column {self.spec.tweak_column!r}" if self.spec.tweak_column else ""
                raise FPEError(f"column {self.spec.name!r}{also}: {self._for_files(str(error))}") from None
            raise BadCell(int(found[1]), self._for_files(found[2])) from None
        if misspelt and is_strict:
            raise misspelt
        return [None if result is None else spelling.write(result) for result in results] if spelling else results

    def _read(self, cells: list[str | None]) -> tuple[list[Any], BadCell | None]:
        values, first_bad = [], None
        for cell in cells:
            try:
                values.append(None if cell is None else self.spelling.read(cell))
            except InvalidValueError as error:
                first_bad = first_bad or BadCell(len(values), str(error))
                values.append(None)
        return values, first_bad

    def _for_files(self, cause: str) -> str:
        """The library's advice names its own classes."""
        if "null tweak" in cause:
            return f"its cell in the tweak column {self.spec.tweak_column!r} is empty. Fill it, or drop the row."
        for phrase, replacement in _ADVICE.items():
            cause = cause.replace(phrase, replacement)
        cause = re.sub(r"formats\.(\w+)", lambda name: f"the format {name[1].lower()}", cause)
        return cause.replace(". the format", ". The format")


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
