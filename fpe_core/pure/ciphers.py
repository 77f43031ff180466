"""A mode under one key."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, Protocol

from Crypto.Cipher import AES

from ..block_ciphers import BLOWFISH, RIJNDAEL_256, BlockCipher
from ..domain import Domain
from ..faults import or_raise
from ..hex import aes_key_from_hex, tweak_from_hex
from ..modes import Mode, unknown_mode
from ..seam import Request
from .blowfish import Blowfish
from .bps import BPS
from .columns import PureColumnJob, Row
from .ff1 import FF1
from .integers import Integers, Memo
from .rijndael import Rijndael256
from .vfpe import VFPE


class Construction(Protocol):
    def crypt(self, values: Sequence[Sequence[int]], tweaks: Sequence[bytes], decrypt: bool) -> Sequence[Sequence[int]]:
        """All values have one length. The tweaks have one size: one for each value, or one for all."""


# Each takes the block cipher's function, the radix and the mode.
MODES: dict[str, Callable[[Callable[[bytes], bytes], int, Mode], Construction]] = {
    "ff1": lambda encrypt, radix, _: FF1(encrypt, radix),
    "bps": BPS,
    "vfpe": VFPE,
}


def open_block_cipher(cipher: BlockCipher, key: bytes) -> Callable[[bytes], bytes]:
    """The function that encrypts whole blocks, each on its own."""
    if cipher.module is not None:
        return cipher.open_module(key)
    if cipher is BLOWFISH:
        return Blowfish(key).encrypt
    return Rijndael256(key).encrypt if cipher is RIJNDAEL_256 else AES.new(key, AES.MODE_ECB).encrypt


class PureCipher:
    def __init__(self, mode: Mode, key: bytes, domain: Domain, tweak: bytes | None) -> None:
        if mode.name not in MODES:
            raise unknown_mode(mode.name)
        self._mode = mode
        self._domain = domain
        self._tweak = tweak
        self._encrypt = encrypt = open_block_cipher(mode.block_cipher, key[::-1] if mode.reverses_key else key)
        self._construction = MODES[mode.name](encrypt, domain.radix, mode)

    def crypt(self, value: Any, tweak: object, decrypt: bool) -> Any:
        domain = self._domain
        checked = self._tweak if tweak is None and self._tweak is not None else domain.tweaks.check(tweak)
        return domain.spell(
            self._construction.crypt([or_raise(domain.parse(value))], [checked], decrypt)[0], like=value
        )

    def crypt_under(self, key: str, value: str, tweak: str, decrypt: bool) -> Any:
        cipher = PureCipher(self._mode, aes_key_from_hex(key), self._domain, None)
        return cipher.crypt(value, tweak_from_hex(tweak), decrypt)

    def crypt_numerals(self, numerals: list[int], tweak: bytes, decrypt: bool) -> list[int]:
        return list(self._construction.crypt([numerals], [tweak], decrypt)[0])

    def crypt_int(self, x: int, size: int, tweak: bytes, decrypt: bool) -> int:
        return Integers(self._encrypt).crypt([(x, size, tweak)], decrypt, Memo())[0]

    def start_column(self, request: Request) -> PureColumnJob:
        per_row = request.tweak is None
        return PureColumnJob(
            request, lambda rows: self._crypt_rows(rows, request), lambda row: len(row[1]) + per_row * len(row[2])
        )

    def _crypt_rows(self, rows: list[Row], request: Request) -> list[Any]:
        groups = defaultdict(list)
        for place, (_, numerals, tweak) in enumerate(rows):
            groups[len(numerals), len(tweak)].append(place)
        tokens: list[Any] = [None] * len(rows)
        spell = self._domain.spell
        for places in groups.values():
            values, numerals, tweaks = zip(*map(rows.__getitem__, places), strict=True)
            results = self._construction.crypt(
                numerals, tweaks if request.tweak is None else tweaks[:1], request.decrypt
            )
            for place, value, result in zip(places, values, results, strict=True):
                tokens[place] = spell(result, value)
        return tokens
