"""Nulls, escapes, delimiters and stray quotes."""

import string

import pytest
from support.cli import (  # noqa: F401
    BAD_CARD,
    CARD,
    KEY,
    OTHER_CARD,
    card,
    config,
    read,
    refuse_csv,
    round_trip,
    scratch,
    succeed,
    text,
    write,
)

import fpe

COPY = "--null \\N --escape \\"


def escaped(value):
    return value.replace("\\", "\\\\").replace("\n", "\\n").replace("\t", "\\t")


@pytest.mark.parametrize("flags", [COPY, "--escape \\"])
def test_an_export_of_copy_keeps_its_nulls_and_escapes(backend, flags):
    values = ["two\nlines", "a\tb", "C:\\dir", '"Al" Lee', *(f"\\{letter}" for letter in string.ascii_uppercase)]

    def content(values):
        return "id\tname\n0\t\\N\n" + "".join(f"\\N\t{escaped(value)}\n" for value in values)

    assert round_trip(content(values), f"--column name=text {flags}").decode() == content(map(text, values))


def test_with_no_escapes_no_token_becomes_the_null_marker():
    values = [f"\\{letter}" for letter in string.ascii_uppercase]
    tokens = round_trip("\n".join(["a", *values]), "--column a=text --null \\N").decode().split("\n")[1:]
    assert (sorted(tokens), tokens.index("\\N")) == (values, values.index("\\N"))
    assert "warning: column 'a' has cells that are \\N" in succeed("encrypt in.csv -o out.csv --column a=text")


@pytest.mark.parametrize(("flags", "blank"), [(COPY, "\\N"), ("--null NULL --null NA", "NULL"), ("", "")])
def test_a_blanked_cell_becomes_the_first_null_marker(flags, blank):
    write("in.csv", f"id,a,b\n1,{BAD_CARD},Al\n")
    succeed(f"encrypt in.csv -o safe.csv --column a=card --column b=blank --on-invalid null {flags}")
    succeed("decrypt safe.csv -o back.csv")
    assert read("safe.csv").decode() == read("back.csv").decode() == f"id,a,b\n1,{blank},{blank}\n"


def test_escaped_quotes_need_the_flag_that_the_error_names():
    content = 'id,name\n1,"Mia \\"M\\" Stone"\n'
    assert "--escape" in refuse_csv(content, "--column name=text")
    token = text('Mia "M" Stone').replace('"', '\\"')
    assert round_trip(content, "--column name=text --escape \\").decode() == f'id,name\n1,"{token}"\n'


def test_a_needless_escape_is_announced():
    write("in.csv", "a\n\\101l\n")
    assert "spelt otherwise" in succeed("encrypt in.csv -o safe.csv --column a=text --escape \\")
    assert read("safe.csv").decode() == f"a\n{text('Al')}\n"


@pytest.mark.parametrize("delimiter", [":", "^", "~", " ", "\x1f", "§", "→"])
def test_any_character_may_be_the_delimiter(backend, delimiter):
    template = f'id,card,name\n¢,%,"Al,Lee"\n2,,\n'.replace(",", delimiter)  # noqa: F541
    write("in.csv", template.replace("%", CARD))
    succeed("encrypt in.csv -o safe.csv --column card=card --column name=text --delimiter", delimiter)
    succeed("decrypt safe.csv -o back.csv")
    assert read("safe.csv").decode() == template.replace("%", card()).replace(
        f"Al{delimiter}Lee", text(f"Al{delimiter}Lee")
    )
    assert read("back.csv") == read("in.csv")


def test_a_token_that_would_hold_the_delimiter_is_refused(backend):
    said = refuse_csv(
        f"a{text('b')}c\nb{text('b')}1\n".replace("a", "A"), f"--column #1=text --header-line 1 --delimiter {text('b')}"
    )
    assert "line 2, column 'A': the result holds the delimiter" in said


@pytest.mark.parametrize("order", ["{0},{1},{2}", "{1},{0},{2}", "{0},{2},{1}"])
def test_ditto_marks_do_not_swallow_rows(backend, order):
    rows = [("id", "town", "card"), (1, '"', CARD), (2, "Bath", OTHER_CARD), (3, '"', CARD)]
    content = "".join(order.format(*row) + "\n" for row in rows)
    assert "line 2: a quoted cell takes in lines that look like rows" in refuse_csv(content, "--column card=card")
    assert "warning: line 2: a quoted cell" in succeed("encrypt in.csv -o out.csv --column card=card --ragged")


def test_other_stray_quotes_get_a_warning():
    write("in.csv", f'id,size,card\n1,"big,{CARD}\n2,x,{CARD}\n3,12",{CARD}\n')
    assert "warning: line 2: a quoted cell" in succeed("encrypt in.csv -o out.csv --column card=card")


@pytest.mark.parametrize(
    "cell",
    ["12 High St,Flat 2,\nLeeds", "12 Main St, Apt 4\nBath, UK", "\nHi Al,\nthanks, Bo\n", '{\n""a"":1,\n""b"":2}'],
)
def test_an_ordinary_cell_of_many_lines_gets_none(cell):
    write("in.csv", f'id,note,card\n1,"{cell}",{CARD}\n')
    assert "warning" not in succeed("encrypt in.csv -o out.csv --column card=card")


def test_ragged_rows_must_reach_the_column_and_their_extra_cells_are_named():
    assert "no row reaches the column 'card'" in refuse_csv(f"id,card\n1;{CARD}\n", "--column card=card --ragged")
    write("in.csv", f"card\n{CARD},{CARD}\n")
    assert "left in clear: '#2'" in succeed("encrypt in.csv -o out.csv --column card=card --ragged --delimiter ,")


def test_no_error_advises_a_flag_that_can_leave_plaintext_without_saying_so():
    for content in [f"id,card\n1,{CARD},x\n", "a,b\nid,card\n", "card,\nid,card\n"]:
        said = refuse_csv(content, "--column card=card")
        assert ("--ragged" in said or "--header-line" in said, "in clear" in said) == (True, True)


def test_a_cycle_of_tweaks_through_a_number_is_refused():
    assert "cycle" in refuse_csv("a,b\nAl,Bo\n", config(a='format="text"; tweak_column="#1"'))


@pytest.mark.parametrize("start", ["", "card\n", "card,x\n1"])
def test_a_row_of_millions_of_commas_is_refused_by_its_limit(backend, start):
    assert "over the limit of 100,000 cells" in refuse_csv(
        start + "," * 8_000_000 + "\n", "--column card=card --delimiter ,"
    )


@pytest.mark.parametrize("between", [0, 1, 500])
def test_a_cut_note_and_a_later_inch_mark_get_a_warning(between):
    write("in.csv", 'id,name,note\n1,Al,"hi, you\n' + "2,Bo,ok\n" * between + '3,Cy,tv 5"\n')
    assert "warning: line 2: a quoted cell" in succeed("encrypt in.csv -o out.csv --column name=text")


@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_a_second_header_in_another_order_is_refused_wherever_it_is(mark):
    start = "id,name\n" + "1,name\n" * 20 + "1,Al\n" * 150
    said = refuse_csv(f"{start}{mark}name,id\nBo,2\n", "--column name=text --header-line 1")
    assert "line 172: the header comes again" in said
    round_trip(f"{start}id,name\n2,Bo\n", "--column name=text --header-line 1")


def test_a_file_that_comes_back_without_its_escapes_is_read_so():
    value = "two\nlines C:\\new"
    round_trip(f"id\tname\n1\t{escaped(value)}\n", f"--column name=text {COPY}")
    for delimiter, flags in [(",", []), ("\t", ["--escape", ""])]:
        write("returned.csv", f'id{delimiter}name\n1{delimiter}"{text(value)}"\n2{delimiter}\\N')
        succeed("decrypt returned.csv -o back.csv --force --record safe.csv", *flags)
        assert read("back.csv").decode() == f'id{delimiter}name\n1{delimiter}"{value}"\n2{delimiter}\\N'


def test_another_marker_with_the_escape_in_it_is_refused():
    assert "the only null marker" in refuse_csv("a\nAl\n", "--column a=text --escape \\ --null \\0")


def test_integer_tweaks_that_became_floats_get_a_warning():
    write("in.csv", "id,name\n17.0,Al\n")
    assert "17.0 is another tweak" in succeed("encrypt in.csv -o o " + config(name='format="text"; tweak_column="id"'))


def test_a_new_marker_that_uncovers_a_value_gets_a_warning():
    round_trip("a\nAl\n", "--column a=text")
    flag = config(a='format="text"; null=["Al"]').replace("--", "--new-")
    assert "equal a new null marker" in succeed(f"rotate safe.csv -o new.csv {flag}")


@pytest.mark.parametrize(
    "content", ['a, n, card\n1, "Big, %\n2, x, %\n3, 12", %\n', 'a,n,card\n1,"Big,%\n2,x,y,%\n3,12",%\n']
)
def test_stray_quotes_among_spaced_or_ragged_rows_get_a_warning(content):
    write("in.csv", content.replace("%", CARD))
    assert "warning: line 2: a quoted cell" in succeed("encrypt in.csv -o out.csv --column card=card")


def test_a_cell_may_equal_the_start_of_a_name_with_dots():
    assert round_trip("u.a,role\nAl,u\n", "--column u.a=text").decode() == f"u.a,role\n{text('Al')},u\n"


def test_a_column_whose_name_ends_in_brackets_may_be_a_tweak():
    safe = round_trip("a,ids[]\nAl,7\n", config(a='format="text"; tweak_column="ids[]"'))
    assert safe.decode() == f"a,ids[]\n{fpe.formats.Text(KEY).encrypt('Al', b'7')},7\n"
