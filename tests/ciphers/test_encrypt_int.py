import ffx
import numpy as np
import pytest
from support import KEY, model_numerals
from support.format_models import Refused, binary_ff1, encrypt_int
from support.vectors import rows_by_name

import fpe

SMALL = [2, 3, 127, 128, 129, 1023, 1024, 1025, 2**17, 2**17 + 1, 10**6, 2**20 - 1, 2**20, 2**20 + 1]
WIDE = [2**bits + more for bits in (32, 63, 64, 96, 119, 120, 127, 128, 192, 240, 255, 256, 512) for more in (-1, 0, 1)]


@pytest.mark.parametrize("bits", [20, 21, 193, 300])
def test_the_models_round_function_is_nists(rng, bits):
    x, tweak = rng.getrandbits(bits), rng.randbytes(bits % 40)
    numerals = model_numerals(KEY, 2, tweak, [int(bit) for bit in f"{x:0{bits}b}"])
    assert binary_ff1(KEY, tweak, bits)(x) == int("".join(map(str, numerals)), 2)


def vectors(having):
    for row in rows_by_name()["encrypt_int"]:
        if having in row:
            key, tweak = bytes.fromhex(row["key"]), bytes.fromhex(row["tweak"])
            yield key, tweak, int(row["value"]), int(row["options"]["domain"]), row


def test_there_are_50_vectors_and_15_refusals():
    assert len(list(vectors("token"))) >= 50
    assert len(list(vectors("error"))) >= 15


def test_it_and_its_model_give_the_vectors(every_path):
    for key, tweak, x, domain, row in vectors("token"):
        cipher, token = fpe.FF1(key, tweak=tweak), int(row["token"])
        assert cipher.encrypt_int(x, domain) == encrypt_int(key, x, domain, tweak) == token, row["place"]
        assert cipher.decrypt_int(token, domain) == x, row["place"]


@pytest.mark.parametrize("method", ["encrypt_int", "decrypt_int"])
def test_it_and_its_model_refuse_what_the_vectors_refuse(backend, method):
    for key, tweak, x, domain, row in vectors("error"):
        with pytest.raises(fpe.InvalidValueError) as caught:
            getattr(fpe.FF1(key), method)(x, domain, tweak)
        assert (caught.type.__name__, caught.value.position) == (row["error"], row["position"]), row["place"]
        with pytest.raises(Refused):
            encrypt_int(key, x, domain, tweak)


@pytest.mark.parametrize("domains", [SMALL, WIDE, [10**1000, 2**100_000]], ids=["small", "wide", "huge"])
def test_the_edges_of_each_domain_match_the_model(every_path, domains):
    cipher = fpe.FF1(KEY)
    for domain in domains:
        for x, tweak in [(0, b""), (domain - 1, b"a tweak of several blocks of AES, and more")]:
            token = encrypt_int(KEY, x, domain, tweak)
            assert (cipher.encrypt_int(x, domain, tweak), cipher.decrypt_int(token, domain, tweak)) == (token, x)


def test_from_a_million_up_it_is_libffxs(backend, rng):
    for domain in [10**6, 2**20, 2**20 + 1, *WIDE, *(rng.randrange(10**6, 10**digits) for digits in range(7, 90))]:
        key, tweak, x = rng.randbytes(rng.choice([16, 24, 32])), rng.randbytes(rng.randrange(20)), rng.randrange(domain)
        assert fpe.FF1(key).encrypt_int(x, domain, tweak) == ffx.FF1(key).encrypt_int(x, domain=domain, tweak=tweak)


@pytest.mark.parametrize("domain", [2, 7, 1024, 1025, 3000])
def test_a_whole_domain_is_permuted(native, domain):
    cipher = fpe.FF1(KEY)
    assert sorted(cipher.encrypt_int(x, domain) for x in range(domain)) == list(range(domain))


def test_it_uses_the_ciphers_tweak_but_not_its_alphabet(backend):
    cipher = fpe.FF1(KEY, "xyz", tweak=b"own")
    assert cipher.encrypt_int(np.int8(5), np.uint64(10**9)) == encrypt_int(KEY, 5, 10**9, b"own")
    assert cipher.encrypt_int(5, 10**9, b"") == encrypt_int(KEY, 5, 10**9)


@pytest.mark.parametrize("method", ["encrypt_int", "decrypt_int"])
def test_bad_arguments_are_refused_without_being_shown(backend, method):
    for error, *arguments in [
        (fpe.DomainTooSmallError, 0, 1),
        (fpe.DomainTooSmallError, 0, -987),
        (fpe.InvalidValueError, -987, 1000),
        (fpe.InvalidValueError, 987, 987),
        (fpe.InvalidValueError, 987, 2**100_000 + 1),
        (TypeError, 987.0, 1000),
        (TypeError, True, 1000),
        (TypeError, 1, "987"),
        (TypeError, 1, 1000, "987"),
    ]:
        with pytest.raises(error) as caught:
            getattr(fpe.FF1(KEY), method)(*arguments)
        assert caught.type is error
        assert "987" not in str(caught.value)
