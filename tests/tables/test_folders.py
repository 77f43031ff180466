import gzip
import json
import os
import stat
from pathlib import Path
from urllib.parse import quote

import pandas as pd
import pyarrow as pa
import pyarrow.dataset as ds
import pytest
from support.cli import (  # noqa: F401
    BAD_CARD,
    CARD,
    KEY,
    NEW_KEY,
    card,
    read,
    refuse,
    run,
    scratch,
    succeed,
    text,
    tree,
    write,
)
from support.tables import policy

import fpe
from fpe import formats
from fpe._tables import listing

MAIL = "mia+x@example.org"
TOKEN = formats.Email(KEY).encrypt(MAIL)
ENCRYPT = "encrypt in -o safe --column card=card "
TABLES = {
    "customers.csv": "Customers\nname;card\nAl;%\n",
    "2024/orders.jsonl": '{"card":"%","n":1}\n',
    "2024/old.txt": "card\tx\n%\t1\n",
    "list": "card\n%\n",
    "products.csv": "sku,channel\n1,card\n",
    "stock.txt": "sku|count\n1|2\n",
    "manifest.json": '{"made":"today"}',
}
OTHERS = {
    "README.md": f"# Exports\n\nAsk Mia, or Bo.\ncard\n{CARD}\n",
    "ABOUT": "# Export\n\nEach row has an id, card, and city.\nAsk us.\n",
    "columns.md": "Columns\n| card | type |\n|---|---|\n| a | b |\n",
    "short.log": f"INFO,started\nINFO,{CARD}\n",
    "hello.txt": f"Hello, Bo\nPay, {CARD}\n",
    "notes.txt": f"Dear Bo, hello.\nHer card, {CARD}\n",
    "no header.csv": f"1,{CARD}\n2,{CARD}\n",
    "app.log": f"2024-01-02 10:00:00,INFO,{CARD}\n" * 3,
    "dump.sql": f"INSERT INTO t VALUES ('{CARD}');\n",
    "photo.png": "\x89PNG\r\n\x1a\n" + "".join(map(chr, range(32))) + CARD,
    "cards.json": json.dumps([CARD]),
    "_SUCCESS": "",
    "_delta_log": None,
}


def fill(value=CARD, folder="in"):
    for name, template in TABLES.items():
        write(f"{folder}/{name}", template.replace("%", value))


def output(folder="safe"):
    return {name: data for name, data in tree(folder).items() if name != ".fpe.toml"}


def test_the_output_mirrors_the_tables_and_names_all_else():
    fill()
    fill(card(), "expected")
    for name, content in OTHERS.items():
        write(f"in/{name}/0.json", f'{{"min":"{CARD}"}}') if content is None else write(f"in/{name}", content)
    os.mkdir("in/empty")
    summary = fpe.encrypt_file("in", "safe", KEY, {"columns": {"card": {"format": "card"}}})
    assert (output(), Path("safe/empty").is_dir()) == (tree("expected"), True)
    assert (summary.rows, summary.changed) == (7, {"card": 4})
    assert (summary.copied, sorted(summary.left_out)) == (
        ["manifest.json", "products.csv", "stock.txt"],
        sorted(OTHERS),
    )
    assert all(name in str(summary) for name in [*summary.copied, *OTHERS, "'sku'"])
    assert CARD not in str(summary)
    assert "warning" not in succeed("decrypt safe/ -o back/")
    assert tree("back") == {name: template.replace("%", CARD).encode() for name, template in TABLES.items()}
    assert "[groups.columns.card]" in run("info safe").out.decode()


def test_each_file_keeps_its_compression():
    write("in/a.csv.gz", gzip.compress(f"card\n{CARD}\n".encode()))
    succeed(ENCRYPT)
    assert gzip.decompress(read("safe/a.csv.gz")).decode() == f"card\n{card()}\n"


@pytest.mark.skipif(os.name != "posix", reason="needs links and modes")
def test_a_link_is_left_out_and_plaintext_is_private():
    fill()
    os.symlink(".", "in/loop")
    os.mkfifo("in/pipe")
    assert "loop (a link, or not a regular file)" in succeed(ENCRYPT)
    succeed("decrypt safe -o back")
    assert [stat.S_IMODE(os.stat(path).st_mode) for path in ("back", "back/list")] == [0o700, 0o600]


def test_a_patterns_entry_beats_a_general_one():
    for name in ("a.csv", "b.csv", "deep/b.csv"):
        write(f"in/{name}", "name,note\nAl,Bo\n")
    write("fpe.toml", 'columns.name.format="text"\n[tables."b*".columns]\nname.format="keep"\nnote.format="text"')
    succeed("encrypt in -o safe --config fpe.toml")
    rows = [read(f"safe/{name}").decode().split()[1] for name in ("a.csv", "b.csv", "deep/b.csv")]
    assert rows == [f"{text('Al')},Bo", f"Al,{text('Bo')}", f"{text('Al')},Bo"]
    succeed("decrypt safe -o back")
    assert tree("back") == tree("in")


@pytest.mark.parametrize(
    ("tables", "cause"),
    [
        ('"Customers*".columns.name.format="text"', "the config's pattern 'Customers*' matches no table"),
        ('"*.md".columns.name.format="keep"', "the config's pattern '*.md' matches no table"),
        ('"cu*".columns.name.format="text"\n"*.csv".columns.NAME.format="keep"', "disagree about column 'NAME'"),
        ('"prod*".columns.name.format="text"', "no table that matches 'prod*' has the column 'name'"),
        ('"*".columns.nmae.format="text"', "has the column 'nmae'"),
    ],
)
def test_a_config_that_misses_its_aim_is_refused(tables, cause):
    fill()
    write("in/README.md", "Hello.")
    write("fpe.toml", f"[tables]\n{tables}")
    assert cause in refuse(ENCRYPT + "--config fpe.toml")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (f"card\n{BAD_CARD}\n", "line 2, column 'card'"),
        (f"id:card\n1:{CARD}\n", "--delimiter"),
        (f"By,me\nid,card\n1,{CARD}\n", "--header-line"),
        (f'{{"card":"{CARD}"', "cut short"),
    ],
)
def test_one_bad_table_stops_all_and_an_old_output_stays(content, cause):
    fill()
    succeed(ENCRYPT)
    write("in/z.csv", content)
    said = refuse(ENCRYPT + "--force")
    assert (cause in said, "(in z.csv)" in said) == (True, True)


def test_a_header_line_for_all_files_does_not_let_one_with_a_title_through():
    fill()
    assert "another line than --header-line. Leave that flag out. (in customers.csv)" in refuse(
        ENCRYPT + "--header-line 1"
    )


def test_unlisted_refuses_a_new_table():
    write("in/a.csv", f"card\n{CARD}\n")
    write("in/b.csv", "phone,x\n1,2\n")
    said = refuse("encrypt in -o safe " + policy({"card": 'format="card"'}, 'unlisted="error"'))
    assert ("'phone'" in said, "b.csv" in said) == (True, True)


def test_only_force_replaces_a_folder_and_only_one_that_was_an_output():
    fill()
    succeed(ENCRYPT)
    assert "--force" in refuse(ENCRYPT)
    os.remove("in/list")
    succeed(ENCRYPT + "--force")
    assert sorted(output()) == sorted(tree("in"))
    for _ in range(2):
        succeed("decrypt safe -o back --force")
    write("back/thesis.txt", "mine")
    assert "files that the output would not replace" in refuse("decrypt safe -o back --force")


@pytest.mark.parametrize("target", ["in", "in/safe", ".", "-", "fpe.toml", "safe.gz"])
def test_the_output_is_a_folder_apart_from_the_inputs(target):
    fill()
    write("fpe.toml", "")
    refuse(f"encrypt in -o {target} --column card=card --force")


def test_a_file_or_a_folder_inside_an_encrypted_one_has_its_record():
    fill()
    succeed(ENCRYPT)
    assert run("decrypt safe/2024/old.txt -o -").out == read("in/2024/old.txt")
    succeed("decrypt safe/2024 -o back")
    assert tree("back") == tree("in/2024")
    for source in ("safe/list", "safe/2024", "safe"):
        assert "already encrypted" in refuse(f"encrypt {source} -o again --column card=card")


def test_a_folder_of_files_with_records_of_their_own_is_decrypted():
    write("in/a.csv", f"card\n{CARD}\n")
    os.mkdir("safe")
    succeed("encrypt in/a.csv -o safe/a.csv --column card=card")
    succeed("decrypt safe -o back")
    assert tree("back") == tree("in")


def test_files_that_were_renamed_or_lost_get_a_warning():
    fill()
    succeed(ENCRYPT)
    os.rename("safe/list", "safe/new.csv")
    said = succeed("decrypt safe -o back")
    assert ("warning: new.csv: the file has changed" in said, "lacks 1 file" in said) == (True, True)
    assert read("back/new.csv") == read("in/list")


def test_a_hive_partition_is_encrypted_in_its_folders_name():
    table = pa.table({"email": [MAIL, None], "year": ["2024"] * 2, "card": [CARD, None]})
    ds.write_dataset(table, "in", format="parquet", partitioning=["email", "year"], partitioning_flavor="hive")
    flag = policy({"email": 'format="email"', "card": 'format="card"; tweak_column="email"'})
    assert "left in clear: 'year'" in succeed(f"encrypt in -o safe {flag}")
    rows = ds.dataset("safe", partitioning="hive").to_table().sort_by("email").to_pylist()
    assert rows[0] == {"email": TOKEN, "year": 2024, "card": formats.CardNumber(KEY).encrypt(CARD, MAIL.encode())}
    assert rows[1]["email"] is None
    assert b"mia" not in "".join(tree("safe")).encode() + b"".join(tree("safe").values())
    write("new.key", NEW_KEY.hex())
    succeed("rotate safe -o new --new-key-file new.key")
    assert Path("new", "email=" + quote(formats.Email(NEW_KEY).encrypt(MAIL))).is_dir()
    succeed("decrypt new -o back --key-file new.key")
    assert sorted(tree("back")) == sorted(tree("in"))
    assert ds.dataset("back", partitioning="hive").to_table() == ds.dataset("in", partitioning="hive").to_table()


@pytest.mark.parametrize("spelt", ["Zoë O'Neil", "Zo%C3%AB%20O%27Neil", "a%2Fb%25 c"])
def test_a_partitions_name_comes_back_as_its_writer_spelt_it(spelt):
    write(f"in/name={spelt}/a.csv", "x,y\n1,2\n")
    succeed("encrypt in -o safe --column name=text")
    succeed("decrypt safe -o back")
    assert (tree("back"), tree("in").keys() & tree("safe").keys()) == (tree("in"), set())


def test_no_message_shows_a_chosen_partition():
    write("in/name=Mia/_SUCCESS", "")
    write("in/name=Mia/a.csv", f"card\n{CARD}\n")
    assert "Mia" not in succeed(ENCRYPT + "--column name=text")
    assert "name=…/" in refuse("encrypt in -o out --column name=card")
    write("in/name=Mia/a.csv", "card\nx\n")
    assert "Mia" not in refuse(ENCRYPT + "--force --column name=text")


def test_two_files_never_get_one_name():
    write("in/name=Al/a.csv", "x,y\n1,2\n")
    write("in/name=Bo/a.csv", "x,y\n1,2\n")
    assert "two files would get one name" in refuse("encrypt in -o safe --column name=blank")


def test_the_number_of_files_has_a_limit(monkeypatch):
    fill()
    monkeypatch.setattr(listing, "MOST_FILES", len(TABLES))
    succeed(ENCRYPT)
    write("in/more", "")
    assert "over the limit of 7 files" in refuse(ENCRYPT + "--force")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (f",name,sum\n,first,max\nИмя,,\n{MAIL},Bo,3\n".encode(), "no one line has all"),
        (f"Name,Monthly,\nid,who,Имя\n1,Bo,{MAIL}\n".encode(), "no one line has all"),
        (f"Имя,name\n{MAIL},Bo\n".encode("cp1251"), "header does not read as Western"),
    ],
)
def test_a_header_with_only_some_of_the_names_is_not_trusted_lightly(content, cause):
    write("in/a.csv", "name,Имя\nAl,Bo\n")
    write("in/b.csv", content)
    assert cause in refuse("encrypt in -o safe --column name=text --column Имя=text")


def test_the_first_row_of_a_file_with_no_header_is_not_shown():
    fill()
    write("in/people.csv", "Mia Stone,Leeds\nBo Lee,York\n")
    said = succeed(ENCRYPT)
    assert ("people.csv" in said, "Mia" in said, "Leeds" in said) == (True, False, False)


def test_a_config_gives_each_table_its_dialect():
    write("in/a.csv", "id^name\n1^Чехов\n".encode("cp1251"))
    tables = {"b.csv": {"header_line": 0, "ragged": True, "escape": "\\", "columns": {"#2": {"format": "text"}}}}
    tables["a.csv"] = {"encoding": "cp1251"}
    write("in/b.csv", "1^Al\\n\n2\n")
    fpe.encrypt_file("in", "safe", KEY, {"delimiter": "^", "columns": {"name": {"format": "text"}}, "tables": tables})
    assert read("safe/b.csv").decode() == f"1^{text('Al' + chr(10))[:2]}\\n\n2\n"
    assert text("Чехов").encode() in read("safe/a.csv") or text("Чехов").encode("cp1251") in read("safe/a.csv")
    fpe.decrypt_file("safe", "back", KEY)
    assert tree("back") == tree("in")


def test_a_renamed_file_is_not_given_another_tables_columns():
    write("in/people.csv", "id,name\n1,Al\n")
    write("in/products.csv", f"card,name\n{CARD},Widget\n")
    write("fpe.toml", 'tables."people*".columns.name.format="text"')
    succeed(ENCRYPT + "--config fpe.toml")
    write("returned.csv", read("safe/products.csv"))
    assert "--record FOLDER/FILE" in refuse("decrypt returned.csv -o - --record safe")
    assert run("decrypt returned.csv -o - --record safe/products.csv").out == read("in/products.csv")


def test_a_part_of_a_folder_takes_its_tweaks_from_the_partitions_above_it():
    write("in/name=Al/day=1/a.csv", f"card\n{CARD}\n")
    succeed("encrypt in -o safe " + policy({"name": 'format="text"', "card": 'format="card"; tweak_column="name"'}))
    assert run(f"decrypt safe/name={text('Al')}/day=1/a.csv -o -").out == read("in/name=Al/day=1/a.csv")
    for flags in ("", "--force --record safe"):
        succeed(f"decrypt safe/name={text('Al')} -o back {flags}")
        assert tree("back") == tree("in/name=Al")


def test_an_index_that_pandas_keeps_in_the_metadata_is_not_missed():
    write("in/a.csv", "id,n\n100500,x\n")
    pd.DataFrame({"n": ["x", "y"]}, pd.RangeIndex(100500, 100502, name="id")).to_parquet("in/b.parquet")
    assert "reset_index()" in refuse("encrypt in -o safe --column id=digits")
    assert "left in clear: 'id'" in succeed("encrypt in/b.parquet -o safe.parquet --column n=text")


def test_a_row_whose_values_are_chosen_names_is_no_header():
    write("in/a.csv", "name,email,phone\nAl,Bo,Cy\n")
    write("in/b.csv", ",name,first,second\n0,Mia,email,phone\n")
    write("in/c.csv", "Sales,2024,\nname,2019,2020\nMia,1,2\n")
    succeed("encrypt in -o safe --column name=text --column email=text --column phone=text")
    assert [b"Mia" in data for data in output().values()] == [False] * 3


@pytest.mark.parametrize(
    "content", [b"# a\n" * 120 + b"card,x\n1,2\n", "card,x\n1,2\n".encode("cp037"), b"id card\n1 2\n"]
)
def test_a_table_whose_header_was_not_found_is_not_copied(content):
    write("in/a.csv", f"card\n{CARD}\n")
    write("in/b.csv", content)
    assert ("b.csv" in run(ENCRYPT).err, Path("safe/b.csv").exists()) == (True, False)


def test_a_parquet_files_own_record_beats_an_older_one_of_its_folder():
    os.mkdir("in")
    pd.DataFrame({"card": [CARD], "name": ["Al"]}).to_parquet("in/a.parquet")
    succeed(ENCRYPT)
    succeed("encrypt in/a.parquet -o safe/a.parquet --force --column card=digits --column name=text")
    succeed("decrypt safe -o back")
    write("returned", read("safe/a.parquet"))
    succeed("decrypt returned -o back/b.parquet --record safe/a.parquet")
    assert pd.read_parquet("back").to_dict("list") == {"card": [CARD] * 2, "name": ["Al"] * 2}


@pytest.mark.parametrize(
    ("content", "names"),
    [
        ("id;price\n1;10,50\n2;30,25\n", "'id', 'price'"),
        ("sku;price;weight\nA1;1,5;2,5\nB2;3,5;4,5\n", "'sku', 'price', 'weight'"),
        ("id\tplace\n1\t12 High St, Leeds, 5551234567\n", "'id', 'place'"),
        ("id,prefs\n1,sms|card\n2,sms|card\n", "'id', 'prefs'"),
        ("id,who,note\n1,mia\n2,bob\n", "'id', 'who', 'note'"),
        ("order,method\nA-1,card\nA-2,cash\n", "'order', 'method'"),
        ("channel\ncard\ncash\n", "'channel'"),
        ("Gift Card\nPen\n", "'#1'"),
        ("Sku,Price\nA1,2.50\n", "'Sku', 'Price'"),
        ("1,mia\n2,bob\n", "'#1', '#2'"),
    ],
)
def test_an_ordinary_table_with_no_chosen_column_is_copied_quietly(content, names):
    write("in/a.csv", f"card\n{CARD}\n")
    write("in/b.csv", content)
    assert succeed(ENCRYPT).splitlines()[2:] == [
        f"fpe: left in clear: {names}.",
        "fpe: copied whole, having no chosen column: b.csv.",
    ]
    succeed("decrypt safe -o back")
    assert tree("back") == tree("in")


def test_a_header_with_numbers_below_a_line_of_words_is_not_missed_in_silence():
    write("in/a.csv", f"Made by,admin,\nid,card,2024\n1,{CARD},5\n")
    write("in/b.csv", "who,sales,sales\nname,2023,2024\nMia,1,2\n")
    write("in/c.csv", "name\nAl\n")
    assert "warning: b.csv: line 2 has the word 'name'" in succeed(ENCRYPT + "--column name=text")
    assert card().encode() in read("safe/a.csv")


def test_a_column_that_is_blanked_in_one_table_and_encrypted_in_another_is_counted_for_both():
    fill()
    write("fpe.toml", 'tables.list.columns.card.format="blank"')
    assert "'card': 3 cells encrypted, 1 cell blanked" in succeed(ENCRYPT + "--config fpe.toml")


def test_parquet_that_has_moved_to_another_partition_of_its_tweaks_gets_a_warning():
    os.makedirs("in/day=1")
    pd.DataFrame({"card": [CARD]}).to_parquet("in/day=1/a.parquet")
    succeed("encrypt in -o safe " + policy({"card": 'format="card"; tweak_column="day"'}))
    write("safe/day=2/a.parquet", read("safe/day=1/a.parquet"))
    (warning,) = fpe.decrypt_file("safe", "back", KEY).warnings
    assert warning.startswith("day=2/a.parquet: the file has changed or moved")


def test_a_header_that_only_mentions_a_chosen_name_needs_an_entry():
    write("in/a.csv", f"card\n{CARD}\n")
    write("in/b.csv", "id,card?\n1,yes\n")
    assert "not as a whole cell" in refuse(ENCRYPT)
    assert "no chosen column: b.csv" in succeed(ENCRYPT + "--column card?=keep")
