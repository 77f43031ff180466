"""VFPE, a stream cipher over any alphabet."""

import os
from collections.abc import Sequence
from typing import Any, AnyStr

import fpe_core
from fpe_core.block_ciphers import choose_block_cipher
from fpe_core.domain import Domain, choose_symbols
from fpe_core.errors import InvalidTweakError
from fpe_core.modes import Mode, check_digits_per_block
from fpe_core.params import MAX_LENGTH, Bytes, require_int
from fpe_core.seam import CipherEngine, OnInvalid
from fpe_core.tweaks import TweakRule

from .. import alphabets
from .._columns import crypt_column
from .._keyed import Keyed
from .symbols import OverAlphabet, describe


class Stream(Keyed, OverAlphabet):
    __slots__ = ("_domain", "_engine", "_mode")

    _engine: CipherEngine
    _mode: Mode

    def __init__(
        self,
        key: Bytes,
        alphabet: str | None = None,
        *,
        radix: int | None = None,
        digits_per_block: int | None = None,
        block_cipher: Any = "aes",
    ) -> None:
        alphabet, radix = choose_symbols(alphabet, radix, alphabets.ALPHANUMERIC)
        cipher = choose_block_cipher(block_cipher)
        key = cipher.check_key(key)
        mode = Mode("vfpe", cipher, check_digits_per_block(cipher, radix, digits_per_block))
        sizes = cipher.block_size - 4, cipher.block_size
        nonces = TweakRule(sizes=sizes, advice="Make one with generate_nonces().", is_nonce=True)
        domain = Domain(alphabet, radix, 1, MAX_LENGTH, nonces)
        options = {"digits_per_block": mode.block_numerals, "block_cipher": cipher.argument}
        self._set_once(
            _key=key,
            _options={"alphabet": alphabet, "radix": radix, **options},
            _mode=mode,
            _domain=domain,
            _engine=fpe_core.backend.cipher(mode, self._keystream_key(key, mode, domain), domain, None),
        )

    @property
    def digits_per_block(self) -> int:
        """How many symbols one block of keystream covers."""
        return self._mode.block_numerals

    def generate_nonces(self, count: int) -> list[bytes]:
        """Return `count` distinct nonces from the operating system's secure random source."""
        count = require_int(count, "count")
        if count < 0:
            raise ValueError("count must be at least 0.")
        size = max(self._domain.tweaks.sizes[0], 8)  # four random bytes would soon repeat
        nonces: dict[bytes, None] = {}
        while len(nonces) < count:
            random = os.urandom(size * (count - len(nonces)))
            nonces.update(dict.fromkeys([random[at : at + size] for at in range(0, len(random), size)]))
        return list(nonces)

    def __repr__(self) -> str:
        return describe(self, self._mode, self._key, self.radix)

    def _keystream_key(self, key: bytes, mode: Mode, domain: Domain) -> bytes:
        return key


class VFPE(Stream):
    """VFPE (Sheets, Wagner): counter mode in base radix. It takes values of any length from one symbol.

    Every value needs a nonce that is never used again under this key: a repeat reveals the difference
    of two values. Anyone can change a ciphertext by a known amount; AuthenticatedVFPE detects that.

    Args:
        key, alphabet, radix: As for FF1. The key must serve nothing else.
        digits_per_block: The symbols to take from one block. By default, what needs the fewest blocks.
        block_cipher: "aes", "rijndael-256", "blowfish", or a block cipher module of pycryptodome.
    """

    __module__ = "fpe"
    __slots__ = ()

    def encrypt(self, value: AnyStr, nonce: Bytes) -> AnyStr:
        """Encrypt a str, or bytes if the alphabet is ASCII. With AES, a nonce has 12 or 16 bytes."""
        return self._engine.crypt(value, nonce, False)

    def decrypt(self, value: AnyStr, nonce: Bytes) -> AnyStr:
        """Reverse `encrypt`."""
        return self._engine.crypt(value, nonce, True)

    def encrypt_numerals(self, numerals: Sequence[int], nonce: Bytes) -> list[int]:
        """Encrypt a value given as the places of its symbols in the alphabet, from 0 to `radix - 1`."""
        checked = self._domain.tweaks.check(nonce)
        return self._engine.crypt_numerals(self._domain.check_numerals(numerals), checked, False)

    def decrypt_numerals(self, numerals: Sequence[int], nonce: Bytes) -> list[int]:
        """Reverse `encrypt_numerals`."""
        checked = self._domain.tweaks.check(nonce)
        return self._engine.crypt_numerals(self._domain.check_numerals(numerals), checked, True)

    def encrypt_many(
        self,
        values: Any,
        nonce: Bytes | None = None,
        *,
        nonces: Any = None,
        on_invalid: OnInvalid = "raise",
        threads: int | None = None,
    ) -> Any:
        """Encrypt a column, as FF1 does. `nonces` needs a distinct one for each value; `nonce` is refused."""
        if nonces is None:
            raise InvalidTweakError(
                "each row needs a nonce of its own, since a shared one reveals the differences of the values. "
                "Pass nonces=cipher.generate_nonces(len(values)), and store them."
            )
        return crypt_column(self._engine, self._domain, values, nonce, nonces, on_invalid, threads, decrypt=False)

    def decrypt_many(
        self,
        values: Any,
        nonce: Bytes | None = None,
        *,
        nonces: Any = None,
        on_invalid: OnInvalid = "raise",
        threads: int | None = None,
    ) -> Any:
        """Reverse `encrypt_many`. Here nonces may repeat, and one `nonce` may serve every row."""
        shared = self._domain.tweaks.check(nonce) if nonces is None else nonce
        return crypt_column(self._engine, self._domain, values, shared, nonces, on_invalid, threads, decrypt=True)
