"""The class of ff3 1.0.3: `from fpe.compat.ff3 import FF3Cipher`."""

import math
from functools import cached_property
from typing import Any

import fpe_core
from fpe_core.block_ciphers import AES
from fpe_core.domain import choose_symbols
from fpe_core.errors import DomainTooSmallError, InvalidAlphabetError, InvalidValueError
from fpe_core.hex import aes_key_from_hex, tweak_from_hex
from fpe_core.modes import bps_piece_length
from fpe_core.params import require_int
from fpe_core.seam import Engine
from fpe_core.tweaks import TweakRule

from .. import alphabets
from .._ciphers.feistel import ff3_parts

__all__ = ["FF3Cipher"]

_TWEAKS = TweakRule(sizes=(7, 8), advice="Give 14 hex digits for FF3-1, or 16 for FF3.")


class FF3Cipher:
    """FF3-1 with a 7-byte tweak, and FF3 with an 8-byte one. Keys and tweaks are in hex.

    Both modes have published attacks: use this to read existing data, and fpe.FF1 for new data.
    """

    DOMAIN_MIN = 1_000_000
    BASE62 = alphabets.ALPHANUMERIC
    BASE62_LEN = len(BASE62)
    RADIX_MAX = 256

    def __init__(self, key: str, tweak: str, radix: int = 10) -> None:
        self._key = aes_key_from_hex(_without_spaces(key))
        if not 2 <= require_int(radix, "radix") <= self.RADIX_MAX:
            raise InvalidAlphabetError(f"radix must be from 2 to {self.RADIX_MAX}.")
        self.tweak = tweak
        self.radix = radix
        self.alphabet = self.BASE62[:radix] if radix <= self.BASE62_LEN else None
        # In floating point, as callers of ff3 have seen it. It decides no ciphertext.
        self.minLen = math.ceil(math.log(self.DOMAIN_MIN) / math.log(radix))
        self.maxLen = bps_piece_length(AES, radix)
        if not 2 <= self.minLen <= self.maxLen:
            raise InvalidAlphabetError(
                f"DOMAIN_MIN must call for 2 to {self.maxLen} symbols at radix {radix}. Change it, or the radix."
            )
        self._prepared: tuple[str | None, Engine] | None = None

    @staticmethod
    def withCustomAlphabet(key: str, tweak: str, alphabet: str) -> "FF3Cipher":
        """A cipher over these symbols, in this order."""
        cipher = FF3Cipher(key, tweak, len(alphabet))
        cipher.alphabet = alphabet
        cipher._engine()
        return cipher

    @cached_property
    def aesCipher(self) -> Any:
        """pycryptodome's ECB cipher under the reversed key. This class does not use it."""
        from Crypto.Cipher import AES as module

        return module.new(self._key[::-1], module.MODE_ECB)

    def encrypt(self, plaintext: str) -> str:
        return self._crypt(plaintext, self.tweak, False)

    def decrypt(self, ciphertext: str) -> str:
        return self._crypt(ciphertext, self.tweak, True)

    def encrypt_with_tweak(self, plaintext: str, tweak: str) -> str:
        return self._crypt(plaintext, tweak, False)

    def decrypt_with_tweak(self, ciphertext: str, tweak: str) -> str:
        return self._crypt(ciphertext, tweak, True)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "aesCipher"} | {"_prepared": None}

    def _crypt(self, value: str, tweak: str, decrypt: bool) -> str:
        decoded = tweak_from_hex(_without_spaces(tweak))
        if isinstance(value, str | bytes) and not self.minLen <= len(value) <= self.maxLen:
            limits = f"the value must have from {self.minLen} to {self.maxLen} symbols."
            if len(value) < self.minLen:
                raise DomainTooSmallError(f"{limits} To read shorter old data, lower FF3Cipher.DOMAIN_MIN.")
            raise InvalidValueError(f"{limits} Use fpe.FF1, which takes longer values.")
        return self._engine().crypt(value, decoded, decrypt)

    def _engine(self) -> Engine:
        """Callers of ff3 may assign to `alphabet`."""
        prepared, alphabet = self._prepared, self.alphabet
        if prepared is None or prepared[0] != alphabet:
            if alphabet is None:
                raise InvalidAlphabetError(f"radix {self.radix} has no default alphabet. Use withCustomAlphabet.")
            symbols, radix = choose_symbols("".join(alphabet), self.radix, "")
            mode, domain = ff3_parts(symbols, radix, 2, _TWEAKS)
            prepared = self._prepared = alphabet, fpe_core.backend.cipher(mode, self._key, domain, None)
        return prepared[1]


def _without_spaces(text: object) -> object:
    return "".join(text.split()) if isinstance(text, str) else text
