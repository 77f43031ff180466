import pytest
from Crypto.Cipher import Blowfish as Peer

from fpe.blockciphers import Blowfish
from fpe_core.pi import blowfish_tables

# Key, block and ciphertext, from the vectors that are published with Blowfish.
PUBLISHED = [
    ("0000000000000000", "0000000000000000", "4ef997456198dd78"),
    ("ffffffffffffffff", "ffffffffffffffff", "51866fd5b85ecb8a"),
    ("3000000000000000", "1000000000000001", "7d856f9a613063f2"),
    ("fedcba9876543210", "0123456789abcdef", "0aceab0fc6a0a28d"),
    ("f0e1d2c3", "fedcba9876543210", "be1e639408640f05"),
    ("f0e1d2c3b4a596", "fedcba9876543210", "8bb77032f960629d"),
    ("f0e1d2c3b4a5968778695a4b3c2d1e0f0011223344556677", "fedcba9876543210", "05044b62fa52d080"),
]


@pytest.mark.parametrize("vector", PUBLISHED, ids=lambda vector: vector[0])
def test_published_vectors(backend, vector):
    key, block, encrypted = map(bytes.fromhex, vector)
    assert Blowfish(key).encrypt_block(block) == encrypted
    assert Blowfish(key).decrypt_block(encrypted) == block


def test_every_key_size_agrees_with_pycryptodome(backend, rng):
    for size in range(4, 57):
        key = rng.randbytes(size)
        cipher, peer = Blowfish(key), Peer.new(key, Peer.MODE_ECB)
        for block in [rng.randbytes(8) for _ in range(10)]:
            assert cipher.encrypt_block(block) == peer.encrypt(block)
            assert cipher.decrypt_block(block) == peer.decrypt(block)


@pytest.mark.parametrize("kind", [bytearray, memoryview, lambda data: memoryview(data).cast("I")])
def test_a_key_or_a_block_may_be_any_kind_of_bytes(backend, kind):
    key, block, encrypted = map(bytes.fromhex, PUBLISHED[3])
    result = Blowfish(kind(key)).encrypt_block(kind(block))
    assert (type(result), result) == (bytes, encrypted)


def test_the_tables_are_the_digits_of_pi_by_another_series():
    # Bailey, Borwein and Plouffe's, with 64 spare bits.
    bits = 8 * 4 * (18 + 4 * 256) + 64
    pi = 0
    for k in range(bits // 4):
        numerator, denominator = 120 * k**2 + 151 * k + 47, 512 * k**4 + 1024 * k**3 + 712 * k**2 + 194 * k + 15
        pi += (numerator << bits - 4 * k) // denominator
    assert f"{pi >> 64:x}" == "3" + blowfish_tables().hex()
    assert blowfish_tables().hex().startswith("243f6a8885a308d3")
