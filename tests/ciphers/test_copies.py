"""Copies of what no vector can name: a block cipher, a cipher on a module, and a radix with no alphabet."""

import copy
import pickle

import pytest
from Crypto.Cipher import AES, DES3
from support import COPIERS, model_numerals, run_python
from support.modes import KEY, on_pure

import fpe
from fpe.blockciphers import Blowfish

# A class, its options, and the arguments of a call that each option affects.
CIPHERS = {
    "BPS on a module": (fpe.BPS, {"tweak": b"8 bytes!", "block_cipher": DES3}, ["123456"]),
    "VFPE on a module": (fpe.VFPE, {"block_cipher": AES}, ["123456", b"twelve bytes"]),
    "Blowfish": (Blowfish, {}, [b"8 bytes!"]),
}
every_cipher = pytest.mark.parametrize("name", CIPHERS)


def make(name, key=KEY):
    kind, options, _ = CIPHERS[name]
    return kind(key, **options)


def behaviour(name, cipher):
    encrypt = cipher.encrypt_block if name == "Blowfish" else cipher.encrypt
    return type(cipher), repr(cipher), encrypt(*CIPHERS[name][2])


@pytest.mark.parametrize("duplicate", COPIERS.values(), ids=COPIERS)
@every_cipher
def test_a_copy_of_a_copy_behaves_as_the_original(backend, name, duplicate):
    assert behaviour(name, duplicate(duplicate(make(name)))) == behaviour(name, make(name))


@every_cipher
def test_both_backends_write_one_pickle_that_names_nothing_private(native, name):
    pickled = pickle.dumps(make(name))
    assert pickled == pickle.dumps(on_pure(make, name))
    assert b"fpe_core" not in pickled
    assert b"fpe._" not in pickled


def test_a_pickle_imports_its_block_cipher_module_in_a_new_process():
    cipher = make("BPS on a module")
    result = run_python(f"import pickle; print(pickle.loads({pickle.dumps(cipher)!r}).encrypt('123456'))")
    assert result.stdout.split() == [cipher.encrypt("123456")], result.stderr


@every_cipher
def test_calling_init_again_cannot_change_the_key(backend, name):
    cipher = make(name)
    with pytest.raises(AttributeError, match="immutable"):
        cipher.__init__(KEY[::-1])
    assert behaviour(name, cipher) == behaviour(name, copy.copy(cipher)) == behaviour(name, make(name))


@every_cipher
def test_no_attribute_can_be_set(name):
    with pytest.raises(AttributeError, match="immutable"):
        make(name).radix = 16


@every_cipher
def test_a_key_wiped_after_construction_changes_nothing(backend, name):
    cipher = make(name, key := bytearray(KEY))
    key[:] = bytes(len(key))
    assert behaviour(name, cipher) == behaviour(name, copy.copy(cipher)) == behaviour(name, make(name))


@pytest.mark.parametrize("duplicate", COPIERS.values(), ids=COPIERS)
def test_a_copy_of_a_cipher_with_no_alphabet_has_the_same_settings_and_numerals(backend, duplicate):
    cipher, numerals = fpe.FF1(KEY, radix=1000, tweak=b"kept"), list(range(10))
    twin = duplicate(cipher)
    assert (type(twin), twin.radix, twin.alphabet) == (fpe.FF1, 1000, None)
    assert (twin.min_length, twin.max_length) == (cipher.min_length, cipher.max_length)
    assert twin.encrypt_numerals(numerals) == model_numerals(KEY, 1000, b"kept", numerals)
