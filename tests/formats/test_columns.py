"""Columns of random, very short and very long values, against the model."""

import pyarrow as pa
import pytest
from support import KEY, random_text
from support.format_models import Model
from support.formats import KINDS, token_or_none

import fpe
from fpe import formats


def test_short_strings_are_addresses_just_as_the_model_says(native, rng):
    values = [random_text(rng, rng.randrange(1, 9), "@@..語語語_+ \u0301") for _ in range(8000)]
    kind = KINDS["email"]
    tokens = kind.make().encrypt_many(values, on_invalid="null")
    values = [value for value, token in zip(values, tokens, strict=True) if token is None or value.count("語") > 2]
    expected = [token_or_none(kind.model(), value) for value in values]
    assert any(expected)
    for format in (kind.make(), kind.pure()):
        assert format.encrypt_many(values, on_invalid="null") == expected


@pytest.mark.parametrize("name", KINDS)
def test_a_column_of_many_sizes_matches_the_model_on_each_kernel(kernel, rng, name):
    kind, tweaks = KINDS[name], [rng.randbytes(rng.randrange(40)) for _ in range(150)]
    values = kind.values(rng, len(tweaks))
    tokens = kind.make().encrypt_many(pa.array(values), tweaks=tweaks)
    assert tokens.to_pylist() == list(map(kind.model().encrypt, values, tweaks))
    assert kind.make().decrypt_many(tokens, tweaks=tweaks).to_pylist() == values


@pytest.mark.parametrize(("name", "alphabet"), [("Digits", "0123456789-"), ("Text", "aZ9 é語𠮷")])
def test_long_values_among_short_ones_match_the_model(backend, rng, name, alphabet):
    values = [random_text(rng, length, alphabet) for length in [*range(15, 90), 300, 3000, 20, 300, 1000]]
    format, tokens = getattr(formats, name)(KEY), list(map(Model(KEY, name).encrypt, values))
    assert format.encrypt_many(values) == tokens
    assert format.decrypt(tokens[-4]) == values[-4]


def test_values_and_tweaks_that_overflow_the_working_memory_match_the_model(backend, rng):
    values = ["Smith", "Jones" + "." * 99_995, "7", "Brown" + " " * 30_000] * 2
    tweaks = [rng.randbytes(size) for size in (2**20, 0, 300_000, 5, 200_000, 2**20, 17, 200_000)]
    format, tokens = formats.Text(KEY), list(map(Model(KEY, "Text").encrypt, values, tweaks))
    assert format.encrypt_many(values, tweaks=tweaks) == tokens
    assert format.decrypt(tokens[0], tweaks[0]) == values[0]


def test_the_longest_values_work(native):
    for format, value in [(formats.Text(KEY), "z" * 21_274), (formats.Digits(KEY), "9" * 30_102)]:
        token = format.encrypt(value)
        assert token != value
        assert format.decrypt_many([token]) == [value]


@pytest.mark.parametrize("value", ["z" * 21_275, "." * 100_001, "€" * 33_334, b"." * 100_001], ids=len)
def test_a_value_past_a_limit_is_invalid(backend, value):
    with pytest.raises(fpe.InvalidValueError, match="limit"):
        formats.Text(KEY).encrypt(value)
    assert formats.Text(KEY).encrypt_many([value, "."], on_invalid="null") == [None, "."]
