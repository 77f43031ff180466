"""FF1 on values long enough that their halves are converted by divide and conquer."""

import math

import pytest
from support import KEY, alphabet_of, model_numerals, pure_ff1, random_text

import fpe

pytestmark = pytest.mark.usefixtures("native")

RADICES = [2, 3, 10, 36, 62, 49152, 65535, 65536]  # the powers of 49152 = 3 * 2**14 are mostly zero limbs
# The limbs of a half at which the method starts, gains levels, takes Karatsuba's products, and whole ones.
THRESHOLDS = [45, 65, 80, 133, 160, 269, 320]


def numerals_in(limbs, radix):
    return int(64 * limbs / math.log2(radix))


def extreme_halves(rng, radix, length):
    """The least, the largest, and powers of the radix and one below them, where the value is cut and elsewhere."""
    yield [0] * length
    yield [radix - 1] * length
    cuts = [(length >> levels) + 1 << levels - 1 for levels in range(1, 6)]
    for place in [*cuts, length - 1, rng.randrange(1, length)]:
        yield [0] * (length - place - 1) + [1] + [0] * place
        yield [0] * (length - place) + [radix - 1] * place
        yield [radix - 1] * (length - place) + [0] * place


@pytest.mark.parametrize("threshold", THRESHOLDS)
@pytest.mark.parametrize("radix", RADICES)
def test_lengths_around_each_change_of_method_match_the_pure_backend(rng, radix, threshold):
    cipher, pure = fpe.FF1(KEY, radix=radix), pure_ff1(KEY, radix=radix)
    # The count that picks the method is up to 4% high.
    for limbs in range(threshold - threshold // 25 - 2, threshold + 2):
        value = rng.choices(range(radix), k=2 * numerals_in(limbs, radix) + limbs % 2)
        token = pure.encrypt_numerals(value)
        assert cipher.encrypt_numerals(value) == token
        assert cipher.decrypt_numerals(token) == value


@pytest.mark.parametrize("limbs", [50, 140, 340])
@pytest.mark.parametrize("radix", RADICES)
def test_extreme_halves_are_read_and_written_exactly(rng, radix, limbs):
    """Encrypting reads the extreme value, and decrypting the pure backend's token writes it."""
    cipher, pure = fpe.FF1(KEY, radix=radix), pure_ff1(KEY, radix=radix)
    for half in extreme_halves(rng, radix, numerals_in(limbs, radix)):
        token = pure.encrypt_numerals(half + half)
        assert cipher.encrypt_numerals(half + half) == token
        assert cipher.decrypt_numerals(token) == half + half


@pytest.mark.parametrize("radix", RADICES)
def test_a_long_value_matches_the_literal_model(rng, radix):
    value = rng.choices(range(radix), k=2 * numerals_in(70, radix) + 1)
    assert fpe.FF1(KEY, radix=radix).encrypt_numerals(value, b"tweak") == model_numerals(KEY, radix, b"tweak", value)


@pytest.mark.parametrize("radix", [3, 10, 62])
def test_a_column_mixes_long_and_short_values(rng, radix):
    alphabet = alphabet_of(radix)
    values = [random_text(rng, length, alphabet) for length in (5000, 5000, 20, 9001, 300, 5000, 4999)]
    tokens = pure_ff1(KEY, alphabet).encrypt_many(values)
    assert fpe.FF1(KEY, alphabet).encrypt_many(values) == tokens
    assert fpe.FF1(KEY, alphabet).decrypt_many(tokens) == values
