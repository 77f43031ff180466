"""Tokens are stored data: the vectors and the table never change."""

import hashlib
import json
from datetime import date
from pathlib import Path

import pytest
from support.format_models import TABLE_FILE, Model, encrypt_int
from support.formats import every_kind

import fpe
from fpe import formats

LINES = (Path(__file__).parent.parent / "vectors" / "formats.jsonl").read_text(encoding="utf-8").splitlines()
READERS = {"encrypt_int": int, "Integer": int, "Date": date.fromisoformat}


def vectors(name):
    read = READERS.get(name, lambda field: field)
    rows = [row for row in map(json.loads, LINES) if row["format"] == name]
    assert rows
    for row in rows:
        options = {option: read(field) for option, field in row["options"].items()}
        yield bytes.fromhex(row["key"]), options, bytes.fromhex(row["tweak"]), read(row["value"]), read(row["token"])


def test_the_character_table_is_frozen():
    digest = hashlib.sha256(TABLE_FILE.read_text(encoding="utf-8").encode()).hexdigest()
    assert digest == "854611ad2355e78dd3732efeee7c4451233e0dc2d6ed887b56658ec792e408d5"


def test_encrypt_int_and_its_model_give_the_vectors(every_path):
    for key, options, tweak, value, token in vectors("encrypt_int"):
        cipher, domain = fpe.FF1(key, tweak=tweak), options["domain"]
        assert cipher.encrypt_int(value, domain) == encrypt_int(key, value, domain, tweak) == token
        assert cipher.decrypt_int(token, domain) == value


@pytest.mark.parametrize("name", formats.__all__)
def test_a_format_and_its_model_give_the_vectors(every_path, name):
    for key, options, tweak, value, token in vectors(name):
        format = getattr(formats, name)(key, **options, tweak=tweak)
        assert format.encrypt(value) == Model(key, name, **options).encrypt(value, tweak) == token
        assert format.decrypt_many([token]) == [value]


@every_kind
def test_random_values_keys_and_tweaks_match_the_model(backend, rng, kind):
    for value in kind.values(rng, 30):
        key, tweak = rng.randbytes(rng.choice([16, 24, 32])), rng.randbytes(rng.randrange(40))
        format, token = kind.make(key, tweak=b"replaced"), kind.model(key).encrypt(value, tweak)
        assert (format.encrypt(value, tweak), format.decrypt(token, tweak)) == (token, value)
