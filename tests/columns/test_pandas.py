import io

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from support import KEY, model, run_python
from support.format_models import Model
from support.formats import KINDS, table_of

import fpe
from fpe import formats

TEXT = Model(KEY, "Text")
DTYPES = [object, "str", "string[python]", "string[pyarrow]", *map(pd.ArrowDtype, [pa.string(), pa.string_view()])]
every_dtype = pytest.mark.parametrize("dtype", DTYPES, ids=repr)


@every_dtype
def test_a_series_keeps_its_dtype_index_name_and_nulls(backend, dtype):
    def series(values):
        return pd.Series(values, index=["z", "a", "a"], name=("a", 1), dtype=dtype)

    values = series(["Smith", None, "José"])
    tokens = formats.Text(KEY).encrypt_many(values)
    assert (tokens.dtype, tokens.name, list(tokens.index)) == (values.dtype, ("a", 1), ["z", "a", "a"])
    assert list(map(repr, tokens)) == list(map(repr, series([TEXT.encrypt("Smith"), None, TEXT.encrypt("José")])))
    assert values.iloc[0] == "Smith"


@every_dtype
def test_an_empty_or_all_null_series_keeps_its_dtype(backend, dtype):
    for values in (pd.Series([], dtype=dtype), pd.Series(["not a card", None], dtype=dtype)):
        tokens = formats.CardNumber(KEY).encrypt_many(values, on_invalid="null")
        assert (tokens.dtype, tokens.isna().tolist()) == (values.dtype, [True] * len(values))


def test_each_null_keeps_its_kind(backend):
    nulls = [None, np.nan, pd.NA, pd.NaT]
    tokens = fpe.FF1(KEY).encrypt_many(pd.Series(["123456", *nulls], dtype=object))
    assert list(map(repr, tokens)) == list(map(repr, [model("123456"), *nulls]))


def test_an_index_and_an_array_come_back_as_such(backend):
    format, token = formats.Text(KEY), TEXT.encrypt("Smith")
    pd.testing.assert_index_equal(format.encrypt_many(pd.Index(["Smith"], name="n")), pd.Index([token], name="n"))
    pd.testing.assert_extension_array_equal(format.encrypt_many(pd.array(["Smith", None])), pd.array([token, None]))


@pytest.mark.parametrize("dtype", [object, "str", "string[python]"])
def test_a_categorical_holds_only_tokens_in_use_by_first_appearance(backend, dtype):
    categories = pd.Index(["Adams", "Brown", "Clark", "Unused"], dtype=dtype)
    values = pd.Series(pd.Categorical.from_codes([2, -1, 0, 2, 1], categories, ordered=True), name="n")
    tokens = formats.Text(KEY).encrypt_many(values)
    assert list(tokens.cat.categories) == list(map(TEXT.encrypt, ["Clark", "Adams", "Brown"]))
    assert (list(tokens.cat.codes), tokens.cat.ordered, tokens.name) == ([0, -1, 1, 0, 2], False, "n")
    assert tokens.cat.categories.dtype == categories.dtype


@pytest.mark.parametrize("name", ["card", "integer", "date"])
def test_a_categorical_takes_a_tweak_for_each_row(backend, rng, name):
    kind, value = KINDS[name], KINDS[name].sample(rng)
    tokens = kind.make().encrypt_many(pd.Series([value] * 200, dtype="category"), tweaks=range(200))
    assert list(tokens) == kind.make().encrypt_many([value] * 200, tweaks=range(200))


def test_tokens_that_differ_after_a_nul_stay_apart(backend):
    values = pd.Categorical.from_codes([0, 1], pd.Index(["\0Adams", "\0Brown"], dtype=object))
    assert list(formats.Text(KEY).encrypt_many(values)) == list(map(TEXT.encrypt, values))


@pytest.mark.parametrize("dtype", [object, "Int8", "int64[pyarrow]", "string[python]", "string[pyarrow]", "category"])
def test_tweaks_pair_by_position_and_not_by_index(backend, rng, dtype):
    values, tweaks, tokens = table_of(KINDS["ssn"], rng)
    column = pd.Series(tweaks, index=range(len(tweaks))[::-1], dtype=object).astype(dtype)
    assert list(KINDS["ssn"].make().encrypt_many(pd.Series(values, dtype=object), tweaks=column)) == tokens


def test_numpy_integers_become_nullable_to_hold_a_null(backend):
    tokens = formats.Integer(KEY, 0, 9).encrypt_many(pd.Series([3, 10], dtype="int16"), on_invalid="null")
    expected = pd.Series([Model(KEY, "Integer", low=0, high=9).encrypt(3), None], dtype="Int16")
    pd.testing.assert_series_equal(tokens, expected)


@pytest.mark.parametrize("dtype", ["int64", "Int64", "float64", "Float64", "int64[pyarrow]", "category", object])
def test_numbers_are_refused_with_the_reason_and_the_remedy(backend, dtype):
    with pytest.raises(TypeError, match="lost digits") as caught:
        formats.Digits(KEY).encrypt_many(pd.Series([987654], dtype=dtype))
    assert "it as text" in str(caught.value)
    assert "987" not in str(caught.value)


def test_a_frame_is_not_a_column():
    with pytest.raises(TypeError, match="one column"):
        formats.Text(KEY).encrypt_many(pd.DataFrame({"name": ["Smith"]}))


def test_na_a_blank_and_leading_zeros_stay_text(backend):
    frame = pd.read_csv(io.StringIO("name,id\nNA,0000007\nLi,\n"), dtype=str, keep_default_na=False)
    assert list(formats.Text(KEY).encrypt_many(frame["name"])) == [TEXT.encrypt("NA"), TEXT.encrypt("Li")]
    assert list(formats.Digits(KEY).encrypt_many(frame["id"])) == [Model(KEY, "Digits").encrypt("0000007"), ""]


def test_pandas_works_without_pyarrow(backend):
    result = run_python(
        "import sys\n"
        "class Blocker:\n"
        "    def find_spec(name, *_):\n"
        "        if name == 'pyarrow': raise ModuleNotFoundError(name)\n"
        "sys.meta_path.insert(0, Blocker)\n"
        "import pandas as pd; from fpe import formats\n"
        f"text, numbers = formats.Text({KEY}), formats.Integer({KEY}, 0, 10**9)\n"
        "cases = [(text, 'Smith', dtype) for dtype in (object, 'str', 'string', 'category')]\n"
        "for format, value, dtype in [*cases, (numbers, 7, 'Int64')]:\n"
        "    values = pd.Series([value, None], dtype=dtype)\n"
        "    tokens = format.encrypt_many(values, tweaks=pd.Series([5, None], dtype='Int64'))\n"
        "    print(tokens[0], pd.isna(tokens[1]) and tokens.dtype.name == values.dtype.name)",
        FPE_BACKEND=backend.name,
    )
    number = Model(KEY, "Integer", low=0, high=10**9).encrypt(7, b"5")
    assert result.stdout.splitlines() == [f"{TEXT.encrypt('Smith', b'5')} True"] * 4 + [f"{number} True"], result.stderr
