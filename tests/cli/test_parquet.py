import base64
import datetime
import decimal
import itertools
import json
import tomllib

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support.cli import (  # noqa: F401
    BAD_CARD,
    CARD,
    KEY,
    NEW_KEY,
    OTHER_CARD,
    card,
    config,
    read,
    refuse,
    run,
    scratch,
    succeed,
    text,
    write,
)

import fpe
from fpe.cli import parquet_files

ENCRYPT = "encrypt in.parquet -o safe.parquet --force "
DATES = 'format="date"; first=1900-01-01; last=2030-12-31'
CARDS = [CARD, None, OTHER_CARD, CARD]
TABLE = pa.table(
    {
        "id": [4, 3, None, 1],
        "card": CARDS,
        "price": [decimal.Decimal("1.50")] * 4,
        "at": [datetime.datetime(1960, 1, 2, 3, 4, 5, 6, datetime.UTC)] * 4,
        "tags": [["a"], [], None, ["b", None]],
        "place": [{"x": 1.5, "card": "stays"}] * 4,
    }
)
WRITERS = {
    "pyarrow": lambda codec: pq.write_table(TABLE, "in.parquet", compression=codec, row_group_size=3),
    "pandas": lambda codec: TABLE.to_pandas().set_index("card").to_parquet("in.parquet", compression=codec),
    "polars": lambda codec: pl.from_arrow(TABLE).write_parquet("in.parquet", compression=codec),
    "duckdb": lambda codec: duckdb.from_arrow(TABLE).write_parquet("in.parquet", compression=codec),
}


def encrypt(table, flags, **options):
    pq.write_table(table, "in.parquet", **options)
    succeed(ENCRYPT + flags)
    return pq.read_table("safe.parquet")


def decrypted():
    succeed("decrypt safe.parquet -o back.parquet --force")
    return pq.read_table("back.parquet")


def chunks(path):
    group = pq.read_metadata(path).row_group(0)
    return [group.column(number) for number in range(group.num_columns)]


def storage(path):
    return [(chunk.physical_type, chunk.compression) for chunk in chunks(path)]


def everything(path="safe.parquet"):
    """Statistics and metadata are not compressed, but Arrow's copy of the schema is in base64."""
    return read(path) + base64.b64decode(pq.read_metadata(path).metadata[b"ARROW:schema"])


@pytest.mark.parametrize(
    ("writer", "codec"),
    [*itertools.product(WRITERS, ["zstd", "lz4"]), *zip(WRITERS, ["none", "snappy", "gzip", "brotli"], strict=True)],
)
def test_only_the_chosen_column_changes_whoever_wrote_the_file(writer, codec):
    WRITERS[writer](codec)
    assert succeed(ENCRYPT + "--column CARD=card") == "fpe: encrypted 1 column in 4 rows.\n"
    before, after = pq.read_table("in.parquet"), pq.read_table("safe.parquet")
    assert after["card"].to_pylist() == [value and card(value) for value in CARDS]
    assert after.schema == before.schema
    assert after.drop_columns("card") == before.drop_columns("card")
    assert storage("safe.parquet") == storage("in.parquet")
    assert duckdb.sql("describe 'safe.parquet'").fetchall() == duckdb.sql("describe 'in.parquet'").fetchall()
    assert pl.read_parquet_schema("safe.parquet") == pl.read_parquet_schema("in.parquet")
    assert CARD.encode() not in everything()
    assert decrypted().equals(before, check_metadata=True)


def test_each_column_keeps_its_own_codec_and_statistics_are_of_the_tokens():
    codecs = {"id": "none", "card": "none", "tags.list.item": "zstd", "price": "gzip"}
    options = {"use_compliant_nested_type": False, "write_page_index": True, "sorting_columns": [pq.SortingColumn(1)]}
    encrypt(TABLE, "--column card=card", compression=codecs, **options)
    assert storage("safe.parquet") == storage("in.parquet")
    statistics = chunks("safe.parquet")[1].statistics
    assert [statistics.min, statistics.max] == [card(), card(OTHER_CARD)]
    assert pq.read_metadata("safe.parquet").row_group(0).sorting_columns == ()
    assert CARD.encode() not in everything()


def test_the_record_is_in_the_metadata(monkeypatch):
    encrypt(TABLE, "--column card=card")
    record = tomllib.loads(pq.read_metadata("safe.parquet").metadata[b"fpe"].decode())
    assert sorted(record) == ["check", "columns", "version"]
    assert tomllib.loads(run("info safe.parquet").out.decode()) == record
    assert "already encrypted" in refuse("encrypt safe.parquet -o out.parquet --column card=card")
    monkeypatch.setenv("FPE_KEY", NEW_KEY.hex())
    assert "wrong key" in refuse("decrypt safe.parquet -o out.parquet")


@pytest.mark.parametrize("policy", ["keep", "null"])
@pytest.mark.parametrize(
    "kind",
    [pa.string(), pa.large_string(), pa.binary(), pa.string_view(), pa.dictionary(pa.int32(), pa.string())],
    ids=str,
)
def test_each_text_type_keeps_its_nulls_and_empty_cells_and_obeys_on_invalid(backend, kind, policy):
    def table(first, last):
        return pa.table({"a": pa.array([first, None, "", last], pa.string()).cast(kind)})

    try:
        pq.write_table(table(CARD, "x"), "in.parquet")
    except pa.ArrowNotImplementedError:
        pytest.skip("this pyarrow cannot write the type")
    assert "1 invalid cell" in succeed(ENCRYPT + config(a=f'format="ff1"; on_invalid="{policy}"'))
    last, safe = "x" if policy == "keep" else None, pq.read_table("safe.parquet")
    assert (safe.schema.types, safe.to_pylist()) == ([kind], table(fpe.FF1(KEY).encrypt(CARD), last).to_pylist())
    assert decrypted().to_pylist() == table(CARD, last).to_pylist()


def test_spaces_around_a_value_are_part_of_it():
    assert encrypt(pa.table({"a": [" Bob "]}), "--column a=text")["a"].to_pylist() == [text(" Bob ")]


def test_an_empty_cell_needs_no_spelling_and_no_tweak():
    table = pa.table({"a": ["", "1984-03-09"], "id": [None, 7]})
    assert encrypt(table, config(a=DATES + '; tweak_column="id"'))["a"][0].as_py() == ""
    assert decrypted() == table


@pytest.mark.parametrize(
    ("kind", "good", "bad", "settings"),
    [
        (pa.uint8(), 7, 255, 'format="integer"; low=0; high=200'),
        (pa.date32(), 7, 2**31 - 1, DATES),
        (pa.timestamp("ns"), 0, 1, DATES),
        (pa.timestamp("us"), 0, 2**63 - 1, DATES),
        (pa.binary(16), CARD.encode(), BAD_CARD.encode(), 'format="card"'),
    ],
    ids=["uint8", "date", "nanoseconds", "microseconds", "fixed"],
)
def test_other_types_keep_an_invalid_cell_that_python_may_not_hold(kind, good, bad, settings):
    table = pa.table({"a": pa.array([good, bad, None], kind)})
    safe = encrypt(table, config(a=settings) + " --on-invalid keep")
    assert (safe[1:] == table[1:], safe[:1] == table[:1], decrypted() == table) == (True, False, True)
    assert "row 2, column 'a'" in refuse(ENCRYPT + "--config fpe.toml")


def test_batches_keep_rows_in_order_and_with_their_tweaks(monkeypatch):
    monkeypatch.setattr(parquet_files, "_BATCH_ROWS", 170)
    pd.DataFrame({"a": pd.Categorical([CARD] * 500), "id": range(500)}).to_parquet("in.parquet", row_group_size=400)
    succeed(ENCRYPT + config(a='format="card"; tweak_column="id"'))
    tokens = fpe.formats.CardNumber(KEY).encrypt_many([CARD] * 500, tweaks=range(500))
    assert pd.read_parquet("safe.parquet")["a"].tolist() == tokens
    assert decrypted()["a"].to_pylist() == [CARD] * 500


@pytest.mark.parametrize("table", [TABLE[:0], pa.table({"card": pa.nulls(2)})], ids=["no rows", "only nulls"])
def test_a_column_with_no_values_passes(table):
    assert encrypt(table, "--column card=card") == table == decrypted()


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_categories_used_or_not_and_their_order_leave_no_trace(library):
    names = ["Zacharias", "Unused", "Abigail"]
    if library == "pandas":
        pd.DataFrame({"a": pd.Categorical(names[::-2], names, ordered=True)}).to_parquet("in.parquet", compression=None)
    else:
        pl.Series("a", names[::-2], pl.Enum(names)).to_frame().write_parquet("in.parquet", compression="uncompressed")
    succeed(ENCRYPT + "--column a=text")
    column = pq.read_table("safe.parquet")["a"].chunk(0)
    assert (column.dictionary.to_pylist(), column.type.ordered) == ([text("Abigail"), text("Zacharias")], False)
    assert not any(name.encode() in everything() for name in names)


def test_other_columns_keep_their_polars_types_unless_they_list_an_encrypted_value():
    types = {"city": pl.Enum(["Lisbon", "x"]), "kind": pl.Categorical, "friend": pl.Enum(["x", "Li"])}
    rows = {"name": ["Li", "Al"], "n": [0, 6], **dict.fromkeys(types, ("x", "x"))}
    (frame := pl.DataFrame(rows, schema_overrides=types)).write_parquet("in.parquet")
    succeed(ENCRYPT + config(name='format="text"', n='format="integer"; low=0; high=9999999'))
    assert dict(pl.read_parquet("safe.parquet").schema) == {**frame.schema, "friend": pl.Categorical}


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("note", "the largest is Zoë Lee."),
        ("Zoë Lee", "a key"),
        ("profile", json.dumps({"top": "Zoë Lee"})),
        ("earliest", "1984-03-09"),
        ("org.apache.spark.sql.parquet.row.metadata", '{"ml_attr":{"vals":["Zoë Lee"]}}'),
    ],
)
def test_metadata_stays_unless_it_quotes_an_encrypted_value(key, value):
    metadata = {key: value, "owner": "Lisbon office"}
    fields = [pa.field("name", pa.string(), metadata=metadata), pa.field("born", pa.timestamp("us"), False, metadata)]
    table = pa.table([["Zoë Lee", "Li"], [datetime.datetime(1984, 3, 9)] * 2], pa.schema(fields, metadata))
    schema = encrypt(table, config(name='format="text"', born=DATES)).schema
    assert [field.metadata for field in schema] == [{b"owner": b"Lisbon office"}] * 2
    assert sorted(schema.metadata) == [b"fpe", b"owner"]
    assert value.encode() not in everything()


@pytest.mark.parametrize(("attributes", "stay"), [({"source": "shop"}, True), ({"best": "Zoë"}, False)])
def test_pandas_attributes_stay_unless_they_quote_an_encrypted_value(attributes, stay):
    frame = pd.DataFrame({"a": ["Zoë"]})
    frame.attrs = attributes
    frame.to_parquet("in.parquet")
    succeed(ENCRYPT + "--column a=text")
    assert pd.read_parquet("safe.parquet").attrs == (attributes if stay else {})
    assert rb"Zo\u00eb" not in everything()


@pytest.mark.parametrize("nest", [lambda time: time, lambda time: [{"t": time}]], ids=["plain", "nested"])
def test_int96_timestamps_of_any_year_are_copied_exactly(nest):
    times = [datetime.datetime.max, datetime.datetime(1, 1, 1), datetime.datetime(1960, 1, 1, 1, 1, 1, 1), None]
    table = pa.table({"card": CARDS, "t": list(map(nest, times))})
    encrypt(table, "--column card=card", use_deprecated_int96_timestamps=True, store_schema=False)
    assert pq.read_table("safe.parquet", coerce_int96_timestamp_unit="us")["t"] == table["t"]
    assert storage("safe.parquet") == storage("in.parquet")


def test_int96_nanoseconds_are_copied_or_refused_but_not_cut():
    table = pa.table({"card": [CARD], "t": pa.array([123_456_789], pa.timestamp("ns"))})
    assert encrypt(table, "--column card=card", use_deprecated_int96_timestamps=True)["t"] == table["t"]
    pq.write_table(table.append_column("u", [[datetime.datetime.max]]), "in.parquet", flavor="spark")
    assert "nanoseconds" in refuse(ENCRYPT + "--column card=card")


def test_a_type_that_pyarrow_cannot_write_gets_a_warning():
    duckdb.sql("select 'Al' as a, interval 3 day as b").write_parquet("in.parquet")
    assert "warning: column 'b' keeps its values, but" in succeed(ENCRYPT + "--column a=text")


@pytest.mark.parametrize(
    ("column", "settings", "message"),
    [
        ([int(CARD)], 'format="card"', "Use the format integer or date, or export the column as text"),
        ([1.5], 'format="integer"; low=0; high=9', "not supported"),
        (pa.array([1], pa.int8()), 'format="integer"; low=0; high=999', "too narrow"),
        (TABLE["at"], DATES, "time zone"),
        (TABLE["tags"], DATES, "has the type list"),
        (TABLE["place"], 'format="text"', "has the type struct"),
        (pa.array([b"\xff4111"]).view(pa.string()), DATES, "damaged"),
    ],
)
def test_a_type_that_the_format_cannot_take_is_refused(column, settings, message):
    pq.write_table(pa.table({"a": column}, metadata={"some": "note"}), "in.parquet")
    said = refuse(ENCRYPT + config(a=settings) + " --on-invalid keep")
    assert message in said
    assert "4111" not in said


def test_a_required_column_cannot_be_blanked():
    pq.write_table(pa.table([[CARD]], pa.schema([pa.field("a", pa.string(), False)])), "in.parquet")
    assert "cannot hold nulls" in refuse(ENCRYPT + "--column a=card --on-invalid null")


@pytest.mark.parametrize(
    "metadata", [{"pandas": "["}, {"pandas": "[]"}, {"pandas": '{"columns":[1]}'}, {"fpe": b"\xff"}]
)
def test_damaged_metadata_is_refused(metadata):
    pq.write_table(TABLE.replace_schema_metadata(metadata), "in.parquet")
    assert ("damaged" if "pandas" in metadata else "not valid TOML") in refuse(ENCRYPT + "--column card=card")


def test_a_damaged_file_brings_no_traceback_and_no_value(rng):
    pq.write_table(TABLE, "in.parquet", compression="none", store_schema=False)
    whole, statuses = read("in.parquet"), set()
    write("in.parquet", whole[:-9])
    assert "damaged or cut short" in refuse(ENCRYPT + "--column card=card")
    for _ in range(60):
        at = rng.randrange(len(whole))
        write("in.parquet", whole[:at] + bytes([rng.randrange(256)]) + whole[at + 1 :])
        result = run(ENCRYPT + "--column card=card")
        assert "1111" not in result.err
        statuses.add(result.status)
    assert statuses == {0, 1}
