import pytest
from Crypto.Cipher import DES3, ChaCha20
from support import outcome
from support.modes import on_pure

import fpe
from fpe import BPS, FF3, FF3_1, FFX, VFPE, AuthenticatedVFPE
from fpe.blockciphers import Blowfish
from fpe.compat.fastfpe import ff1, ff3_1
from fpe.compat.ff3 import FF3Cipher

# No message has a use for these symbols.
SYMBOLS, STRANGER = "@#$^&|~<>?", "§"
KEY = b"QZJX" * 4
HEX = KEY.hex()


def secret(size):
    return (KEY * 4)[:size]


def encrypt(mode, value, tweak, **options):
    return mode(KEY, SYMBOLS, **options).encrypt(value, tweak)


def encrypt_many(mode, *values, **options):
    return mode(KEY, SYMBOLS).encrypt_many(values, **options)


def ff3_cipher(tweak=HEX[:14]):
    return FF3Cipher.withCustomAlphabet(HEX, tweak, SYMBOLS)


# The error, what its message must say, and the calls that raise it.
FAILURES = {
    fpe.InvalidKeyError: {
        "FF3 key": ("16, 24 or 32 bytes.* 15", lambda: FF3(secret(15))),
        "Rijndael key": ("16, 24 or 32 bytes.* 20", lambda: BPS(secret(20), block_cipher="rijndael-256")),
        "short Blowfish key": ("4 to 56 bytes.* 3", lambda: Blowfish(secret(3))),
        "long Blowfish key": ("4 to 56 bytes.* 57", lambda: VFPE(secret(57), block_cipher="blowfish")),
        "module key": ("des3.* 32 bytes.*key_size", lambda: VFPE(secret(32), block_cipher=DES3)),
        "degenerate module key": ("des3", lambda: BPS(KEY, block_cipher=DES3)),
        "authenticated key": ("16, 24 or 32 bytes.* 64", lambda: AuthenticatedVFPE(secret(64))),
        "short hex key": ("16, 24 or 32 bytes.* 15", lambda: ff1.encrypt(HEX[2:], "", SYMBOLS, SYMBOLS)),
        "key not hex": ("hex", lambda: ff3_1.encrypt(KEY.decode() * 2, HEX[:14], SYMBOLS, SYMBOLS)),
        "ff3 key not hex": ("hex", lambda: FF3Cipher(KEY.decode() * 2, HEX[:14])),
    },
    fpe.InvalidTweakError: {
        "FF3-1 tweak": (r"7 bytes.* 8\b.*FF3\b", lambda: FF3_1(KEY, tweak=secret(8))),
        "FF3 tweak": (r"8 bytes.* 7\b.*FF3_1", lambda: encrypt(FF3, SYMBOLS, secret(7))),
        "BPS tweak": (r"8 bytes.* 7\b", lambda: encrypt(BPS, SYMBOLS, secret(7))),
        "empty tweak": (r"8 bytes.* 0\b", lambda: BPS(KEY, SYMBOLS, tweak=secret(8)).encrypt(SYMBOLS, b"")),
        "no tweak": ("needs a tweak of 7 bytes", lambda: encrypt(FF3_1, SYMBOLS, None)),
        "no tweak for numerals": ("needs a tweak of 8 bytes", lambda: FF3(KEY).encrypt_numerals([0] * 6)),
        "no tweak for a column": ("needs a tweak of 8 bytes", lambda: encrypt_many(BPS, SYMBOLS)),
        "tweak of a row": (
            r"^row 1: .*7 bytes.* 8\b",
            lambda: encrypt_many(FF3_1, SYMBOLS, SYMBOLS, tweaks=[secret(7), secret(8)], on_invalid="null"),
        ),
        "text tweak": ("ASCII", lambda: encrypt(FFX, SYMBOLS, KEY.decode() + STRANGER)),
        "nonce": (r"12 or 16 bytes.* 14\b", lambda: encrypt(VFPE, SYMBOLS, secret(14))),
        "Blowfish nonce": ("4 or 8 bytes", lambda: encrypt(VFPE, SYMBOLS, secret(12), block_cipher="blowfish")),
        "Rijndael nonce": ("28 or 32 bytes", lambda: encrypt(VFPE, SYMBOLS, KEY, block_cipher="rijndael-256")),
        "authenticated nonce": ("12 or 16 bytes", lambda: encrypt(AuthenticatedVFPE, SYMBOLS, secret(8))),
        "no nonce": ("needs a nonce of 12 or 16 bytes", lambda: encrypt(VFPE, SYMBOLS, None)),
        "no nonce for a column": ("needs a nonce", lambda: VFPE(KEY, SYMBOLS).decrypt_many([SYMBOLS])),
        "shared nonce": ("each row", lambda: encrypt_many(VFPE, SYMBOLS, nonce=KEY)),
        "repeated nonce": ("^row 1: .*repeats", lambda: encrypt_many(VFPE, SYMBOLS, SYMBOLS, nonces=[KEY, KEY])),
        "too few nonces": ("2 values but 1 nonces", lambda: encrypt_many(VFPE, SYMBOLS, SYMBOLS, nonces=[KEY])),
        "nonces end": ("nonces end first", lambda: encrypt_many(VFPE, SYMBOLS, SYMBOLS, nonces=iter([KEY]))),
        "hex tweak": ("7 bytes", lambda: ff3_1.decrypt(HEX, HEX[:16], SYMBOLS, SYMBOLS)),
        "tweak not hex": ("hex", lambda: ff1.encrypt(HEX, KEY.decode(), SYMBOLS, SYMBOLS)),
        "ff3 tweak": ("7 or 8 bytes", lambda: ff3_cipher(HEX).encrypt(SYMBOLS)),
    },
    fpe.InvalidValueError: {
        "long FF3": (r"\b56 symbols.*FF1", lambda: encrypt(FF3, "@" * 57, secret(8))),
        "long FF3-1 row": (r"^row 0: .*\b56 symbols.*FF1", lambda: encrypt_many(FF3_1, "@" * 57, tweak=secret(7))),
        "long FF3-1 numerals": (r"\b36 symbols", lambda: FF3_1(KEY, radix=36).encrypt_numerals([0] * 37, secret(7))),
        "long FFX": ("100,000", lambda: encrypt(FFX, "@" * 100_001, KEY)),
        "long BPS": ("1,000,000", lambda: encrypt(BPS, "@" * 1_000_001, secret(8))),
        "long VFPE": ("1,000,000", lambda: encrypt(VFPE, "@" * 1_000_001, KEY)),
        "BPS symbol": ("position 60", lambda: encrypt(BPS, SYMBOLS * 6 + STRANGER, secret(8))),
        "VFPE symbol": ("position 10", lambda: encrypt(VFPE, SYMBOLS + STRANGER, KEY)),
        "block": ("8 bytes.* 16", lambda: Blowfish(KEY).encrypt_block(KEY)),
        "long fastfpe": (r"\b57 symbols", lambda: ff3_1.encrypt(HEX, HEX[:14], SYMBOLS, "@" * 58)),
        "long ff3": ("6 to 56", lambda: ff3_cipher().encrypt("@" * 57)),
        "ff3 symbol": ("position 10", lambda: ff3_cipher().decrypt(SYMBOLS + STRANGER)),
    },
    fpe.DomainTooSmallError: {
        "short FF3-1": ("at least 6", lambda: encrypt(FF3_1, SYMBOLS[:5], secret(7))),
        "short BPS": ("at least 2", lambda: encrypt(BPS, "@", secret(8), allow_small_domain=True)),
        "empty VFPE": ("empty", lambda: encrypt(VFPE, "", KEY)),
        "short ff3": ("DOMAIN_MIN", lambda: ff3_cipher().encrypt(SYMBOLS[:5])),
    },
    fpe.InvalidAlphabetError: {
        "authenticated numerals": ("alphabet", lambda: AuthenticatedVFPE(KEY, radix=63)),
    },
    fpe.AuthenticationError: {
        "tag": ("tag", lambda: AuthenticatedVFPE(KEY, SYMBOLS).decrypt(SYMBOLS, KEY, KEY * 2, KEY)),
    },
    fpe.FPEError: {
        "no digits": ("1 to 38", lambda: VFPE(KEY, digits_per_block=0)),
        "too many digits": ("1 to 38", lambda: VFPE(KEY, digits_per_block=39)),
        "too many for Blowfish": ("1 to 19", lambda: VFPE(KEY, digits_per_block=20, block_cipher="blowfish")),
        "unknown block cipher": ("'rijndael-256'", lambda: BPS(KEY, block_cipher=KEY.decode())),
    },
    ValueError: {"negative count": ("at least 0", lambda: VFPE(KEY).generate_nonces(-1))},
    TypeError: {
        "str tweak": ("fromhex", lambda: encrypt(FF3_1, SYMBOLS, HEX[:14])),
        "str nonce": ("fromhex", lambda: encrypt(VFPE, SYMBOLS, KEY.decode())),
        "str block": ("fromhex", lambda: Blowfish(KEY).decrypt_block(KEY[:8].decode())),
        "str tag": ("fromhex", lambda: AuthenticatedVFPE(KEY, SYMBOLS).decrypt(SYMBOLS, KEY, HEX)),
        "str associated data": ("encode", lambda: AuthenticatedVFPE(KEY, SYMBOLS).encrypt(SYMBOLS, KEY, HEX)),
        "nonce and nonces": ("not both", lambda: encrypt_many(VFPE, SYMBOLS, nonce=KEY, nonces=[KEY])),
        "stream cipher": ("block cipher module", lambda: VFPE(KEY, block_cipher=ChaCha20)),
        "float digits": ("int", lambda: VFPE(KEY, digits_per_block=37.0)),
        "bool count": ("int", lambda: VFPE(KEY).generate_nonces(True)),
        "bytes for hex": ("hex", lambda: ff1.encrypt(KEY, "", SYMBOLS, SYMBOLS)),
    },
}
every_failure = pytest.mark.parametrize(
    ("kind", "words", "fail"),
    [pytest.param(kind, *case, id=name) for kind, cases in FAILURES.items() for name, case in cases.items()],
)


@every_failure
def test_an_error_names_its_limit_and_holds_no_secret(backend, kind, words, fail):
    with pytest.raises(kind, match=words) as caught:
        fail()
    error = caught.value
    assert (type(error), error.__cause__, error.__context__) == (kind, None, None)
    shown = f"{error} {error!r} {error.args} {vars(error)}"
    assert [secret for secret in [*SYMBOLS, STRANGER, "\\x", "QZJX", HEX[:8]] if secret in shown] == []


@every_failure
def test_both_backends_raise_the_same_error(native, kind, words, fail):
    assert outcome(fail) == on_pure(outcome, fail)


@pytest.mark.parametrize(
    ("make", "shown"),
    [
        (lambda: FF3_1(KEY, tweak=secret(7)), "<fpe.FF3_1 with AES-128, radix 10>"),
        (lambda: BPS(KEY, SYMBOLS, block_cipher="rijndael-256"), "<fpe.BPS with rijndael-256, radix 10>"),
        (lambda: AuthenticatedVFPE(KEY), "<fpe.AuthenticatedVFPE with AES-128, radix 10>"),
        (lambda: Blowfish(KEY), "<fpe.blockciphers.Blowfish>"),
    ],
)
def test_a_cipher_shows_neither_its_key_nor_its_tweak(make, shown):
    assert repr(make()) == shown
