"""Pickles, copies and immutability of the classes beyond FF1."""

import copy
import pickle

import pytest
from Crypto.Cipher import AES, DES3
from support import run_python
from support.modes import KEY, on_pure

import fpe
from fpe.blockciphers import Blowfish

# A class, its options, and the arguments of a call that each option affects.
CIPHERS = {
    "FFX": (fpe.FFX, {"radix": 16, "tweak": "text", "allow_small_domain": True}, ["FACE"]),
    "FF3": (fpe.FF3, {"alphabet": "fedcba", "tweak": b"8 bytes!", "allow_small_domain": True}, ["face"]),
    "FF3_1": (fpe.FF3_1, {}, ["123456", b"7 bytes"]),
    "BPS": (fpe.BPS, {"tweak": b"8 bytes!", "block_cipher": "rijndael-256"}, ["123456"]),
    "BPS on a module": (fpe.BPS, {"tweak": b"8 bytes!", "block_cipher": DES3}, ["123456"]),
    "VFPE": (fpe.VFPE, {"radix": 16, "digits_per_block": 3, "block_cipher": "blowfish"}, ["facade", b"four"]),
    "VFPE on a module": (fpe.VFPE, {"block_cipher": AES}, ["123456", b"twelve bytes"]),
    "AuthenticatedVFPE": (fpe.AuthenticatedVFPE, {"digits_per_block": 3}, ["123456", b"twelve bytes"]),
    "Blowfish": (Blowfish, {}, [b"8 bytes!"]),
}
# Written by version 0.1.0. Users have stored such pickles, so never regenerate them.
GOLDEN = {
    "FFX": (
        b"\x80\x04\x95\xa3\x00\x00\x00\x00\x00\x00\x00\x8c\tfunctools\x94\x8c\x07partial\x94\x93\x94\x8c\x03fpe\x94"
        b"\x8c\x03FFX\x94\x93\x94\x85\x94R\x94(h\x05)}\x94(\x8c\x08alphabet\x94\x8c\x100123456789ABCDEF\x94\x8c\x05ra"
        b"dix\x94K\x10\x8c\x05tweak\x94C\x04text\x94\x8c\x12allow_small_domain\x94\x88uNt\x94bC\x18\x01\x02\x03\x04"
        b"\x05\x06\x07\x08\t\n\x0b\x0c\r\x0e\x0f\x10\x11\x12\x13\x14\x15\x16\x17\x18\x94\x85\x94R\x94."
    ),
    "FF3": (
        b"\x80\x04\x95\x9d\x00\x00\x00\x00\x00\x00\x00\x8c\tfunctools\x94\x8c\x07partial\x94\x93\x94\x8c\x03fpe\x94"
        b"\x8c\x03FF3\x94\x93\x94\x85\x94R\x94(h\x05)}\x94(\x8c\x08alphabet\x94\x8c\x06fedcba\x94\x8c\x05radix\x94K"
        b"\x06\x8c\x05tweak\x94C\x088 bytes!\x94\x8c\x12allow_small_domain\x94\x88uNt\x94bC\x18\x01\x02\x03\x04\x05"
        b"\x06\x07\x08\t\n\x0b\x0c\r\x0e\x0f\x10\x11\x12\x13\x14\x15\x16\x17\x18\x94\x85\x94R\x94."
    ),
    "FF3_1": (
        b"\x80\x04\x95\x99\x00\x00\x00\x00\x00\x00\x00\x8c\tfunctools\x94\x8c\x07partial\x94\x93\x94\x8c\x03fpe\x94"
        b"\x8c\x05FF3_1\x94\x93\x94\x85\x94R\x94(h\x05)}\x94(\x8c\x08alphabet\x94\x8c\n0123456789\x94\x8c\x05radix"
        b"\x94K\n\x8c\x05tweak\x94N\x8c\x12allow_small_domain\x94\x89uNt\x94bC\x18\x01\x02\x03\x04\x05\x06\x07\x08\t"
        b"\n\x0b\x0c\r\x0e\x0f\x10\x11\x12\x13\x14\x15\x16\x17\x18\x94\x85\x94R\x94."
    ),
    "BPS": (
        b"\x80\x04\x95\xbf\x00\x00\x00\x00\x00\x00\x00\x8c\tfunctools\x94\x8c\x07partial\x94\x93\x94\x8c\x03fpe\x94"
        b"\x8c\x03BPS\x94\x93\x94\x85\x94R\x94(h\x05)}\x94(\x8c\x08alphabet\x94\x8c\n0123456789\x94\x8c\x05radix\x94K"
        b"\n\x8c\x05tweak\x94C\x088 bytes!\x94\x8c\x12allow_small_domain\x94\x89\x8c\x0cblock_cipher\x94\x8c\x0crijnd"
        b"ael-256\x94uNt\x94bC\x18\x01\x02\x03\x04\x05\x06\x07\x08\t\n\x0b\x0c\r\x0e\x0f\x10\x11\x12\x13\x14\x15\x16"
        b"\x17\x18\x94\x85\x94R\x94."
    ),
    "BPS on a module": (
        b"\x80\x04\x95\xe7\x00\x00\x00\x00\x00\x00\x00\x8c\tfunctools\x94\x8c\x07partial\x94\x93\x94\x8c\x03fpe\x94"
        b"\x8c\x03BPS\x94\x93\x94\x85\x94R\x94(h\x05)}\x94(\x8c\x08alphabet\x94\x8c\n0123456789\x94\x8c\x05radix\x94K"
        b"\n\x8c\x05tweak\x94C\x088 bytes!\x94\x8c\x12allow_small_domain\x94\x89\x8c\x0cblock_cipher\x94\x8c\timportl"
        b"ib\x94\x8c\rimport_module\x94\x93\x94\x8c\x12Crypto.Cipher.DES3\x94\x85\x94R\x94uNt\x94bC\x18\x01\x02\x03"
        b"\x04\x05\x06\x07\x08\t\n\x0b\x0c\r\x0e\x0f\x10\x11\x12\x13\x14\x15\x16\x17\x18\x94\x85\x94R\x94."
    ),
    "VFPE": (
        b"\x80\x04\x95\xae\x00\x00\x00\x00\x00\x00\x00\x8c\tfunctools\x94\x8c\x07partial\x94\x93\x94\x8c\x03fpe\x94"
        b"\x8c\x04VFPE\x94\x93\x94\x85\x94R\x94(h\x05)}\x94(\x8c\x08alphabet\x94\x8c\x100123456789abcdef\x94\x8c\x05r"
        b"adix\x94K\x10\x8c\x10digits_per_block\x94K\x03\x8c\x0cblock_cipher\x94\x8c\x08blowfish\x94uNt\x94bC\x18\x01"
        b"\x02\x03\x04\x05\x06\x07\x08\t\n\x0b\x0c\r\x0e\x0f\x10\x11\x12\x13\x14\x15\x16\x17\x18\x94\x85\x94R\x94."
    ),
    "VFPE on a module": (
        b"\x80\x04\x95\xd3\x00\x00\x00\x00\x00\x00\x00\x8c\tfunctools\x94\x8c\x07partial\x94\x93\x94\x8c\x03fpe\x94"
        b"\x8c\x04VFPE\x94\x93\x94\x85\x94R\x94(h\x05)}\x94(\x8c\x08alphabet\x94\x8c\n0123456789\x94\x8c\x05radix\x94"
        b"K\n\x8c\x10digits_per_block\x94K%\x8c\x0cblock_cipher\x94\x8c\timportlib\x94\x8c\rimport_module\x94\x93\x94"
        b"\x8c\x11Crypto.Cipher.AES\x94\x85\x94R\x94uNt\x94bC\x18\x01\x02\x03\x04\x05\x06\x07\x08\t\n\x0b\x0c\r\x0e"
        b"\x0f\x10\x11\x12\x13\x14\x15\x16\x17\x18\x94\x85\x94R\x94."
    ),
    "AuthenticatedVFPE": (
        b"\x80\x04\x95\xb0\x00\x00\x00\x00\x00\x00\x00\x8c\tfunctools\x94\x8c\x07partial\x94\x93\x94\x8c\x03fpe\x94"
        b"\x8c\x11AuthenticatedVFPE\x94\x93\x94\x85\x94R\x94(h\x05)}\x94(\x8c\x08alphabet\x94\x8c\n0123456789\x94\x8c"
        b"\x05radix\x94K\n\x8c\x10digits_per_block\x94K\x03\x8c\x0cblock_cipher\x94\x8c\x03aes\x94uNt\x94bC\x18\x01"
        b"\x02\x03\x04\x05\x06\x07\x08\t\n\x0b\x0c\r\x0e\x0f\x10\x11\x12\x13\x14\x15\x16\x17\x18\x94\x85\x94R\x94."
    ),
    "Blowfish": (
        b"\x80\x04\x95f\x00\x00\x00\x00\x00\x00\x00\x8c\tfunctools\x94\x8c\x07partial\x94\x93\x94\x8c\x10fpe.blockcip"
        b"hers\x94\x8c\x08Blowfish\x94\x93\x94\x85\x94R\x94(h\x05)}\x94Nt\x94bC\x18\x01\x02\x03\x04\x05\x06\x07\x08\t"
        b"\n\x0b\x0c\r\x0e\x0f\x10\x11\x12\x13\x14\x15\x16\x17\x18\x94\x85\x94R\x94."
    ),
}
COPIERS = {
    "copy": copy.copy,
    "deepcopy": copy.deepcopy,
    "oldest protocol": lambda cipher: pickle.loads(pickle.dumps(cipher, 0)),
    "newest protocol": lambda cipher: pickle.loads(pickle.dumps(cipher, pickle.HIGHEST_PROTOCOL)),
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


@every_cipher
def test_the_pickles_of_the_first_release_still_load(backend, name):
    assert behaviour(name, pickle.loads(GOLDEN[name])) == behaviour(name, make(name))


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


def test_calling_init_again_cannot_change_the_key_of_ff1(backend):
    cipher = fpe.FF1(KEY)
    with pytest.raises(AttributeError, match="immutable"):
        cipher.__init__(KEY[::-1])
    assert cipher.encrypt("123456") == fpe.FF1(KEY).encrypt("123456")


@every_cipher
def test_no_attribute_can_be_set(name):
    with pytest.raises(AttributeError, match="immutable"):
        make(name).radix = 16


@every_cipher
def test_a_key_wiped_after_construction_changes_nothing(backend, name):
    cipher = make(name, key := bytearray(KEY))
    key[:] = bytes(len(key))
    assert behaviour(name, cipher) == behaviour(name, copy.copy(cipher)) == behaviour(name, make(name))
