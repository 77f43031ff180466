"""The drop-in against fastfpe itself, which must never be given a radix over 256: it panics."""

import gc
import sys
from concurrent.futures import ThreadPoolExecutor

import fastfpe
import pytest
from support import DIGITS, KEY, MIXED_WIDTHS, model, random_text
from support.mode_models import most_numerals

import fpe
from fpe.compat import fastfpe as drop_in

pytestmark = pytest.mark.usefixtures("backend")
both_modes = pytest.mark.parametrize("mode", ["ff1", "ff3_1"])

HEX, TWEAK = KEY.hex(), "d8e7920afa330a"


def results(library, mode, *arguments):
    """Of both directions, with the built-in kind in place of an error."""
    found = []
    for call in (getattr(library, mode).encrypt, getattr(library, mode).decrypt):
        try:
            found.append(call(*arguments))
        except (ValueError, TypeError) as error:
            found.append(ValueError if isinstance(error, ValueError) else TypeError)
    return found


def assert_same(mode, *arguments):
    expected = results(fastfpe, mode, *arguments)
    assert results(drop_in, mode, *arguments) == expected
    return expected


@both_modes
def test_every_radix_agrees_at_random_lengths_and_on_both_sides_of_the_limits(rng, mode):
    for radix in range(2, 257):
        alphabet = "".join(map(chr, rng.sample(range(128 if radix <= 128 else 0x3000), radix)))
        shortest, longest = next(n for n in range(21) if radix**n >= 10**6), most_numerals(radix, 192)
        for n in (shortest - 1, shortest, rng.randrange(shortest, longest), longest, longest + 1):
            key = rng.choice([str.lower, str.upper])(rng.randbytes(rng.choice([16, 24, 32])).hex())
            tweak = rng.randbytes(rng.randrange(40) if mode == "ff1" else 7).hex()
            token, _ = assert_same(mode, key, tweak, alphabet, random_text(rng, n, alphabet))
            assert isinstance(token, str) == (n >= shortest and (mode == "ff1" or n <= longest))


@pytest.mark.parametrize(("radix", "length"), [(10, 57), (36, 37)])
def test_ff3_1_takes_the_one_numeral_more_that_fastfpe_does_and_the_class_does_not(rng, radix, length):
    alphabet = fpe.alphabets.ALPHANUMERIC[:radix]
    for value in ["0" * length, alphabet[-1] * length, *(random_text(rng, length, alphabet) for _ in range(50))]:
        token, _ = assert_same("ff3_1", HEX, TWEAK, alphabet, value)
        assert drop_in.ff3_1.decrypt(HEX, TWEAK, alphabet, token) == value
    with pytest.raises(fpe.InvalidValueError):
        fpe.FF3_1(KEY, alphabet).decrypt(token, bytes.fromhex(TWEAK))


@pytest.mark.parametrize(("length", "tweak_size"), [(513, 0), (3_000, 5), (16, 3_000)])
@pytest.mark.parametrize("alphabet", [DIGITS, MIXED_WIDTHS], ids=["digits", "mixed widths"])
def test_ff1_agrees_on_long_values_and_tweaks(rng, alphabet, length, tweak_size):
    token, _ = assert_same("ff1", HEX, rng.randbytes(tweak_size).hex(), alphabet, random_text(rng, length, alphabet))
    assert len(token) == length


@pytest.mark.parametrize(
    ("place", "argument"),
    [
        *[(0, key) for key in ("", HEX[:-1], HEX[:-2], HEX + "00", "0x" + HEX[2:], "  " + HEX[2:], KEY, None)],
        *[(0, HEX[:-1] + symbol) for symbol in "/:@G`gé\0\ud800"],
        *[(1, tweak) for tweak in (TWEAK[:-1], TWEAK[:-1] + "g", " " + TWEAK + " ", "٠" * 14, TWEAK.encode(), None)],
        *[(2, alphabet) for alphabet in ("", "0", DIGITS + "0", DIGITS + "\ud800", list(DIGITS), None)],
        *[(3, value) for value in ("", "12345", "123-456", "123456\ud800", b"123456", 123456, None)],
    ],
    ids=ascii,
)
@both_modes
def test_bad_input_raises_the_same_kind_of_error(mode, place, argument):
    arguments = [HEX, TWEAK, DIGITS, "123456"]
    arguments[place] = argument
    assert set(assert_same(mode, *arguments)) <= {ValueError, TypeError}


@both_modes
def test_the_arguments_have_the_same_names(mode):
    ours, theirs, shared = (
        getattr(drop_in, mode),
        getattr(fastfpe, mode),
        {"key": HEX, "tweak": TWEAK, "alphabet": DIGITS},
    )
    assert ours.encrypt(**shared, plaintext="123456") == theirs.encrypt(**shared, plaintext="123456")
    assert ours.decrypt(**shared, ciphertext="123456") == theirs.decrypt(**shared, ciphertext="123456")


def test_an_alphabet_may_be_larger_than_fastfpe_takes():
    alphabet = "".join(map(chr, range(300)))
    assert drop_in.ff1.encrypt(HEX, "", alphabet, "value") == model("value", b"", alphabet)


@both_modes
def test_threads_with_different_keys_do_not_mix(rng, mode):
    # FF1 lets go of the GIL on a tweak this long.
    tweak = "ab" * 2_100 if mode == "ff1" else TWEAK
    calls = [(rng.randbytes(16).hex(), tweak, DIGITS, random_text(rng, 50)) for _ in range(200)]
    with ThreadPoolExecutor(4) as pool:
        tokens = list(pool.map(lambda call: getattr(drop_in, mode).encrypt(*call), calls))
    assert tokens == [getattr(fastfpe, mode).encrypt(*call) for call in calls]


def reachable_from(root):
    """Stays within the package's own modules."""
    found, waiting = {}, [root]
    while waiting:
        item = waiting.pop()
        is_foreign = isinstance(item, dict) and not str(item.get("__name__", "fpe")).startswith("fpe")
        if id(item) not in found and not is_foreign:
            found[id(item)] = item
            waiting += gc.get_referents(item)
    return found


@both_modes
def test_a_call_keeps_nothing_of_its_key(rng, mode):
    encrypt = getattr(drop_in, mode).encrypt
    encrypt(HEX, TWEAK, DIGITS, "123456")
    before = reachable_from(encrypt)
    key = rng.randbytes(32).hex()
    references = sys.getrefcount(key)
    encrypt(key, TWEAK, DIGITS, "123456")
    assert sys.getrefcount(key) == references
    assert reachable_from(encrypt).keys() == before.keys()
    encrypt(key, TWEAK, DIGITS + key.upper().strip(DIGITS)[0], "123456")
    assert reachable_from(encrypt).keys() != before.keys()  # the walk does see the cache of alphabets
