from datetime import date

import duckdb
import pytest
from support import KEY, model
from support.formats import KINDS

import fpe
from fpe import formats
from fpe.integrations.duckdb import register

SMITH = KINDS["text"].model().encrypt("Smith")
SEVEN = KINDS["integer"].model().encrypt(7)
DAY = KINDS["date"].model().encrypt(date(2000, 1, 1))


@pytest.fixture(scope="module")
def connection():
    with duckdb.connect() as connection:
        for name in ("text", "integer", "date"):
            register(connection, name, KINDS[name].make())
            register(connection, f"kept_{name}", KINDS[name].make(), on_invalid="keep")
        register(connection, "ff1", fpe.FF1(KEY, tweak=b"own"))
        yield connection


@pytest.mark.parametrize(
    ("call", "sql_type", "result"),
    [
        ("text_encrypt('Smith')", "VARCHAR", SMITH),
        (f"text_decrypt('{SMITH}')", "VARCHAR", "Smith"),
        ("text_encrypt('Smith'::BLOB)", "VARCHAR", SMITH),
        ("text_encrypt('Smith'::ENUM('Jones', 'Smith'))", "VARCHAR", SMITH),
        ("text_encrypt(NULL)", "VARCHAR", None),
        ("text_encrypt(NULL, NULL)", "VARCHAR", None),
        ("integer_encrypt(7::TINYINT)", "BIGINT", SEVEN),
        ("integer_encrypt(NULL)", "BIGINT", None),
        ("date_encrypt(DATE '2000-01-01')", "DATE", DAY),
        ("date_encrypt(TIMESTAMP '2000-01-01')", "DATE", DAY),
        ("kept_date_encrypt(TIMESTAMP '1800-01-01')", "DATE", date(1800, 1, 1)),
        ("ff1_encrypt('123456')", "VARCHAR", model("123456", b"own")),
        *((f"ff1_encrypt('123456', {tweak})", "VARCHAR", model("123456", b"5")) for tweak in ("5", "'5'", "'5'::BLOB")),
    ],
)
def test_a_call_gives_its_type_and_token(connection, call, sql_type, result):
    assert connection.sql(f"SELECT typeof({call}), {call}").fetchall() == [(sql_type, result)]


@pytest.mark.parametrize(
    ("call", "reason"),
    [
        ("text_encrypt('QZJX', NULL)", "null tweak"),
        ("text_encrypt(987654)", "lost digits"),
        ("text_encrypt('QZJX', 1, 2)", "a value, and optionally a tweak"),
        ("text_encrypt('QZJX', 987654::BIGNUM)", "Cast it"),
        ("integer_encrypt('987654')", "integers"),
        ("date_encrypt(TIMESTAMP '1987-01-01 12:00')", "time of day"),
        ("kept_date_encrypt(TIMESTAMP '1987-01-01 12:00')", "does not fit"),
        ("kept_text_encrypt('QZJX\\xFF'::BLOB)", "does not fit"),
    ],
)
def test_a_bad_call_says_why_but_shows_no_data(connection, call, reason):
    with pytest.raises(duckdb.Error, match=reason) as caught:
        connection.sql(f"SELECT {call}").fetchall()
    assert "QZJX" not in str(caught.value)
    assert "987" not in str(caught.value)


def test_many_batches_keep_their_rows_and_tweaks_together(connection):
    rows = connection.sql("SELECT integer_encrypt(i, i % 7) FROM range(10000) AS t(i) ORDER BY i").fetchall()
    tokens = KINDS["integer"].make().encrypt_many(range(10_000), tweaks=[i % 7 for i in range(10_000)])
    assert [token for (token,) in rows] == tokens


@pytest.mark.parametrize("explain", ["EXPLAIN", "EXPLAIN ANALYZE"])
def test_a_plan_shows_neither_the_key_nor_a_decrypted_constant(connection, explain):
    query = f"SELECT text_decrypt('{SMITH}') FROM (VALUES ('a'), ('b')) AS t(v) WHERE v != text_decrypt('{SMITH}')"
    plan = str(connection.sql(f"{explain} {query}").fetchall())
    assert "text_decrypt" in plan
    assert [secret for secret in ("Smith", KEY.hex()[:8]) if secret in plan] == []


def test_bad_arguments_are_refused_at_registration(connection):
    for cipher, reason in [(fpe.VFPE(KEY), "nonces"), (KEY, "not bytes"), (formats.Integer(KEY, 0, 2**63), "64 bits")]:
        with pytest.raises(TypeError, match=reason):
            register(connection, "bad", cipher)
    with pytest.raises(ValueError, match="on_invalid"):
        register(connection, "bad", formats.Text(KEY), on_invalid="skip")
