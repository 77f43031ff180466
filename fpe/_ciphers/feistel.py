"""The Feistel modes. Each is a permutation of the values of one length, chosen by the key and the tweak."""

from collections.abc import Sequence
from typing import Any, AnyStr, SupportsIndex

import fpe_core
from fpe_core.block_ciphers import AES, choose_block_cipher
from fpe_core.domain import Domain, choose_symbols, shortest_length
from fpe_core.integers import check_integer
from fpe_core.modes import BPS_MAX_PIECES, Mode, bps_piece_length
from fpe_core.params import FF1_MAX_LENGTH, MAX_LENGTH, Bytes
from fpe_core.seam import CipherEngine
from fpe_core.tweaks import ANY_TWEAK, TweakRule

from .. import alphabets
from .._keyed import Tweak, Tweakable
from .._registry import register
from .symbols import OverAlphabet, describe

FF3_TWEAK = TweakRule(sizes=(8,), advice="A tweak of 7 bytes belongs to FF3_1, and FF1 takes any size.")
FF3_1_TWEAK = TweakRule(sizes=(7,), advice="A tweak of 8 bytes belongs to FF3, and FF1 takes any size.")
_BPS_TWEAK = TweakRule(sizes=(8,), advice="FF1 takes any size.")
_FFX_TWEAK = TweakRule(takes_text=True)


def ff3_parts(
    alphabet: str | None, radix: int, min_length: int, tweaks: TweakRule, max_length: int | None = None
) -> tuple[Mode, Domain]:
    longest = max_length or bps_piece_length(AES, radix)
    domain = Domain(alphabet, radix, min_length, longest, tweaks, "Use FF1, which takes longer values.")
    return Mode("bps", block_numerals=longest, reverses_key=True), domain


class Feistel(Tweakable[Tweak], OverAlphabet):
    __slots__ = ("_mode",)

    _domain: Domain
    _engine: CipherEngine
    _mode: Mode

    def encrypt(self, value: AnyStr, tweak: Tweak | None = None) -> AnyStr:
        """Encrypt a str, or bytes if the alphabet is ASCII. `tweak` replaces the cipher's own."""
        return self._engine.crypt(value, tweak, False)

    def decrypt(self, value: AnyStr, tweak: Tweak | None = None) -> AnyStr:
        """Reverse `encrypt`."""
        return self._engine.crypt(value, tweak, True)

    def encrypt_numerals(self, numerals: Sequence[int], tweak: Tweak | None = None) -> list[int]:
        """Encrypt a value given as the places of its symbols in the alphabet, from 0 to `radix - 1`."""
        checked = self._tweak_for(tweak)
        return self._engine.crypt_numerals(self._domain.check_numerals(numerals), checked, False)

    def decrypt_numerals(self, numerals: Sequence[int], tweak: Tweak | None = None) -> list[int]:
        """Reverse `encrypt_numerals`."""
        checked = self._tweak_for(tweak)
        return self._engine.crypt_numerals(self._domain.check_numerals(numerals), checked, True)

    def __repr__(self) -> str:
        return describe(self, self._mode, self._key, self.radix)

    def _set_up(self, key: object, mode: Mode, domain: Domain, tweak: object, **options: object) -> None:
        checked_key = mode.block_cipher.check_key(key)
        own = None if tweak is None and domain.tweaks.sizes else domain.tweaks.check(tweak)
        self._set_once(
            _key=checked_key,
            _options={"alphabet": domain.alphabet, "radix": domain.radix, "tweak": own, **options},
            _mode=mode,
            _domain=domain,
            _engine=fpe_core.backend.cipher(mode, checked_key, domain, own),
        )


@register("ff1", is_cipher=True)
class FF1(Feistel[Bytes]):
    """FF1 (NIST SP 800-38G) on AES: a value encrypts to one of the same length and alphabet.

    FF1 is deterministic: under one key and tweak, equal values give equal tokens. It is also
    unauthenticated: a wrong key, tweak or token decrypts to a wrong value, with no error.

    A cipher is immutable and safe to share between threads. Its pickle holds the key.

    Args:
        key: 16, 24 or 32 bytes.
        alphabet: 2 to 65,536 distinct symbols, in order. Decimal digits by default.
        radix: Without an alphabet, the first `radix` symbols of 0-9a-zA-Z. Past 62, only the
            `_numerals` methods work.
        tweak: Used by every call that gives none. It need not be secret.
        allow_small_domain: Take lengths with as few as 100 possible values, not a million.
            That is unsafe, and meant for reading old data.
    """

    __slots__ = ()

    def __init__(
        self,
        key: Bytes,
        alphabet: str | None = None,
        *,
        radix: int | None = None,
        tweak: Bytes = b"",
        allow_small_domain: bool = False,
    ) -> None:
        alphabet, radix = choose_symbols(alphabet, radix, alphabets.ALPHANUMERIC)
        domain = Domain(alphabet, radix, shortest_length(radix, allow_small_domain), FF1_MAX_LENGTH, ANY_TWEAK)
        self._set_up(key, Mode("ff1"), domain, tweak, allow_small_domain=allow_small_domain)

    def encrypt_int(self, x: SupportsIndex, domain: SupportsIndex, tweak: Bytes | None = None) -> int:
        """Encrypt an integer from 0 to `domain - 1` to another, whatever this cipher's alphabet.

        The size of the domain is not bound, so give each domain its own tweak. A token equals its
        value one time in `domain`, and whoever can ask for tokens can list a small domain.
        """
        checked = self._tweak_for(tweak)
        return self._engine.crypt_int(*check_integer(x, domain), checked, False)

    def decrypt_int(self, x: SupportsIndex, domain: SupportsIndex, tweak: Bytes | None = None) -> int:
        """Reverse `encrypt_int`."""
        checked = self._tweak_for(tweak)
        return self._engine.crypt_int(*check_integer(x, domain), checked, True)


@register("ffx", is_cipher=True)
class FFX(Feistel[Bytes | str]):
    """FFX[radix], the submission that became FF1. It gives the same tokens.

    The arguments are FF1's, but a tweak may also be ASCII text, and `radix=` means the first symbols of 0-9A-Z.
    """

    __slots__ = ()

    def __init__(
        self,
        key: Bytes,
        alphabet: str | None = None,
        *,
        radix: int | None = None,
        tweak: Bytes | str = b"",
        allow_small_domain: bool = False,
    ) -> None:
        alphabet, radix = choose_symbols(alphabet, radix, alphabets.ALPHANUMERIC_UPPER)
        domain = Domain(alphabet, radix, shortest_length(radix, allow_small_domain), FF1_MAX_LENGTH, _FFX_TWEAK)
        self._set_up(key, Mode("ff1"), domain, tweak, allow_small_domain=allow_small_domain)


class _FF3Family(Feistel[Bytes]):
    __slots__ = ()

    _TWEAKS: TweakRule

    def __init__(
        self,
        key: Bytes,
        alphabet: str | None = None,
        *,
        radix: int | None = None,
        tweak: Bytes | None = None,
        allow_small_domain: bool = False,
    ) -> None:
        alphabet, radix = choose_symbols(alphabet, radix, alphabets.ALPHANUMERIC)
        mode, domain = ff3_parts(alphabet, radix, shortest_length(radix, allow_small_domain), self._TWEAKS)
        self._set_up(key, mode, domain, tweak, allow_small_domain=allow_small_domain)


@register("ff3-1", is_cipher=True)
class FF3_1(_FF3Family):
    """FF3-1. It has published attacks: use it to read existing data, and FF1 for new data.

    The arguments are FF1's, but a tweak of 7 bytes must come here or with each call. A value has at
    most 56 decimal digits.
    """

    __slots__ = ()
    _TWEAKS = FF3_1_TWEAK


@register("ff3", is_cipher=True)
class FF3(_FF3Family):
    """The original FF3. It has published attacks: use it to read existing data, and FF1 for new data.

    The arguments are FF1's, but a tweak of 8 bytes must come here or with each call. A value has at
    most 56 decimal digits.
    """

    __slots__ = ()
    _TWEAKS = FF3_TWEAK


@register("bps", is_cipher=True)
class BPS(Feistel[Bytes]):
    """BPS (Brier, Peyrin, Stern). It shares FF3's attacks: use it to read existing data.

    The arguments are FF1's, but a tweak of 8 bytes must come here or with each call. A value longer
    than one piece (56 decimal digits with AES) is chained, and then values that start with the same
    pieces get tokens that do too.

    Args:
        block_cipher: "aes", "rijndael-256", "blowfish", or a block cipher module of pycryptodome.
    """

    __slots__ = ()

    def __init__(
        self,
        key: Bytes,
        alphabet: str | None = None,
        *,
        radix: int | None = None,
        tweak: Bytes | None = None,
        allow_small_domain: bool = False,
        block_cipher: Any = "aes",
    ) -> None:
        alphabet, radix = choose_symbols(alphabet, radix, alphabets.ALPHANUMERIC)
        cipher = choose_block_cipher(block_cipher)
        piece = bps_piece_length(cipher, radix)
        lengths = shortest_length(radix, allow_small_domain), min(MAX_LENGTH, BPS_MAX_PIECES * piece)
        mode, domain = Mode("bps", cipher, piece), Domain(alphabet, radix, *lengths, _BPS_TWEAK)
        self._set_up(key, mode, domain, tweak, allow_small_domain=allow_small_domain, block_cipher=cipher.argument)
