"""Seeded inputs, and the way that peers are called."""

import random
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, TypeVar
from unittest import mock

from stdnum import luhn

import fpe
import fpe_core

T = TypeVar("T")

KEY = bytes.fromhex("2b7e151628aed2a6abf7158809cf4f3c")
DIGITS = fpe.alphabets.DIGITS
ROWS = 100_000
SAMPLE = 2_000  # values in one run of whatever is called once a value


@cache
def values(lengths: int | range, alphabet: str = DIGITS, count: int = ROWS) -> list[str]:
    rng = random.Random(0)
    choices = [lengths] if isinstance(lengths, int) else lengths
    return ["".join(rng.choices(alphabet, k=rng.choice(choices))) for _ in range(count)]


@cache
def cards() -> list[str]:
    return [number + luhn.calc_check_digit(number) for number in values(15)]


@cache
def random_bytes(size: int, count: int = ROWS) -> list[bytes]:
    rng = random.Random(1)
    return [rng.randbytes(size) for _ in range(count)]


def each(call: Callable[[Any], Any], items: Sequence[Any]) -> Callable[[], list[Any]]:
    return lambda: [call(item) for item in items]


def each_in_hex(
    call: Callable[[str, str, str, str], str], items: Sequence[str], tweak: bytes = b"", alphabet: str = DIGITS
) -> Callable[[], list[str]]:
    """For functions with fastfpe's arguments."""
    key_hex, tweak_hex = KEY.hex(), tweak.hex()
    return lambda: [call(key_hex, tweak_hex, alphabet, item) for item in items]


def starts_with(expected: Sequence[Any], at: int = 0) -> Callable[[Any], bool]:
    """A judge of any kind of column, from that row on."""

    def judge(result: Any) -> bool:
        part = result[at:][: len(expected)]
        return (part.to_pylist() if hasattr(part, "to_pylist") else list(part)) == list(expected)

    return judge


def on_backend(backend: object, make: Callable[[], T]) -> T:
    with mock.patch.object(fpe_core, "backend", backend):
        return make()
