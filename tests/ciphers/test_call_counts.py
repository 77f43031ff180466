"""Against M. Scott, "A Note on the Implementation of Format Preserving Encryption Modes"."""

import pytest
from support import KEY

import fpe
import fpe_core
from fpe_core._native import blocks_counted, counting_backend

DIGITS = (32, 64, 128, 256)
NOTE = {"FFX": (11, 31, 41, 71), "BPS": (8, 16, 24, 40), "VFPE": (1, 2, 4, 7)}
# The note counts no rejected block, and the first seven under this nonce have none.
TWEAKS = {"FFX": bytes(8), "BPS": bytes(8), "VFPE": bytes(12)}


@pytest.fixture(autouse=True)
def counting(monkeypatch):
    monkeypatch.setattr(fpe_core, "backend", counting_backend())


def calls_of(call, *arguments, **options):
    before = blocks_counted()
    call(*arguments, **options)
    return blocks_counted() - before


@pytest.mark.parametrize("mode", NOTE)
def test_a_value_takes_no_more_calls_than_in_the_note(mode):
    cipher = getattr(fpe, mode)(KEY)
    for digits, noted in zip(DIGITS, NOTE[mode], strict=True):
        assert 0 < calls_of(cipher.encrypt, "7" * digits, TWEAKS[mode]) <= noted
        assert 0 < calls_of(cipher.decrypt, "7" * digits, TWEAKS[mode]) <= noted


@pytest.mark.parametrize("mode", NOTE)
def test_a_column_takes_no_more_calls_for_each_row(mode):
    cipher, rows = getattr(fpe, mode)(KEY), 300
    for digits, noted in zip(DIGITS, NOTE[mode], strict=True):
        assert rows <= calls_of(cipher.decrypt_many, ["7" * digits] * rows, TWEAKS[mode], threads=1) <= rows * noted
