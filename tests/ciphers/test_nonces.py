import os

import numpy as np
import pyarrow as pa
import pytest
from support import DIGITS
from support.containers import CONTAINERS, as_list
from support.mode_models import token_of
from support.modes import BLOCK_SIZES, KEY, every_block_cipher

import fpe

pytestmark = pytest.mark.usefixtures("backend")

VALUE = "4111111111111111"
NONCE_COLUMNS = {
    "list": list,
    "iterator": iter,
    "bytearrays": lambda nonces: list(map(bytearray, nonces)),
    "text": lambda nonces: [nonce.decode() for nonce in nonces],
    "integers": lambda nonces: np.array(list(map(int, nonces))),
    "numpy V": lambda nonces: np.array(nonces, "V12"),
    "numpy U": lambda nonces: np.array(nonces).astype("U"),
    "binary": pa.array,
    "fixed binary": lambda nonces: pa.array(nonces, pa.binary(12)),
    "binary_view": lambda nonces: pa.array(nonces, pa.binary_view()),
    "chunked": lambda nonces: pa.chunked_array([nonces[:7], [], nonces[7:]], pa.binary()),
    "dictionary": lambda nonces: pa.array(nonces).dictionary_encode(),
}


def numbered(count):
    return [b"%d" % (10**11 + row) for row in range(count)]


def assert_repeat_at(row, values, nonces, block_cipher="aes", **options):
    with pytest.raises(fpe.InvalidTweakError, match=rf"^row {row}: the nonce repeats"):
        fpe.VFPE(KEY, block_cipher=block_cipher).encrypt_many(values, nonces=nonces, **options)


@pytest.mark.parametrize("arguments", [(), (bytes(12),)], ids=["none", "one"])
@pytest.mark.parametrize("rows", [1, 2])
def test_a_column_is_not_encrypted_without_a_nonce_for_each_row(arguments, rows):
    with pytest.raises(fpe.InvalidTweakError, match="generate_nonces"):
        fpe.VFPE(KEY).encrypt_many([VALUE] * rows, *arguments)


@pytest.mark.parametrize("make", NONCE_COLUMNS.values(), ids=NONCE_COLUMNS)
def test_any_kind_of_nonce_column_is_used_and_checked(make):
    nonces = numbered(20)
    tokens = [token_of("VFPE", KEY, DIGITS, nonce, VALUE) for nonce in nonces]
    assert fpe.VFPE(KEY).encrypt_many([VALUE] * 20, nonces=make(nonces)) == tokens
    assert_repeat_at(20, [VALUE] * 22, make([*nonces, nonces[3], nonces[0]]))


@pytest.mark.parametrize("container", CONTAINERS)
def test_a_repeat_is_refused_beside_any_kind_of_values(container):
    assert_repeat_at(28, CONTAINERS[container].make([VALUE] * 30), numbered(28) + numbered(2))


@pytest.mark.parametrize("on_invalid", ["null", "keep"])
@pytest.mark.parametrize("values", [[VALUE, VALUE], ["bad", VALUE], [VALUE, "bad"]])
def test_on_invalid_does_not_excuse_a_repeat(on_invalid, values):
    assert_repeat_at(1, values, numbered(1) * 2, on_invalid=on_invalid)


def test_a_repeat_in_another_type_is_refused():
    assert_repeat_at(1, [VALUE] * 2, [10**11, "100000000000"])


@pytest.mark.parametrize("fill", [b"\0", b"\7"], ids=["zero", "nonzero"])
@every_block_cipher
def test_a_short_nonce_repeats_its_padded_form(block_cipher, fill):
    short = fill * (BLOCK_SIZES[block_cipher] - 4)
    other, padded = short + b"\1\0\0\0", short + bytes(4)
    for nonces in ([short, other, padded], [padded, other, short], [short, other, short]):
        assert_repeat_at(2, [VALUE] * 3, nonces, block_cipher)


@every_block_cipher
def test_nonces_that_differ_in_any_one_byte_are_distinct(block_cipher):
    size = BLOCK_SIZES[block_cipher]
    nonces = [bytes(size), *((1 << 8 * place).to_bytes(size) for place in range(size))]
    tokens = fpe.VFPE(KEY, block_cipher=block_cipher).encrypt_many([VALUE] * len(nonces), nonces=nonces)
    assert tokens == [token_of("VFPE", KEY, DIGITS, nonce, VALUE, block_cipher=block_cipher) for nonce in nonces]


@pytest.mark.parametrize("first", [bytes(12), b"first nonce!"], ids=["zero", "nonzero"])
@pytest.mark.parametrize("row", [2_047, 2_048, 7_000])
@pytest.mark.parametrize("kind", [list, iter])
def test_a_nonce_is_remembered_across_batches_whether_or_not_the_length_is_known(kind, row, first):
    assert_repeat_at(row, kind(["7"] * (row + 5)), kind([first, *numbered(row - 1), *[first] * 5]))


def test_a_nonce_is_remembered_across_chunks_and_threads():
    nonces = numbered(33_000)
    values = pa.chunked_array([["7"] * 5, ["7"] * 32_996])
    assert_repeat_at(33_000, values, pa.chunked_array([nonces, nonces[4:5]]), threads=2)


def test_no_nonce_is_forgotten_when_the_set_grows(rng):
    nonces = numbered(4_100)
    for repeat in rng.sample(nonces[:2_048], 4):
        assert_repeat_at(4_100, iter(["7"] * 4_101), [*nonces, repeat])


@pytest.mark.parametrize("kind", [list, pa.array])
@pytest.mark.parametrize(("bad", "repeat"), [(3, 4), (4, 3), (3, 2_500), (2_500, 3), (2_499, 2_500)])
@pytest.mark.parametrize("fault", ["value", "nonce size", "null nonce"])
def test_the_first_bad_row_is_reported_whether_or_not_it_is_the_repeat(kind, bad, repeat, fault):
    values, nonces = ["7"] * 2_510, numbered(2_510)
    nonces[repeat] = nonces[0]
    if fault == "value":
        values[bad] = "x"
    else:
        nonces[bad] = bytes(13) if fault == "nonce size" else None
    with pytest.raises(fpe.FPEError, match=rf"^row {min(bad, repeat)}: ") as caught:
        fpe.VFPE(KEY).encrypt_many(kind(values), nonces=kind(nonces))
    assert ("repeats" in str(caught.value)) == (repeat < bad)


@pytest.mark.parametrize("container", [name for name in CONTAINERS if CONTAINERS[name].takes_nulls])
def test_the_nonce_of_a_null_is_ignored(container):
    make, _, is_binary = CONTAINERS[container]
    nonce = bytes(12)
    token = token_of("VFPE", KEY, DIGITS, nonce, VALUE)
    tokens = fpe.VFPE(KEY).encrypt_many(make([None, VALUE, None, None, None]), nonces=[nonce] * 3 + [None, b"short"])
    assert as_list(tokens) == [None, token.encode() if is_binary else token, None, None, None]


def test_decryption_takes_repeats_and_one_nonce_for_all():
    cipher, nonce, values = fpe.VFPE(KEY), b"twelve bytes", [str(number) for number in range(100, 120)]
    tokens = [token_of("VFPE", KEY, DIGITS, nonce, value) for value in values]
    assert cipher.decrypt_many(tokens, nonces=[nonce] * 20) == cipher.decrypt_many(tokens, nonce) == values


def test_a_cipher_remembers_no_nonce_between_calls():
    cipher, nonces = fpe.VFPE(KEY), numbered(2)
    assert cipher.encrypt_many([VALUE] * 2, nonces=nonces) == cipher.encrypt_many([VALUE] * 2, nonces=nonces)


@pytest.mark.parametrize("mode", [fpe.VFPE, fpe.AuthenticatedVFPE])
@pytest.mark.parametrize(("block_cipher", "size"), [("aes", 12), ("rijndael-256", 28), ("blowfish", 8)])
def test_generated_nonces_are_fresh_bytes_of_one_size(mode, block_cipher, size):
    cipher = mode(KEY, block_cipher=block_cipher)
    nonces = cipher.generate_nonces(500) + cipher.generate_nonces(0) + cipher.generate_nonces(500)
    assert len(set(nonces)) == len(nonces) == 1_000
    assert {(type(nonce), len(nonce)) for nonce in nonces} == {(bytes, size)}


def test_generated_nonces_come_from_the_system_and_a_repeat_is_drawn_again(monkeypatch):
    cipher, draws = fpe.VFPE(KEY), [b"a" * 24 + b"b" * 12, b"b" * 12, b"c" * 12]
    with monkeypatch.context() as patch:
        patch.setattr(os, "urandom", lambda size: draws.pop(0)[:size])
        assert cipher.generate_nonces(3) == [b"a" * 12, b"b" * 12, b"c" * 12]
