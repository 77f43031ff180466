import hmac
from unittest import mock

import pytest
from Crypto.Cipher import AES, DES3
from support import DIGITS, MIXED_WIDTHS, random_text
from support.mode_models import token_and_tag
from support.modes import BLOCK_SIZES, KEY, every_block_cipher

import fpe

pytestmark = pytest.mark.usefixtures("backend")

VALUE, NONCE, DATA = "4111111111111111", b"twelve bytes", b"row 17"

# Users have stored such ciphertexts and tags, so never regenerate these.
GOLDEN = [
    (
        (bytes(range(32)),),
        {},
        ("4111111111111111", bytes(12)),
        "1859499725881702",
        "8e2593132ddbb43af41c066c8e8105d7fa713516b2f6e09b02dc7906392d2d14",
    ),
    (
        (bytes(range(16)), "aé語😀"),
        {"digits_per_block": 3},
        ("😀語éaaé語😀", bytes(range(16)), b"row 17"),
        "éé語é語語語語",
        "c2a1bc591559f959416fe83a94bca2d13d64ef2a56b2d8979835c60af8ddde53",
    ),
    (
        (bytes(range(56)),),
        {"radix": 36, "block_cipher": "blowfish"},
        ("legacy", b"four", b"\0"),
        "9j5inx",
        "4737df590e656c2327507e404a1edac7fa4a481387d2dbc2571a69818abb8d5e",
    ),
    (
        (bytes(range(24)),),
        {"block_cipher": DES3},
        ("4111111111111111", b"8 bytes!"),
        "5530714932296116",
        "7bd2b063b4b4161bd8184da761af7f2acb780258b2dbf19c505903d4aa31b67a",
    ),
]


def assert_refused(cipher, *arguments):
    with pytest.raises(fpe.AuthenticationError):
        cipher.decrypt(*arguments)


def with_one_bit_flipped(data):
    return [(int.from_bytes(data) ^ 1 << bit).to_bytes(len(data)) for bit in range(8 * len(data))]


@pytest.mark.parametrize(("arguments", "options", "message", "token", "tag"), GOLDEN, ids=range(len(GOLDEN)))
def test_the_construction_never_changes(arguments, options, message, token, tag):
    cipher, (value, nonce, *data) = fpe.AuthenticatedVFPE(*arguments, **options), message
    assert cipher.encrypt(*message) == (token, bytes.fromhex(tag))
    assert cipher.decrypt(token, nonce, bytes.fromhex(tag), *data) == value


@pytest.mark.parametrize("alphabet", [DIGITS, MIXED_WIDTHS], ids=["digits", "mixed widths"])
@every_block_cipher
def test_the_keys_and_the_tag_are_derived_as_documented(rng, block_cipher, alphabet):
    for key_size, nonce_size in [(16, BLOCK_SIZES[block_cipher] - 4), (24, BLOCK_SIZES[block_cipher])]:
        key, nonce, data = rng.randbytes(key_size), rng.randbytes(nonce_size), rng.randbytes(rng.randrange(300))
        cipher, value = fpe.AuthenticatedVFPE(key, alphabet, block_cipher=block_cipher), random_text(rng, 90, alphabet)
        token, tag = token_and_tag(key, alphabet, nonce, value, data, block_cipher)
        assert cipher.encrypt(value, nonce, data) == (token, tag)
        assert cipher.decrypt(token, nonce, tag, data) == value


@pytest.mark.parametrize("kind", [bytes, bytearray, memoryview])
def test_a_bytes_value_has_the_tag_of_its_text_and_any_kind_of_bytes_serves_for_the_rest(kind):
    cipher, (token, tag) = fpe.AuthenticatedVFPE(kind(KEY)), token_and_tag(KEY, DIGITS, NONCE, VALUE, DATA)
    assert cipher.encrypt(VALUE.encode(), kind(NONCE), kind(DATA)) == (token.encode(), tag)
    assert cipher.decrypt(token.encode(), kind(NONCE), kind(tag), kind(DATA)) == VALUE.encode()


def test_any_change_to_the_ciphertext_is_refused_before_it_is_parsed():
    cipher = fpe.AuthenticatedVFPE(KEY)
    token, tag = cipher.encrypt(VALUE, NONCE, DATA)
    changed = {token[:at] + symbol + token[at + 1 :] for at in range(17) for symbol in [*DIGITS, "", "x", "\ud800"]}
    for other in changed - {token} | {"", "0" * 1_000_001}:
        assert_refused(cipher, other, NONCE, tag, DATA)


def test_any_change_to_the_nonce_the_tag_or_the_associated_data_is_refused():
    cipher = fpe.AuthenticatedVFPE(KEY)
    token, tag = cipher.encrypt(VALUE, NONCE, DATA)
    for place, part in enumerate(parts := [NONCE, tag, DATA]):
        for other in [*with_one_bit_flipped(part), b"", part[:-1], part + b"\0", part + bytes(4)]:
            assert_refused(cipher, token, *parts[:place], other, *parts[place + 1 :])


def test_bytes_cannot_move_from_one_field_to_the_next():
    cipher = fpe.AuthenticatedVFPE(KEY)
    token, tag = cipher.encrypt(VALUE, NONCE, DATA)
    assert_refused(cipher, token, NONCE + DATA[:4], tag, DATA[4:])
    assert_refused(cipher, DATA[-1:].decode() + token, NONCE, tag, DATA[:-1])
    assert_refused(cipher, token[1:], NONCE, tag, DATA + token[:1].encode())


@pytest.mark.parametrize(
    "change",
    [
        {"key": KEY[::-1]},
        {"key": KEY + bytes(8)},  # HMAC pads its key with zeros, so only the size tells these two apart
        {"alphabet": DIGITS[::-1]},
        {"alphabet": DIGITS + "a"},
        {"digits_per_block": 17},
        {"block_cipher": "rijndael-256"},
        {"block_cipher": DES3},
    ],
    ids=["key", "key size", "order", "radix", "digits_per_block", "block cipher", "module"],
)
def test_a_cipher_with_another_key_or_parameter_refuses_the_tag(change):
    arguments = {"key": KEY, "digits_per_block": 18}
    token, tag = fpe.AuthenticatedVFPE(**arguments).encrypt(VALUE, NONCE)
    assert_refused(fpe.AuthenticatedVFPE(**arguments | change), token, NONCE, tag)


def test_the_tag_is_compared_in_constant_time_and_a_wrong_one_decrypts_nothing():
    module = mock.Mock(MODE_ECB=1, block_size=16, __name__="counted")
    encrypt = module.new.return_value.encrypt
    encrypt.side_effect = AES.new(KEY, AES.MODE_ECB).encrypt
    cipher = fpe.AuthenticatedVFPE(KEY, block_cipher=module)
    token, tag = cipher.encrypt(VALUE, NONCE)
    calls = encrypt.call_count
    with mock.patch.object(hmac, "compare_digest", wraps=hmac.compare_digest) as compare:
        assert_refused(cipher, token, NONCE, bytes(32))
    assert sorted(compare.call_args.args) == [bytes(32), tag]
    assert encrypt.call_count == calls > 0


def test_no_method_of_vfpe_gets_round_the_tag():
    methods = {name for name in dir(fpe.AuthenticatedVFPE) if name.startswith(("encrypt", "decrypt"))}
    assert methods == {"encrypt", "decrypt"}
