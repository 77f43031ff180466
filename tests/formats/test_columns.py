"""Both backends agree with the model, and word each error alike, however the values come."""

import pyarrow as pa
import pytest
from support import KEY, outcome, random_text
from support.containers import CONTAINERS, as_list, encoded
from support.format_models import Model
from support.formats import KINDS, STRANGERS, TEXT_KINDS, every_kind, every_text_kind, mutate, token_or_none

import fpe
from fpe import formats

BROKEN_UTF8 = [b"\xff", b"\x80", b"\xc3", b"\xc0\xb0", b"\xe2\x82", b"\xed\xa0\x80", b"\xf4\x90\x80\x80", b"\xcc"]


@every_text_kind
def test_a_mutated_value_gives_the_models_token_or_one_error(native, rng, kind):
    format, twin, model = kind.make(), kind.pure(), kind.model()
    values = [mutate(rng, value, [*STRANGERS, "\ud800"]) for value in kind.values(rng, 150)]
    values += [mutate(rng, value.encode(), BROKEN_UTF8, b"") for value in kind.values(rng, 40)]
    refused = 0
    for value in values:
        result = outcome(format.encrypt, value)
        assert result == outcome(twin.encrypt, value)
        assert token_or_none(model, value) == (None if isinstance(result, tuple) else result)
        assert isinstance(result, tuple) or format.decrypt(result) == value
        refused += isinstance(result, tuple)
    assert 0 < refused < len(values)


def test_short_strings_are_addresses_just_as_the_model_says(native, rng):
    values = [random_text(rng, rng.randrange(1, 9), "@@..語語語_+ \u0301") for _ in range(8000)]
    kind = KINDS["email"]
    tokens = kind.make().encrypt_many(values, on_invalid="null")
    values = [value for value, token in zip(values, tokens, strict=True) if token is None or value.count("語") > 2]
    expected = [token_or_none(kind.model(), value) for value in values]
    assert any(expected)
    for format in (kind.make(), kind.pure()):
        assert format.encrypt_many(values, on_invalid="null") == expected


@every_text_kind
def test_every_container_gives_the_same_tokens_nulls_and_first_error(native, rng, kind):
    format, twin, model = kind.make(), kind.pure(), kind.model()
    strangers = [stranger for stranger in STRANGERS if stranger != "\0"]  # NumPy drops it from the end
    values = [*kind.values(rng, 3), "", *(mutate(rng, value, strangers) for value in kind.values(rng, 3)), "1\ue000"]
    tweaks = list(range(len(values) + 1))
    tokens = [token_or_none(model, value, b"%d" % row) for row, value in enumerate(values)]
    kept = [value if token is None else token for value, token in zip(values, tokens, strict=True)]
    error = outcome(twin.encrypt_many, values)
    assert error[2]["row"] == tokens.index(None)
    for name, container in CONTAINERS.items():
        null, spelt = [None] * container.takes_nulls, encoded if container.is_binary else list
        column, row_tweaks = container.make(values + null), tweaks[: len(values + null)]
        for cipher in (format, twin):
            assert outcome(cipher.encrypt_many, column) == error, name
            nulled = cipher.encrypt_many(column, tweaks=row_tweaks, on_invalid="null")
            assert as_list(nulled) == spelt(tokens + null), name
            result = cipher.encrypt_many(column, tweaks=row_tweaks, on_invalid="keep")
            assert as_list(result) == spelt(kept + null), name
        assert as_list(format.decrypt_many(result, tweaks=row_tweaks, on_invalid="keep")) == spelt(values + null), name


@pytest.mark.parametrize("name", ["card", "text", "email", "integer"])
def test_a_column_of_many_sizes_matches_the_model_on_each_kernel(kernel, rng, name):
    kind, tweaks = KINDS[name], [rng.randbytes(rng.randrange(40)) for _ in range(150)]
    values = kind.values(rng, len(tweaks))
    tokens = kind.make().encrypt_many(pa.array(values), tweaks=tweaks)
    assert tokens.to_pylist() == list(map(kind.model().encrypt, values, tweaks))
    assert kind.make().decrypt_many(tokens, tweaks=tweaks).to_pylist() == values


@every_kind
def test_threads_change_no_token_and_report_the_first_bad_row(native, rng, kind):
    format, values = kind.make(), kind.values(rng, 100)
    tweaks, rows = [rng.randbytes(60) for _ in values], pa.array(rng.choices(range(100), k=25_000))
    column, row_tweaks = pa.array(values).take(rows), pa.array(tweaks).take(rows)
    tokens = format.encrypt_many(column, tweaks=row_tweaks, threads=3)
    assert tokens == pa.array(map(format.encrypt, values, tweaks)).take(rows)
    bad = pa.array(["\ue000"]) if kind in TEXT_KINDS.values() else pa.array([-(10**6)], pa.int32()).cast(column.type)
    with pytest.raises(fpe.InvalidValueError, match="row 12000:"):
        format.decrypt_many(
            pa.concat_arrays([tokens[:12_000], bad, tokens[12_002:], bad]), tweaks=row_tweaks, threads=3
        )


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
