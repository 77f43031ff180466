"""Integer and Date, in each library's types."""

from datetime import UTC, date, datetime

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from support import KEY
from support.format_models import Model
from support.formats import BIRTHS, KINDS

import fpe
from fpe import formats

pytestmark = pytest.mark.usefixtures("backend")

WIDTHS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
DAYS = [BIRTHS["first"], date(1969, 12, 31), date(2000, 2, 29), BIRTHS["last"]]
DAY_TOKENS = list(map(KINDS["date"].model().encrypt, DAYS))

INTEGER_COLUMNS = {
    "numpy": np.array,
    "numpy, reversed view": lambda values, width: np.array(values[::-1], width)[::-1],
    "numpy, big-endian": lambda values, width: np.array(values, np.dtype(width).newbyteorder(">")),
    "numpy scalars": lambda values, width: list(np.array(values, width)),
    "arrow, sliced": lambda values, width: pa.array([None, *values], width)[1:],
    "arrow dictionary": lambda values, width: pa.array(values, width).dictionary_encode(),
    "arrow scalars": lambda values, width: list(pa.array(values, width)),
    "pandas": lambda values, width: pd.Series(values, dtype=width),
    "pandas nullable": lambda values, width: pd.Series(pd.array(np.array(values, width))),
    "pandas on arrow": lambda values, width: pd.Series(values, dtype=f"{width}[pyarrow]"),
    "polars": lambda values, width: pl.Series(np.array(values, width)),
}
DATE_COLUMNS = {
    "dates": list,
    **{f"numpy {unit}": lambda days, unit=unit: np.array(days, f"M8[{unit}]") for unit in ("D", "h", "s", "ns")},
    "numpy, big-endian": lambda days: np.array(days, ">M8[ms]"),
    **{
        f"arrow {name}": lambda days, name=name: pa.array(days, pa.date32()).cast(name)
        for name in ("date32", "date64", "timestamp[s]", "timestamp[ms]", "timestamp[us]", "timestamp[ns]")
    },
    "arrow dictionary": lambda days: pa.array(days).dictionary_encode(),
    "pandas objects": pd.Series,
    "pandas timestamps": lambda days: pd.Series(np.array(days, "M8[us]")),
    "pandas on arrow": lambda days: pd.Series(days, dtype="date32[pyarrow]"),
    "polars dates": pl.Series,
    "polars datetimes": lambda days: pl.Series(days).cast(pl.Datetime("ms")),
}
DATE_SCALARS = {
    "datetime": lambda day: datetime(day.year, day.month, day.day),
    "numpy day": np.datetime64,
    "numpy ns": lambda day: np.datetime64(day, "ns"),
    "pandas": lambda day: pd.Timestamp(day).as_unit("ms"),
    **{name: lambda day, name=name: pa.scalar(day).cast(name) for name in ("date32", "date64", "timestamp[us]")},
}


def seen(column):
    """Its class, its type and its cells."""
    kind = getattr(column, "dtype", None), getattr(column, "type", None)
    return type(column), repr(kind), list(map(repr, column.to_pylist() if isinstance(column, pa.Array) else column))


@pytest.mark.parametrize("width", WIDTHS)
def test_integers_that_fill_their_type_keep_it(width):
    low, high = np.iinfo(width).min, np.iinfo(width).max
    format, values = formats.Integer(KEY, low, high), [low, 1, high]
    tokens = list(map(Model(KEY, "Integer", low=low, high=high).encrypt, values))
    for name, make in INTEGER_COLUMNS.items():
        assert seen(format.encrypt_many(make(values, width))) == seen(make(tokens, width)), name
        assert seen(format.decrypt_many(make(tokens, width))) == seen(make(values, width)), name


@pytest.mark.parametrize(("low", "high", "width"), [(0, 128, "int8"), (-1, 9, "uint64"), (0, 2**63, "int64")])
def test_a_type_too_narrow_for_the_bounds_is_refused_whatever_its_values(low, high, width):
    for make in INTEGER_COLUMNS.values():
        with pytest.raises(TypeError, match="too narrow"):
            formats.Integer(KEY, low, high).encrypt_many(make([1], width), on_invalid="null")


@pytest.mark.parametrize("bits", [63, 64, 65, 127, 128, 256, 257, 4096])
def test_python_integers_of_any_size_match_the_model(bits):
    for low, high in [(0, 2**bits - 1), (1 - 2**bits, 1)]:
        format, values = formats.Integer(KEY, low, high), [low, high, high // 3]
        tokens = list(map(Model(KEY, "Integer", low=low, high=high).encrypt, values))
        assert format.encrypt_many(values) == list(map(format.encrypt, values)) == tokens


@pytest.mark.parametrize("name", [name for name in INTEGER_COLUMNS if "scalars" not in name])
def test_integers_outside_the_bounds_follow_on_invalid(name):
    make, kind = INTEGER_COLUMNS[name], KINDS["integer"]
    values, token = [7, -6, 10**9 + 1, -(2**63)], kind.model().encrypt(7)
    column = make(values, "int64")
    with pytest.raises(fpe.InvalidValueError, match=r"row 1: .*outside"):
        kind.make().encrypt_many(column)
    assert seen(kind.make().encrypt_many(column, on_invalid="keep")) == seen(make([token, *values[1:]], "int64"))
    assert pa.array(kind.make().encrypt_many(column, on_invalid="null")).to_pylist() == [token, None, None, None]


@pytest.mark.parametrize("make", DATE_COLUMNS.values(), ids=DATE_COLUMNS)
def test_a_column_of_dates_keeps_its_type_and_nulls(make):
    format, early = KINDS["date"].make(), date(1899, 12, 31)
    assert seen(format.encrypt_many(make([*DAYS, None, early]), on_invalid="keep")) == seen(
        make([*DAY_TOKENS, None, early])
    )
    assert seen(format.decrypt_many(make([*DAY_TOKENS, early]), on_invalid="null")) == seen(make([*DAYS, None]))


@pytest.mark.parametrize("make", DATE_SCALARS.values(), ids=DATE_SCALARS)
def test_one_date_keeps_its_type(make):
    format, values, tokens = KINDS["date"].make(), list(map(make, DAYS)), list(map(make, DAY_TOKENS))
    assert seen(list(map(format.encrypt, values))) == seen(format.encrypt_many(values)) == seen(tokens)


@pytest.mark.parametrize("moment", [datetime(2000, 1, 1, 12), datetime(1950, 1, 1, 0, 0, 0, 1)], ids=str)
def test_a_time_of_day_is_invalid(moment):
    scalars = [moment, np.datetime64(moment), pd.Timestamp(moment), pa.scalar(moment), pd.Timestamp(1, unit="ns")]
    columns = [np.array([moment], "M8[ns]"), pa.array([moment]), pd.Series([moment]), pl.Series([moment])]
    for column in [*columns, *([scalar] for scalar in scalars)]:
        with pytest.raises(fpe.InvalidValueError, match="time of day"):
            KINDS["date"].make().encrypt_many(column)


def test_nanoseconds_are_too_narrow_for_early_dates():
    format, column = formats.Date(KEY, date(1600, 1, 1), date(2000, 1, 1)), np.array(["1999-01-01"], "M8[ns]")
    for values in (column, list(column), pa.array(column), pd.Series(column), list(pd.Series(column))):
        with pytest.raises(TypeError, match="too narrow"):
            format.encrypt_many(values)


AWARE = datetime(2000, 1, 1, tzinfo=UTC)
WRONG_TYPES = {
    "integer": [[1.0], [True], ["1"], DAYS, np.array([1.0]), np.array([1], "m8[D]"), pa.array(["1"]), pa.array(DAYS)],
    "date": [
        [1],
        ["2000-01-01"],
        [AWARE],
        np.array([1]),
        np.array(["2000"], "M8[Y]"),
        pa.array([AWARE]),
        pd.Series([AWARE]),
    ],
}


@pytest.mark.parametrize("name", WRONG_TYPES)
def test_a_wrong_type_is_an_error_whatever_on_invalid_says(name):
    for column in WRONG_TYPES[name]:
        with pytest.raises(TypeError):
            KINDS[name].make().encrypt_many(column, on_invalid="keep")


@pytest.mark.parametrize("name", ["integer", "date"])
def test_empty_and_all_null_columns_pass(name):
    for column in ([], [None], pa.nulls(2), pa.array([], "int64" if name == "integer" else "date32")):
        assert KINDS[name].make().encrypt_many(column) == column
