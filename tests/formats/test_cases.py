"""Small inputs that trip other libraries' formats."""

import re

import numpy as np
import pytest
from stdnum import luhn
from support import KEY
from support.format_models import Model
from support.formats import CARD

import fpe
from fpe import formats

pytestmark = pytest.mark.usefixtures("backend")

TWEAKS = range(8)
SHAPES = {
    "Q000111": "[A-Z][0-9]{6}",
    "Device9": "[A-Z][a-z]{5}[0-9]",
    "Bob": "[A-Z][a-z]{2}",
    "Li": "[A-Z][a-z]",
    "José Müller": "[A-Z][a-z]{2}[µß-ÿ] [A-Z][µß-ÿ][a-z]{4}",
}


def unchanged(format, value):
    """What the tokens have in common under several tweaks, with _ at each other place."""
    tokens = format.encrypt_many([value] * len(TWEAKS), tweaks=TWEAKS)
    assert format.decrypt_many(tokens, tweaks=TWEAKS) == [value] * len(TWEAKS)
    return "".join(symbols[0] if len(set(symbols)) == 1 else "_" for symbols in zip(*tokens, strict=True))


@pytest.mark.parametrize(("value", "shape"), SHAPES.items())
def test_text_keeps_its_shape_and_leaves_no_letter_or_digit(value, shape):
    assert re.fullmatch(shape, formats.Text(KEY).encrypt(value))
    assert unchanged(formats.Text(KEY), value) == re.sub(r"\w", "_", value)


@pytest.mark.parametrize(
    ("name", "options", "value", "kept"),
    [
        ("Digits", {"keep_first": 1}, "+1 202-555-0143", "+1 ___-___-____"),
        ("Digits", {"keep_last": 2}, "(0000) 00.00", "(____) __.00"),
        ("CardNumber", {}, CARD, "4111 11__ ____ ____"),
        ("CardNumber", {"keep_last": 4}, "378282246310005", "378282_____0005"),
        ("CardNumber", {"keep_first": 0}, "000000000000", "____________"),
        ("SSN", {}, "078-05-1120", "___-__-____"),
        ("IBAN", {}, "GB82 WEST 1234 5698 7654 32", "GB__ ____ ____ ____ ____ __"),
        ("Email", {}, "a.b+c@mail.example.COM", "_._+_@____._______.COM"),
        ("Email", {"keep_domain": True}, "ann.lee@mail.example.com", "___.___@mail.example.com"),
        ("Mask", {"mask": r"\AA-999\9-aB\\"}, "AZ-0009-zB\\", "A_-___9-_B\\"),
        ("Text", {}, "Ⓐ ⠁ abcd€ ❤️ \u05e9\u05b4 q\u0301", "Ⓐ ⠁ ____€ ❤️ _\u05b4 _\u0301"),
    ],
)
def test_only_the_documented_parts_stay(name, options, value, kept):
    assert unchanged(getattr(formats, name)(KEY, **options), value) == kept


def test_a_card_of_15_digits_with_both_ends_kept_passes_luhn():
    tokens = formats.CardNumber(KEY, 6, 4).encrypt_many(["378282246310005"] * 8, tweaks=TWEAKS)
    assert all(map(luhn.is_valid, tokens))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("CardNumber", "4111 1111 1111 1112"),
        ("IBAN", "GB83WEST12345698765432"),
        # These pass mod 97, as aliases of the check digits 97, 98 and 02.
        ("IBAN", "DE00000000000000000066"),
        ("IBAN", "DE01000000000000000048"),
        ("IBAN", "DE99000000000000000030"),
    ],
)
def test_a_wrong_checksum_is_refused_as_such(name, value):
    format = getattr(formats, name)(KEY)
    for crypt in (format.encrypt, format.decrypt):
        with pytest.raises(fpe.InvalidValueError, match="checksum"):
            crypt(value)


def test_integer_takes_a_numpy_int64():
    token = formats.Integer(KEY, 0, 10**9).encrypt(np.int64(42))
    assert (type(token), token) == (np.int64, Model(KEY, "Integer", low=0, high=10**9).encrypt(42))


def test_a_value_with_nothing_to_hide_stays():
    assert formats.Text(KEY).encrypt("-?! 😀") == formats.Digits(KEY, 1, 1).encrypt("-?! 😀") == "-?! 😀"


def test_a_needless_escape_does_not_change_a_masks_tokens():
    assert formats.Mask(KEY, r"AAA\-999").encrypt("ABC-123") == formats.Mask(KEY, "AAA-999").encrypt("ABC-123")


def test_formats_under_one_key_share_no_permutation():
    same_domain = [fpe.FF1(KEY), formats.Digits(KEY), formats.Text(KEY), formats.Mask(KEY, "9" * 12)]
    tokens = [int(format.encrypt("0" * 12)) for format in same_domain]
    tokens += [formats.Integer(KEY, low, low + 10**12 - 1).encrypt(low) - low for low in (0, 1)]
    assert len({*tokens, fpe.FF1(KEY).encrypt_int(0, 10**12, bytes(4))}) == 7
