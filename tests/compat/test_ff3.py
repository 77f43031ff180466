"""The drop-in against ff3 itself."""

import copy
import pickle
from concurrent.futures import ThreadPoolExecutor

import ff3
import pytest
from support import DIGITS, KEY, random_text

import fpe
from fpe.compat.ff3 import FF3Cipher

pytestmark = pytest.mark.usefixtures("backend")

HEX, TWEAK = KEY.hex(), "d8e7920afa330a"


def same(use):
    """What `use` gives for ff3's class, which it must also give for the drop-in."""
    expected = use(ff3.FF3Cipher)
    assert use(FF3Cipher) == expected
    return expected


def attributes(cipher):
    return cipher.tweak, cipher.radix, cipher.alphabet, cipher.minLen, cipher.maxLen


def crypt_four_ways(cipher, value, tweak):
    with_tweak = cipher.encrypt_with_tweak(value, tweak), cipher.decrypt_with_tweak(value, tweak)
    return cipher.encrypt(value), cipher.decrypt(value), *with_tweak


def test_every_radix_has_the_same_attributes_and_tokens(rng):
    for radix in range(2, 257):
        key, own, other = (rng.randbytes(rng.choice(sizes)).hex() for sizes in ([16, 24, 32], [7, 8], [7, 8]))
        ours, theirs = FF3Cipher(key, own, radix), ff3.FF3Cipher(key, own, radix)
        assert attributes(ours) == attributes(theirs)
        if radix > 62 or radix % 5 == 0:
            alphabet = "".join(map(chr, rng.sample(range(128 if radix <= 128 else 0x3000), radix)))
            ours, theirs = (kind.withCustomAlphabet(key, own, alphabet) for kind in (FF3Cipher, ff3.FF3Cipher))
            assert attributes(ours) == attributes(theirs)
        for n in (theirs.minLen, rng.randrange(theirs.minLen, theirs.maxLen), theirs.maxLen):
            value = random_text(rng, n, theirs.alphabet)
            assert crypt_four_ways(ours, value, other) == crypt_four_ways(theirs, value, other)


def test_every_public_name_is_there():
    ours, theirs = FF3Cipher(HEX, TWEAK), ff3.FF3Cipher(HEX, TWEAK)
    assert {name for name in dir(theirs) if not name.startswith("_")} <= set(dir(ours))
    same(lambda kind: (kind.DOMAIN_MIN, kind.BASE62, kind.BASE62_LEN, kind.RADIX_MAX))
    assert ours.aesCipher.encrypt(bytes(16)) == theirs.aesCipher.encrypt(bytes(16))


@pytest.mark.parametrize(
    "use",
    [
        lambda kind: kind(key=HEX, tweak=TWEAK, radix=16).encrypt(plaintext="facade"),
        lambda kind: kind.withCustomAlphabet(key=HEX, tweak=TWEAK, alphabet="abcdefghij").decrypt(ciphertext="facade"),
        lambda kind: kind(HEX, None).encrypt_with_tweak(plaintext="123456", tweak=TWEAK),
        lambda kind: kind(HEX, "").decrypt_with_tweak(ciphertext="123456", tweak=TWEAK),
        lambda kind: kind(KEY.hex(" ").upper() + "\n", "d8 e7 92 0a fa 33 0a").encrypt("123456"),
        lambda kind: kind.withCustomAlphabet(HEX, TWEAK, list("9876543210")).encrypt("123456"),
    ],
    ids=["keywords", "alphabet keywords", "no tweak", "empty tweak", "spaced hex", "list alphabet"],
)
def test_other_ways_to_call_it_agree(use):
    assert len(same(use)) == 6


def test_the_tweak_and_the_alphabet_can_be_assigned():
    def use(kind):
        cipher = kind(HEX, TWEAK)
        tokens = [cipher.encrypt("123456")]
        cipher.tweak = "00" * 8
        tokens.append(cipher.encrypt("123456"))
        cipher.alphabet = DIGITS[::-1]
        return [*tokens, cipher.encrypt("123456")]

    assert len(set(same(use))) == 3


@pytest.mark.parametrize(("floor", "radix", "shortest"), [(10_000, 10, 4), (100, 10, 2), (4, 2, 2), (100, 62, 2)])
def test_a_lowered_domain_min_admits_shorter_values_in_new_ciphers(monkeypatch, rng, floor, radix, shortest):
    earlier = FF3Cipher(HEX, TWEAK, radix)
    for kind in (FF3Cipher, ff3.FF3Cipher):
        monkeypatch.setattr(kind, "DOMAIN_MIN", floor)
    assert same(lambda kind: kind(HEX, TWEAK, radix).minLen) == shortest
    value = random_text(rng, shortest, earlier.alphabet)
    same(lambda kind: crypt_four_ways(kind(HEX, TWEAK, radix), value, "00" * 8))
    for cipher, too_short in [(earlier, value), (FF3Cipher(HEX, TWEAK, radix), value[1:])]:
        with pytest.raises(fpe.DomainTooSmallError):
            cipher.encrypt(too_short)


@pytest.mark.parametrize("kind", [FF3Cipher, ff3.FF3Cipher], ids=["ours", "theirs"])
def test_a_domain_min_of_one_symbol_is_refused(monkeypatch, kind):
    monkeypatch.setattr(kind, "DOMAIN_MIN", 10)
    with pytest.raises(ValueError, match=r"DOMAIN_MIN|minLen"):
        kind(HEX, TWEAK)


BAD_USES = {
    "short key": (ValueError, lambda kind: kind(HEX[:-2], TWEAK)),
    "key not hex": (ValueError, lambda kind: kind("g" * 32, TWEAK)),
    "no key": (TypeError, lambda kind: kind(None, TWEAK)),
    "radix": (ValueError, lambda kind: kind(HEX, TWEAK, 257)),
    "short tweak": (ValueError, lambda kind: kind(HEX, TWEAK[:-2]).encrypt("123456")),
    "long tweak": (ValueError, lambda kind: kind(HEX, TWEAK).decrypt_with_tweak("123456", "00" * 9)),
    "odd tweak": (ValueError, lambda kind: kind(HEX, TWEAK + "0").encrypt("123456")),
    "short value": (ValueError, lambda kind: kind(HEX, TWEAK).encrypt("12345")),
    "long value": (ValueError, lambda kind: kind(HEX, TWEAK).decrypt("1" * 57)),
    "bad symbol": (ValueError, lambda kind: kind(HEX, TWEAK).encrypt("123-456")),
    "int value": (TypeError, lambda kind: kind(HEX, TWEAK).encrypt(123456)),
}


@pytest.mark.parametrize(("error", "use"), BAD_USES.values(), ids=BAD_USES)
def test_bad_input_raises_the_same_kind_of_error(error, use):
    for kind in (FF3Cipher, ff3.FF3Cipher):
        with pytest.raises(error):
            use(kind)


def test_a_repeated_symbol_is_refused_though_ff3_takes_it_and_loses_data():
    theirs, values = ff3.FF3Cipher.withCustomAlphabet(HEX, TWEAK, DIGITS + "0"), ["123456", "654321", "111111"]
    assert [theirs.decrypt(theirs.encrypt(value)) for value in values] != values
    with pytest.raises(fpe.InvalidAlphabetError):
        FF3Cipher.withCustomAlphabet(HEX, TWEAK, DIGITS + "0")


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, lambda cipher: pickle.loads(pickle.dumps(cipher))])
def test_a_used_cipher_can_be_copied_and_pickled(duplicate):
    cipher = FF3Cipher.withCustomAlphabet(HEX, TWEAK, "abcdefghij")
    token, block = cipher.encrypt("facade"), cipher.aesCipher.encrypt(bytes(16))
    twin = duplicate(cipher)
    assert (twin.encrypt("facade"), twin.aesCipher.encrypt(bytes(16))) == (token, block)


def test_threads_can_share_one_cipher(rng):
    values, tweaks = [random_text(rng, 16) for _ in range(200)], [rng.randbytes(7).hex() for _ in range(200)]
    with ThreadPoolExecutor(4) as pool:
        tokens = list(pool.map(FF3Cipher(HEX, TWEAK).encrypt_with_tweak, values, tweaks))
    assert tokens == list(map(ff3.FF3Cipher(HEX, TWEAK).encrypt_with_tweak, values, tweaks))
