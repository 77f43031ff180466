"""FF3, FF3-1, BPS and VFPE in every container, with bad rows, and on threads."""

import random
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np
import pyarrow as pa
import pytest
from Crypto.Cipher import DES3
from support import DIGITS, MIXED_WIDTHS, outcome, random_text
from support.containers import CONTAINERS, as_list, encoded
from support.mode_models import token_of
from support.modes import BLOCK_SIZES, KEY, TWEAK_SIZES, name_of, on_pure, tweak_column

import fpe

MODES = ["FF3_1", "BPS", "VFPE"]


@cache
def dirty_rows(mode, alphabet):
    """Values, tweaks and tokens. Ten rows share each length, and a token is None where the value is bad."""
    rng = random.Random(mode)
    good = [random_text(rng, n, alphabet) for n in (6, 16, 31, 56 if mode == "FF3_1" else 120) for _ in range(10)]
    values = [*good, "", "-" + good[10][1:], good[20][:-1] + "-", good[30][:-1] + "-", None]
    rng.shuffle(values)
    tweaks = [rng.randbytes(TWEAK_SIZES[mode]) for _ in values]
    tokens = [token_of(mode, KEY, alphabet, t, v) if v in good else None for v, t in zip(values, tweaks, strict=True)]
    return values, tweaks, tokens


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize("mode", MODES)
def test_every_container_is_right_under_each_policy(backend, mode, container):
    make, takes_nulls, is_binary = CONTAINERS[container]
    for alphabet in [DIGITS] if is_binary else [DIGITS, MIXED_WIDTHS]:
        values, tweaks, tokens = dirty_rows(mode, alphabet)
        values = values if takes_nulls else [value or "" for value in values]
        kept = [token or value for token, value in zip(tokens, values, strict=True)]
        cipher, options = getattr(fpe, mode)(KEY, alphabet), tweak_column(mode, tweaks)
        for crypt, given, on_invalid, expected in [
            (cipher.encrypt_many, values, "null", tokens),
            (cipher.encrypt_many, values, "keep", kept),
            (cipher.decrypt_many, kept, "keep", values),
        ]:
            result = as_list(crypt(make(given), on_invalid=on_invalid, **options))
            assert result == (encoded(expected) if is_binary else expected)
        with pytest.raises(fpe.InvalidValueError) as caught:
            cipher.encrypt_many(make(values), **options)
        assert caught.value.row == next(
            row for row, value in enumerate(values) if value is not None and not tokens[row]
        )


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


@pytest.mark.parametrize("mode", MODES)
def test_random_faults_give_the_same_results_and_errors_on_both_backends(kernel, rng, mode):
    for _ in range(60):
        alphabet, lengths = rng.choice([DIGITS, MIXED_WIDTHS]), rng.sample(range(6, 60), rng.choice([1, 2]))
        values = [random_text(rng, rng.choice(lengths), alphabet) for _ in range(rng.choice([1, 9, 30]))]
        tweaks = [rng.randbytes(TWEAK_SIZES[mode]) for _ in values]
        for row in rng.choices(range(len(values)), k=rng.randrange(4)):
            values[row] = rng.choice([None, "", "-" * lengths[0], 7, values[row]])
            tweaks[row] = rng.choice([None, b"", bytes(13), 0.5, tweaks[0], tweaks[row], tweaks[row]])
        direction, on_invalid = rng.choice(["encrypt_many", "decrypt_many"]), rng.choice(["raise", "null", "keep"])
        native, pure = (
            outcome(getattr(cipher, direction), values, on_invalid=on_invalid, **tweak_column(mode, tweaks))
            for cipher in (getattr(fpe, mode)(KEY, alphabet), on_pure(getattr(fpe, mode), KEY, alphabet))
        )
        assert native == pure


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


@pytest.mark.parametrize("mode", MODES)
def test_threads_can_share_one_cipher(backend, mode):
    cipher, (values, tweaks, tokens) = getattr(fpe, mode)(KEY), dirty_rows(mode, DIGITS)

    def work(_):
        return cipher.encrypt_many(values, on_invalid="null", **tweak_column(mode, tweaks))

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(20))) == [tokens] * 20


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
