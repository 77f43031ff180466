"""Seeded comparisons of the native backend with the pure one."""

import pyarrow as pa
import pytest
from support import CJK, DIGITS, EMOJI, KEY, MIXED_WIDTHS, alphabet_of, model, outcome, pure_ff1, random_text
from support.containers import CONTAINERS, as_list

import fpe

RADIXES = [2, 3, 7, 8, 10, 16, 32, 36, 62, 127, 128, 129, 256, 641, 1000, 4096, 7132, 65535, 65536]


def edge_values(rng, alphabet, length):
    low, high, half = alphabet[0], alphabet[-1], length // 2
    edges = [low * length, high * length, low * half + high * (length - half), high * half + low * (length - half)]
    return [*edges, random_text(rng, length, alphabet)]


def assert_same_both_ways(cipher, pure, values, **options):
    tokens = pure.encrypt_many(values, **options)
    assert cipher.encrypt_many(values, **options) == tokens
    assert cipher.decrypt_many(tokens, **options) == values
    assert cipher.decrypt_many(values, **options) == pure.decrypt_many(values, **options)
    return tokens


@pytest.mark.parametrize("radix", RADIXES)
def test_every_length_through_each_width_of_half(kernel, rng, radix):
    alphabet, key = alphabet_of(radix), rng.randbytes(rng.choice([16, 24, 32]))
    arguments = {"key": key, "alphabet": alphabet, "tweak": rng.randbytes(5), "allow_small_domain": True}
    cipher, pure = fpe.FF1(**arguments), pure_ff1(**arguments)
    longest = 2 * 330 // (radix - 1).bit_length()
    lengths = [*range(cipher.min_length, longest), *rng.sample(range(longest, 1500), 3)]
    values = [value for length in lengths for value in edge_values(rng, alphabet, length)]
    tokens = assert_same_both_ways(cipher, pure, values)
    assert [cipher.encrypt(value) for value in values] == tokens
    assert [cipher.decrypt(token) for token in tokens] == values


def test_every_ascii_radix_with_a_shuffled_alphabet(kernel, rng):
    for radix in range(2, 129):
        alphabet = "".join(map(chr, rng.sample(range(128), radix)))
        cipher, pure = (make(KEY, alphabet, allow_small_domain=True) for make in (fpe.FF1, pure_ff1))
        lengths = range(cipher.min_length, 2 * 64 // (radix.bit_length() - 1) + 3)
        assert_same_both_ways(cipher, pure, [v for n in lengths for v in edge_values(rng, alphabet, n)])


def test_only_the_alphabet_passes_the_vector_check(kernel, rng):
    for radix in (2, 10, 16, 17, 62, 127, 128):
        symbols = rng.sample(range(128), radix) if radix != 10 else list(DIGITS.encode())
        cipher = fpe.FF1(KEY, bytes(symbols).decode())
        length = cipher.min_length + 9
        for byte in range(256):
            values = [bytes([symbols[0]]) * length] * 11
            value = bytearray(values[0])
            value[rng.randrange(length)] = byte
            values[row := rng.randrange(11)] = bytes(value)
            nulls = [i for i, token in enumerate(cipher.encrypt_many(values, on_invalid="null")) if not token]
            assert nulls == ([] if byte in symbols else [row])


@pytest.mark.parametrize("length", [6, 16, 19, 30, 38, 39, 70, 74, 77, 78, 200])
def test_every_tweak_size_around_the_block_boundaries(every_path, rng, length):
    cipher = fpe.FF1(KEY)
    tweaks = [rng.randbytes(size) for size in range(52)]
    values = [random_text(rng, length) for _ in tweaks]
    tokens = list(map(model, values, tweaks))
    assert list(map(cipher.encrypt, values, tweaks)) == tokens
    assert cipher.encrypt_many(values, tweaks=tweaks) == tokens
    assert cipher.decrypt_many(tokens, tweaks=tweaks) == values


@pytest.mark.parametrize("length", [16, 19, 38, 60])
def test_every_count_of_rows_around_the_vector_and_tile_sizes(kernel, rng, length):
    values = [random_text(rng, length) for _ in range(2100)]
    tweaks = [rng.randbytes(8) for _ in values]
    cipher, pure = fpe.FF1(KEY), pure_ff1(KEY)
    shared, by_row = pure.encrypt_many(values), pure.encrypt_many(values, tweaks=tweaks)
    for count in [*range(70), 255, 256, 257, 513, 2047, 2048, 2049, 2100]:
        assert cipher.encrypt_many(values[:count]) == shared[:count]
        assert cipher.encrypt_many(values[:count], tweaks=tweaks[:count]) == by_row[:count]


@pytest.mark.parametrize("container", CONTAINERS)
def test_dirty_columns_give_the_same_results_and_errors(kernel, rng, container):
    make, takes_nulls, is_binary = CONTAINERS[container]
    for _ in range(25):
        alphabet = rng.choice([DIGITS, alphabet_of(62)] + ([] if is_binary else [CJK, EMOJI, MIXED_WIDTHS]))
        key, lengths = rng.randbytes(32), rng.sample(range(6, 70), rng.choice([1, 1, 5]))
        values = [random_text(rng, rng.choice(lengths), alphabet) for _ in range(rng.choice([1, 9, 300]))]
        for row in rng.sample(range(len(values)), min(rng.choice([0, 1, 8]), len(values))):
            junk = ["", alphabet[0], values[row][:-1] + "-", "~" + values[row][1:], "ü" + values[row]]
            values[row] = rng.choice(junk + [None] * 3 * takes_nulls)
        tweaks = rng.choice([None, [rng.randbytes(rng.randrange(30)) for _ in values]])
        column, direction = make(values), rng.choice(["encrypt_many", "decrypt_many"])
        for on_invalid in ("raise", "null", "keep"):
            native, pure = (
                outcome(getattr(new(key, alphabet), direction), column, tweaks=tweaks, on_invalid=on_invalid)
                for new in (fpe.FF1, pure_ff1)
            )
            assert type(native) is type(pure)
            if isinstance(native, pa.Array | pa.ChunkedArray):
                native.validate(full=True)
                assert native.equals(pure)
            else:
                assert getattr(native, "dtype", None) == getattr(pure, "dtype", None)
                assert as_list(native) == as_list(pure)


@pytest.mark.parametrize("radix", [2, 10, 65535, 65536])
def test_the_longest_value(native, rng, radix):
    cipher = fpe.FF1(KEY, radix=radix)
    numerals = [rng.randrange(radix) for _ in range(cipher.max_length if radix <= 10 else 20_001)]
    token = pure_ff1(KEY, radix=radix).encrypt_numerals(numerals)
    assert cipher.encrypt_numerals(numerals) == token
    assert cipher.decrypt_numerals(token) == numerals
