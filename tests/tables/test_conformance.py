"""What holds for every kind of table, alone and in a folder."""

import copy
import datetime
import string

import pyarrow.parquet as pq
import pytest
from support.cli import (  # noqa: F401
    BAD_CARD,
    CARD,
    KEY,
    NEW_KEY,
    OTHER_CARD,
    card,
    read,
    refuse,
    scratch,
    succeed,
    text,
    write,
)
from support.tables import KINDS, policy

import fpe
from fpe import formats
from fpe._tables import blocks

CARDS, TEXT = 'format="card"', 'format="text"'
ROWS = [
    {
        "id": "7",
        "name": 'Zoë "Z" Müller',
        "user": {"email": "mia@example.org", "cards": [{"number": CARD, "tag": "a"}]},
    },
    {"id": "8", "name": None, "user": {"email": None, "cards": []}},
    {
        "id": "9",
        "name": "Ли, Ян\n2\\3",
        "user": {
            "email": "bo@example.com",
            "cards": [{"number": OTHER_CARD, "tag": "b"}, {"number": CARD, "tag": "c"}],
        },
    },
]
COLUMNS = {"NAME": TEXT, "user.email": 'format="email"', "User.cards[].number": CARDS}


class Run:
    """The command on one kind of table."""

    def __init__(self, kind, in_folder):
        self.kind, self.in_folder = kind, in_folder
        write("new.key", NEW_KEY.hex())

    def stem(self, name):
        return f"{name}/deep/t" if self.in_folder else name

    def path(self, name):
        return name if self.in_folder else self.kind.name(name)

    def save(self, name, rows):
        self.kind.save(self.stem(name), rows)

    def load(self, name):
        return self.kind.load(self.stem(name))

    def encrypt(self, rows, flags, how=succeed):
        self.save("in", rows)
        return self.command("encrypt", "in", "safe", f"{flags} {self.kind.flags}", how)

    def command(self, name, source, target, flags="", how=succeed):
        return how(f"{name} {self.path(source)} -o {self.path(target)} --force {flags}")

    def decrypted(self, source="safe", flags=""):
        assert "warning" not in self.command("decrypt", source, "back", flags)
        return self.load("back")


@pytest.fixture(params=[*KINDS, "folder of csv", "folder of json lines", "folder of parquet"])
def table(request):
    return Run(KINDS[request.param.removeprefix("folder of ")], request.param.startswith("folder"))


def tokens(key, tweak=lambda row, item: None):
    rows = copy.deepcopy(ROWS)
    for row in rows:
        row["name"] = row["name"] and text(row["name"], key)
        row["user"]["email"] = row["user"]["email"] and formats.Email(key).encrypt(row["user"]["email"])
        for item in row["user"]["cards"]:
            item["number"] = formats.CardNumber(key).encrypt(item["number"], tweak(row, item))
    return rows


def test_it_encrypts_rotates_and_decrypts_to_the_librarys_values(backend, table):
    said = table.encrypt(ROWS, policy(COLUMNS))
    assert table.load("safe") == tokens(KEY)
    assert said.splitlines() == [
        "fpe: encrypted 3 columns in 3 rows.",
        "fpe: column 'NAME': 2 cells encrypted.",
        "fpe: column 'user.email': 2 cells encrypted.",
        "fpe: column 'User.cards[].number': 3 cells encrypted.",
        "fpe: left in clear: 'id', 'user.cards[].tag'.",
    ]
    assert "warning" not in table.command("rotate", "safe", "new", "--new-key-file new.key")
    assert table.load("new") == tokens(NEW_KEY)
    assert "wrong key" in table.command("decrypt", "new", "back", how=refuse)
    assert table.decrypted("new", "--key-file new.key") == ROWS
    if table.kind.suffix in (".csv", ".json", ".jsonl"):
        assert read(table.kind.name(table.stem("back"))) == read(table.kind.name(table.stem("in")))


def test_many_batches_keep_their_order_and_report_the_first_bad_row(native, table, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_SIZE", 30_000)
    rows = [{"id": str(number), "pad": "x" * 99, "user": {"card": CARD}} for number in range(5000)]
    flag = policy({"user.card": f'{CARDS}; tweak_column="id"'})
    assert "5,000 cells encrypted" in table.encrypt(rows, flag)
    expected = formats.CardNumber(KEY).encrypt_many([CARD] * 5000, tweaks=range(5000))
    assert [row["user"]["card"] for row in table.load("safe")] == expected
    rows[4000]["user"]["card"] = rows[4900]["user"]["card"] = BAD_CARD
    unit, first = table.kind.first_row.split()
    assert f"{unit} {int(first) + 4000}, column 'user.card'" in table.encrypt(rows, flag, refuse)


@pytest.mark.parametrize("name", ["nmae", "user.emial", "user.cards[].nmber", "id.x", "user.email.x"])
def test_a_column_that_no_row_has_is_an_error(table, name):
    assert name.split(".")[-1] in table.encrypt(ROWS, policy({"name": TEXT, name: TEXT}), refuse)


@pytest.mark.parametrize("name", ["user.cards.number", "user.cards", "user.cards[]", "user.email[]"])
def test_a_path_that_does_not_end_at_values_is_an_error(table, name):
    said = table.encrypt(ROWS, policy({name: TEXT}) + " --on-invalid keep", refuse)
    assert CARD not in said


def test_a_column_of_only_nulls_is_present(table):
    assert "column 'a': 0 cells encrypted" in table.encrypt([{"id": "1", "a": None}], "--column a=card")


def test_a_bad_value_is_named_by_file_row_and_path(backend, table):
    said = table.encrypt([{"a": {"b": [CARD, BAD_CARD]}}], policy({"a.b[]": CARDS}), refuse)
    assert f"{table.kind.first_row}, column 'a.b[]': the value's Luhn checksum is wrong" in said
    assert table.kind.name("deep/t" if table.in_folder else "in") in said
    assert BAD_CARD not in said


@pytest.mark.parametrize(("policy_name", "outcome"), [("keep", "kept in clear"), ("null", "blanked")])
def test_invalid_values_are_counted_apart(backend, table, policy_name, outcome):
    def rows(good, bad):
        return [{"id": "1", "a": bad, "b": [good, bad]}, {"id": "2", "a": good, "b": []}]

    said = table.encrypt(rows(CARD, BAD_CARD), f"--column a=card --column b[]=card --on-invalid {policy_name}")
    assert said.count(f"1 cell encrypted, 1 invalid cell {outcome}") == 2
    left = BAD_CARD if policy_name == "keep" else None
    assert (table.load("safe"), table.decrypted()) == (rows(card(), left), rows(CARD, left))


def test_unlisted_refuses_each_column_and_field_that_has_no_entry(table):
    kept = {"id": 'format="keep"', "user.cards[].tag": 'format="keep"'}
    for name in kept:
        flag = policy(COLUMNS | {other: kept[other] for other in kept if other != name}, 'unlisted="error"')
        assert f"does not name the column {name!r}" in table.encrypt(ROWS, flag, refuse)
    table.encrypt(ROWS, policy(COLUMNS | kept, 'unlisted="error"'))
    assert table.load("safe") == tokens(KEY)


def test_keep_covers_the_fields_below_it_that_have_no_entry(table):
    flag = policy(
        COLUMNS | {"id": 'format="keep"', "user": 'format="keep"', "gone": 'format="keep"'}, 'unlisted="error"'
    )
    assert "left in clear: 'id', 'user'." in table.encrypt(ROWS, flag)
    assert table.load("safe") == tokens(KEY)


def test_blank_removes_values_of_any_shape_for_good(backend, table):
    said = table.encrypt(ROWS, "--column id=text --column name=blank --column user.cards=blank")
    assert "column 'name': 2 cells blanked" in said
    expected = [{**row, "name": None, "user": {**row["user"], "cards": None}} for row in ROWS]
    assert table.load("safe") == [{**row, "id": text(row["id"])} for row in expected]
    assert "'name' was blanked" in table.command("decrypt", "safe", "back")
    assert table.load("back") == expected


def test_null_markers_stay_and_no_token_equals_one(backend, table):
    letters, markers = string.ascii_uppercase, ["N", "X"]

    def walk(letter):
        while (letter := text(letter)) in markers:
            pass
        return letter

    rows = [{"a": letter, "b": [letter]} for letter in letters]
    assert "'a': 24 cells" in table.encrypt(rows, policy({"a": TEXT, "b[]": TEXT}, 'null=["N", "X"]'))
    expected = [letter if letter in markers else walk(letter) for letter in letters]
    assert expected != [letter if letter in markers else text(letter) for letter in letters]
    assert table.load("safe") == [{"a": token, "b": [token]} for token in expected]
    table.command("rotate", "safe", "new", "--new-key-file new.key --new-column a=text")
    assert table.decrypted("new", "--key-file new.key") == rows
    assert "other null markers" in table.command("decrypt", "safe", "back", "--null Q", refuse)


@pytest.mark.parametrize(
    ("tweak_column", "tweak"),
    [
        ("id", lambda row, item: row["id"]),
        ("user.cards[].tag", lambda row, item: item["tag"]),
        ("user.email", lambda row, item: ROWS[int(row["id"]) - 7]["user"]["email"]),
    ],
    ids=["of the row", "of the item", "itself encrypted"],
)
def test_a_value_in_a_list_takes_the_plaintext_of_its_tweak(backend, table, tweak_column, tweak):
    table.encrypt(ROWS, policy(COLUMNS | {"User.cards[].number": f'{CARDS}; tweak_column="{tweak_column}"'}))
    assert table.load("safe") == tokens(KEY, lambda *place: tweak(*place).encode())
    table.command("rotate", "safe", "new", "--new-key-file new.key")
    assert table.load("new") == tokens(NEW_KEY, lambda *place: tweak(*place).encode())
    assert table.decrypted("new", "--key-file new.key") == ROWS


def test_a_chain_of_tweaks_is_encrypted_and_decrypted_in_any_order_of_steps(table):
    rows, cipher = [{"a": "Ann", "b": "Bob", "c": "Cyd"}], formats.Text(KEY)
    expected = {"a": cipher.encrypt("Ann", b"Bob"), "b": cipher.encrypt("Bob", b"Cyd"), "c": text("Cyd")}
    table.encrypt(rows, policy({"b": f'{TEXT}; tweak_column="c"'}))
    table.command("encrypt", "safe", "more", policy({"a": f'{TEXT}; tweak_column="b"', "c": TEXT}))
    assert (table.load("more"), table.decrypted("more")) == ([expected], rows)
    table.command("decrypt", "more", "part", policy({"a": f'{TEXT}; tweak_column="b"'}))
    assert (table.load("part"), table.decrypted("part")) == ([expected | {"a": "Ann"}], rows)


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ({"id": f'{TEXT}; tweak_column="name"', "name": f'{TEXT}; tweak_column="ID"'}, "cycle"),
        ({"id": f'{TEXT}; tweak_column="id"'}, "cycle"),
        ({"id": f'{TEXT}; tweak_column="name"', "name": 'format="blank"'}, "must come back whole"),
        ({"name": f'{TEXT}; tweak_column="id"', "id": f'{TEXT}; on_invalid="null"'}, "must come back whole"),
        ({"id": f'{TEXT}; tweak_column="user"', "user.email": TEXT}, "must come back whole"),
        ({"id": f'{TEXT}; tweak_column="user.cards[].tag"'}, "many tweaks"),
        ({"id": f'{TEXT}; tweak_column="name"'}, "tweak column 'name' is empty"),
        ({"id": f'{TEXT}; tweak_column="nosuch"'}, "'nosuch'"),
    ],
)
def test_a_tweak_that_could_not_be_had_again_is_refused(table, columns, cause):
    assert cause in table.encrypt(ROWS, policy(columns), refuse)


def test_a_column_is_not_encrypted_twice(table):
    table.encrypt(ROWS, policy(COLUMNS))
    assert "already encrypted" in table.command("encrypt", "safe", "more", "--column user.EMAIL=text", refuse)
    assert "already encrypted" in table.command("encrypt", "safe", "more", "--column user=text", refuse)


def test_a_table_that_comes_back_with_fewer_columns_opens_with_the_record(table):
    table.encrypt(ROWS, policy(COLUMNS))
    table.save("returned", [{"score": "1", "name": row["name"]} for row in table.load("safe")[::-1]])
    assert "no record" in table.command("decrypt", "returned", "back", table.kind.flags, refuse)
    said = table.command("decrypt", "returned", "back", f"--record {table.path('safe')}")
    assert "warning" in said
    assert "column 'user.email' of the record is not in the file" in said
    assert table.load("back") == [{"score": "1", "name": row["name"]} for row in ROWS[::-1]]
    table.save("returned", [{"score": "1", "x": "2"}])
    table.command("decrypt", "returned", "back", f"--record {table.path('safe')}", refuse)


@pytest.mark.parametrize("step", ["rotate --new-key-file new.key", "encrypt --column id=text"])
def test_no_later_step_signs_away_the_doubt_about_a_changed_table(table, step):
    table.encrypt(ROWS, policy(COLUMNS))
    path = table.kind.name(table.stem("safe"))
    if path.endswith(".parquet"):
        pq.write_table(pq.ParquetFile(path).read().take([0, 0, 2]), path)
    else:
        table.save("safe", table.load("safe")[::2])
    name, flags = step.split(" ", 1)
    assert "has changed" in table.command(name, "safe", "new", flags)
    assert "has changed" in table.command("decrypt", "new", "back", "--key-file new.key" * (name == "rotate"))


def test_dates_that_were_kept_are_not_rotated_under_another_spelling(table):
    first, last = datetime.date(1900, 1, 1), datetime.date(2030, 12, 31)
    table.encrypt([{"a": "1984-03-09"}], policy({"a": f'format="date"; first={first}; last={last}; on_invalid="keep"'}))
    assert table.load("safe") == [{"a": str(formats.Date(KEY, first, last).encrypt(datetime.date(1984, 3, 9)))}]
    for name, flags in [("rotate", "--new-key-file new.key"), ("decrypt", "")]:
        assert "--date-format" in table.command(name, "safe", "new", f"{flags} --date-format %d/%m/%Y", refuse)


def test_the_functions_do_what_the_command_does(table, tmp_path, capsys):
    dialect = "delimiter='^'; escape='\\'" if table.kind.flags else ""
    said = table.encrypt(ROWS, policy(COLUMNS, dialect))
    summary = fpe.encrypt_file(tmp_path / table.path("in"), table.path("mine"), KEY, tmp_path / "fpe.toml")
    assert table.load("mine") == tokens(KEY)
    assert [f"fpe: {line}" for line in str(summary).splitlines()] == said.splitlines()
    assert (summary.rows, summary.changed["User.cards[].number"], summary.clear) == (3, 3, ["id", "user.cards[].tag"])
    with pytest.raises(fpe.FPEError, match="already exists"):
        fpe.encrypt_file(table.path("in"), table.path("mine"), KEY, {"columns": {"id": {"format": "text"}}})
    assert fpe.decrypt_file(table.path("mine"), table.path("back"), KEY).warnings == []
    assert (table.load("back"), capsys.readouterr()) == (ROWS, ("", ""))


def test_a_column_takes_its_tweaks_from_a_nested_field(table):
    table.encrypt(ROWS, policy({"name": f'{TEXT}; tweak_column="user.email"'}))
    assert table.load("safe")[0]["name"] == formats.Text(KEY).encrypt(ROWS[0]["name"], b"mia@example.org")
    assert table.decrypted() == ROWS


def test_a_blanked_column_that_is_filled_again_is_in_clear_and_unlisted(table):
    table.encrypt(ROWS, "--column name=blank --column user=blank")
    path = table.kind.name(table.stem("safe"))
    if path.endswith(".parquet"):
        blanked = pq.ParquetFile(path).read()
        pq.write_table(blanked.set_column(1, "name", [["Al"] * 3]), path)
    else:
        table.save("safe", ROWS)
    flags = table.kind.flags + " "
    assert "'name'" in table.command(
        "encrypt", "safe", "more", flags + policy({"id": TEXT}, 'unlisted="error"'), refuse
    )
    assert "left in clear: 'name'" in table.command("encrypt", "safe", "more", flags + "--column id=text")


def test_the_parent_of_a_tweak_is_not_blanked_later(table):
    table.encrypt(ROWS, policy({"name": f'{TEXT}; tweak_column="user.email"'}))
    assert "which is blanked" in table.command("encrypt", "safe", "more", "--column user=blank", refuse)
