"""Columns of FF3-1, BPS and VFPE on any alphabet and block cipher."""

import numpy as np
import pyarrow as pa
import pytest
from Crypto.Cipher import DES3
from support import DIGITS, random_text
from support.mode_models import token_of
from support.modes import BLOCK_SIZES, KEY, TWEAK_SIZES, name_of, tweak_column

import fpe

MODES = ["FF3_1", "BPS", "VFPE"]


@pytest.mark.parametrize("mode", MODES)
def test_only_the_alphabet_passes_the_vector_check(kernel, rng, mode):
    alphabet = bytes(rng.sample(range(128), 40))
    cipher, values = getattr(fpe, mode)(KEY, alphabet.decode()), []
    for byte in range(256):
        value = bytearray(rng.choices(alphabet, k=21))
        value[byte % 21] = byte
        values.append(bytes(value))
    tweaks = [rng.randbytes(TWEAK_SIZES[mode]) for _ in values]
    expected = [
        token_of(mode, KEY, alphabet.decode(), tweaks[byte], values[byte].decode()).encode()
        if byte in alphabet
        else None
        for byte in range(256)
    ]
    assert cipher.encrypt_many(values, on_invalid="null", **tweak_column(mode, tweaks)) == expected


@pytest.mark.parametrize(
    ("mode", "block_cipher"), [("BPS", "aes"), ("BPS", DES3), *(("VFPE", name) for name in BLOCK_SIZES)], ids=name_of
)
def test_a_large_column_is_right_on_any_number_of_threads(native, rng, mode, block_cipher):
    rows, size = 40_001, 8 if mode == "BPS" else BLOCK_SIZES[block_cipher]  # over 1 MiB, which starts two threads
    cipher = getattr(fpe, mode)(KEY, block_cipher=block_cipher)
    values = pa.array(rng.choices([None, *(random_text(rng, n) for n in (9, 16, 16, 16, 60))], k=rows))
    tweaks = np.frombuffer(rng.randbytes(rows * size), f"V{size}")
    options = tweak_column(mode, tweaks)
    tokens = cipher.encrypt_many(values, threads=4, **options)
    assert cipher.decrypt_many(tokens, threads=1, **options).equals(values)
    for row in [*range(0, rows, 1_000), rows - 1]:
        value, tweak = values[row].as_py(), bytes(tweaks[row])
        assert tokens[row].as_py() == (value and token_of(mode, KEY, DIGITS, tweak, value, block_cipher=block_cipher))


class BrokenModule:
    MODE_ECB, block_size = 1, 16

    def new(self, key, mode):
        return self

    def encrypt(self, blocks):
        raise OSError("the device is gone")


@pytest.mark.parametrize("mode", ["BPS", "VFPE"])
def test_an_error_in_a_block_cipher_module_reaches_the_caller(backend, mode):
    cipher, size = getattr(fpe, mode)(KEY, block_cipher=BrokenModule()), TWEAK_SIZES[mode]
    with pytest.raises(OSError, match="device"):
        cipher.encrypt("123456", bytes(size))
    with pytest.raises(OSError, match="device"):
        cipher.decrypt_many(pa.array(["1" * 50] * 40_000), bytes(size), threads=2)
