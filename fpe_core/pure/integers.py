"""`encrypt_int`, for many numbers at once."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any, TypeAlias

from ..integers import FEWEST_BITS, LARGEST_REMEMBERED, LARGEST_SORTED
from .ff1 import FF1

Job: TypeAlias = tuple[int, int, bytes]  # a number, the size of its domain, and its tweak


class Memo:
    """Results in small domains, for one direction. It forgets them all when it is full."""

    _ROOM = 1 << 24  # in bytes, roughly

    def __init__(self) -> None:
        self.known: dict[Job, Any] = {}
        self._used = 0

    def keep(self, job: Job, result: Any, size: int) -> None:
        self._used += size + len(job[2])
        if self._used > self._ROOM:
            self.known.clear()
            self._used = 0
        self.known[job] = result


class Integers:
    def __init__(self, encrypt: Callable[[bytes], bytes]) -> None:
        self._ff1 = FF1(encrypt, 2)

    def crypt(self, jobs: list[Job], decrypt: bool, memo: Memo) -> list[int]:
        results: dict[Job, int] = {}
        walks: dict[tuple[int, int], list[Job]] = defaultdict(list)
        for job in dict.fromkeys(jobs):
            x, size, tweak = job
            if size <= LARGEST_SORTED:
                results[job] = self._table(size, tweak, decrypt, memo)[x] if size > 1 else 0
            elif job in memo.known:
                results[job] = memo.known[job]
            else:
                walks[max(FEWEST_BITS, (size - 1).bit_length()), len(tweak)].append(job)
        for (bits, _), waiting in walks.items():
            numbers = [x for x, _, _ in waiting]
            while waiting:
                outputs = zip(waiting, self._on_bits(numbers, bits, [job[2] for job in waiting], decrypt), strict=True)
                waiting, numbers = [], []
                for job, number in outputs:
                    if number >= job[1]:
                        waiting.append(job)
                        numbers.append(number)
                        continue
                    results[job] = number
                    if job[1] <= LARGEST_REMEMBERED:
                        memo.keep(job, number, 128)
        return [results[job] for job in jobs]

    def _table(self, size: int, tweak: bytes, decrypt: bool, memo: Memo) -> list[int]:
        table: list[int] | None = memo.known.get((-1, size, tweak))
        if table is None:
            outputs = self._on_bits(list(range(size)), FEWEST_BITS, [tweak], False)
            table = sorted(range(size), key=outputs.__getitem__)
            if not decrypt:
                table = sorted(range(size), key=table.__getitem__)
            memo.keep((-1, size, tweak), table, 128 + 32 * size)
        return table

    def _on_bits(self, numbers: list[int], bits: int, tweaks: list[bytes], decrypt: bool) -> list[int]:
        v = bits - bits // 2
        halves = [[number >> v for number in numbers], [number & (1 << v) - 1 for number in numbers]]
        self._ff1.crypt_halves(halves, bits, tweaks, decrypt)
        return [a << v | b for a, b in zip(*halves, strict=True)]
