import pickle

import numpy as np
import pyarrow as pa
import pytest
from support import KEY, MIXED_WIDTHS
from support.containers import CONTAINERS

import fpe

pytestmark = pytest.mark.usefixtures("backend")

# No message has a use for these symbols, or for this run of digits.
SYMBOLS, STRANGER, NUMBER = "@#$^&|~<>?", "§", 987654
SECRET = b"QZJXQZJXQZJXQZJX"


def cipher():
    return fpe.FF1(SECRET, SYMBOLS, tweak=SECRET)


FAILURES = {
    "short key": (fpe.InvalidKeyError, lambda: fpe.FF1(SECRET[:-1])),
    "str key": (TypeError, lambda: fpe.FF1(SECRET.decode())),
    "key as the alphabet": (TypeError, lambda: fpe.FF1(SECRET, SECRET)),
    "str key as the alphabet": (fpe.InvalidAlphabetError, lambda: fpe.FF1(SECRET, SECRET.decode())),
    "str tweak": (TypeError, lambda: cipher().encrypt(SYMBOLS, SECRET.decode())),
    "int tweak": (TypeError, lambda: cipher().encrypt(SYMBOLS, NUMBER)),
    "long tweak": (fpe.InvalidTweakError, lambda: cipher().encrypt(SYMBOLS, SECRET * 70_000)),
    "bad symbol": (fpe.InvalidValueError, lambda: cipher().encrypt(SYMBOLS + STRANGER)),
    "bad byte": (fpe.InvalidValueError, lambda: cipher().decrypt((SYMBOLS + STRANGER).encode())),
    "surrogate": (fpe.InvalidValueError, lambda: cipher().encrypt(SYMBOLS + "\ud800")),
    "short value": (fpe.DomainTooSmallError, lambda: cipher().encrypt(SYMBOLS[:5])),
    "long value": (fpe.InvalidValueError, lambda: cipher().encrypt(SYMBOLS * 10_001)),
    "int value": (TypeError, lambda: cipher().encrypt(NUMBER)),
    "bad numeral": (fpe.InvalidValueError, lambda: cipher().encrypt_numerals([NUMBER] * 6)),
    "str numeral": (TypeError, lambda: cipher().encrypt_numerals(list(SYMBOLS))),
    "bare value": (TypeError, lambda: cipher().encrypt_many(SYMBOLS)),
    "int row": (TypeError, lambda: cipher().encrypt_many([NUMBER])),
    "list row": (fpe.InvalidValueError, lambda: cipher().encrypt_many([SYMBOLS, SYMBOLS + "\ud800"])),
    "NumPy row": (fpe.InvalidValueError, lambda: cipher().encrypt_many(np.array([SYMBOLS + STRANGER]))),
    "Arrow row": (fpe.DomainTooSmallError, lambda: cipher().encrypt_many(pa.array([SYMBOLS, SYMBOLS[:5]]))),
    "invalid UTF-8": (
        fpe.InvalidValueError,
        lambda: cipher().encrypt_many(pa.array([SYMBOLS.encode() + b"\xff"]).view(pa.string())),
    ),
    "unpaired tweaks": (fpe.InvalidTweakError, lambda: cipher().encrypt_many([SYMBOLS], tweaks=[SECRET] * 2)),
    "null tweak": (fpe.InvalidTweakError, lambda: cipher().encrypt_many([SYMBOLS], tweaks=[None])),
    "float tweak": (TypeError, lambda: cipher().encrypt_many([SYMBOLS], tweaks=[float(NUMBER)])),
    "surrogate tweak": (
        fpe.InvalidTweakError,
        lambda: cipher().encrypt_many([SYMBOLS], tweaks=[SECRET.decode() + "\ud800"]),
    ),
}
every_failure = pytest.mark.parametrize(("kind", "fail"), FAILURES.values(), ids=FAILURES)


@pytest.mark.parametrize(
    ("error", "base"),
    [
        (fpe.FPEError, ValueError),
        (fpe.InvalidKeyError, fpe.FPEError),
        (fpe.InvalidAlphabetError, fpe.FPEError),
        (fpe.InvalidTweakError, fpe.FPEError),
        (fpe.InvalidValueError, fpe.FPEError),
        (fpe.DomainTooSmallError, fpe.InvalidValueError),
        (fpe.AuthenticationError, fpe.FPEError),
    ],
)
def test_each_error_has_its_base_and_a_public_name(error, base):
    assert error.__bases__ == (base,)
    assert error.__module__ == "fpe"


@every_failure
def test_no_error_holds_a_key_a_tweak_or_a_symbol(kind, fail):
    with pytest.raises(kind) as caught:
        fail()
    error = caught.value
    assert type(error) is kind
    assert error.__cause__ is None
    assert error.__context__ is None
    shown = f"{error} {error!r} {error.args} {vars(error)}"
    secrets = [*SYMBOLS, STRANGER, "\ud800", "ud800", "\\x", "QZJX", b"QZJX".hex(), str(NUMBER), f"{NUMBER:,}"]
    assert [secret for secret in secrets if secret in shown] == []


@every_failure
def test_errors_survive_pickling(kind, fail):
    with pytest.raises(kind) as caught:
        fail()
    copy = pickle.loads(pickle.dumps(caught.value))
    assert (type(copy), str(copy), vars(copy)) == (kind, str(caught.value), vars(caught.value))


def test_a_cipher_shows_neither_its_key_nor_its_tweak():
    assert repr(cipher()) == str(cipher()) == "<fpe.FF1 with AES-128, radix 10>"


@pytest.mark.parametrize("container", [name for name in CONTAINERS if not CONTAINERS[name].is_binary])
def test_row_and_position_count_from_zero_in_code_points(container):
    values = [MIXED_WIDTHS, MIXED_WIDTHS, "aé€😀𝄞x0x", "x" * 8]
    with pytest.raises(fpe.InvalidValueError, match=r"row 2\b.*position 5\b") as caught:
        fpe.FF1(KEY, MIXED_WIDTHS).encrypt_many(CONTAINERS[container].make(values))
    assert (caught.value.row, caught.value.position) == (2, 5)


@pytest.mark.parametrize("value", ["", "12345", "1" * 100_001], ids=len)
def test_a_bad_length_has_a_row_but_no_position(value):
    with pytest.raises(fpe.InvalidValueError) as caught:
        fpe.FF1(KEY).decrypt_many([None, value])
    assert (caught.value.row, caught.value.position) == (1, None)
