import gzip
import json
import os
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pytest
from support import alphabet_of, model, random_text

import fpe

VECTORS = Path(__file__).parent.parent / "vectors"
COUNTS = {
    "published": 30,
    "generated/ff1": 1012,
    "generated/ff3": 324,
    "generated/bps": 97,
    "generated/vfpe": 72,
    "acvp/ff1": 750,
    "acvp/ff3_1": 450,
}


class Vector(NamedTuple):
    mode: str
    options: dict
    key: bytes
    alphabet: str
    tweak: bytes  # or nonce
    plain: str
    token: str

    def cipher(self):
        return getattr(fpe, self.mode)(self.key, self.alphabet, **self.options)


def read_rows(source):
    return list(map(json.loads, (VECTORS / f"{source}.jsonl").read_text(encoding="utf-8").splitlines()))


def as_vector(row, mode, alphabet):
    plain, token = (v if isinstance(v, str) else "".join(alphabet[n] for n in v) for v in (row["pt"], row["ct"]))
    key, tweak = bytes.fromhex(row["key"]), bytes.fromhex(row["tweak"])
    return Vector(mode, row.get("options", {}), key, alphabet, tweak, plain, token)


@cache
def load(source):
    folder, _, name = source.partition("/")
    if folder != "acvp":
        alphabet = cache(alphabet_of)
        return [as_vector(row, row["mode"], row.get("alphabet") or alphabet(row["radix"])) for row in read_rows(source)]
    document = json.loads(gzip.decompress((Path(os.environ["FPE_ACVP_DIR"]) / f"{name}.json.gz").read_bytes()))
    groups = document["testGroups"]
    return [as_vector(row, name.upper(), group["alphabet"]) for group in groups for row in group["tests"]]


@pytest.fixture(params=COUNTS)
def vectors(request):
    if request.param.startswith("acvp") and "FPE_ACVP_DIR" not in os.environ:
        pytest.skip("FPE_ACVP_DIR is not set")
    rows = load(request.param)
    assert len(rows) == COUNTS[request.param]
    return rows


@pytest.mark.parametrize("vectors", ["published", "generated/ff1", "acvp/ff1"], indirect=True)
def test_the_ff1_model_that_other_tests_trust_is_right(vectors):
    for vector in [vector for vector in vectors if vector.mode == "FF1"][::4]:
        assert model(vector.plain, vector.tweak, vector.alphabet, vector.key) == vector.token


def test_single_values(every_path, vectors):
    for vector in vectors:
        cipher, (tweak, plain, token) = vector.cipher(), vector[-3:]
        assert cipher.encrypt(plain, tweak) == token
        assert cipher.decrypt(token, tweak) == plain
        if vector.alphabet.isascii():
            assert cipher.encrypt(plain.encode(), tweak) == token.encode()
            assert cipher.decrypt(token.encode(), tweak) == plain.encode()


@pytest.mark.parametrize("source", [source for source in COUNTS if source.startswith("generated")])
def test_numerals(every_path, source):
    for row in read_rows(source):
        cipher = getattr(fpe, row["mode"])(bytes.fromhex(row["key"]), radix=row["radix"], **row["options"])
        assert cipher.encrypt_numerals(row["pt"], bytes.fromhex(row["tweak"])) == row["ct"]
        assert cipher.decrypt_numerals(row["ct"], bytes.fromhex(row["tweak"])) == row["pt"]


def test_at_varying_places_in_columns(every_path, vectors, rng):
    for number, vector in enumerate(vectors):
        cipher, (alphabet, tweak, plain, token) = vector.cipher(), vector[-4:]
        # A native tile has up to 256 rows, and fewer as values grow. The pure backend has no tiles.
        rows = 5 if every_path.name == "pure" else max(rng.randrange(600, 800) * 100 // max(len(plain), 100), 5)
        others = [random_text(rng, len(plain), alphabet) for _ in range(3)]
        if number % 3 == 0:  # mixed lengths take another route
            others.append(plain + alphabet[0] if len(plain) < cipher.max_length else plain[1:])
        container = pa.array if number % 2 else list

        if vector.mode == "VFPE":
            places = {rng.randrange(rows)}
            noun, other_tweaks = "nonces", cipher.generate_nonces(rows)
        else:
            places = {0, rows - 1, *rng.sample(range(rows), 1 + rows // 50)}
            sizes = (0, 7, len(tweak), 40) if vector.mode in ("FF1", "FFX") else [len(tweak)] * 4
            noun, other_tweaks = "tweaks", [rng.randbytes(size) for size in sizes]
        tweaks = [tweak if row in places else other_tweaks[row % len(other_tweaks)] for row in range(rows)]

        for crypt, given, expected in [(cipher.encrypt_many, plain, token), (cipher.decrypt_many, token, plain)]:
            column = container([given if row in places else others[row % len(others)] for row in range(rows)])
            results = [crypt(column, **{noun: tweaks})]
            if vector.mode != "VFPE" or crypt == cipher.decrypt_many:
                results.append(crypt(column, tweak))
            for result in results:
                assert {str(result[row]) for row in places} == {expected}
