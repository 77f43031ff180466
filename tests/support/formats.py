"""One of each format, with a maker of its valid values."""

from collections.abc import Callable
from datetime import date, timedelta
from string import ascii_letters, ascii_lowercase, ascii_uppercase
from typing import NamedTuple
from unittest import mock

import fpe_core
from fpe import formats
from fpe_core.pure import PureBackend
from support import DIGITS, KEY, random_text
from support.format_models import Model, Refused, passes_luhn, passes_mod_97

CARD = "4111 1111 1111 1111"
BIRTHS = {"first": date(1900, 1, 1), "last": date(2029, 12, 31)}
WORDS = [
    *("José", "Müller", "O'Brien", "Šárka", "Łukasz", "Nguyễn", "Device9", "Q000111", "µm²", "Ọ̀ṣúnlẹ́", "Γιώργος"),
    *("Иванова", "Հակոբյան", "מִרְיָם", "مُحَمَّد٣", "शर्मा", "বাংলা", "கொடுமுடி", "สมศักดิ์", "김민준", "佐藤さくら", "𠮷田"),
    *("Jose\u0301", "Vie\u0323\u0302t", "\u1100\u1175\u11b7", "か\u3099っこう", "Aq\u0308x\u0323z", "ok👍🏽go"),
]
STRANGERS = [*"0159AZaz -.@_+/\\\0\n\x7f\x80éµßÿŒ€٣３語😀\u0301\u0323\u0338\u0374\u1161\u200d\ue000\U0010ffff", "E+"]


def scatter(rng, text, separators=" -"):
    return "".join(rng.choice(separators) * (rng.random() < 0.15) + symbol for symbol in text)


def card(rng):
    start = random_text(rng, rng.randrange(11, 19))
    return scatter(rng, next(filter(passes_luhn, (start + digit for digit in DIGITS))))


def ssn(rng):
    area = rng.choice([1, 665, 667, 899, rng.randrange(1, 666), rng.randrange(667, 900)])
    return scatter(rng, f"{area:03}{rng.randrange(1, 100):02}{rng.randrange(1, 10_000):04}")


def iban(rng):
    country = rng.choice(["DE", "GB", "nl", "Fr", "MT"])
    account = random_text(rng, rng.randrange(11, 31), rng.choice([DIGITS, DIGITS * 5 + ascii_letters]))
    return scatter(rng, next(filter(passes_mod_97, (f"{country}{check:02}{account}" for check in range(2, 99)))))


def phone(rng):
    return "+" + scatter(rng, random_text(rng, rng.randrange(8, 45)), " -()./–€")


def name(rng):
    return rng.choice(" -,").join(rng.choices(WORDS, k=rng.randrange(2, 5)))


def address(rng):
    local = rng.choice(WORDS) + rng.choice("._+") + random_text(rng, rng.randrange(3, 9), ascii_letters + DIGITS)
    return f"{local}@{rng.choice(['Example', 'mail.my-firm', 'münchen', 'a_1'])}.{rng.choice(['com', 'ORG', 'рф'])}"


def plate(rng):
    return f"{random_text(rng, 2, ascii_uppercase)}–{random_text(rng, 4)}9{random_text(rng, 2, ascii_lowercase)}"


class Kind(NamedTuple):
    name: str
    options: dict
    sample: Callable

    def make(self, key=KEY, **more):
        return getattr(formats, self.name)(key, **self.options, **more)

    def pure(self):
        with mock.patch.object(fpe_core, "backend", PureBackend()):
            return self.make()

    def model(self, key=KEY):
        return Model(key, self.name, **self.options)

    def values(self, rng, count):
        return [self.sample(rng) for _ in range(count)]


TEXT_KINDS = {
    "card": Kind("CardNumber", {}, card),
    "card, odd end kept": Kind("CardNumber", {"keep_first": 1, "keep_last": 3}, card),
    "ssn": Kind("SSN", {}, ssn),
    "iban": Kind("IBAN", {}, iban),
    "digits": Kind("Digits", {}, phone),
    "digits, ends kept": Kind("Digits", {"keep_first": 1, "keep_last": 2}, phone),
    "text": Kind("Text", {}, name),
    "email": Kind("Email", {}, address),
    "email, domain kept": Kind("Email", {"keep_domain": True}, address),
    "mask": Kind("Mask", {"mask": r"AA\–9999\9aa"}, plate),
}
KINDS = TEXT_KINDS | {
    "integer": Kind("Integer", {"low": -5, "high": 10**9}, lambda rng: rng.randint(-5, 10**9)),
    "date": Kind("Date", BIRTHS, lambda rng: BIRTHS["first"] + timedelta(rng.randrange(47_482))),
}


def mutate(rng, value, strangers, nothing=""):
    at = rng.randrange(len(value) + 1)
    return value[:at] + rng.choice([nothing, *strangers]) + value[at + rng.choice([0, 0, 1, 1, 3]) :]


def token_or_none(model, value, tweak=b""):
    try:
        return model.encrypt(value, tweak)
    except Refused:
        return None


def table_of(kind, rng, rows=12):
    """Values, integer tweaks and the model's tokens. One row is null, and so is its tweak."""
    values, tweaks, model = kind.values(rng, rows), list(range(-2, rows - 2)), kind.model()
    tokens = [model.encrypt(value, b"%d" % tweak) for value, tweak in zip(values, tweaks, strict=True)]
    values[1] = tweaks[1] = tokens[1] = None
    return values, tweaks, tokens
