"""Plans for text: a value is a row of slots, and its rank is their mixed-radix number."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Self

from ..columns.chunk import CellType
from ..domain import wrong_value_type
from ..faults import Fault, fault
from ..params import FF1_MAX_LENGTH
from .plan import Plan, Ranked

MAX_TEXT_SIZE = 100_000  # in bytes of UTF-8
_LARGEST_SIZE = 1 << FF1_MAX_LENGTH

DIGITS = range(ord("0"), ord("9") + 1)
UPPER = range(ord("A"), ord("Z") + 1)
LOWER = range(ord("a"), ord("z") + 1)


class Slot(NamedTuple):
    at: int
    choices: Sequence[int]
    numeral: int  # the place of the one that it holds


class Scanned(NamedTuple):
    slots: list[Slot]  # most significant first
    shape: str
    spell: Callable[[list[int]], str]  # the text with these choices in its slots


class SlotPlan(Plan):
    """Takes str, or bytes of UTF-8. An empty value stays empty."""

    def scan(self, text: str) -> Scanned | Fault:
        raise NotImplementedError

    def for_cells(self, cells: CellType) -> Self:
        if cells.is_number:
            raise fault("column of numbers").error()
        return self

    def parse(self, value: object) -> Ranked | Fault:
        if not isinstance(value, str | bytes):
            return wrong_value_type(value)
        if len(value) > MAX_TEXT_SIZE or (
            isinstance(value, str) and len(value.encode("utf-8", "replace")) > MAX_TEXT_SIZE
        ):
            return fault("too long", limit=f"{MAX_TEXT_SIZE:,} bytes", advice="Split it.")
        text = value if isinstance(value, str) else value.decode("utf-8", "surrogateescape")
        scanned = self.scan(text) if text else Scanned([], "", lambda _: "")
        if isinstance(scanned, Fault):
            return scanned
        slots, shape, spell = scanned
        rank, size = 0, 1
        for _, choices, numeral in slots:
            rank, size = rank * len(choices) + numeral, size * len(choices)
            if size > _LARGEST_SIZE:
                return fault("too long", limit=f"2**{FF1_MAX_LENGTH} possible tokens", advice="Split it.")

        def unrank(number: int) -> Any:
            chosen = []
            for _, choices, _ in reversed(slots):
                number, numeral = divmod(number, len(choices))
                chosen.append(choices[numeral])
            token = spell(chosen[::-1])
            return token if isinstance(value, str) else token.encode()

        return Ranked(rank, size, shape.encode(), unrank)
