import datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support.cli import (  # noqa: F401
    BAD_CARD,
    CARD,
    KEY,
    card,
    config,
    read,
    refuse,
    refuse_csv,
    round_trip,
    scratch,
    succeed,
    text,
    write,
)

import fpe
from fpe import formats

FIRST, LAST, BORN = datetime.date(1900, 1, 1), datetime.date(2030, 12, 31), datetime.date(1984, 3, 9)
DATES = 'format="date"; first=1900-01-01; last=2030-12-31'
INTEGERS = 'format="integer"; low=-5; high=9999999'
PLAIN = {
    "card": (formats.CardNumber, "4111 1111 1111 1111"),
    "ssn": (formats.SSN, "123-45-6789"),
    "iban": (formats.IBAN, "GB82 WEST 1234 5698 7654 32"),
    "digits": (formats.Digits, "+1 202-555-0143"),
    "email": (formats.Email, "Jo.Doe@example.org"),
    "text": (formats.Text, "José Müller"),
}
CONFIGURED = [
    ('format="card"; keep_first=0; keep_last=4', lambda: formats.CardNumber(KEY, 0, 4), CARD),
    ('format="digits"; keep_first=1; tweak="t"', lambda: formats.Digits(KEY, 1, tweak=b"t"), "+1 202-555-0143"),
    ('format="email"; keep_domain=true', lambda: formats.Email(KEY, True), "somebody@example.org"),
    ('format="mask"; mask="AA-9999-aa"', lambda: formats.Mask(KEY, "AA-9999-aa"), "QX-0012-ab"),
    (INTEGERS, lambda: formats.Integer(KEY, -5, 9999999), -3),
    (DATES, lambda: formats.Date(KEY, FIRST, LAST), BORN),
    ('format="ff1"; alphabet="aé語😀"', lambda: fpe.FF1(KEY, "aé語😀"), "aaaaaéé語語😀"),
    ('format="ff1"; allow_small_domain=true', lambda: fpe.FF1(KEY, allow_small_domain=True), "007"),
    ('format="ffx"; radix=36', lambda: fpe.FFX(KEY, radix=36), "ABC123"),
    ('format="ff3-1"; tweak="7 bytes"', lambda: fpe.FF3_1(KEY, tweak=b"7 bytes"), CARD),
    ('format="ff3"; tweak_hex="0000000000000000"', lambda: fpe.FF3(KEY, tweak=bytes(8)), CARD),
    (
        'format="bps"; tweak="8 bytes!"; block_cipher="blowfish"',
        lambda: fpe.BPS(KEY, tweak=b"8 bytes!", block_cipher="blowfish"),
        CARD * 5,
    ),
]


@pytest.mark.parametrize("format", PLAIN)
def test_a_plain_format_gives_the_librarys_token_whatever_the_columns_name(backend, format):
    kind, value = PLAIN[format]
    token = kind(KEY).encrypt(value)
    safe = round_trip(f"a,b=,c\n{value},{value},{value}\n", f"--column a={format} --column b=={format}")
    assert safe.decode() == f"a,b=,c\n{token},{token},{value}\n"


@pytest.mark.parametrize(("settings", "make", "value"), CONFIGURED, ids=[case[0][8:30] for case in CONFIGURED])
def test_a_config_gives_the_librarys_token_in_csv_parquet_and_python(settings, make, value):
    token, flag = make().encrypt(value), config(a=settings)
    assert round_trip(f"a\n{value}\n", flag).decode() == f"a\n{token}\n"
    assert fpe.load_config("fpe.toml", KEY)["a"].encrypt(value) == token
    for spell in (str, lambda same: same):
        pq.write_table(pa.table({"a": [spell(value), None]}), "in.parquet")
        succeed(f"encrypt in.parquet -o safe.parquet --force {flag}")
        assert pq.read_table("safe.parquet")["a"].to_pylist() == [spell(token), None]


def test_a_tweak_column_gives_its_trimmed_text_as_utf8():
    flag, cipher = config(card='format="card"; tweak_column="ID"'), formats.CardNumber(KEY)
    safe = round_trip(f'card,id\n{CARD}," é "\n{CARD},007\n,\n'.encode("cp1252"), flag).decode("cp1252")
    assert safe == f'card,id\n{cipher.encrypt(CARD, "é".encode())}," é "\n{cipher.encrypt(CARD, b"007")},007\n,\n'


@pytest.mark.parametrize("policy", ["raise", "keep", "null"])
def test_an_empty_tweak_is_an_error_whatever_on_invalid_says(policy):
    flag = config(card='format="card"; tweak_column="id"')
    said = refuse_csv(f"card,id\n{CARD},\n", f"{flag} --on-invalid {policy}")
    assert "line 2, column 'card': its cell in the tweak column 'id' is empty" in said


def test_na_and_leading_zeros_stay_text():
    ids = formats.Digits(KEY).encrypt_many(["007", "0012"])
    safe = round_trip("id,name,x\n007,NA,NA\n,null,1.50\n0012,NaN,00\n", "--column id=digits --column name=text")
    assert safe.decode() == f"id,name,x\n{ids[0]},{text('NA')},NA\n,{text('null')},1.50\n{ids[1]},{text('NaN')},00\n"


def test_inner_spaces_and_the_unicode_form_are_part_of_a_value():
    names = ["Zoë Lee", "Zoë  Lee", "Zoe\u0308 Lee"]
    assert round_trip("\n".join(["a", *names]), "--column a=text").decode().split("\n")[1:] == list(map(text, names))


def test_dates_keep_their_spelling_and_a_columns_own_comes_first():
    token = formats.Date(KEY, FIRST, LAST).encrypt(BORN)
    flag = config(a=DATES, b=DATES + '; date_format="%B %-d, %Y"')
    safe = round_trip('a,b\n09/03/1984,"March 9, 1984"\n', f"{flag} --date-format %d/%m/%Y")
    assert safe.decode() == f'a,b\n{token:%d/%m/%Y},"{token:%B} {token.day}, {token.year}"\n'


@pytest.mark.parametrize(
    ("settings", "cell", "cause"),
    [
        ('format="card"', "4.11111E+15", "a spreadsheet has turned it into a number"),
        ('format="card"', BAD_CARD, "Luhn checksum is wrong. Correct it, or use the format digits"),
        ('format="ff1"', "000-12-3456", "a job for the formats digits, text and mask"),
        ('format="ff1"', "54321", "set allow_small_domain = true"),
        (INTEGERS, "007", "The format digits keeps leading zeros"),
        (INTEGERS, "-77", "outside low and high"),
        (DATES, "03/04/1984", "day and month is never guessed. Give the spelling with --date-format"),
    ],
)
def test_a_bad_cell_is_reported_by_line_column_and_cause_but_not_content(backend, settings, cell, cause):
    said = refuse_csv(f'note,a\n\n"two\nlines",{cell}\n', config(a=settings))
    assert said.startswith("fpe: error: line 4, column 'a': ")
    assert cause in said
    assert cell not in said


def test_the_first_bad_cell_of_the_file_is_the_one_reported():
    flag = config(a='format="card"', b=INTEGERS)
    assert "line 3, column 'b'" in refuse_csv(f"a,b\n{CARD},1\n{CARD},-77\n{BAD_CARD},007\n", flag)


def test_kept_cells_are_counted_and_come_back():
    content = f"a,b\n{BAD_CARD},007\n{CARD},\nunknown,\n"
    flags = config(a='format="card"', b=INTEGERS) + " --on-invalid keep"
    assert round_trip(content, flags).decode() == content.replace(CARD, card())
    assert succeed(f"encrypt in.csv -o again.csv {flags}").splitlines() == [
        "fpe: encrypted 1 column in 3 rows.",
        "fpe: column 'a': 1 cell encrypted, 2 invalid cells kept in clear.",
        "fpe: column 'b': 0 cells encrypted, 1 invalid cell kept in clear.",
        "fpe: warning: no cell of column 'b' is valid, so all stayed as they were. Check its format.",
    ]


def test_blanked_cells_are_counted_and_keep_their_quotes():
    write("in.csv", f'a,b\n"{BAD_CARD}",1\n{CARD},2\n')
    assert "1 invalid cell blanked" in succeed("encrypt in.csv -o safe.csv --column a=card --on-invalid null")
    assert read("safe.csv").decode() == f'a,b\n"",1\n{card()},2\n'


def test_a_columns_own_on_invalid_beats_the_flag_which_beats_the_configs():
    write("fpe.toml", 'on_invalid="keep"\n[columns]\na={format="card", on_invalid="keep"}\nb={format="card"}')
    write("in.csv", "a,b\nx,y\n")
    succeed("encrypt in.csv -o one.csv --config fpe.toml")
    succeed("encrypt in.csv -o two.csv --config fpe.toml --on-invalid null")
    assert (read("one.csv"), read("two.csv")) == (b"a,b\nx,y\n", b"a,b\nx,\n")


@pytest.mark.parametrize("symbol", [*"=+-@＝; ", '\\"', "\\n", "\\t", "\\u00a0", "\\ufeff"])
def test_csv_refuses_an_alphabet_that_could_make_a_formula_or_change_quoting(symbol):
    flag = config(a=f'format="ff1";  alphabet="0123456789{symbol}"')
    assert "spreadsheet formula or change its quoting" in refuse_csv("a;b\n123456;x\n", flag)


def test_old_tokens_may_have_signs_but_not_spaces_which_would_be_trimmed():
    write("in.csv", "a\n" + fpe.FF1(KEY, "+0123456789").encrypt("+123456"))
    succeed("decrypt in.csv -o back.csv " + config(a='format="ff1"; alphabet="+0123456789"'))
    assert read("back.csv") == b"a\n+123456"
    assert "alphabet" in refuse("decrypt in.csv -o x.csv " + config(a='format="ff1"; alphabet=" +0123456789"'))
