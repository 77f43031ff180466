"""BPS, FF3 and FF3-1 against the models."""

import random
from functools import cache

import pytest
from support import DIGITS, random_text
from support.mode_models import bps, bps_piece, most_numerals, token_of
from support.modes import BLOCK_SIZES, KEY, TWEAK_SIZES, alphabet_of, assert_gives, every_block_cipher, name_of

import fpe

TWEAK = bytes.fromhex("d8e7920afa330a73")
RADIXES = [2, 3, 10, 16, 36, 62, 127, 128, 255, 256, 1000, 65_535, 65_536]


def lengths_around(radix, widths):
    """Odd and even lengths whose halves fall on each side of these numbers of bits."""
    return {2 * most_numerals(radix, bits) + step for bits in widths for step in (-1, 0, 1, 2)}


@cache
def answers(mode, radix, lengths, count, **options):
    """A key, and `count` rows of each length. The first two have the extreme halves."""
    rng, alphabet = random.Random(f"{mode} {radix}"), alphabet_of(radix)
    key, rows = KEY if options else rng.randbytes(rng.choice([16, 24, 32])), []
    for n in lengths:
        for value in [alphabet[0] * n, alphabet[-1] * n, *(random_text(rng, n, alphabet) for _ in range(count - 2))]:
            tweak = rng.randbytes(TWEAK_SIZES[mode])
            rows.append((value, tweak, token_of(mode, key, alphabet, tweak, value, **options)))
    return key, rows


def usable(radix, lengths):
    return tuple(n for n in sorted(lengths) if n >= 2 and radix**n >= 100)


@pytest.mark.parametrize("radix", RADIXES)
def test_bps_is_right_at_each_width_of_half_and_when_chained(every_path, radix):
    piece = 2 * most_numerals(radix, 96)
    lengths = {*range(8), *lengths_around(radix, [16, 30, 32, 60, 64, 96]), 2 * piece - 1, 2 * piece, 3 * piece + 1}
    key, rows = answers("BPS", radix, usable(radix, lengths), 9)
    assert_gives(fpe.BPS(key, alphabet_of(radix), allow_small_domain=True), rows)


@pytest.mark.parametrize("radix", [2, 10, 36, 1000])
@pytest.mark.parametrize("mode", ["FF3", "FF3_1"])
def test_ff3_is_right_at_every_length(every_path, mode, radix):
    key, rows = answers(mode, radix, usable(radix, range(2 * most_numerals(radix, 96) + 1)), 3)
    assert_gives(getattr(fpe, mode)(key, alphabet_of(radix), allow_small_domain=True), rows)


def test_every_ascii_radix_is_right_at_the_limits_of_the_vector_arithmetic(kernel):
    for radix in range(2, 129):
        lengths = [2 * most_numerals(radix, bits) + step for bits in (30, 60) for step in (0, 1)]
        key, rows = answers("FF3_1", radix, tuple(lengths), 8)
        assert_gives(fpe.FF3_1(key, alphabet_of(radix)), rows)


@pytest.mark.parametrize("radix", [2, 10, 1000])
@pytest.mark.parametrize("block_cipher", list(BLOCK_SIZES)[1:], ids=name_of)
def test_bps_is_right_over_other_block_ciphers(every_path, block_cipher, radix):
    widest = 8 * (BLOCK_SIZES[block_cipher] - 4)
    lengths = lengths_around(radix, [bits for bits in (16, 64, 128, 192) if bits < widest] + [widest])
    key, rows = answers("BPS", radix, usable(radix, lengths), 3, block_cipher=block_cipher)
    assert_gives(fpe.BPS(key, alphabet_of(radix), allow_small_domain=True, block_cipher=block_cipher), rows)


@pytest.mark.parametrize("length", [16, 30, 56, 140])
@every_block_cipher
def test_any_count_of_rows_is_right_under_one_tweak_or_many(kernel, rng, block_cipher, length):
    key, known = answers("BPS", 10, (length,), 7, block_cipher=block_cipher)
    cipher = fpe.BPS(key, block_cipher=block_cipher)
    tweak = known[0][1]
    shared = {value: token_of("BPS", key, DIGITS, tweak, value, block_cipher=block_cipher) for value, _, _ in known}
    for count in [1, 4, 5, 8, 9, 63, 65, 256, 257, 530]:
        values, tweaks, tokens = map(list, zip(*rng.choices(known, k=count), strict=True))
        assert cipher.encrypt_many(values, tweaks=tweaks) == tokens
        assert cipher.decrypt_many([shared[value] for value in values], tweak) == values


@pytest.mark.parametrize("size", [16, 24, 32])
def test_rijndael_256_takes_each_key_size(backend, rng, size):
    key, numerals = rng.randbytes(size), rng.choices(range(10), k=134)
    token = fpe.BPS(key, block_cipher="rijndael-256").encrypt_numerals(numerals, TWEAK)
    assert token == bps_piece(key, 10, TWEAK, numerals, 0, "rijndael-256")


def test_the_piece_number_fills_its_sixteen_bits_and_no_more(native, rng):
    cipher = fpe.BPS(KEY, radix=65_536, tweak=TWEAK, block_cipher="blowfish")
    assert cipher.max_length == 4 * 65_536
    value = rng.choices(range(65_536), k=cipher.max_length)
    token = cipher.encrypt_numerals(value)
    for j in (1, 255, 256, 32_767, 32_768, 65_535):
        chained = [(value[at] + token[at - 4]) % 65_536 for at in range(4 * j, 4 * j + 4)]
        assert token[4 * j : 4 * j + 4] == bps_piece(KEY, 65_536, TWEAK, chained, j, "blowfish")
    assert cipher.decrypt_numerals(token) == value


def test_a_value_of_hundreds_of_pieces_is_right(backend, rng):
    cipher, value = fpe.BPS(KEY, tweak=TWEAK), rng.choices(range(10), k=56 * 260 + 1)
    token = bps(KEY, 10, TWEAK, value)
    assert cipher.encrypt_numerals(value) == token
    assert cipher.decrypt_numerals(token) == value


@pytest.mark.parametrize("mode", ["FF3", "FF3_1", "BPS"])
def test_a_tweak_given_to_one_call_does_not_outlive_it(backend, mode):
    own, other, value = TWEAK[: TWEAK_SIZES[mode]], bytes(TWEAK_SIZES[mode]), "0" * 16
    cipher, calls = getattr(fpe, mode)(bytes(16), tweak=own), (None, other, None)
    expected = [token_of(mode, bytes(16), DIGITS, tweak or own, value) for tweak in calls]
    assert [cipher.encrypt(value, tweak) for tweak in calls] == expected
    assert [cipher.encrypt_many([value], tweak)[0] for tweak in calls] == expected


def test_ff3_1_takes_56_digits_and_refuses_57_naming_the_limit_and_ff1(backend):
    cipher = fpe.FF3_1(KEY, tweak=TWEAK[:7])
    assert cipher.encrypt("9" * 56) == token_of("FF3_1", KEY, DIGITS, TWEAK[:7], "9" * 56)
    for call in (cipher.encrypt, cipher.decrypt):
        with pytest.raises(fpe.InvalidValueError, match=r"\b56\b.*FF1"):
            call("9" * 57)


def test_ff3_1_refuses_a_tweak_of_8_bytes_naming_ff3(backend):
    with pytest.raises(fpe.InvalidTweakError, match=r"\bFF3\b"):
        fpe.FF3_1(KEY).encrypt("123456", TWEAK)
