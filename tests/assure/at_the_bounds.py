"""Each reciprocal and estimated quotient, on the operands where its error is greatest.

These need the probe: test_bounds.py builds it and runs them.
"""

import math
from itertools import product

import pytest
from Crypto.Cipher import AES

import fpe
from fpe_core import _native as probe

KEY = bytes(16)
TILE = 256
FF1_Y64, FF1_Y96, BPS_NARROW, BPS_WIDE, FF1_Y64_MASKED, FF1_Y96_MASKED, FF1_Y64_SHORT = range(7)


def moduli(rng, fewest_bits, most_bits):
    """An estimate is worst just above and just below a power of two."""
    for bits in range(fewest_bits, most_bits + 1):
        top = 1 << bits
        yield from {top, top - 1, top // 2 + 1, rng.randint(top // 2 + 1, top), rng.randint(top // 2 + 1, top)} - {1}


def dividends(rng, m, limit, count):
    """The largest, runs of ones, and those on each side of a multiple of m."""
    found = [0, limit - 1, *((limit - 1) & ~(0xFFFFFFFF << shift) for shift in (0, 32, 64, 96))]
    while len(found) < count:
        near = limit - 1 - rng.choice([rng.randrange(limit), rng.randrange(limit) >> 8, 0])
        near |= (limit - 1) & sum(0xFFFFF000 << shift for shift in range(0, 128, 32) if rng.random() < 0.7)
        found += [y for y in (near, near - near % m, near - near % m - 1) if 0 <= y < limit]
    return found[:count]


def addend(rng, m):
    return rng.choice([0, m - 1, m - 1, rng.randrange(m)])


def test_division_of_two_words_by_one(rng):
    for m in moduli(rng, 1, 64):
        if m < 1 << 64:
            scaled = m << 64 - m.bit_length()
            for x in dividends(rng, scaled, scaled << 64, 400):
                assert probe.word_division(m, x >> 64, x % 2**64) == divmod(x, scaled)


@pytest.mark.parametrize(("is_small", "m_bits", "y_bits"), [(True, 32, 64), (False, 64, 128)])
def test_sums_modulo_a_word(rng, is_small, m_bits, y_bits):
    for m in moduli(rng, 1, m_bits):
        for y in dividends(rng, m, 1 << y_bits, 200):
            a = addend(rng, m)
            assert probe.word_sum(m % 2**64, y, a, is_small) == (y + a) % m


def test_a_fraction_starts_with_its_words_numerals(rng):
    for m in moduli(rng, 1, 64):
        for word in (0, 1, m // 2, m - 2, m - 1, rng.randrange(m)):
            assert probe.word_fraction(m % 2**64, word) * m >> 64 == word


@pytest.mark.parametrize("excess", [0, 57, 58, 59, 79, 80])  # a second estimate starts past 58
def test_sums_modulo_several_words(rng, excess):
    for m in moduli(rng, 49, 260):
        y_bits = m.bit_length() - (excess == 80) + excess
        for y in dividends(rng, m, 1 << y_bits, 20):
            a, subtract = addend(rng, m), rng.random() < 0.5
            assert probe.long_sum(m, y, a, y_bits, subtract) == (a - y if subtract else a + y) % m


def test_long_products_carry_and_keep_to_their_spare_limbs(rng):
    counts = [1, 2, 39, 40, 41, 77, 78, 79, 80, 81, 82, 155, 161, 400]
    for x_count, y_count in product(counts, counts):
        for words in ([2**64 - 1], [0, 1, 2**64 - 1], [rng.getrandbits(64) for _ in range(50)]):
            x, y = (sum(rng.choice(words) << 64 * k for k in range(count)) for count in (x_count, y_count))
            assert probe.long_product(x, x_count, y, y_count) == (x * y, 0)


@pytest.mark.parametrize("radix", [3, 10, 36, 62, 255, 257, 49152, 65535])
def test_division_by_long_powers(rng, radix):
    """The lengths give powers whose last limb is small, where the estimate is worst, and large."""
    for limbs in [*range(46, 140), 340, 700, 1500]:
        ladder = probe.ProbedLadder(radix, int(64 * limbs / math.log2(radix)))
        for level, (exponent, power, size, reciprocal) in enumerate(ladder.powers()):
            assert power == radix**exponent
            assert 0 <= (1 << 64 * (2 * size + 1)) // power - reciprocal < 3
            unread = (1 << 64 * (size - 2)) - 1
            for multiple in (power, (power - 1) * power, rng.randrange(1, power) * power):
                for x in (multiple - 1, multiple, multiple + power - 1, multiple | unread):
                    assert ladder.divide(level, x) == divmod(x, power)


@pytest.mark.parametrize(
    ("kind", "m_bits", "y_bytes"),
    [
        *[(FF1_Y64, (1, 32), 8), (FF1_Y96, (1, 60), 12), (FF1_Y64_SHORT, (12, 31), 8)],
        *[(FF1_Y64_MASKED, (1, 32), 8), (FF1_Y96_MASKED, (33, 63), 12)],
        *[(BPS_NARROW, (1, 30), 16), (BPS_WIDE, (1, 60), 16)],
    ],
)
def test_a_lane_kernels_round(kernel, rng, kind, m_bits, y_bytes):
    if kernel.kernel == "portable":
        pytest.skip("it has no lanes")
    engine, invert = fpe.FF1(KEY)._engine, AES.new(KEY, AES.MODE_ECB).decrypt
    for m in moduli(rng, *m_bits):
        if kind in (FF1_Y64_MASKED, FF1_Y96_MASKED) and m & (m - 1):
            continue
        ys, addends = dividends(rng, m, 1 << 8 * y_bytes, TILE), [addend(rng, m) for _ in range(TILE)]
        blocks = [invert(y.to_bytes(y_bytes, "little" if y_bytes == 16 else "big").ljust(16, b"\xff")) for y in ys]
        for sign in (1, -1):
            sums = [(a + sign * y) % m for a, y in zip(addends, ys, strict=True)]
            assert probe.lane_sums(engine, kind, m, blocks, addends, sign < 0) == sums


def test_printing_eight_numerals_in_every_radix(kernel, rng):
    if kernel.kernel == "portable":
        pytest.skip("it has no lanes")
    for radix in range(2, 129):
        engine = fpe.FF1(KEY, "".join(map(chr, range(radix))))._engine
        numbers = [x for power in (1, 2, 4, 8) for x in dividends(rng, radix**power, radix**8, TILE // 8)]
        numbers += dividends(rng, radix**8, 1 << 64, TILE // 2)
        expected = [(x // radix**8, bytes(x // radix**place % radix for place in range(7, -1, -1))) for x in numbers]
        assert probe.last_groups(engine, numbers) == expected


def test_splitting_a_piece_of_any_radixes(kernel, rng):
    if kernel.kernel == "portable":
        pytest.skip("it has no lanes")
    engine = fpe.FF1(KEY)._engine
    for _ in range(600):
        radixes = bytes(rng.choices(rng.choice([range(1, 33), (1, 2, 17, 31, 32), (1, 10, 26)]), k=8))
        weights = [math.prod(radixes[at:]) for at in range(9)]
        numbers = [x for at in (2, 4, 6, 7) for x in dividends(rng, weights[at], weights[0], TILE // 4)]
        expected = [bytes(x % weights[at] // weights[at + 1] for at in range(8)) for x in numbers]
        assert probe.piece_numerals(engine, radixes, numbers) == expected


def test_a_quotient_with_no_correction(rng):
    for m in moduli(rng, 1, 40):
        for x in dividends(rng, m, 2**64 // m, 100):
            assert probe.word_quotient(m, x) == x // m
