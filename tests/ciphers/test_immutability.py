import copy

import pytest
from support import KEY, model

import fpe


@pytest.mark.parametrize("name", ["radix", "alphabet", "min_length", "max_length", "encrypt", "tweak"])
def test_attributes_cannot_be_set_or_deleted(name):
    cipher = fpe.FF1(KEY)
    with pytest.raises(AttributeError):
        setattr(cipher, name, 16)
    with pytest.raises(AttributeError):
        delattr(cipher, name)


@pytest.mark.parametrize("wrap", [lambda buffer: buffer, memoryview], ids=["bytearray", "memoryview"])
def test_a_key_and_tweak_wiped_after_construction_change_nothing(backend, wrap):
    key, tweak = bytearray(KEY), bytearray(b"tweak")
    cipher = fpe.FF1(wrap(key), tweak=wrap(tweak))
    key[:], tweak[:] = bytes(16), bytes(5)
    token = model("123456", b"tweak")
    assert cipher.encrypt("123456") == token
    assert cipher.encrypt_many(["123456"]) == [token]
    assert copy.copy(cipher).encrypt("123456") == token


def test_the_named_alphabets_never_change():
    digits, lower, upper = "0123456789", "abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
    assert {name: getattr(fpe.alphabets, name) for name in fpe.alphabets.__all__} == {
        "DIGITS": digits,
        "LOWERCASE": lower,
        "UPPERCASE": upper,
        "LETTERS": lower + upper,
        "HEX_LOWER": digits + "abcdef",
        "HEX_UPPER": digits + "ABCDEF",
        "ALPHANUMERIC_LOWER": digits + lower,
        "ALPHANUMERIC_UPPER": digits + upper,
        "ALPHANUMERIC": digits + lower + upper,
    }
