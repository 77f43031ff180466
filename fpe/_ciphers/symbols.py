"""What a cipher over an alphabet says about itself."""

from fpe_core.block_ciphers import AES
from fpe_core.domain import Domain
from fpe_core.modes import Mode


class OverAlphabet:
    __slots__ = ()

    _domain: Domain

    @property
    def radix(self) -> int:
        """How many symbols the alphabet has."""
        return self._domain.radix

    @property
    def alphabet(self) -> str | None:
        """The symbols in order, or None for a cipher that takes only numerals."""
        return self._domain.alphabet

    @property
    def min_length(self) -> int:
        """The fewest symbols that a value may have."""
        return self._domain.min_length

    @property
    def max_length(self) -> int:
        """The most symbols that a value may have."""
        return self._domain.max_length


def describe(cipher: object, mode: Mode, key: bytes, radix: int) -> str:
    block_cipher = f"AES-{8 * len(key)}" if mode.block_cipher is AES else mode.block_cipher.name
    return f"<fpe.{type(cipher).__name__} with {block_cipher}, radix {radix}>"
