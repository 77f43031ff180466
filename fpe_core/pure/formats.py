"""A format under one key: rank, `encrypt_int`, unrank."""

from typing import Any

from ..block_ciphers import AES
from ..faults import or_raise
from ..plans.plan import Plan
from ..seam import Request
from .ciphers import open_block_cipher
from .columns import PureColumnJob, Row
from .integers import Integers, Memo


class PureFormat:
    def __init__(self, key: bytes, plan: Plan, tweak: bytes) -> None:
        self._integers = Integers(open_block_cipher(AES, key))
        self._plan = plan
        self._tweak = tweak

    def crypt(self, value: Any, tweak: object, decrypt: bool) -> Any:
        checked = self._plan.tweaks.check(self._tweak if tweak is None else tweak)
        return self._crypt_rows([(value, or_raise(self._plan.parse(value)), checked)], decrypt, Memo())[0]

    def start_column(self, request: Request) -> PureColumnJob:
        memo = Memo()
        return PureColumnJob(
            request,
            lambda rows: self._crypt_rows(rows, request.decrypt, memo),
            lambda row: len(row[1].shape + row[2]) + 4,
        )

    def _crypt_rows(self, rows: list[Row], decrypt: bool, memo: Memo) -> list[Any]:
        jobs = [(ranked.rank, ranked.size, ranked.tweak_with(tweak)) for _, ranked, tweak in rows]
        ranks = self._integers.crypt(jobs, decrypt, memo)
        return [ranked.unrank(rank) for (_, ranked, _), rank in zip(rows, ranks, strict=True)]
