"""The three constructions behind the ciphers, and the sizes that follow from their parameters."""

from dataclasses import dataclass
from typing import Literal

from .block_ciphers import AES, BlockCipher
from .errors import FPEError
from .params import require_int

BPS_MAX_PIECES = 1 << 16


@dataclass(frozen=True)
class Mode:
    name: Literal["ff1", "bps", "vfpe"]
    block_cipher: BlockCipher = AES
    block_numerals: int = 0  # BPS: the most in one piece. VFPE: how many a block gives.
    reverses_key: bool = False  # FF3 is one piece of BPS, under the key's bytes in reverse


def unknown_mode(name: str) -> ValueError:
    return ValueError(f"this backend has no mode named {name!r}")


def numerals_in(bits: int, radix: int) -> int:
    """The largest count with radix**count <= 2**bits."""
    count = bits // (radix - 1).bit_length()
    while radix ** (count + 1) <= 1 << bits:
        count += 1
    return count


def bps_piece_length(block_cipher: BlockCipher, radix: int) -> int:
    return 2 * numerals_in(8 * (block_cipher.block_size - 4), radix)


def accepted_blocks(block_cipher: BlockCipher, radix: int, digits_per_block: int) -> int:
    """VFPE uses the blocks below this number. They give every run of numerals equally often."""
    blocks, runs = 1 << 8 * block_cipher.block_size, int(radix**digits_per_block)
    return blocks - blocks % runs


def check_digits_per_block(block_cipher: BlockCipher, radix: int, digits_per_block: object) -> int:
    """None means the count that gives the most numerals a call on average, the larger on a tie."""
    most = numerals_in(8 * block_cipher.block_size, radix)
    if digits_per_block is None:
        return max(range(most, 0, -1), key=lambda count: count * accepted_blocks(block_cipher, radix, count))
    count = require_int(digits_per_block, "digits_per_block")
    if not 1 <= count <= most:
        raise FPEError(
            f"digits_per_block must be from 1 to {most} for radix {radix} and {block_cipher.block_size}-byte blocks. "
            "Leave it out to get the best."
        )
    return count
