from datetime import date
from uuid import UUID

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
ID = UUID(bytes=b"sixteen letters!")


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


def run(call, is_lossless):
    with duckdb.connect(config={"arrow_lossless_conversion": is_lossless}) as connection:
        register(connection, "ff1", fpe.FF1(KEY))
        register(connection, "text", formats.Text(KEY))
        register(connection, "flag", formats.Integer(KEY, 0, 100))
        return connection.sql(f"SELECT {call}").fetchall()[0][0]


@pytest.mark.parametrize(
    ("call", "role", "tokens"),
    [
        ("ff1_encrypt('123456', {})", "tweak", [model("123456", str(ID).encode()), model("123456", ID.bytes)]),
        ("text_encrypt({})", "value", [KINDS["text"].model().encrypt(text) for text in (str(ID), ID.bytes.decode())]),
    ],
)
def test_a_lossless_uuid_warns_of_the_cast_for_each_kind_of_token(call, role, tokens):
    uuid, (made_off, made_on) = f"'{ID}'::UUID", tokens
    assert run(call.format(uuid), False) == made_off
    with pytest.warns(UserWarning, match=f"_encrypt: a UUID {role} .*::VARCHAR for .* off, or .*::BLOB for .* on"):
        assert run(call.format(uuid), True) == made_on
    for is_lossless in (False, True):  # a warning would be an error
        assert run(call.format(f"{uuid}::VARCHAR"), is_lossless) == made_off
        assert run(call.format(f"{uuid}::BLOB"), is_lossless) == made_on


@pytest.mark.parametrize("call", ["ff1_encrypt('123456', {})", "flag_encrypt({})"])
def test_a_lossless_boolean_warns_of_its_cast(call):
    with pytest.warns(UserWarning, match="a BOOLEAN .*::TINYINT"):
        token = run(call.format("true"), True)
    assert [run(call.format("true::TINYINT"), is_lossless) for is_lossless in (False, True)] == [token, token]


def test_a_lossless_bit_string_is_refused_with_the_way_to_its_old_tokens():
    assert run("ff1_encrypt('123456', '101'::BIT)", False) == model("123456", b"\x05\xfd")
    with pytest.raises(duckdb.Error, match="turn arrow_lossless_conversion off"):
        run("ff1_encrypt('123456', '101'::BIT)", True)


@pytest.mark.parametrize(
    "tweak",
    [
        *(f"5::{name}" for name in ("TINYINT", "UBIGINT", "HUGEINT", "UHUGEINT", "BIGNUM", "DECIMAL", "DOUBLE")),
        *(f"'5'::{name}" for name in ("VARCHAR", "BLOB", "JSON", "ENUM('5')")),
        *("TIME '12:00:00'", "TIMETZ '12:00:00+01'", "INTERVAL 1 DAY", "DATE '2000-01-01'", "[5]"),
    ],
)
def test_no_other_type_depends_on_lossless_conversion(tweak):
    def token(is_lossless):
        try:
            return run(f"ff1_encrypt('123456', {tweak})", is_lossless)
        except duckdb.Error as error:
            return "TypeError" in str(error) or error

    assert token(False) == token(True)
