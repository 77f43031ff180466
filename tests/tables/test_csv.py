import itertools

import pytest
from support.cli import (  # noqa: F401
    BAD_CARD,
    CARD,
    OTHER_CARD,
    card,
    config,
    read,
    refuse_csv,
    round_trip,
    run,
    scratch,
    succeed,
    text,
    write,
)

from fpe._tables import blocks, encodings

FLAGS = "--column name=text --column card=card"
VALUES = {"a": "Zoë Müller", "b": "Šimon", "c": CARD, "d": OTHER_CARD}
CLEAN = "id,name,card\n1,{a},{c}\n2,{b},{d}\n"
SHAPES = {
    "clean": CLEAN,
    "no last newline": CLEAN[:-1],
    "sep line": "sep=,\n" + CLEAN,
    "titles": "Customers\nMade today,,\n\n" + CLEAN,
    "blank rows": "id,name,card\n\n1,{a},{c}\n,,\n  \n2,{b},{d}\n\n\n",
    "quotes": '"id","name","card"\n"1\n""one"",","{a}","{c}"\n5\'11",{b}, "{d}" \n3,"",\n',
    "other header": "id, NAME ,Card\xa0\n1,{a},{c}\n2,{b},{d}\n",
    "spaces": 'id,name,card\n1,  {a} ,\xa0{c}\n2," {b}\xa0",{d}  \n',
}
ENCODINGS = ["utf-8", "utf-8-sig", "cp1252", "utf-16-le", "utf-16-be", "marked utf-16-le", "marked utf-16-be"]


def tokens():
    return {"a": text(VALUES["a"]), "b": text(VALUES["b"]), "c": card(), "d": card(OTHER_CARD)}


def encode(content, encoding):
    return ("\ufeff" * encoding.startswith("marked") + content).encode(encoding.split()[-1])


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("shape", SHAPES)
def test_each_dialect_gives_the_clean_files_tokens_and_its_own_bytes_back(rng, shape, encoding):
    for delimiter, line_end in zip(",;\t|", itertools.cycle(rng.sample(["\n", "\r\n", "\r"], 3))):
        template = SHAPES[shape].replace(",", delimiter).replace("\n", line_end)
        safe = round_trip(encode(template.format(**VALUES), encoding), FLAGS)
        assert safe == encode(template.format(**tokens()), encoding)


@pytest.mark.parametrize("encoding", ["utf-8", "marked utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("size", [1, 2, 3, 5, 7, 64])
def test_a_block_may_end_inside_a_character_a_quote_or_a_line_end(backend, monkeypatch, encoding, size):
    monkeypatch.setattr(blocks, "BLOCK_SIZE", size)
    rows = "".join(f'"{"😀" * (n % 3)}""\r\n{"é" * n}",{{a}}😀語,"{{c}}"\r\n' for n in range(12))
    template = "id,name,card\r\n" + f"{'x' * 1100},,\r\n" + rows
    safe = round_trip(encode(template.format(**VALUES), encoding), FLAGS)
    assert safe == encode(template.replace("😀語", "").format(a=text(VALUES["a"] + "😀語"), c=card()), encoding)
    write("in.csv", encode(template.format(**VALUES) + f",,{BAD_CARD}", encoding))
    assert "line 27, column 'card'" in run(f"encrypt in.csv -o - {FLAGS}").err


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("shift", range(4))
def test_the_encoding_is_found_from_a_first_accent_at_the_end_of_a_block(encoding, shift):
    start = "x,name\n" + ("y" * 1000 + ",\n") * (blocks.BLOCK_SIZE // 1003)
    start += "y" * (1024 + blocks.BLOCK_SIZE - len(start) - 1 - shift) + ","
    assert round_trip(f"{start}élan".encode(encoding), "--column name=text") == (start + text("élan")).encode(encoding)


@pytest.mark.parametrize(
    ("encoding", "junk"), [("utf-8", b"\xff\0"), ("cp1252", b"\x81\x9d"), ("utf-16-le", b"\0\xd8x\0\0\xdc")]
)
def test_broken_bytes_in_other_cells_pass_through(encoding, junk):
    def content(name):
        return f"name,x\n{name},ééé".encode(encoding) + junk + "\n".encode(encoding)

    assert round_trip(content("Zoë"), "--column name=text") == content(text("Zoë"))


@pytest.mark.parametrize("policy", ["raise", "keep", "null"])
def test_a_chosen_cell_in_another_encoding_is_never_kept_or_blanked(policy):
    said = refuse_csv("name\nééé\n".encode() + b"Zo\xeb\n", f"--column name=text --on-invalid {policy}")
    assert "line 3, column 'name': the cell is not valid utf-8. Pass --encoding" in said


def test_the_encoding_flag_settles_text_that_passes_for_utf8():
    safe = round_trip("name\nÃ©a\n".encode("latin-1"), "--column name=text --encoding latin-1")
    assert safe == f"name\n{text('Ã©a')}\n".encode("latin-1")


@pytest.mark.parametrize(
    ("template", "flags", "cause", "settled"),
    [
        ("id,card\n1,{},x\n", "--column card=card", "line 2: the row has 3 cells where 2", "--ragged"),
        ("card,id\n{}\n", "--column card=card", "line 2: the row has 1 cell where 2", "--ragged"),
        ("Card;;\nid;card;x\n1;{};2\n", "--column card=card", "lines 1 and 2 could each be", "--header-line 2"),
        ("Card,\ncard,id\n{},1\n", "--column card=card", "lines 1 and 2 could each be", "--header-line 2"),
        ("By,me\nid,card\n1,{}\n", "--column card=card", "looks like data", "--header-line 2"),
        ("id,card\n1,{}\n", "--column #2=card", "chosen by number", "--header-line 1"),
        ("1,{}\n", "--column #2=card", "chosen by number", "--header-line 0"),
        ("1,5;{}\n", "--column #2=card --header-line 0", "more than one kind", "--delimiter ;"),
    ],
)
def test_an_ambiguous_file_is_refused_naming_the_flag_that_settles_it(template, flags, cause, settled):
    said = refuse_csv(template.format(CARD), flags + " --on-invalid keep")
    assert cause in said
    assert settled.split()[0] in said
    assert round_trip(template.format(CARD), f"{flags} {settled}").decode() == template.format(card())


def test_two_columns_of_one_name_are_chosen_by_number():
    content = f"card,Card\n{CARD},{CARD}\n"
    assert "--column '#1=FORMAT' or '#2=FORMAT'" in refuse_csv(content, "--column card=card")
    assert round_trip(content, "--column #2=card --header-line 1").decode() == f"card,Card\n{CARD},{card()}\n"


def test_lines_left_above_the_header_and_a_guessed_encoding_are_announced():
    write("in.csv", "Café\n\nid,name\n1,Al\n".encode("cp1252"))
    said = succeed("encrypt in.csv -o safe.csv --column name=text")
    assert "2 lines above the header stayed" in said
    assert "read as Windows-1252" in said


@pytest.mark.parametrize(
    ("content", "flags", "cause"),
    [
        (b"", "", "has no rows"),
        (b'"id,card\n', "", "a quote that is never closed"),
        (b"id,crad\n", "", "there is no column 'card'. Did you mean 'crad'?"),
        (b"id;Crad\n1;2\n", "", "Did you mean 'crad'?"),
        (b"card\n", "--header-line 5", "line 5 has no header"),
        (b"card\n", "--header-line -1", "counts from 1"),
        (b"card\n", "--header-line " + "9" * 30, "counts from 1"),
        (b"card\n", "--header-line 0", "by number"),
        (b"card\n", "--column #9=text", "no column #9"),
        (b"card\n", "--column #1=text", "chosen twice"),
        (b"card\n", "--encoding rot13", "--encoding takes"),
        (b'id,card\n"1,\n', "", "line 2: a quote that opens in this row is never closed"),
        (b'id,card\n"1,4111\n"2",\n', "", "line 2: text follows a closing quote"),
        ("card\n".encode("utf-16") + b"x", "", "middle of a UTF-16 character"),
        ("card\n".encode("utf-32"), "", "UTF-32"),
        (b"PK\x03\x04", "", "Save it as CSV"),
        (b"\x1f\x8b\x08", "", "compressed"),
    ],
)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(content, flags, cause):
    assert cause in refuse_csv(content, f"--column card=card {flags}")


@pytest.mark.parametrize("content", ["id,who\n1,Carl\n", "1,Carl\n", "Carl,c@example.org\n"])
def test_a_cell_is_not_suggested_as_a_columns_name(content):
    assert "carl" not in refuse_csv(content, "--column card=text").lower()


def test_a_plain_list_has_no_header_no_delimiter_and_no_quotes():
    safe = round_trip('Lee, "Al"\r\n\r\n "Bo \r\n', "--format text").decode()
    assert safe.split("\r\n") == [text('Lee, "Al"'), "", " " + text('"Bo') + " ", ""]


def test_a_record_of_16_mib_is_taken_and_a_longer_one_refused(native):
    row = f'{CARD},"'.encode().ljust((16 << 20) - 1, b"x") + b'"\n'
    assert round_trip(b"card,note\n" + row, "--column card=card").startswith(f"card,note\n{card()},".encode())
    write("in.csv", b"card,note\n " + row)
    assert "line 2: a record is over the limit of 16 MiB" in run("encrypt in.csv -o - --column card=card").err


@pytest.mark.parametrize(
    ("start", "repeated", "cause"),
    [
        (b'card,note\n,"', b"1,2\n", "line 2: a record is over the limit of 16 MiB. Look for a quote"),
        (b"", b"1,2,", "line 1: a record is over the limit"),
        (b'crad;note\n"a\nb";\n', b"x" * 999 + b";\n", "there is no column 'card'"),
    ],
    ids=["unclosed quote", "no line end", "no such column"],
)
def test_a_hopeless_file_is_refused_without_being_read_to_its_end(native, monkeypatch, start, repeated, cause):
    write("in.csv", start + repeated * ((20 << 20) // len(repeated)))
    sizes, reader = [], encodings.Decoder.read
    monkeypatch.setattr(encodings.Decoder, "read", lambda self, size: sizes.append(size) or reader(self, size))
    assert cause in run("encrypt in.csv -o - --column card=card").err
    assert sum(sizes) < 17 << 20


def test_any_file_is_refused_or_comes_back_exactly(rng):
    pieces, done = [*b'ab,,;" \n\n\r'.decode(), "\r\n", "é", "€", "\xa0", "Bob", "name", "12"], 0
    for _ in range(80):
        content = "x,name\n" + "".join(rng.choices(pieces, k=rng.randrange(25)))
        write("in.csv", encode(content, rng.choice(ENCODINGS)))
        if run("encrypt in.csv -o safe.csv --force --column name=text --ragged").status == 0:
            succeed("decrypt safe.csv -o back.csv --force")
            assert read("back.csv") == read("in.csv")
            done += 1
    assert done > 30
