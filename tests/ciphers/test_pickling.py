import copy
import pickle

import pytest
from support import CJK, KEY, model, model_numerals, pure_ff1, run_python

import fpe

# Written by version 0.1.0. Users have stored such pickles, so never regenerate it.
GOLDEN = (
    b"\x80\x04\x95\x88\x00\x00\x00\x00\x00\x00\x00\x8c\tfunctools\x94\x8c\x07partial\x94\x93\x94\x8c\x03fpe"
    b"\x94\x8c\x03FF1\x94\x93\x94\x85\x94R\x94(h\x05)}\x94(\x8c\x05radix\x94K\x06\x8c\x05tweak\x94C\x06"
    b"golden\x94\x8c\x12allow_small_domain\x94\x88uNt\x94bC\x100123"
    b"456789abcdef\x94\x8c\x06fedcba\x94\x86\x94R\x94."
)
COPIERS = {
    "copy": copy.copy,
    "deepcopy": copy.deepcopy,
    "oldest protocol": lambda cipher: pickle.loads(pickle.dumps(cipher, 0)),
    "newest protocol": lambda cipher: pickle.loads(pickle.dumps(cipher, pickle.HIGHEST_PROTOCOL)),
}


def settings(cipher):
    return type(cipher), cipher.radix, cipher.alphabet, cipher.min_length, cipher.max_length


@pytest.mark.parametrize("duplicate", COPIERS.values(), ids=COPIERS)
@pytest.mark.parametrize(
    "options", [{}, {"alphabet": CJK}, {"radix": 1000}, {"allow_small_domain": True}], ids=lambda o: "".join(o)
)
def test_a_copy_has_the_same_settings_and_tokens(backend, duplicate, options):
    cipher, numerals = fpe.FF1(KEY, tweak=b"kept", **options), list(range(10))
    twin = duplicate(cipher)
    assert settings(twin) == settings(cipher)
    assert twin.encrypt_numerals(numerals) == model_numerals(KEY, cipher.radix, b"kept", numerals)


def test_both_backends_write_one_pickle_that_names_nothing_private(native):
    pickled = pickle.dumps(fpe.FF1(KEY, tweak=b"kept"))
    assert pickled == pickle.dumps(pure_ff1(KEY, tweak=b"kept"))
    assert b"fpe_core" not in pickled
    assert b"fpe._" not in pickled


@pytest.mark.parametrize("loader", ["native", "pure"])
def test_a_pickle_loads_in_a_new_process_on_either_backend(backend, loader):
    pickled = pickle.dumps(fpe.FF1(KEY, tweak=b"kept"))
    result = run_python(f"import pickle; print(pickle.loads({pickled!r}).encrypt('123456'))", FPE_BACKEND=loader)
    assert result.stdout.split() == [model("123456", b"kept")], result.stderr


def test_the_pickle_of_the_first_release_still_loads(backend):
    assert pickle.loads(GOLDEN).encrypt("face") == model("face", b"golden", "fedcba", b"0123456789abcdef")
