from collections import deque

import numpy as np
import pyarrow as pa
import pytest
from support import CJK, KEY, model, random_values
from support.containers import CONTAINERS, as_list, encoded

import fpe

pytestmark = pytest.mark.usefixtures("backend")

GOOD = "4111111111111111"
BAD = ["", "12345", "4111-1111-1111-1111", "411111111111111x", "ünïcödé😀"]


def cells(container, values):
    return encoded(values) if CONTAINERS[container].is_binary else values


@pytest.mark.parametrize("container", CONTAINERS)
def test_a_column_comes_back_in_its_own_kind_and_is_left_unchanged(rng, container):
    make, takes_nulls, _ = CONTAINERS[container]
    values = random_values(rng, 30) + [None] * 5 * takes_nulls
    rng.shuffle(values)
    cipher, column = fpe.FF1(KEY), make(values)
    tokens = cipher.encrypt_many(column, b"tweak")
    assert type(tokens) is (list if container == "tuple" else type(column))
    assert as_list(tokens) == cells(container, [model(value, b"tweak") for value in values])
    assert as_list(cipher.decrypt_many(tokens, b"tweak")) == as_list(column) == cells(container, values)


@pytest.mark.parametrize("container", CONTAINERS)
def test_an_empty_column_comes_back_empty(container):
    column = CONTAINERS[container].make([])
    assert as_list(fpe.FF1(KEY).encrypt_many(column)) == []
    assert as_list(fpe.FF1(KEY).encrypt_many(column, tweaks=[])) == []


@pytest.mark.parametrize("kind", [iter, deque, dict.fromkeys, lambda values: (value for value in values)])
def test_any_iterable_gives_a_list(rng, kind):
    values = random_values(rng, 5)
    assert fpe.FF1(KEY).encrypt_many(kind(values)) == [model(value) for value in values]


def test_each_row_of_a_list_keeps_its_own_type():
    values = [GOOD, GOOD.encode(), None, np.str_(GOOD)]
    assert fpe.FF1(KEY).encrypt_many(values) == [model(value) for value in values]


def test_an_error_from_the_iterable_reaches_the_caller():
    def rows():
        yield GOOD
        raise LookupError

    with pytest.raises(LookupError):
        fpe.FF1(KEY).encrypt_many(rows(), on_invalid="null")


@pytest.mark.parametrize("value", [GOOD, "", GOOD.encode(), bytearray(6), memoryview(bytes(6)), 123456, None], ids=type)
def test_one_value_is_not_a_column(value):
    with pytest.raises(TypeError, match="values must be"):
        fpe.FF1(KEY).encrypt_many(value, on_invalid="keep")


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize("on_invalid", ["null", "keep"])
def test_on_invalid_touches_only_the_bad_rows(container, on_invalid):
    values = [value for bad in BAD for value in (GOOD, bad)] + [GOOD]
    expected = [model(GOOD) if value == GOOD else value if on_invalid == "keep" else None for value in values]
    tokens = fpe.FF1(KEY).encrypt_many(CONTAINERS[container].make(values), on_invalid=on_invalid)
    assert as_list(tokens) == cells(container, expected)


@pytest.mark.parametrize("container", ["list", "numpy U"])
@pytest.mark.parametrize("value", ["123\ud800456", "123\ud83d\ude00", "1" * 100_001], ids=["lone", "pair", "long"])
def test_keep_returns_surrogates_and_overlong_values_as_they_came(container, value):
    tokens = fpe.FF1(KEY).encrypt_many(CONTAINERS[container].make([value, GOOD]), on_invalid="keep")
    assert as_list(tokens) == [value, model(GOOD)]


@pytest.mark.parametrize("on_invalid", ["raise", "null", "keep"])
@pytest.mark.parametrize("value", [123456, float("nan"), bytearray(b"123456"), [GOOD]], ids=repr)
def test_a_row_of_a_wrong_type_always_raises(on_invalid, value):
    with pytest.raises(TypeError, match=r"row 1\b"):
        fpe.FF1(KEY).encrypt_many([GOOD, value], on_invalid=on_invalid)


@pytest.mark.parametrize("container", [name for name in CONTAINERS if CONTAINERS[name].is_binary])
def test_a_binary_column_needs_an_ascii_alphabet(container):
    with pytest.raises(TypeError, match="ASCII"):
        fpe.FF1(KEY, CJK).encrypt_many(CONTAINERS[container].make([CJK[:6]]), on_invalid="keep")


@pytest.mark.parametrize("kind", [list, pa.array])
def test_the_first_bad_row_wins_whatever_its_length_or_fault(kind):
    # Rows are encrypted in order of length, and lengths are checked before symbols.
    with pytest.raises(fpe.InvalidValueError) as caught:
        fpe.FF1(KEY).encrypt_many(kind([GOOD, GOOD + "x", "x23456", "1"]))
    assert (caught.value.row, caught.value.position) == (1, 16)


@pytest.mark.parametrize(
    ("option", "setting", "error"),
    [
        *[("on_invalid", setting, ValueError) for setting in ("skip", "NULL", None)],
        *[("threads", setting, ValueError) for setting in (0, -1)],
        *[("threads", setting, TypeError) for setting in (1.0, "2", True)],
    ],
)
def test_bad_options_are_refused_even_for_an_empty_column(option, setting, error):
    with pytest.raises(error, match=option):
        fpe.FF1(KEY).encrypt_many([], **{option: setting})


@pytest.mark.parametrize("symbol", ["7", "é"])
@pytest.mark.parametrize("mode", [fpe.FF1, fpe.BPS])
def test_a_value_past_every_limit_is_nulled_or_kept_whole(backend, mode, symbol):
    cipher, long = mode(KEY, "7é", tweak=bytes(8)), symbol * 3_000_000
    token = cipher.encrypt("7é" * 10)
    assert cipher.encrypt_many([long, "7é" * 10], on_invalid="null") == [None, token]
    assert cipher.encrypt_many([long, "7é" * 10], on_invalid="keep") == [long, token]
