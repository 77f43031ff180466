"""A call that brings its own key. Alphabets are cached; keys never are."""

from collections.abc import Callable
from functools import lru_cache

import fpe_core
from fpe_core.domain import Domain, choose_symbols, shortest_length
from fpe_core.modes import Mode, numerals_in
from fpe_core.params import FF1_MAX_LENGTH
from fpe_core.seam import Backend

from ..._ciphers.feistel import FF3_1_TWEAK, ff3_parts


def crypt(is_ff1: bool, key: str, tweak: str, alphabet: str, value: str, decrypt: bool) -> str:
    if not (isinstance(value, str) and isinstance(alphabet, str)):
        raise TypeError("the alphabet and the text must each be a str.")
    return _under_any_key(fpe_core.backend, is_ff1, alphabet)(key, value, tweak, decrypt)


@lru_cache(maxsize=64)
def _under_any_key(backend: Backend, is_ff1: bool, alphabet: str) -> Callable[[str, str, str, bool], str]:
    symbols, radix = choose_symbols(alphabet, None, "")
    shortest = shortest_length(radix, allow_small_domain=False)
    if is_ff1:
        mode, domain = Mode("ff1"), Domain(symbols, radix, shortest, FF1_MAX_LENGTH)
    else:  # fastfpe's limit can be one numeral over the standard's
        mode, domain = ff3_parts(symbols, radix, shortest, FF3_1_TWEAK, max_length=numerals_in(192, radix))
    return backend.cipher(mode, bytes(16), domain, None).crypt_under
