"""Literal models of BPS, FF3, VFPE and its tag, which use nothing of the package."""

import hmac
from fractions import Fraction
from functools import cache

from Crypto.Cipher import AES, DES3, Blowfish


def times(a, b):
    """In Rijndael's field."""
    product = 0
    for bit in range(8):
        product ^= a * (b >> bit & 1)
        a = a << 1 ^ (0x11B if a & 0x80 else 0)
    return product


def substitute(byte):
    inverse = next((other for other in range(256) if times(byte, other) == 1), 0)
    return sum((sum(inverse >> (i + j) % 8 for j in (0, 4, 5, 6, 7)) & 1) << i for i in range(8)) ^ 0x63


S_BOX = [substitute(byte) for byte in range(256)]
TWICE, THRICE = ([times(byte, factor) for byte in range(256)] for factor in (2, 3))


def rijndael_256(key):
    nk, constant = len(key) // 4, 1
    words = [key[at : at + 4] for at in range(0, len(key), 4)]
    for i in range(nk, 8 * 15):
        word = list(words[-1])
        if i % nk == 0:
            word = [S_BOX[word[1]] ^ constant, S_BOX[word[2]], S_BOX[word[3]], S_BOX[word[0]]]
            constant = TWICE[constant]
        elif nk == 8 and i % nk == 4:
            word = [S_BOX[byte] for byte in word]
        words.append(bytes(a ^ b for a, b in zip(word, words[i - nk], strict=True)))
    round_keys = b"".join(words)

    def encrypt(state):
        for number in range(15):
            if number > 0:
                state = [S_BOX[state[(i + 4 * (0, 1, 3, 4)[i % 4]) % 32]] for i in range(32)]
            if 0 < number < 14:
                columns = [state[at : at + 4] for at in range(0, 32, 4)]
                state = [TWICE[c[r]] ^ THRICE[c[r - 3]] ^ c[r - 2] ^ c[r - 1] for c in columns for r in range(4)]
            state = [byte ^ round_keys[32 * number + i] for i, byte in enumerate(state)]
        return bytes(state)

    return encrypt


@cache
def open_cipher(block_cipher, key):
    """The function that encrypts one block, and the block's size."""
    if block_cipher == "rijndael-256":
        return rijndael_256(key), 32
    module = {"aes": AES, "blowfish": Blowfish}.get(block_cipher, block_cipher)
    return module.new(key, module.MODE_ECB).encrypt, module.block_size


@cache
def most_numerals(radix, bits):
    return max(count for count in range(bits + 1) if radix**count <= 2**bits)


def number_of(numerals, radix):
    total = 0
    for numeral in reversed(numerals):
        total = total * radix + numeral
    return total


def lowest_numerals(number, radix, count):
    numerals = []
    for _ in range(count):
        number, numeral = divmod(number, radix)
        numerals.append(numeral)
    return numerals


def bps_piece(key, radix, tweak, x, j, block_cipher="aes"):
    encrypt, f = open_cipher(block_cipher, key)
    tl, tr = int.from_bytes(tweak[:4]) ^ j << 16, int.from_bytes(tweak[4:]) ^ j << 16
    u, v = (len(x) + 1) // 2, len(x) // 2
    left, right = number_of(x[:u], radix), number_of(x[u:], radix)

    def y(half, word):
        return int.from_bytes(encrypt(half.to_bytes(f - 4, "little") + word.to_bytes(4, "little")), "little")

    for i in range(8):
        if i % 2 == 0:
            left = (left + y(right, tr ^ i)) % radix**u
        else:
            right = (right + y(left, tl ^ i)) % radix**v
    return lowest_numerals(left, radix, u) + lowest_numerals(right, radix, v)


def bps(key, radix, tweak, x, block_cipher="aes"):
    x, size = list(x), 2 * most_numerals(radix, 8 * (open_cipher(block_cipher, key)[1] - 4))
    for j, start in enumerate(range(0, len(x), size)):
        end = min(start + size, len(x))
        if j > 0:
            x[start:end] = [(x[at] + x[at - size]) % radix for at in range(start, end)]
        window = slice(max(end - size, 0), end)
        x[window] = bps_piece(key, radix, tweak, x[window], j, block_cipher)
    return x


def ff3(key, radix, tweak, x):
    return bps_piece(key[::-1], radix, tweak, x, 0)


def ff3_1(key, radix, t, x):
    return ff3(key, radix, bytes([*t[:3], t[3] & 0xF0, *t[4:], t[3] << 4 & 0xF0]), x)


@cache
def best_digits_per_block(radix, f):
    def average(k):
        return k * Fraction(radix**k * (256**f // radix**k), 256**f)

    return max((average(k), k) for k in range(1, most_numerals(radix, 8 * f) + 1))[1]


def vfpe(key, radix, nonce, x, block_cipher="aes", digits_per_block=None, rejects=True):
    encrypt, f = open_cipher(block_cipher, key)
    k = digits_per_block or best_digits_per_block(radix, f)
    counter, stream = int.from_bytes(nonce + bytes(f - len(nonce))), []
    while len(stream) < len(x):
        block = int.from_bytes(encrypt(counter.to_bytes(f)))
        counter = (counter + 1) % 256**f
        if block < radix**k * (256**f // radix**k) or not rejects:
            stream += lowest_numerals(block, radix, k)
    return [(numeral + shift) % radix for numeral, shift in zip(x, stream, strict=False)]


MODELS = {"BPS": bps, "FF3": ff3, "FF3_1": ff3_1, "VFPE": vfpe}


def token_of(mode, key, alphabet, tweak, value, **options):
    numerals = MODELS[mode](key, len(alphabet), tweak, [alphabet.index(symbol) for symbol in value], **options)
    return "".join(alphabet[numeral] for numeral in numerals)


def fields(*parts):
    return b"".join(len(part).to_bytes(8, "big") + part for part in parts)


def token_and_tag(key, alphabet, nonce, value, data, block_cipher="aes", digits_per_block=None):
    """AuthenticatedVFPE."""
    name = {AES: "aes", DES3: "des3"}.get(block_cipher, block_cipher)
    k = digits_per_block or best_digits_per_block(len(alphabet), open_cipher(block_cipher, key)[1])
    parameters = fields(name.encode(), alphabet.encode(), str(k).encode(), str(len(key)).encode())
    stream_key, tag_key = (
        hmac.digest(key, fields(b"fpe-toolkit authenticated vfpe 1", purpose, parameters), "sha512")[:size]
        for purpose, size in [(b"keystream", len(key)), (b"tag", 32)]
    )
    token = token_of("VFPE", stream_key, alphabet, nonce, value, block_cipher=block_cipher, digits_per_block=k)
    return token, hmac.digest(tag_key, fields(parameters, nonce, data, token.encode()), "sha256")
