"""VFPE against the model."""

import random
from collections import Counter
from functools import cache

import pytest
from support import DIGITS, random_text
from support.mode_models import best_digits_per_block, most_numerals, open_cipher, token_of, vfpe
from support.modes import BLOCK_SIZES, KEY, alphabet_of, assert_gives, every_block_cipher

import fpe

RADIXES = [2, 3, 10, 16, 36, 62, 127, 128, 255, 256, 1000, 65_535, 65_536]


@cache
def answers(radix, lengths, count, block_cipher="aes", digits_per_block=None):
    """`count` rows of each length, under nonces of both sizes."""
    rng, alphabet, size = random.Random(radix), alphabet_of(radix), BLOCK_SIZES[block_cipher]
    options, rows = {"block_cipher": block_cipher, "digits_per_block": digits_per_block}, []
    for n in lengths:
        for value in [alphabet[-1] * n, *(random_text(rng, n, alphabet) for _ in range(count - 1))]:
            nonce = rng.randbytes(rng.choice([size - 4, size]))
            rows.append((value, nonce, token_of("VFPE", KEY, alphabet, nonce, value, **options)))
    return rows


def lengths_for(radix, k):
    word = most_numerals(radix, 64)
    return tuple(sorted({1, 7, 8, 9, 17, word, word + 1, k - 1 or 1, k, k + 1, 2 * k, 3 * k + 1}))


@pytest.mark.parametrize("radix", RADIXES)
def test_each_length_around_words_and_blocks_is_right(every_path, radix):
    rows = answers(radix, lengths_for(radix, best_digits_per_block(radix, 16)), 9)
    assert_gives(fpe.VFPE(KEY, alphabet_of(radix)), rows)


def test_every_ascii_radix_is_right_with_the_most_digits_per_block(kernel):
    for radix in range(2, 129):
        k = most_numerals(radix, 128)
        assert_gives(fpe.VFPE(KEY, alphabet_of(radix), digits_per_block=k), answers(radix, (k + 9,), 9, "aes", k))


def test_every_digits_per_block_is_right(every_path):
    for k in range(1, 39):
        assert_gives(fpe.VFPE(KEY, digits_per_block=k), answers(10, (2 * k + 3,), 9, "aes", k))


@pytest.mark.parametrize("radix", [2, 10, 1000])
@every_block_cipher
def test_each_block_cipher_is_right_with_the_most_digits_per_block(every_path, block_cipher, radix):
    k = most_numerals(radix, 8 * BLOCK_SIZES[block_cipher])
    cipher = fpe.VFPE(KEY, alphabet_of(radix), digits_per_block=k, block_cipher=block_cipher)
    assert_gives(cipher, answers(radix, lengths_for(radix, k), 3, block_cipher, k))


@pytest.mark.parametrize("alphabet_size", [10, 1000], ids=["ASCII", "wide"])
@pytest.mark.parametrize(("length", "count"), [(30, 530), (80, 270), (10_000, 9)])
def test_several_tiles_are_right_while_some_rows_reject_blocks(kernel, alphabet_size, length, count):
    k = most_numerals(alphabet_size, 128)
    cipher = fpe.VFPE(KEY, alphabet_of(alphabet_size), digits_per_block=k)
    rows = answers(alphabet_size, (length,), count, "aes", k)
    values, nonces, tokens = map(list, zip(*rows, strict=True))
    assert cipher.encrypt_many(values, nonces=nonces) == tokens
    assert cipher.decrypt_many(tokens, nonces=nonces) == values


@every_block_cipher
def test_the_counter_carries_through_every_byte_and_wraps(every_path, block_cipher):
    cipher, size = fpe.VFPE(KEY, block_cipher=block_cipher), BLOCK_SIZES[block_cipher]
    value = "5" * (3 * cipher.digits_per_block)
    nonces = [b"\x12" * (size - ones) + b"\xff" * ones for ones in range(1, size + 1)]
    tokens = [token_of("VFPE", KEY, DIGITS, nonce, value, block_cipher=block_cipher) for nonce in nonces]
    assert_gives(cipher, zip([value] * size, nonces, tokens, strict=True))


@pytest.mark.parametrize("rows", [1, 9])
def test_the_last_accepted_block_is_used_and_the_next_is_not(every_path, rows):
    decrypt = open_cipher("aes", KEY)[0].__self__.decrypt
    cipher, limit = fpe.VFPE(KEY, digits_per_block=38), 3 * 10**38
    for block in (limit - 2**64, limit - 1, limit, limit + 1, (limit >> 64) + 1 << 64, 2**128 - 1):
        nonce = decrypt(block.to_bytes(16))
        token = token_of("VFPE", KEY, DIGITS, nonce, "0" * 38, digits_per_block=38)
        assert (token == str(block)[:0:-1]) == (block < limit)
        assert cipher.decrypt_many([token] * rows, nonce) == ["0" * 38] * rows


def test_numerals_are_right_past_the_default_alphabets(backend, rng):
    cipher, value, nonce = fpe.VFPE(KEY, radix=65_535), rng.choices(range(65_535), k=3_000), rng.randbytes(12)
    token = vfpe(KEY, 65_535, nonce, value)
    assert cipher.encrypt_numerals(value, nonce) == token
    assert cipher.decrypt_numerals(token, nonce) == value


@pytest.mark.parametrize(
    ("block_cipher", "radix", "count"), [("aes", 10, 37), ("aes", 2, 128), ("aes", 65_536, 8), ("blowfish", 10, 18)]
)
def test_the_default_digits_per_block_never_changes(block_cipher, radix, count):
    assert fpe.VFPE(KEY, radix=radix, block_cipher=block_cipher).digits_per_block == count


@pytest.mark.parametrize("block_cipher", ["aes", "rijndael-256", "blowfish"])
def test_the_default_digits_per_block_gives_the_most_numerals_a_call(native, rng, block_cipher):
    for radix in [*range(2, 260), *rng.sample(range(260, 65_537), 200)]:
        cipher = fpe.VFPE(KEY, radix=radix, block_cipher=block_cipher)
        assert cipher.digits_per_block == best_digits_per_block(radix, BLOCK_SIZES[block_cipher]), radix


def worst_chi_square(streams, radix):
    """Over the places in a block. Without rejection, the last is the biased one."""
    expected = len(streams) / radix
    counts = [Counter(place) for place in zip(*streams, strict=True)]
    return max(sum((count[s] - expected) ** 2 / expected for s in alphabet_of(radix)) for count in counts)


@cache
def chi_square_without_rejection(radix, k, nonces):
    alphabet = alphabet_of(radix)
    streams = [token_of("VFPE", KEY, alphabet, n, "0" * k, digits_per_block=k, rejects=False) for n in nonces]
    return worst_chi_square(streams, radix)


# A uniform keystream stays under each bound for all but about one key in 100,000.
@pytest.mark.parametrize(("radix", "k", "rejected", "bound"), [(10, 38, 0.11, 48), (6, 49, 0.20, 40)])
def test_the_keystream_is_uniform_and_would_not_be_without_rejection(every_path, radix, k, rejected, bound):
    assert 2**128 % radix**k / 2**128 > rejected
    nonces = tuple(row.to_bytes(12) for row in range(6_000))
    streams = fpe.VFPE(KEY, radix=radix, digits_per_block=k).encrypt_many(["0" * k] * len(nonces), nonces=nonces)
    assert worst_chi_square(streams, radix) < bound < chi_square_without_rejection(radix, k, nonces)
