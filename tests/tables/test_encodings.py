import tomllib

import pytest
from support.cli import (  # noqa: F401
    CARD,
    KEY,
    NEW_KEY,
    card,
    config,
    read,
    refuse,
    refuse_csv,
    round_trip,
    run,
    scratch,
    succeed,
    text,
    write,
)

import fpe
from fpe._tables import blocks

WESTERN = [
    *(
        "Zoë Müller",
        "Šimon",
        "José Núñez",
        "O’Brien",
        "Þórður Guðmundsson",
        "Conceição",
        "Françoise d’Été",
        "Straße 12",
    ),
    *("1º andar", "Mª José", "¿Qué?", "“Al” Lee", "£5", "Ærø", "Sœur", "Jean–Luc", "Gal·la", "JOSÉ", "25 m²", "Nicolò"),
]
FOREIGN = {
    "shift_jis": ["高橋", "清水", "田中", "山本", "林", "森", "さくら"],
    "cp1251": ["Чехов", "Ян"],
    "cp1250": ["Łukasz", "Michał", "Wąsik", "Kraśnik", "Dvořák"],
    "gbk": ["王", "张伟"],
    "big5": ["陳", "許功"],
    "euc_kr": ["김"],
    "cp1253": ["Νίκος"],
    "cp1255": ["דוד"],
    "cp850": ["José", "Müller"],
    "mac_roman": ["Müller", "Zoë"],
}
CASES = [(encoding, name) for encoding, names in FOREIGN.items() for name in names]


def facts():
    return tomllib.loads(read("safe.csv.fpe.toml").decode())["csv"]


@pytest.mark.parametrize(("encoding", "name"), CASES)
def test_a_foreign_encoding_is_refused_until_it_is_named(encoding, name):
    content = f"id,name\r\n1,{name}\r\n".encode(encoding)
    for flags in ("--column name=text --on-invalid keep", config(id='format="text"; tweak_column="name"')):
        said = refuse_csv(content, flags)
        assert ("line 2, column 'name'" in said, "--encoding" in said) == (True, True)
    safe = round_trip(content, f"--column name=text --encoding {encoding}")
    assert safe.decode(facts()["encoding"]) == f"id,name\r\n1,{text(name)}\r\n"
    assert run(f"decrypt safe.csv -o - --encoding {encoding}").out == content


@pytest.mark.parametrize("encoding", FOREIGN)
def test_a_foreign_encoding_needs_no_name_if_the_chosen_cells_are_ascii(encoding):
    content = f"name,card\n{FOREIGN[encoding][0]},{CARD}\n"
    assert round_trip(content.encode(encoding), "--column card=card") == content.replace(CARD, card()).encode(encoding)
    assert "does not read as Western" in refuse("encrypt safe.csv -o more.csv --column name=text")


def test_western_text_and_all_its_tokens_are_read_as_windows_1252():
    rows = [(name, str(number)) for name in WESTERN for number in range(50)]
    content = "name;id\n" + "".join(f"{name};{number}\n" for name, number in rows)
    flag = config(name='format="text"; tweak_column="id"')
    safe = round_trip(content.encode("cp1252"), flag)
    tokens = fpe.formats.Text(KEY).encrypt_many([name for name, _ in rows], tweaks=[number for _, number in rows])
    assert [line.split(";")[0] for line in safe.decode("cp1252").splitlines()[1:]] == tokens
    write("stream.csv", safe)
    assert run(f"decrypt stream.csv -o - {flag}").out == read("in.csv")


@pytest.mark.parametrize(
    ("first", "last"), [(b"caf\xe9,Al", "x,Чехов"), (b"x,Zo\xeb", "Чехов,Al"), (b"\xe9,Al", "x,Zoë")]
)
def test_utf8_far_from_a_stray_byte_is_not_taken_for_windows_1252(first, last):
    content = b"note,name\n" + first + b"\n" + (b"y" * 999 + b",Bo\n") * (3 * blocks.BLOCK_SIZE // 1000) + last.encode()
    assert "has text in UTF-8 and also bytes that are not" in refuse_csv(content, "--column name=text")


def test_utf8_that_is_named_as_something_else_gets_a_warning():
    write("in.csv", "name\nЧехов\n")
    assert "warning: the file is valid UTF-8" in succeed("encrypt in.csv -o o --column name=text --encoding cp1251")


@pytest.mark.parametrize(
    "encoding", ["cp932", "euc_jp", "iso2022_jp", "gb18030", "utf-32", "utf-32-be", "euc_jis_2004"]
)
def test_any_codec_gives_its_bytes_back_through_every_step(monkeypatch, encoding):
    monkeypatch.setattr(blocks, "BLOCK_SIZE", 1001)
    rows = f"表ソ{'x' * 999}|Al|{CARD}\n" * 300 + f"能|高橋 清水|{CARD}\n"
    write("in.csv", ("note|name|card\n" + rows).encode(encoding))
    write("new.key", NEW_KEY.hex())
    succeed(f"encrypt in.csv -o safe.csv --column name=text --encoding {encoding}")
    assert read("safe.csv").decode(facts()["encoding"]).endswith(f"能|{text('高橋 清水')}|{CARD}\n")
    succeed("encrypt safe.csv -o more.csv --column card=card")
    succeed("rotate more.csv -o new.csv --new-key-file new.key")
    succeed("decrypt new.csv -o part.csv --key-file new.key --column name=text")
    assert run("decrypt part.csv -o - --key-file new.key").out == read("in.csv")


def test_the_encoding_stays_if_it_holds_the_tokens_and_is_utf8_if_not():
    assert (
        round_trip("name\nAl\n".encode("cp037"), "--column name=text --encoding cp037").decode("cp037")
        == f"name\n{text('Al')}\n"
    )
    write("in.csv", "name\nAl\n高橋清水田中\n".encode("shift_jis"))
    assert "the output is UTF-8" in succeed("encrypt in.csv -o safe.csv --force --column name=text --encoding sjis")
    assert (facts()["encoding"], facts()["plain_encoding"]) == ("utf-8", "shift_jis")
    result = run("encrypt in.csv -o - --column name=text --encoding sjis")
    assert (result.status, "line 3: a result has a character that shift_jis cannot hold" in result.err) == (1, True)


@pytest.mark.parametrize(
    ("junk", "encoding", "cause"),
    [(b"\x87\x90", "cp932", "would not be written back the same"), (b"\x98", "cp1251", "are not valid cp1251")],
)
def test_bytes_that_could_not_come_back_are_refused(junk, encoding, cause):
    said = refuse_csv(b"name,x\nAl,1\nBo," + junk + b"\n", f"--column name=text --encoding {encoding}")
    assert f"line 3: some bytes {cause}" in said


@pytest.mark.parametrize("flag", ["--encoding latin-1", "--header-line 2", "--delimiter ;", "--escape \\"])
@pytest.mark.parametrize(
    "step", ["encrypt --column #2=text", "rotate --new-column a=digits", "decrypt --column a=text"]
)
def test_a_later_step_cannot_change_the_dialect_under_the_tokens(flag, step):
    round_trip("a,b,c\na,b,c\nZoë,Bo,Cy\n", "--column a=text --column c=text --header-line 1")
    assert f"{flag.split()[0]} differs from the record" in refuse(f"{step} safe.csv -o out.csv {flag}")


def test_a_tweak_that_is_not_valid_text_is_refused(backend):
    said = refuse_csv("a,id\nAl,ééé\n".encode() + b"Bo,\xe9\n", config(a='format="text"; tweak_column="id"'))
    assert "line 3, column 'id': the cell is not valid utf-8" in said


def test_an_encoding_of_seven_bits_is_not_taken_for_ascii():
    content = f"name,card\n山田,{CARD}\n".encode("iso2022_jp")
    assert "iso2022_jp" in refuse_csv(content, "--column name=text")
    round_trip(content, "--column card=card")
