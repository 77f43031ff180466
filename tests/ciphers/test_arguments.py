import array

import numpy as np
import pytest
from support import CJK, KEY, alphabet_of, model, model_numerals

import fpe

pytestmark = pytest.mark.usefixtures("backend")

VALUE = "0123456789"
MIB = 1 << 20

# Each encrypts VALUE under the tweak.
TWEAK_PLACES = {
    "constructor": lambda tweak: fpe.FF1(KEY, tweak=tweak).encrypt(VALUE),
    "encrypt": lambda tweak: fpe.FF1(KEY).encrypt(VALUE, tweak),
    "encrypt_numerals": lambda tweak: "".join(map(str, fpe.FF1(KEY).encrypt_numerals(range(10), tweak))),
    "encrypt_many": lambda tweak: fpe.FF1(KEY).encrypt_many([VALUE], tweak)[0],
}
BYTES_KINDS = {
    "bytearray": bytearray,
    "memoryview": memoryview,
    "memoryview of words": lambda data: memoryview(data).cast("I"),
    "strided memoryview": lambda data: memoryview(data[::-1])[::-1],
}
NOT_BYTES = [16, np.int64(16), np.zeros(16, np.uint8), array.array("B", KEY), list(KEY)]

every_tweak_place = pytest.mark.parametrize("encrypt_under", TWEAK_PLACES.values(), ids=TWEAK_PLACES)
every_bytes_kind = pytest.mark.parametrize("kind", BYTES_KINDS.values(), ids=BYTES_KINDS)


def test_generated_keys_are_32_fresh_bytes():
    keys = {fpe.generate_key() for _ in range(10)}
    assert len(keys) == 10
    assert {(type(key), len(key)) for key in keys} == {(bytes, 32)}


@every_bytes_kind
def test_a_key_may_be_any_kind_of_bytes(kind):
    assert fpe.FF1(kind(KEY)).encrypt(VALUE) == model(VALUE)


@every_tweak_place
@every_bytes_kind
def test_a_tweak_may_be_any_kind_of_bytes(encrypt_under, kind):
    assert encrypt_under(kind(b"8 bytes\0")) == model(VALUE, b"8 bytes\0")


@pytest.mark.parametrize("call", [fpe.FF1, *TWEAK_PLACES.values()], ids=["key", *TWEAK_PLACES])
def test_a_str_key_or_tweak_is_refused_with_both_conversions(call):
    with pytest.raises(TypeError, match=r"bytes\.fromhex.*\.encode\(\)"):
        call(KEY.hex())


@pytest.mark.parametrize("call", [fpe.FF1, *TWEAK_PLACES.values()], ids=["key", *TWEAK_PLACES])
@pytest.mark.parametrize("argument", NOT_BYTES, ids=lambda argument: type(argument).__name__)
def test_numbers_and_other_buffers_are_not_keys_or_tweaks(call, argument):
    with pytest.raises(TypeError, match="must be bytes"):
        call(argument)


@pytest.mark.parametrize("size", [0, 8, 15, 17, 23, 25, 31, 33, 64])
def test_other_key_sizes_are_refused(size):
    with pytest.raises(fpe.InvalidKeyError, match="16, 24 or 32"):
        fpe.FF1(bytes(size))


@every_tweak_place
def test_a_tweak_may_have_one_mebibyte_and_no_more(encrypt_under, rng):
    tweak = rng.randbytes(MIB)
    assert encrypt_under(tweak) == model(VALUE, tweak)
    for too_long in (tweak + b"x", memoryview(tweak + b"word").cast("I")):
        with pytest.raises(fpe.InvalidTweakError):
            encrypt_under(too_long)


@pytest.mark.parametrize(
    ("options", "radix", "alphabet"),
    [
        ({}, 10, "0123456789"),
        ({"radix": 2}, 2, "01"),
        ({"radix": np.int64(16)}, 16, "0123456789abcdef"),
        ({"radix": 37}, 37, "0123456789abcdefghijklmnopqrstuvwxyzA"),
        ({"radix": 62}, 62, fpe.alphabets.ALPHANUMERIC),
        ({"radix": 63}, 63, None),
        ({"radix": 65_536}, 65_536, None),
        ({"alphabet": "cba"}, 3, "cba"),
        ({"alphabet": "cba", "radix": 3}, 3, "cba"),
    ],
)
def test_radix_and_alphabet_follow_from_each_other(options, radix, alphabet):
    cipher = fpe.FF1(KEY, **options)
    assert (cipher.radix, cipher.alphabet) == (radix, alphabet)


@pytest.mark.parametrize(
    ("options", "error"),
    [
        *[({"radix": radix}, fpe.InvalidAlphabetError) for radix in (-10, 0, 1, 65_537, 2**64 + 10)],
        *[({"radix": radix}, TypeError) for radix in ("10", 10.0, True)],
        *[({"alphabet": alphabet}, fpe.InvalidAlphabetError) for alphabet in ("", "😀a😀", "ab\ud800")],
        *[({"alphabet": alphabet}, TypeError) for alphabet in (10, b"abc", ["a", "b"])],
        ({"alphabet": "abc", "radix": 4}, fpe.InvalidAlphabetError),
        ({"allow_small_domain": "no"}, TypeError),
        ({"tweak": None}, TypeError),
    ],
    ids=ascii,
)
def test_bad_options_are_refused(options, error):
    with pytest.raises(error):
        fpe.FF1(KEY, **options)


def test_an_alphabet_may_have_65536_symbols_and_no_more():
    alphabet = alphabet_of(65_536)
    value = alphabet[-1] + alphabet[0] + alphabet[0xD800]
    assert fpe.FF1(KEY, alphabet).encrypt(value) == model(value, alphabet=alphabet)
    with pytest.raises(fpe.InvalidAlphabetError):
        fpe.FF1(KEY, alphabet_of(65_537))


@pytest.mark.parametrize(("method", "argument"), [("encrypt", VALUE), ("decrypt", b"123456"), ("encrypt_many", [])])
def test_a_radix_past_62_takes_only_numerals(method, argument):
    with pytest.raises(fpe.InvalidAlphabetError, match="encrypt_numerals"):
        getattr(fpe.FF1(KEY, radix=63), method)(argument)


@pytest.mark.parametrize(
    ("radix", "small", "shortest"),
    [
        *[(radix, False, n) for radix, n in {2: 20, 10: 6, 99: 4, 100: 3, 999: 3, 1000: 2, 65_536: 2}.items()],
        *[(radix, True, n) for radix, n in {2: 7, 9: 3, 10: 2, 100: 2, 65_536: 2}.items()],
    ],
)
def test_the_shortest_value_works_and_a_shorter_one_does_not(radix, small, shortest):
    alphabet = alphabet_of(radix)
    cipher, value = fpe.FF1(KEY, alphabet, allow_small_domain=small), alphabet[1] * shortest
    assert cipher.min_length == shortest
    assert cipher.encrypt(value) == cipher.encrypt_many([value])[0] == model(value, alphabet=alphabet)
    for call, argument in [
        (cipher.encrypt, value[1:]),
        (cipher.decrypt, ""),
        (cipher.encrypt_many, [value[1:]]),
        (cipher.encrypt_numerals, [1] * (shortest - 1)),
        (cipher.decrypt_numerals, []),
    ]:
        with pytest.raises(fpe.DomainTooSmallError):
            call(argument)


@pytest.mark.parametrize("alphabet", ["01", "😀😁"])
def test_a_value_may_have_100000_symbols_and_no_more(alphabet):
    cipher, value = fpe.FF1(KEY, alphabet), alphabet * 50_000
    assert cipher.max_length == 100_000
    token = "".join(alphabet[numeral] for numeral in cipher.encrypt_numerals([0, 1] * 50_000))
    assert [cipher.encrypt(value), *cipher.decrypt_many([token])] == [token, value]
    for call, argument in [
        (cipher.encrypt, value + alphabet[0]),
        (cipher.encrypt_many, [value + alphabet[0]]),
        (cipher.encrypt_numerals, [0] * 100_001),
    ]:
        with pytest.raises(fpe.InvalidValueError, match="100,000"):
            call(argument)


@pytest.mark.parametrize("value", [VALUE, VALUE.encode(), np.str_(VALUE), np.bytes_(VALUE)], ids=repr)
def test_str_gives_str_and_bytes_give_bytes(value):
    token = fpe.FF1(KEY).encrypt(value)
    assert token == model(value)
    assert type(token) is (str if isinstance(value, str) else bytes)


@pytest.mark.parametrize("value", [None, 123456, 123456.0, bytearray(b"123456"), list("123456")], ids=repr)
def test_other_types_are_not_values(value):
    with pytest.raises(TypeError, match="str or bytes"):
        fpe.FF1(KEY).encrypt(value)


@pytest.mark.parametrize("alphabet", [CJK, VALUE + "é"], ids=["CJK", "Latin-1"])
def test_bytes_need_an_ascii_alphabet(alphabet):
    with pytest.raises(TypeError, match="ASCII"):
        fpe.FF1(KEY, alphabet).encrypt(VALUE.encode())


@pytest.mark.parametrize("kind", [list, tuple, bytes, np.array, lambda items: np.array(items, np.uint8)])
def test_numerals_may_be_any_sequence_of_integers(kind):
    numerals = [0, 255, 7, 128, 255]
    argument = kind(numerals)
    token = fpe.FF1(KEY, radix=256).encrypt_numerals(argument)
    assert token == model_numerals(KEY, 256, b"", numerals)
    assert {type(numeral) for numeral in token} == {int}
    assert list(argument) == numerals


@pytest.mark.parametrize("numeral", [-1, 10, 2**16 + 1, 2**64 + 1])
def test_a_numeral_out_of_range_is_refused_with_its_position(numeral):
    with pytest.raises(fpe.InvalidValueError) as caught:
        fpe.FF1(KEY).encrypt_numerals([1, 2, 3, numeral, 5, numeral])
    assert caught.value.position == 3


@pytest.mark.parametrize(
    "numerals", ["123456", list("123456"), [1.0] * 6, set(range(6)), dict.fromkeys(range(6), 1), 123456, None], ids=repr
)
def test_other_types_are_not_numerals(numerals):
    with pytest.raises(TypeError):
        fpe.FF1(KEY).encrypt_numerals(numerals)
