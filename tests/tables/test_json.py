import json

import pytest
from support.cli import CARD, KEY, card, read, refuse, run, scratch, spawn, succeed, text, write  # noqa: F401
from support.tables import policy

from fpe import formats
from fpe._tables import blocks

MAIL = "mia@example.org"
TOKEN = formats.Email(KEY).encrypt(MAIL)


def encrypt(content, flags="--column email=email", name="in.json"):
    """Gives the output, having checked that every byte comes back."""
    write(name, content)
    succeed(f"encrypt {name} -o safe --force {flags}")
    assert run("decrypt safe -o -").out == read(name)
    return read("safe")


def refusal(content, flags="--column email=email"):
    write("in.json", content)
    said = refuse(f"encrypt in.json -o safe --force {flags}")
    assert "mia" not in said
    return said


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "template",
    [
        '{"id":1,"email":"%"}',
        '{"email":"%"}\r\n\r\n{"email":"%"}\r\n',
        '\n [ {"z":1.50,"a":1E+2,"é":"\\u00e9\\/",  "EMAIL" :\t"%" , "n":-0,"x":NaN} ,'
        '\n{"email":null},{"email":""},{} ]\n',
        '{\n  "email": "%",\n  "email": "%"\n}{"\\u0065mail":"%"}',
        '[{"email":"%"}]\n[]\n[{"email":"%","big":123456789012345678901234567890}]',
    ],
)
def test_all_but_the_chosen_values_keep_their_bytes(backend, template, encoding):
    assert encrypt(template.replace("%", MAIL).encode(encoding)) == template.replace("%", TOKEN).encode(encoding)


@pytest.mark.parametrize("flags", ["", "--ragged --header-line 1 --delimiter ,", "--on-invalid keep"])
def test_json_is_known_by_its_content_whatever_its_name_and_the_flags(flags):
    safe = encrypt(f'{{"id":1,"email":"{MAIL}"}}\n', f"--column email=email {flags}", "in.csv")
    assert json.loads(safe)["email"] == TOKEN


@pytest.mark.parametrize("spelt", [r"Zo\u00eb \ud83d\ude00", r"a\/b\"c\\d\n", r"O\u0027Neil", "Zoë"])
def test_a_value_is_unescaped_and_its_token_is_spelt_alike(backend, spelt):
    safe = encrypt(f'{{"a":"{spelt}"}}', "--column a=text")
    assert (json.loads(safe)["a"], safe.isascii()) == (text(json.loads(f'"{spelt}"')), spelt.isascii())


def test_a_value_with_needless_escapes_comes_back_equal():
    write("in.json", r'{"a":"\u0041l\u00EBx"}')
    succeed("encrypt in.json -o safe.json --column a=text")
    assert json.loads(run("decrypt safe.json -o -").out) == {"a": "Alëx"}


def test_integers_stay_numbers_or_strings_and_may_be_tweaks():
    flag = policy({"n": 'format="integer"; low=-9; high=9999999', "c": 'format="card"; tweak_column="n"'})
    token, tweaked = formats.Integer(KEY, -9, 9999999).encrypt(-7), formats.CardNumber(KEY).encrypt(CARD, b"-7")
    safe = encrypt(f'[{{"c":"{CARD}","n":-7}},{{"n":"-7","c":"{CARD}"}}]', flag)
    assert json.loads(safe) == [{"n": token, "c": tweaked}, {"n": str(token), "c": tweaked}]


def test_brackets_take_each_value_of_a_map_and_a_name_beats_them():
    safe = encrypt(json.dumps({"m": {"a.b": "Al", MAIL: "Bo", "id": "7"}}), "--column m[]=text --column m.id=keep")
    assert json.loads(safe) == {"m": {"a.b": text("Al"), MAIL: text("Bo"), "id": "7"}}


def test_brackets_never_claim_a_field_that_a_step_has_left_in_clear():
    encrypt('{"m":{"a":"Al","b":"Bo","c":"Cy"}}', "--column m[]=text --column m.a=text --column m.b=keep")
    succeed("decrypt safe -o part --column m.a=text")
    assert json.loads(read("part")) == {"m": {"a": "Al", "b": "Bo", "c": text("Cy")}}
    assert run("decrypt part -o -").out == read("in.json")
    for format in ("keep", "text"):
        assert "already encrypted" in refuse(f"encrypt part -o more --column m.c={format} --column x=text")


def test_a_key_with_dots_is_a_path_too():
    safe = encrypt(json.dumps({"a.b": "Al", "a": {"b": "Bo"}}), "--column a.b=text")
    assert json.loads(safe) == {"a.b": text("Al"), "a": {"b": text("Bo")}}


def test_a_path_goes_on_into_a_string_that_holds_json(backend):
    def rows(mail, number):
        inner = {"email": mail, "cards": [{"id": "x", "number": number}]}
        return [{"body": body} for body in (inner, json.dumps(inner), "plain")]

    flag = policy(
        {"body.email": 'format="email"', "body.cards[].number": 'format="card"; tweak_column="body.cards[].id"'}
    )
    safe = encrypt(json.dumps(rows(MAIL, CARD)), flag)
    assert json.loads(safe) == rows(TOKEN, formats.CardNumber(KEY).encrypt(CARD, b"x"))


def test_a_field_may_be_a_value_in_one_row_and_an_object_in_another():
    safe = encrypt('{"a":"Al"}{"a":{"b":"Bo"}}', "--column a=text --column a.b=text")
    assert safe.decode() == f'{{"a":"{text("Al")}"}}{{"a":{{"b":"{text("Bo")}"}}}}'


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ('{"email":"%"', "line 3: the JSON ends before"),
        ('{"email":"%\n"}', "line 2: this is not valid JSON"),
        ('{"a":{"email":"%"]}', "line 2: this is not valid JSON"),
        ("{'email':'%'}", "line 2: this is not valid JSON"),
        ('{"email":"%",}', "line 2: this is not valid JSON"),
        ('"%"', "line 2: a record must be a JSON object"),
        ("id,email\n1,%", "line 2: a record must be a JSON object"),
        ('[{"id":1},["%"]]', "line 2: a record must be a JSON object"),
        ('{"email":["%"]}', "line 2, column 'email': the value is a list or an object"),
        ('{"email":4111}', "line 2, column 'email': the value is a JSON number"),
        ('{"email":true}', "line 2, column 'email': the value is true or false"),
        ('{"email":"mia\\ud800@example.org"}', "line 2, column 'email': the cell is not valid"),
        pytest.param('{"a":' + "[" * 1_000_000, "line 2: the JSON is nested over the limit of 256", id="deep"),
    ],
)
def test_what_could_hide_a_value_is_refused_whatever_on_invalid_says(backend, row, cause):
    content = '{"email":"%"}\n' + row + "\n"
    assert cause in refusal(content.replace("%", MAIL), "--column email=email --on-invalid keep")


@pytest.mark.parametrize(
    ("rows", "path"),
    [
        ([{"to": {"email": MAIL}}, {"to": [{"email": MAIL}]}], "to.email"),
        ([{"to": [{"email": MAIL}]}, {"to": {"email": MAIL}}], "to[].email"),
        ([{"to": [MAIL]}, {"to": MAIL}], "to[]"),
    ],
)
def test_a_value_that_is_in_a_list_only_sometimes_is_not_missed(rows, path):
    assert "only by a []" in refusal(json.dumps(rows), f"--column {path}=email")
    safe = encrypt(
        json.dumps(rows),
        f"--column {path.replace('[]', '')}=email --column {'to[]' + path.removeprefix('to').removeprefix('[]')}=email",
    )
    assert safe.decode() == json.dumps(rows).replace(MAIL, TOKEN)


def test_a_tweak_that_is_there_twice_is_refused():
    flag = policy({"a": 'format="text"; tweak_column="id"'})
    assert "'id' is there twice" in refusal('{"id":1,"a":"Al","id":2}', flag)


def test_a_key_that_looks_like_a_value_is_not_shown():
    content = json.dumps({"email": MAIL, MAIL: 1, CARD: 2})
    write("in.json", content)
    assert "left in clear: '…'." in succeed("encrypt in.json -o out.json --column email=email")
    assert CARD not in refusal(content, policy({"email": 'format="email"'}, 'unlisted="error"'))


@pytest.mark.parametrize("content", ["[]", " [ ]\n", ""])
def test_a_file_with_no_rows_has_nothing_to_miss(content):
    assert encrypt(content, name="in.jsonl").decode() == content


def test_a_missing_path_puts_nothing_into_a_pipe():
    assert spawn("encrypt - --column emial=email", f'{{"email":"{MAIL}"}}\n'.encode())[:2] == (1, b"")


def test_a_record_past_the_limit_is_refused_but_not_a_long_array(native, monkeypatch):
    monkeypatch.setattr(blocks, "LONGEST_RECORD", 1 << 20)
    rows = [{"email": MAIL}] * 50_000
    assert encrypt(json.dumps(rows)).count(TOKEN.encode()) == 50_000
    assert "line 1: a record is over the limit" in refusal(json.dumps({"all": rows}), "--column all[].email=email")


@pytest.mark.parametrize("cell", [MAIL, f"{{'email': '{MAIL}'}}", f'{{""email"": ""{MAIL}""'])
def test_a_cell_that_should_hold_json_and_does_not_is_refused(cell):
    said = refusal(f'body\n"{{""email"":null}}"\n"{cell}"\n', "--column body.email=email --on-invalid keep")
    assert "line 3, column 'body'" in said


def test_keep_lets_plain_text_stand_among_cells_of_json():
    safe = encrypt(f'body\nnone\n"{{""email"":""{MAIL}""}}"\n', "--column body.email=email --column body=keep")
    assert safe.decode() == f'body\nnone\n"{{""email"":""{TOKEN}""}}"\n'


def test_a_column_that_has_the_whole_path_as_its_name_comes_first():
    safe = encrypt("a,a.b\nAl,Bo\n", "--column a.b=text")
    assert safe.decode() == f"a,a.b\nAl,{text('Bo')}\n"


@pytest.mark.parametrize("flags", ["", "--column p=keep"])
def test_json_that_was_encoded_twice_is_opened(backend, flags):
    def rows(name):
        return json.dumps([{"p": json.dumps(json.dumps({"name": name}))}, {"p": "[deleted]"}])

    assert encrypt(rows("Bob"), f"--column p.name=text {flags}").decode() == rows(text("Bob"))


def test_a_null_marker_may_stand_among_cells_of_json(backend):
    safe = encrypt('body\n\\N\n"{""a"":""Al""}"\n', "--column body.a=text --null \\N")
    assert safe.decode() == f'body\n\\N\n"{{""a"":""{text("Al")}""}}"\n'


def test_the_keys_of_a_map_are_named_as_clear():
    write("in.json", json.dumps({"m": {MAIL: "Al"}}))
    assert "left in clear: 'm (keys)'." in succeed("encrypt in.json -o out.json --column m[]=text")


def test_a_path_inside_a_blanked_field_is_refused():
    assert "lies inside 'u', which is blanked" in refusal('{"u":{"a":"Al"}}', "--column u=blank --column u.a=text")
