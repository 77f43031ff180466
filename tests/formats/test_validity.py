"""Tokens are valid values, and each format permutes them."""

import re
from datetime import date, timedelta
from itertools import product
from string import ascii_lowercase, ascii_uppercase

import pytest
from stdnum import iban, luhn
from stdnum.us import ssn
from support import DIGITS, KEY
from support.formats import KINDS

from fpe import formats


def spellings(*places):
    return ["".join(symbols) for symbols in product(*places)]


CARDS = list(filter(luhn.is_valid, spellings(["4111 1111 "], *[DIGITS] * 4, ["5"])))
DOMAINS = {
    "card": ("CardNumber", (8, 1), CARDS),
    "digits": ("Digits", (1, 1), spellings(["+1 "], DIGITS, DIGITS, "-", DIGITS, "7")),
    "text": ("Text", (), spellings(ascii_uppercase, "'", ascii_lowercase)),
    "accents": ("Text", (), spellings("µßàáâãäåæçèéêëìíîïðñòóôõöøùúûüýþÿ", "ªº", DIGITS)),
    "email": ("Email", (), spellings(ascii_lowercase, "@", DIGITS, [".com"])),
    "mask": ("Mask", ("A-9",), spellings(ascii_uppercase, "-", DIGITS)),
    "two integers": ("Integer", (-1, 0), [-1, 0]),
    "walked integers": ("Integer", (-600, 600), list(range(-600, 601))),
    "leap year": (
        "Date",
        (date(2024, 1, 1), date(2024, 12, 31)),
        [date(2024, 1, 1) + timedelta(n) for n in range(366)],
    ),
}


@pytest.mark.parametrize(
    ("backend", "domain"),
    [case for case in product(["native", "pure"], DOMAINS) if case != ("pure", "walked integers")],  # a million calls
    indirect=["backend"],
)
def test_a_whole_small_domain_is_permuted(backend, domain):
    name, arguments, values = DOMAINS[domain]
    format = getattr(formats, name)(KEY, *arguments)
    tokens = format.encrypt_many(values)
    assert sorted(tokens) == values
    assert format.decrypt_many(tokens) == values
    assert sum(token == value for token, value in zip(tokens, values, strict=True)) < 8


@pytest.mark.parametrize("keep_last", range(4))
def test_card_tokens_pass_stdnum(backend, rng, keep_last):
    tokens = formats.CardNumber(KEY, 2, keep_last).encrypt_many(KINDS["card"].values(rng, 200))
    assert [token for token in tokens if not luhn.is_valid(re.sub("[ -]", "", token))] == []


def test_ssn_tokens_pass_stdnum_and_reach_every_area(native):
    tokens = formats.SSN(KEY).encrypt_many(["123-45-6789"] * 12_000, tweaks=range(12_000))
    assert [token for token in tokens if not ssn.is_valid(token)] == []
    assert {int(token[:3]) for token in tokens} == set(range(1, 900)) - {666}


def test_iban_tokens_pass_stdnum_and_reach_every_check(backend):
    values = ["GB82 WEST 1234 5698 7654 32", "NO9386011117947", "mt84 malt 0110 0001 2345 mtlc ast0 01s"] * 300
    tokens = [iban.compact(token) for token in formats.IBAN(KEY).encrypt_many(values, tweaks=range(900))]
    assert [token for token in tokens if not iban.is_valid(token, check_country=False)] == []
    assert {int(token[2:4]) for token in tokens} == set(range(2, 99))


@pytest.mark.parametrize("name", ["card", "card, odd end kept", "ssn", "iban", "digits", "digits, ends kept"])
def test_separators_stay_and_do_not_change_a_token(backend, rng, name):
    format, values = KINDS[name].make(), KINDS[name].values(rng, 50)
    for value, token in zip(values, format.encrypt_many(values), strict=True):
        assert re.sub(r"\w", "_", token) == re.sub(r"\w", "_", value)
        assert re.sub(r"\W", "", token) == format.encrypt(re.sub(r"\W", "", value))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("iban", "gb82 west 1234 5698 7654 32"),
        ("email", "josé.li9@mail.org"),
        ("email, domain kept", "ann.li@mail.org"),
    ],
)
def test_ascii_case_is_restored_by_position_and_does_not_change_a_token(backend, rng, name, value):
    format = KINDS[name].make()

    def recase(text, places):
        return "".join(c.upper() if at in places and c.isascii() else c for at, c in enumerate(text))

    for _ in range(20):
        places = rng.sample(range(len(value)), len(value) // 2)
        assert format.encrypt(recase(value, places)) == recase(format.encrypt(value), places)
