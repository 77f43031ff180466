"""A time trial on zero blocks, one call a block."""

import pytest
from Crypto.Cipher import Blowfish
from data import KEY, on_backend, starts_with
from textbook_blowfish import TextbookBlowfish

import fpe
from fpe_core.pure import PureBackend

RUNNERS = {
    "textbook": lambda: TextbookBlowfish(KEY).encrypt_block,
    "pure": lambda: on_backend(PureBackend(), lambda: fpe.blockciphers.Blowfish(KEY)).encrypt_block,
    "compiled": lambda: fpe.blockciphers.Blowfish(KEY).encrypt_block,
    "pycryptodome": lambda: Blowfish.new(KEY, Blowfish.MODE_ECB).encrypt,
}


@pytest.mark.parametrize("who", RUNNERS)
def test_zero_blocks(measure, pytestconfig, who):
    encrypt, blocks = RUNNERS[who](), [bytes(8)] * pytestconfig.option.blocks
    judge = starts_with([Blowfish.new(KEY, Blowfish.MODE_ECB).encrypt(bytes(8))] * len(blocks))
    measure(f"blowfish {who}", lambda: [encrypt(block) for block in blocks], len(blocks), judge)
