from datetime import date, datetime

import pytest
from support import KEY
from support.formats import CARD, KINDS

import fpe
from fpe import formats

pytestmark = pytest.mark.usefixtures("backend")

SECRET = b"QZJXQZJXQZJXQZJX"
REFUSED = [
    ("card", "9876 5432 1§", "not a digit", 11),
    ("card", "9876 5432 198", "12 to 19", None),
    ("card", "9876" * 5, "12 to 19", None),
    ("card", "9876 9876 9876 9877", "checksum", None),
    ("card", "9.876E+15", "spreadsheet", 1),
    ("ssn", "987-65-4321", "area", None),
    ("ssn", "666-65-9876", "area", None),
    ("ssn", "000-65-9876", "area", None),
    ("ssn", "123-00-9876", "group", None),
    ("ssn", "198-76-0000", "serial", None),
    ("ssn", "9876543", "leading zeros", None),
    ("iban", "QZ98 7§", "ASCII letter", 6),
    ("iban", "QZ98 7654 3210 98", "11 to 30", None),
    ("iban", "QZ98 7654 3210 9876", "checksum", None),
    ("digits", "§987 QZ", "formats.Text", 5),
    ("digits", "987٣", "not a digit", 3),
    ("text", "§QZ😀\ud800", "cannot be encrypted", 4),
    ("text", "QZ\ue000", "private", 2),
    ("text", "QZ\u0374", "cannot be encrypted", 2),
    ("text", "QZ\U00011f04", "Unicode 14", 2),
    ("text", "QZé".encode() + b"\xff", "broken", 3),
    ("email", "QZ JX@987.com", "bare address", 2),
    ("email", "QZ@JX@987.com", "bare address", 5),
    ("email", "QZJX@987", "a dot", None),
    ("email", "@QZJX.com", "a name", None),
    ("mask", "QZ§9876", "mask's own", 2),
    ("mask", "Qz–9876", "A-Z", 1),
    ("mask", "QZ–9876", "10 characters", None),
    ("integer", -987, "outside", None),
    ("date", date(987, 1, 1), "outside", None),
]


@pytest.mark.parametrize(("name", "value", "reason", "position"), REFUSED, ids=ascii)
def test_an_error_says_why_and_where_but_shows_no_secret(name, value, reason, position):
    format = KINDS[name].make(SECRET, tweak=SECRET)
    for row, fail in [(None, lambda: format.encrypt(value)), (1, lambda: format.decrypt_many([None, value]))]:
        with pytest.raises(fpe.InvalidValueError, match=reason) as caught:
            fail()
        error = caught.value
        assert (error.row, error.position, error.__cause__, error.__context__) == (row, position, None, None)
        shown = f"{error} {error!r} {vars(error)}"
        assert [secret for secret in ("QZ", "987", "§", "\\x", "\\u", SECRET[:2].hex()) if secret in shown] == []


def test_kept_parts_that_leave_nothing_to_change_are_too_small():
    for format, value in [
        (formats.CardNumber(KEY, 6, 9), CARD),
        (formats.CardNumber(KEY, 16, 16), CARD),
        (formats.Digits(KEY, 2, 2), "12-34"),
        (formats.Email(KEY, keep_domain=True), "_@example.com"),
    ]:
        with pytest.raises(fpe.DomainTooSmallError):
            format.encrypt(value)
        assert format.encrypt_many([value], on_invalid="null") == [None]


@pytest.mark.parametrize(
    ("error", "name", "arguments"),
    [
        (fpe.FPEError, "CardNumber", [-1]),
        (fpe.FPEError, "Digits", [0, 2**40]),
        (TypeError, "Digits", [1.0]),
        (TypeError, "Email", ["no"]),
        (TypeError, "Mask", [b"AA"]),
        (fpe.InvalidAlphabetError, "Mask", ["AA\\"]),
        (fpe.InvalidAlphabetError, "Mask", [r"\A-"]),
        (fpe.InvalidAlphabetError, "Mask", ["9" * 10_001]),
        (fpe.DomainTooSmallError, "Integer", [5, 5]),
        (fpe.FPEError, "Integer", [6, 5]),
        (fpe.FPEError, "Integer", [0, 2**4096]),
        (TypeError, "Integer", [0, 1e9]),
        (TypeError, "Date", ["2000-01-01", date.max]),
        (fpe.InvalidValueError, "Date", [datetime(2000, 1, 1, 12), date.max]),
    ],
)
def test_bad_parameters_are_refused(error, name, arguments):
    with pytest.raises(error) as caught:
        getattr(formats, name)(KEY, *arguments)
    assert caught.type is error
