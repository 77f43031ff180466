import pytest
from Crypto.Cipher import AES

# FIPS 197 (2001), appendices B and C.
FIPS_197 = [
    ("2b7e151628aed2a6abf7158809cf4f3c", "3243f6a8885a308d313198a2e0370734", "3925841d02dc09fbdc118597196a0b32"),
    (bytes(range(16)).hex(), "00112233445566778899aabbccddeeff", "69c4e0d86a7b0430d8cdb78070b4c55a"),
    (bytes(range(24)).hex(), "00112233445566778899aabbccddeeff", "dda97ca4864cdfe06eaf70a0ec0d7191"),
    (bytes(range(32)).hex(), "00112233445566778899aabbccddeeff", "8ea2b7ca516745bfeafc49904b496089"),
]


@pytest.mark.parametrize("vector", FIPS_197)
@pytest.mark.parametrize("count", [1, 2, 75])
def test_fips_197_vectors_pass_in_every_lane(kernel, vector, count):
    key, plain, cipher = map(bytes.fromhex, vector)
    assert kernel.encrypt_blocks(key, plain * count) == cipher * count


@pytest.mark.parametrize("key_size", [16, 24, 32])
def test_any_number_of_blocks_matches_pycryptodome(kernel, rng, key_size):
    for count in [*range(1, 70), 256]:
        key, blocks = rng.randbytes(key_size), rng.randbytes(16 * count)
        assert kernel.encrypt_blocks(key, blocks) == AES.new(key, AES.MODE_ECB).encrypt(blocks)
