"""Every way to a column gives the same tokens, and the same errors."""

import traceback
from functools import partial

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from support.containers import Container
from support.formats import CARD, KINDS

import fpe
from fpe.integrations import duckdb as sql
from fpe.integrations import polars as expressions

from .reference import token_for
from .rows import EQUAL, NULL, Checker, Row, dirty, tweakings
from .subjects import every_column_subject, every_registered


def through_columns(convert, direction, format, table, **options):
    values, tweaks = map(convert, table.columns)
    return pa.array(getattr(format, f"{direction}_many")(values, tweaks=tweaks, **options)).to_pylist()


def through_polars(engine, direction, format, table, **options):
    expression = getattr(expressions, direction)("value", format, tweaks="tweak", **options)
    return pl.LazyFrame(table).select(expression).collect(engine=engine)["value"].to_list()


def through_duckdb(direction, format, table, **options):
    with duckdb.connect() as connection:
        sql.register(connection, "f", format, **options)
        return [cell for (cell,) in connection.from_arrow(table).select(f"f_{direction}(value, tweak)").fetchall()]


ROUTES = {
    "list": partial(through_columns, lambda column: column.to_pylist()),
    "arrow": partial(through_columns, lambda column: column),
    "pandas objects": partial(through_columns, lambda column: pd.Series(column.to_pylist(), dtype=object)),
    "pandas on arrow": partial(through_columns, lambda column: column.to_pandas(types_mapper=pd.ArrowDtype)),
    "polars series": partial(through_columns, pl.Series),
    "polars lazy": partial(through_polars, "in-memory"),
    "polars streaming": partial(through_polars, "streaming"),
    "duckdb": through_duckdb,
}
every_route = pytest.mark.parametrize("route", ROUTES.values(), ids=ROUTES)


def table(values, tweaks):
    return pa.table({"value": values, "tweak": tweaks})


@every_registered
def test_every_route_gives_the_same_tokens(backend, subject):
    for vector in subject.typical[:2]:
        cipher, rows = vector.make(), [row for row in dirty(vector, EQUAL) if row.token is not None]
        rows = rows[-5:] if backend.name == "pure" else rows
        if subject.takes_any_tweak and vector is subject.typical[0]:  # a number stands for its decimal text
            rows = [Row(row.value, n, token_for(vector, row.value, b"%d" % n)) for n, row in enumerate(rows, -2)]
        values, tweaks, tokens = map(list, zip(rows[0], NULL, *rows[1:], strict=True))
        for name, route in ROUTES.items():
            assert route("encrypt", cipher, table(values, tweaks)) == tokens, (name, vector)
            assert route("decrypt", cipher, table(tokens, tweaks)) == values, (name, vector)


@every_column_subject
def test_a_polars_series_follows_on_invalid(backend, subject):
    vector = subject.typical[0]
    series = Container(lambda cells: pl.Series(pa.array(cells, vector.arrow_type)))
    for tweaking in tweakings(subject):
        Checker(vector, tweaking).check_each_policy(dirty(vector, tweaking), series, pl.Series)


@every_route
@pytest.mark.parametrize("tweaks", [[1, None], ["1", None], [None, None]], ids=str)
def test_a_null_tweak_beside_a_value_is_an_error(route, tweaks):
    with pytest.raises((fpe.InvalidTweakError, duckdb.Error), match="null tweak"):
        route("encrypt", KINDS["card"].make(), table([CARD, CARD], tweaks), on_invalid="null")


@every_route
def test_an_invalid_value_follows_on_invalid(route):
    encrypt = partial(route, "encrypt", KINDS["card"].make(), table([CARD, "bad"], [1, 2]))
    token = KINDS["card"].model().encrypt(CARD, b"1")
    assert (encrypt(on_invalid="null"), encrypt(on_invalid="keep")) == ([token, None], [token, "bad"])


@pytest.mark.parametrize("name", ROUTES)
def test_an_error_shows_no_secret_and_no_row_of_a_batch(name):
    format, rows = KINDS["card"].make(b"QZJX" * 4), table([CARD, "98765 QZJX"], ["QZJX"] * 2)
    with pytest.raises((fpe.InvalidValueError, duckdb.Error), match="position 6") as caught:
        ROUTES[name]("encrypt", format, rows)
    shown = "".join(traceback.format_exception(caught.value))
    assert [secret for secret in ("QZJX", "98765", CARD, b"QZJX".hex()) if secret in shown] == []
    assert ("row 1" in str(caught.value)) == (name not in ("polars lazy", "polars streaming", "duckdb"))
