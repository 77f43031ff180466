"""FF1 beside its peers. Each result is compared with a peer's."""

import ffx
import pyarrow as pa
import pytest
from data import DIGITS, KEY, ROWS, SAMPLE, each, each_in_hex, on_backend, random_bytes, starts_with, values
from fastfpe import ff1 as fastfpe
from goals import COLUMN_ROWS, LENGTHS

import fpe
import fpe_core
from fpe_core._native import NativeBackend
from fpe_core.pure import PureBackend

CIPHER = fpe.FF1(KEY)
MIXES = {"mixed": (range(6, 39), DIGITS), "radix 62": (range(8, 21), fpe.alphabets.ALPHANUMERIC)}


def peer_tokens(items, alphabet=DIGITS):
    return each_in_hex(fastfpe.encrypt, items[:SAMPLE], alphabet=alphabet)()


def arrow_cards(rows):
    return pa.concat_arrays([pa.array(values(16))] * (rows // ROWS))


def are_peer_tokens(items, alphabet=DIGITS, at=0):
    return starts_with(peer_tokens(items, alphabet), at)


@pytest.mark.parametrize("who", ["encrypt", "fastfpe"])
@pytest.mark.parametrize("length", LENGTHS)
def test_one_call_a_value(measure, length, who):
    items = values(length, count=max(SAMPLE * 16 // max(length, 16), 3))
    call = each(CIPHER.encrypt, items) if who == "encrypt" else each_in_hex(fastfpe.encrypt, items)
    measure(f"{who} {length}", call, len(items), are_peer_tokens(items))


def test_one_decryption_a_call(measure):
    measure("decrypt 16", each(CIPHER.decrypt, peer_tokens(values(16))), SAMPLE, starts_with(values(16)[:SAMPLE]))


def test_list(measure):
    cards = values(16)
    measure("list", lambda: CIPHER.encrypt_many(cards, threads=1), ROWS, are_peer_tokens(cards))


def test_making_the_strings_alone(measure):
    text = " ".join(values(16))
    measure("split", lambda: text.split(" "), ROWS, starts_with(values(16)))


def test_the_aes_floor(measure):
    measure_floor(measure, "floor", fpe_core.backend)


@pytest.mark.parametrize("rows", COLUMN_ROWS)
def test_arrow(measure, rows):
    column, judge = arrow_cards(rows), are_peer_tokens(values(16), at=-ROWS)
    measure(f"arrow {rows}", lambda: CIPHER.encrypt_many(column, threads=1), rows, judge)


def test_arrow_on_two_threads(measure):
    column, judge = arrow_cards(5_000_000), are_peer_tokens(values(16), at=-ROWS)
    measure("two threads", lambda: CIPHER.encrypt_many(column, threads=2), len(column), judge)


def test_arrow_decryption(measure):
    tokens = CIPHER.encrypt_many(arrow_cards(ROWS))
    measure("arrow decrypt", lambda: CIPHER.decrypt_many(tokens, threads=1), ROWS, starts_with(values(16)))


def test_arrow_with_a_tweak_for_each_row(measure):
    column, tweaks = arrow_cards(ROWS), pa.array(random_bytes(8))
    judge = starts_with([fastfpe.encrypt(KEY.hex(), random_bytes(8)[-1].hex(), DIGITS, values(16)[-1])], at=-1)
    measure("arrow tweaks", lambda: CIPHER.encrypt_many(column, tweaks=tweaks, threads=1), ROWS, judge)


@pytest.mark.parametrize("who", ["arrow", "fastfpe"])
@pytest.mark.parametrize("mix", MIXES)
def test_mixed_lengths(measure, mix, who):
    items, alphabet = values(*MIXES[mix]), MIXES[mix][1]
    cipher, column, judge = fpe.FF1(KEY, alphabet), pa.array(items), are_peer_tokens(items, alphabet)
    if who == "arrow":
        measure(f"arrow {mix}", lambda: cipher.encrypt_many(column, threads=1), ROWS, judge)
    else:
        measure(f"fastfpe {mix}", each_in_hex(fastfpe.encrypt, items[:SAMPLE], alphabet=alphabet), SAMPLE, judge)


@pytest.mark.parametrize("work", ["encrypt", "arrow", "floor"])
@pytest.mark.parametrize("kernel", fpe.backend_info().kernels)
def test_each_kernel(measure, kernel, work):
    cipher, column = on_backend(NativeBackend(kernel), lambda: fpe.FF1(KEY)), arrow_cards(ROWS)
    name, judge = f"{work} on {kernel}", are_peer_tokens(values(16))
    if work == "floor":
        measure_floor(measure, name, NativeBackend(kernel))
    elif work == "arrow":
        measure(name, lambda: cipher.encrypt_many(column, threads=1), ROWS, judge)
    else:
        measure(name, each(cipher.encrypt, values(16)[:SAMPLE]), SAMPLE, judge)


def test_the_fallback(measure):
    cipher, cards = on_backend(PureBackend(), lambda: fpe.FF1(KEY)), values(16)
    measure("pure list", lambda: cipher.encrypt_many(cards), ROWS, are_peer_tokens(cards))


def test_libffx(measure):
    cards = values(16)[:SAMPLE]
    measure("libffx", each(ffx.FF1(KEY, radix=10).encrypt, cards), SAMPLE, are_peer_tokens(cards))


def measure_floor(measure, name, backend):
    if backend.kernel == "portable":
        pytest.skip("this kernel has no AES instruction")
    measure(name, lambda: backend.spin(960_000), 96_000, lambda result: result is None)
