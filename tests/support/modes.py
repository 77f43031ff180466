"""What the tests of FF3, BPS and VFPE share."""

from functools import cache
from unittest import mock

import pytest
from Crypto.Cipher import AES, DES3

import fpe_core
import support
from fpe_core.pure import PureBackend

KEY = bytes(range(1, 25))  # every block cipher takes it
TWEAK_SIZES = {"FF3_1": 7, "FF3": 8, "BPS": 8, "VFPE": 12}  # with AES
BLOCK_SIZES = {"aes": 16, "rijndael-256": 32, "blowfish": 8, AES: 16, DES3: 8}

alphabet_of = cache(support.alphabet_of)


def name_of(block_cipher):
    return getattr(block_cipher, "__name__", block_cipher)


every_block_cipher = pytest.mark.parametrize("block_cipher", BLOCK_SIZES, ids=name_of)


def on_pure(call, *arguments, **options):
    with mock.patch.object(fpe_core, "backend", PureBackend()):
        return call(*arguments, **options)


def tweak_column(mode, tweaks):
    return {"nonces" if mode == "VFPE" else "tweaks": tweaks}


def assert_gives(cipher, rows):
    """Singly and as one column, both ways. A row is a value, its tweak or nonce, and its token."""
    values, tweaks, tokens = map(list, zip(*rows, strict=True))
    assert list(map(cipher.encrypt, values, tweaks)) == tokens
    assert list(map(cipher.decrypt, tokens, tweaks)) == values
    assert cipher.encrypt_many(values, **tweak_column(type(cipher).__name__, tweaks)) == tokens
    assert cipher.decrypt_many(tokens, **tweak_column(type(cipher).__name__, tweaks)) == values
