"""What several test files share, above all a literal FF1 that uses nothing of the package."""

import copy
import os
import pickle
import subprocess
import sys
from unittest import mock

from Crypto.Cipher import AES

import fpe
import fpe_core
from fpe_core.pure import PureBackend

KEY = bytes.fromhex("2b7e151628aed2a6abf7158809cf4f3c")
DIGITS = "0123456789"
CJK = "".join(map(chr, range(0x4E00, 0x4E00 + 300)))
EMOJI = "".join(map(chr, range(0x1F600, 0x1F640)))
MIXED_WIDTHS = "ab01éß€語😀𝄞"  # one to four bytes in UTF-8
COPIERS = {
    "copy": copy.copy,
    "deepcopy": copy.deepcopy,
    "oldest protocol": lambda cipher: pickle.loads(pickle.dumps(cipher, 0)),
    "default protocol": lambda cipher: pickle.loads(pickle.dumps(cipher)),
    "newest protocol": lambda cipher: pickle.loads(pickle.dumps(cipher, pickle.HIGHEST_PROTOCOL)),
}


def model_numerals(key, radix, tweak, x):
    """Algorithm 7 of NIST SP 800-38G, line by line."""

    def number(numerals):
        total = 0
        for numeral in numerals:
            total = total * radix + numeral
        return total

    n, t = len(x), len(tweak)
    u = n // 2
    v = n - u
    a, b_half = x[:u], x[u:]
    b = ((radix**v - 1).bit_length() + 7) // 8
    d = 4 * -(-b // 4) + 4
    p = b"\1\2\1" + radix.to_bytes(3) + bytes([10, u % 256]) + n.to_bytes(4) + t.to_bytes(4)
    ecb = AES.new(key, AES.MODE_ECB)
    for i in range(10):
        q = tweak + bytes((-t - b - 1) % 16) + bytes([i]) + number(b_half).to_bytes(b)
        r = AES.new(key, AES.MODE_CBC, iv=bytes(16)).encrypt(p + q)[-16:]
        s = r + b"".join(ecb.encrypt((int.from_bytes(r) ^ j).to_bytes(16)) for j in range(1, -(-d // 16)))
        m = v if i % 2 else u
        c = (number(a) + int.from_bytes(s[:d])) % radix**m
        c_half = [0] * m
        for place in reversed(range(m)):
            c, c_half[place] = divmod(c, radix)
        a, b_half = b_half, c_half
    return a + b_half


def model(value, tweak=b"", alphabet=DIGITS, key=KEY):
    """The token of a str or bytes value. None stays None."""
    if value is None:
        return None
    if isinstance(value, bytes):
        return model(value.decode(), tweak, alphabet, key).encode()
    numerals = model_numerals(key, len(alphabet), tweak, [alphabet.index(symbol) for symbol in value])
    return "".join(alphabet[numeral] for numeral in numerals)


def pure_ff1(*arguments, **options):
    with mock.patch.object(fpe_core, "backend", PureBackend()):
        return fpe.FF1(*arguments, **options)


def alphabet_of(radix):
    """ASCII where it can be, so that the vector text routines run."""
    if radix <= 62:
        return fpe.alphabets.ALPHANUMERIC[:radix]
    return "".join(chr(point + 0x800 * (point >= 0xD800)) for point in range(radix))


def random_text(rng, length, alphabet=DIGITS):
    return "".join(rng.choices(alphabet, k=length))


def outcome(call, *arguments, **options):
    """The result, or all that a caller can see of the error."""
    try:
        return call(*arguments, **options)
    except (ValueError, TypeError) as error:
        return type(error), str(error), vars(error)


def run_python(code, *flags, **environment):
    clean = {name: value for name, value in os.environ.items() if name not in ("FPE_BACKEND", "FPE_KERNEL")}
    return subprocess.run(
        [sys.executable, *flags, "-c", code],
        env=clean | environment,
        capture_output=True,
        text=True,
        timeout=120,
    )


def random_values(rng, count, alphabet=DIGITS, lengths=range(6, 24)):
    return [random_text(rng, rng.choice(lengths), alphabet) for _ in range(count)]
