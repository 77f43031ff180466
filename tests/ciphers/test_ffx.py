import ffx
import pytest
from support import KEY, model, random_text

import fpe

pytestmark = pytest.mark.usefixtures("backend")

VALUE = "0123456789"


@pytest.mark.parametrize("text", ["", "9876543210", "0000", "deadbeef", "Tweak \0\x7f"])
def test_a_text_tweak_is_its_ascii_bytes_wherever_it_is_given(text):
    cipher, token = fpe.FFX(KEY, tweak="other"), model(VALUE, text.encode())
    assert fpe.FFX(KEY, tweak=text).encrypt(VALUE) == token
    assert cipher.encrypt(VALUE, text) == cipher.encrypt(VALUE, text.encode()) == token
    assert cipher.decrypt(token, text) == VALUE
    assert cipher.encrypt_numerals(range(10), text) == list(map(int, token))
    assert cipher.encrypt_many([VALUE], text) == cipher.encrypt_many([VALUE], tweaks=[text]) == [token]


@pytest.mark.parametrize("text", ["é", "\ud800", "x" * (2**20 + 1)], ids=["accent", "surrogate", "long"])
def test_other_text_is_not_a_tweak(text):
    cipher = fpe.FFX(KEY)
    for call in (lambda: fpe.FFX(KEY, tweak=text), lambda: cipher.encrypt(VALUE, text)):
        with pytest.raises(fpe.InvalidTweakError):
            call()
    with pytest.raises(fpe.InvalidTweakError):
        cipher.encrypt_many([VALUE], text)


def test_a_radix_means_digits_and_capitals():
    assert fpe.FFX(KEY, radix=16).alphabet == "0123456789ABCDEF"
    assert fpe.FFX(KEY, radix=36).alphabet == "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
    assert fpe.FFX(KEY, radix=37).alphabet is None


def test_libffx_gives_the_tokens_of_ff1_and_in_lower_case_those_of_ffx(rng):
    for radix in range(2, 37):
        tweak, peer = random_text(rng, rng.randrange(20)), ffx.FF1(KEY, radix=radix)
        value = random_text(rng, rng.randrange(20, 90), fpe.alphabets.ALPHANUMERIC[:radix])
        token = peer.encrypt(value, tweak=tweak.encode())
        assert fpe.FF1(KEY, radix=radix).encrypt(value, tweak.encode()) == token
        assert fpe.FFX(KEY, radix=radix).encrypt(value.upper(), tweak) == token.upper()
