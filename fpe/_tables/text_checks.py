"""Checks that a text file's chosen cells were read as their writer meant them."""

import re

from fpe_core.errors import FPEError
from fpe_core.files.cells import indices

from .changes import BROKEN_TEXT, NOT_TEXT, BadCell
from .encodings import WINDOWS
from .names import fold
from .paths import Paths
from .table import Part
from .text_source import TextSource
from .western import is_western

_NAME_IT = "Name the file's encoding with --encoding, such as cp932, windows-1251 or windows-1252."
_MIXED = (
    "the file has text in UTF-8 and also bytes that are not, so its letters could be misread and stay in clear. "
    "Repair it, or name the encoding of the chosen cells with --encoding."
)


class TextChecks:
    def __init__(self, source: TextSource, paths: Paths) -> None:
        self._source, self._report = source, paths.report
        self._hides = paths.hides
        # A record's Windows-1252 may itself be a guess, on which only its own columns were checked.
        self._is_recorded = source.recorded.get("encoding") == WINDOWS
        self.is_guess = "encoding" not in source.flags and (self._hides or not self._is_recorded)
        self._relies_on_guess = False
        self._names = paths.needed
        self._may_shift = self._hides and "encoding" not in source.flags and b"\x1b$" in source.blocks.data

    def check_header(self, cells: list[str]) -> None:
        """In a folder, a misread name would pass for another column."""
        missing = {fold(name) for name in self._names if not name.isascii()} - set(map(fold, cells))
        is_guessed = self._hides and self.is_guess and self._source.decoder.encoding == WINDOWS
        if missing and is_guessed and not all(is_western(cell, is_token=False) for cell in cells):
            raise FPEError(f"the file is not UTF-8, and its header does not read as Western. {_NAME_IT}")

    def check(self, part: Part) -> None:
        change, decoder = part.node.change, self._source.decoder
        if change and change.blanks:
            return
        is_guessed = self.is_guess and decoder.encoding == WINDOWS and not (self._is_recorded and change and change.old)
        if is_guessed or part.node.is_tweak:  # a cipher refuses a broken value, but takes any bytes as a tweak
            places = part.cells.find_non_ascii()  # type: ignore[attr-defined]
            for index, cell in zip(places, part.cells.take(places).to_list(), strict=True):
                if BROKEN_TEXT.search(cell):
                    raise BadCell(index, NOT_TEXT)
                if is_guessed and decoder.holds_utf8:
                    raise BadCell(index, _MIXED)
                if is_guessed and not is_western(cell, is_token=bool(change and change.old)):
                    raise BadCell(index, f"the file is not UTF-8, and this cell does not read as Western. {_NAME_IT}")
                self._relies_on_guess |= is_guessed
        for index, cell in enumerate(part.cells.to_list() if self._may_shift else ()):
            if cell and "\x1b$" in cell:
                raise BadCell(
                    index, "the cell has the shifts of ISO 2022. Name its encoding, as with --encoding iso2022_jp."
                )
        if part.node.is_tweak and not self._source.is_vouched:
            self._check_tweaks(part)
        is_unmarked = change and change.hides and not change.markers and not self._source.escape
        if is_unmarked and self._source.kind == "csv" and part.cells.find(["\\N"]):
            self._report.warn(
                f"column {part.node.name!r} has cells that are \\N, which were taken as values. If they are nulls, "
                "pass --null '\\N', and --escape '\\' if the file has escapes too."
            )

    def _check_tweaks(self, part: Part) -> None:
        """pandas writes a column of integers so as soon as it has a null. A few cells tell."""
        some = part.cells.take(indices(range(min(len(part.cells), 8)))).to_list()
        if any(re.fullmatch(r"-?[0-9]+\.0", cell or "") for cell in some):
            self._report.warn(
                f"the tweak column {part.node.name!r} has whole numbers that end in .0, and 17.0 is another tweak than "
                "17. If they were integers, write them so, or the results are wrong."
            )

    def finish(self) -> None:
        decoder = self._source.decoder
        if self._relies_on_guess and decoder.holds_utf8:
            raise FPEError(_MIXED)
        if self.is_guess and decoder.encoding == WINDOWS and not self._is_recorded:
            self._report.note("the file is not UTF-8, and was read as Windows-1252.")
        if (self._hides or self._source.has_changed) and decoder.may_be_utf8:
            self._report.warn(
                f"the file is valid UTF-8, but was read as {decoder.encoding}. If it is UTF-8, letters may be wrong or "
                "in clear: pass --encoding utf-8."
            )
