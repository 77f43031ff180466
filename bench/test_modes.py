"""FFX, FF3-1, BPS and VFPE. Each result is compared with a peer's, or the pure backend's."""

import fastfpe
import ff3
import pyarrow as pa
import pytest
from data import KEY, ROWS, SAMPLE, each, each_in_hex, on_backend, random_bytes, starts_with, values
from goals import FF3_1_LENGTHS, NOTE, NOTE_DIGITS
from report import COMPARED_KERNELS

import fpe
from fpe.compat import fastfpe as drop_in
from fpe_core import _native
from fpe_core.pure import PureBackend

TWEAK = bytes.fromhex("d8e7920afa330a73")
SHORT_TWEAK = TWEAK[:7]
NOTE_TWEAKS = {"FFX": TWEAK, "BPS": TWEAK, "VFPE": TWEAK + bytes(4)}


def peer_tokens(items):
    return each_in_hex(fastfpe.ff3_1.encrypt, items[:SAMPLE], SHORT_TWEAK)()


def on_pure(mode):
    return on_backend(PureBackend(), lambda: getattr(fpe, mode)(KEY))


@pytest.mark.parametrize("who", ["ff3_1", "fastfpe ff3_1", "ff3"])
@pytest.mark.parametrize("length", FF3_1_LENGTHS)
def test_one_call_of_ff3_1(measure, length, who):
    items = values(length, count=SAMPLE // 4)
    call = {
        "ff3_1": each(fpe.FF3_1(KEY, tweak=SHORT_TWEAK).encrypt, items),
        "fastfpe ff3_1": each_in_hex(fastfpe.ff3_1.encrypt, items, SHORT_TWEAK),
        "ff3": each(ff3.FF3Cipher(KEY.hex(), SHORT_TWEAK.hex()).encrypt, items),
    }[who]
    measure(f"{who} {length}", call, len(items), starts_with(peer_tokens(items)))


def test_the_fallback(measure):
    cipher, cards = on_backend(PureBackend(), lambda: fpe.FF3_1(KEY, tweak=SHORT_TWEAK)), values(16)[: SAMPLE // 4]
    measure("pure ff3_1", each(cipher.encrypt, cards), len(cards), starts_with(peer_tokens(cards)))


@pytest.mark.parametrize(("name", "tweak"), [("ff1", b""), ("ff3_1", SHORT_TWEAK)], ids=["ff1", "ff3_1"])
def test_drop_ins(measure, name, tweak):
    ours, theirs = (each_in_hex(getattr(x, name).encrypt, values(16)[:SAMPLE], tweak) for x in (drop_in, fastfpe))
    measure(f"drop-in {name}", ours, SAMPLE, starts_with(theirs()))


@pytest.mark.parametrize("mode", ["FF3_1", "BPS", "VFPE"])
def test_arrow(measure, mode):
    cipher, column = getattr(fpe, mode)(KEY), pa.array(values(16))
    if mode == "VFPE":
        options, last = {"nonces": pa.array(random_bytes(12))}, random_bytes(12)[-1]
    else:
        options = {"tweak": (last := SHORT_TWEAK if mode == "FF3_1" else TWEAK)}
    judge = starts_with([on_pure(mode).encrypt(values(16)[-1], last)], at=-1)
    measure(f"arrow {mode}", lambda: cipher.encrypt_many(column, threads=1, **options), ROWS, judge)


@pytest.mark.parametrize("kernel", COMPARED_KERNELS)
@pytest.mark.parametrize("digits", NOTE_DIGITS)
@pytest.mark.parametrize("mode", NOTE)
def test_ticks_beside_the_note(measure, mode, digits, kernel):
    encrypt = on_backend(_native.NativeBackend(kernel), lambda: getattr(fpe, mode)(KEY)).encrypt
    items, tweak = values(digits, count=200), NOTE_TWEAKS[mode]
    judge = starts_with([on_pure(mode).encrypt(items[-1], tweak)], at=-1)
    measure(f"{mode} {digits} on {kernel}", lambda: [encrypt(item, tweak) for item in items], len(items), judge)


@pytest.mark.parametrize("mode", NOTE)
def test_calls_are_never_more_than_the_notes(results, mode):
    cipher = on_backend(_native.counting_backend(), lambda: getattr(fpe, mode)(KEY))
    for digits, noted in zip(NOTE_DIGITS, NOTE[mode]["calls"], strict=True):
        before = _native.blocks_counted()
        cipher.encrypt("7" * digits, NOTE_TWEAKS[mode])
        results.calls[f"{mode} {digits}"] = calls = _native.blocks_counted() - before
        assert 0 < calls <= noted
