import hashlib
import tomllib
from pathlib import Path

import pytest
from support.cli import (  # noqa: F401
    CARD,
    KEY,
    NEW_KEY,
    card,
    config,
    read,
    refuse,
    round_trip,
    run,
    scratch,
    succeed,
    text,
    write,
)

CONTENT = f"name;card\r\nZoë;{CARD}\r\n"
RECORD = "safe.csv.fpe.toml"


@pytest.fixture
def safe():
    return round_trip(CONTENT.encode("cp1252"), "--column card=card --column name=text")


def test_the_record_has_the_version_the_dialect_and_every_setting(safe):
    record = tomllib.loads(read(RECORD).decode())
    assert tomllib.loads(run("info safe.csv").out.decode()) == record
    assert len(bytes.fromhex(record.pop("check"))) == 32
    dialect = {"encoding": "windows-1252", "delimiter": ";", "header_line": 1, "ragged": False}
    assert record == {
        "version": 1,
        "csv": dialect | {"sha256": hashlib.sha256(safe).hexdigest()},
        "columns": {
            "card": {"format": "card", "on_invalid": "raise", "keep_first": 6, "keep_last": 0},
            "name": {"format": "text", "on_invalid": "raise"},
        },
    }
    assert not Path("back.csv.fpe.toml").exists()


@pytest.mark.parametrize("command", ["decrypt", "encrypt --column x=text", "rotate --new-column card=digits"])
def test_a_wrong_key_is_refused(safe, monkeypatch, command):
    monkeypatch.setenv("FPE_KEY", NEW_KEY.hex())
    assert "wrong key" in refuse(f"{command} safe.csv -o out.csv")


def test_a_key_padded_with_zeros_is_a_wrong_key(monkeypatch):
    monkeypatch.setenv("FPE_KEY", NEW_KEY.hex())
    round_trip(CONTENT, "--column card=card")
    monkeypatch.setenv("FPE_KEY", NEW_KEY.hex() + "00" * 16)
    assert "wrong key" in refuse("decrypt safe.csv -o out.csv")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("keep_first = 6", "keep_first = 4", "edited"),
        ("keep_first = 6", "keep_first = 6.0", "edited"),
        ("keep_first = 6", "keep_first = 01:02:03", "edited"),
        ("ragged = false", "ragged = true", "edited"),
        ("[columns.name]", "[columns.nom]", "edited"),
        ("version = 1", "", "edited"),
        ("check = ", "check = 5\ncheque = ", "edited"),
        ("version = 1", "version = 3", "Upgrade fpe-toolkit"),
        ("[csv]", "[csv", "not valid TOML"),
        pytest.param("version = 1", "version = 0x" + "f" * 5000, "damaged", id="huge"),
    ],
)
def test_an_edited_record_is_refused(safe, old, new, message):
    write(RECORD, read(RECORD).decode().replace(old, new))
    assert message in refuse("decrypt safe.csv -o out.csv")


def test_info_refuses_a_damaged_or_missing_record(safe):
    write(RECORD, "version = 0x" + "f" * 5000)
    assert "damaged" in refuse("info safe.csv")
    assert "has no record" in refuse("info in.csv")


def test_a_record_survives_new_line_ends_and_comments(safe):
    write(RECORD, b"\xef\xbb\xbf# mine\n" + read(RECORD).replace(b"\n", b"\r\n"))
    assert run("decrypt safe.csv -o -").out == read("in.csv")


def test_a_record_too_long_to_read_is_not_written():
    write("in.csv", CONTENT)
    flag = config(**dict.fromkeys(["name", "card"], f'format="text"; tweak="{"x" * (1 << 20)}"'))
    assert "record is over the limit" in refuse(f"encrypt in.csv -o safe.csv {flag}")


def test_any_name_survives_the_record():
    name = 'Größe "a.b" \\ 😀\x7f'
    write("in.csv", f"{name},x\nAl,1\n")
    succeed("encrypt in.csv -o safe.csv --column", f"{name}=text")
    assert run("decrypt safe.csv -o -").out == read("in.csv") != read("safe.csv")


@pytest.mark.parametrize("column", ["card=card", "CARD=digits", "#2=card"])
def test_a_column_is_not_encrypted_twice(safe, column):
    assert "already encrypted" in refuse(f"encrypt safe.csv -o out.csv --column {column}")


def test_columns_are_encrypted_and_decrypted_in_any_number_of_steps():
    round_trip(CONTENT, "--column card=card")
    succeed("encrypt safe.csv -o both.csv --column name=text")
    succeed("decrypt both.csv -o name.csv --column card=card")
    assert read("name.csv").decode() == CONTENT.replace("Zoë", text("Zoë"))
    assert run("decrypt name.csv -o -").out == run("decrypt both.csv -o -").out == read("in.csv")


def test_flags_that_contradict_the_record_are_refused(safe):
    assert "does not say" in refuse("decrypt safe.csv -o out.csv --column card=digits")


def test_without_a_record_flags_say_it(safe):
    Path(RECORD).unlink()
    assert "has no record" in refuse("decrypt safe.csv -o out.csv")
    assert run("decrypt safe.csv -o - --column card=card --column name=text").out == read("in.csv")


def test_a_file_saved_again_in_another_dialect_decrypts_with_a_warning(safe):
    write("safe.csv", f"Title\ncard,name\n{card()},{text('Zoë')}\n".encode("utf-16"))
    result = run("decrypt safe.csv -o -")
    assert "warning: the file has changed" in result.err
    assert result.out == f"Title\ncard,name\n{CARD},Zoë\n".encode("utf-16")


@pytest.mark.parametrize("flags", ["--column #1=text --header-line 1", "--format text"])
def test_a_changed_file_with_numbered_columns_needs_only_the_key(flags):
    safe = round_trip("name\nZoë\n".encode("cp1252"), flags)
    write("safe.csv", safe.decode("cp1252") + text("Al"))
    assert run("decrypt safe.csv -o -").out.decode() == "name\nZoë\nAl"


def test_the_date_format_flag_reads_tokens_that_were_respelt():
    safe = round_trip("a\n1984-03-09", config(a='format="date"; first=1900-01-01; last=2030-12-31'))
    write("safe.csv", b"a\n" + b"/".join(safe[2:].split(b"-")[::-1]))
    assert "--date-format" in refuse("decrypt safe.csv -o out.csv")
    assert run("decrypt safe.csv -o - --date-format %d/%m/%Y").out == b"a\n09/03/1984"


@pytest.mark.parametrize("command", ["decrypt", "rotate --new-column card=digits"])
def test_a_damaged_token_is_not_blanked_because_encryption_blanked_cells(command):
    safe = round_trip(CONTENT, "--column card=card --on-invalid null")
    write("safe.csv", safe.replace(card().encode(), b"4.11111E+15"))
    assert "scientific notation" in refuse(f"{command} safe.csv -o out.csv")
    assert "1 invalid cell blanked" in succeed(f"{command} safe.csv -o out.csv --on-invalid null")


def test_replacing_a_file_by_its_plaintext_removes_its_record(safe):
    succeed("encrypt in.csv -o out.csv --column card=card")
    succeed("decrypt safe.csv -o out.csv --force")
    assert not Path("out.csv.fpe.toml").exists()
