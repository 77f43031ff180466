"""`encrypt_int` and every format, as docs/specification.md defines them. Only the table file is shared."""

import hmac
import importlib.util
import math
import re
from functools import cache, lru_cache
from itertools import takewhile
from pathlib import Path
from string import ascii_lowercase, ascii_uppercase, digits
from types import SimpleNamespace

from Crypto.Cipher import AES

TABLE_FILE = Path(importlib.util.find_spec("fpe_core").origin).parent / "plans" / "characters.txt"
FOLD = str.maketrans(ascii_uppercase, ascii_lowercase)


class Refused(Exception):
    pass


def require(condition):
    if not condition:
        raise Refused


def binary_ff1(key, tweak, n):
    """The function F, on n bits."""
    block = AES.new(key, AES.MODE_ECB).encrypt
    u, v, t = n // 2, n - n // 2, len(tweak)
    b = (v + 7) // 8
    d = (b + 3) // 4 * 4 + 4
    start = b"\1\2\1\0\0\2\x0a" + bytes([u % 256]) + n.to_bytes(4) + t.to_bytes(4) + tweak + bytes((-t - b - 1) % 16)
    whole = len(start) // 16 * 16
    state = AES.new(key, AES.MODE_CBC, iv=bytes(16)).encrypt(start[:whole])[-16:]

    def f(x):
        left, right = divmod(x, 2**v)
        for i in range(10):
            r, rest = state, start[whole:] + bytes([i]) + right.to_bytes(b)
            for at in range(0, len(rest), 16):
                r = block((int.from_bytes(r) ^ int.from_bytes(rest[at : at + 16])).to_bytes(16))
            r += b"".join(block((int.from_bytes(r) ^ j).to_bytes(16)) for j in range(1, (d + 15) // 16))
            left, right = right, (left + int.from_bytes(r[:d])) % 2 ** (v if i % 2 else u)
        return left * 2**v + right

    return f


@lru_cache(256)
def all_outputs(key, tweak, size):
    return list(map(binary_ff1(key, tweak, 20), range(size)))


@lru_cache(1 << 14)
def encrypt_int(key, x, size, tweak=b""):
    require(0 <= x < size and size >= 2)
    if size <= 1024:
        outputs = all_outputs(key, tweak, size)
        return sum(output < outputs[x] for output in outputs)
    f = binary_ff1(key, tweak, max(20, (size - 1).bit_length()))
    while (x := f(x)) >= size:
        pass
    return x


def read_set(field):
    spans = [[int(end, 16) for end in span.split("-")] for span in field.split(",")]
    return [chr(point) for span in spans for point in range(span[0], span[-1] + 1)]


@cache
def table():
    found = SimpleNamespace(classes=[])
    for word, *fields in map(str.split, TABLE_FILE.read_text(encoding="utf-8").splitlines()):
        if word == "class":
            found.classes.append(read_set(fields[0]))
        elif word == "pairs":
            sides = [[read_set(side) for side in field.split("+")] for field in fields]
            found.classes.append(sorted(a + b for firsts, seconds in sides for a in firsts for b in seconds))
        elif word != "#":
            setattr(found, word, set(read_set(fields[0])))
    found.class_of = {member: members for members in found.classes for member in members}
    return found


class Model:
    """`Model(key, "Text").encrypt(value)` gives the token, or raises Refused."""

    def __init__(self, key, name, **options):
        self.__dict__.update({"keep_first": 6 * (name == "CardNumber"), "keep_last": 0, "keep_domain": False} | options)
        name = "card" if name == "CardNumber" else name.lower()
        match name:
            case "card" | "digits":
                parameters = self.keep_first, self.keep_last
            case "email":
                parameters = (int(self.keep_domain),)
            case "mask":
                parameters = (re.sub(r"(?s)\\(.)", lambda m: m[0] if m[1] in "Aa9\\" else m[1], self.mask),)
            case "integer":
                parameters = self.low, self.high
            case "date":
                parameters = self.first, self.last
            case _:
                assert not options, "a format with settings needs a case here, which lists its key's parameters"
                parameters = ()
        fields = [str(field).encode() for field in ("fpe-toolkit format 1", name, *parameters)]
        self.key = hmac.digest(key, b"".join(len(field).to_bytes(8) + field for field in fields), "sha256")[: len(key)]
        self.crypt = getattr(self, f"_{name}")

    @classmethod
    def knows(cls, name):
        return name == "CardNumber" or hasattr(cls, f"_{name.lower()}")

    def encrypt(self, value, tweak=b""):
        if isinstance(value, bytes):
            return self.encrypt(value.decode("utf-8", "surrogateescape"), tweak).encode()
        if isinstance(value, str):
            require(len(value.encode("utf-8", "replace")) <= 100_000)
        return value if value in (None, "") else self.crypt(value, tweak)

    def _permute(self, rank, size, shape, tweak):
        require(size <= 2**100_000)
        if size == 1:
            return rank
        return encrypt_int(self.key, rank, size, len(shape.encode()).to_bytes(4) + shape.encode() + tweak)

    def _slots(self, held, lists, shape, tweak):
        rank = 0
        for choice, choices in zip(held, lists, strict=True):
            rank = rank * len(choices) + choices.index(choice)
        rank, token = self._permute(rank, math.prod(map(len, lists)), shape, tweak), []
        for choices in reversed(lists):
            rank, place = divmod(rank, len(choices))
            token.append(choices[place])
        return token[::-1]

    def _integer(self, value, tweak):
        require(self.low <= value <= self.high)
        return self.low + self._permute(value - self.low, self.high - self.low + 1, "", tweak)

    def _date(self, value, tweak):
        require(self.first <= value <= self.last)
        rank = self._permute((value - self.first).days, (self.last - self.first).days + 1, "", tweak)
        return value.fromordinal(self.first.toordinal() + rank)

    def _middle(self, number, solved, tweak):
        end = len(number) - self.keep_last
        require(end - solved > self.keep_first)
        head, middle, tail = number[: self.keep_first], number[self.keep_first : end - solved], number[end:]
        shape = head + "0" * (len(middle) + solved) + tail
        return head + "".join(self._slots(middle, [digits] * len(middle), shape, tweak)), tail

    def _digits(self, value, tweak):
        require(all(character in digits or character in table().keep for character in value))
        number = re.sub("[^0-9]", "", value)
        return refill(value, "".join(self._middle(number, 0, tweak))) if number else value

    def _card(self, value, tweak):
        number = compact(value, "[0-9]{12,19}")
        require(passes_luhn(number))
        head, tail = self._middle(number, 1, tweak)
        return refill(value, next(filter(passes_luhn, (head + digit + tail for digit in digits))))

    def _ssn(self, value, tweak):
        number = compact(value, "(?!000|666|9)[0-9]{3}(?!00)[0-9]{2}(?!0000)[0-9]{4}")
        lists = [[area for area in range(1, 900) if area != 666], range(1, 100), range(1, 10_000)]
        parts = self._slots([int(number[:3]), int(number[3:5]), int(number[5:])], lists, "", tweak)
        return refill(value, "{:03}{:02}{:04}".format(*parts))

    def _iban(self, value, tweak):
        iban = compact(value, "[A-Za-z]{2}(?!00|01|99)[0-9]{2}[0-9A-Za-z]{11,30}")
        require(passes_mod_97(iban))
        lists = [next(kind for kind in (digits, ascii_uppercase, ascii_lowercase) if c in kind) for c in iban[4:]]
        shape = iban[:2].upper() + "00" + "".join(choices[0].upper() for choices in lists)
        account = "".join(self._slots(iban[4:], lists, shape, tweak))
        return refill(value, next(filter(passes_mod_97, (f"{iban[:2]}{check:02}{account}" for check in range(2, 99)))))

    def _mask(self, value, tweak):
        kinds = {"A": ascii_uppercase, "a": ascii_lowercase, "9": digits}
        lists = [kinds.get(part, part[-1]) for part in re.findall(r"(?s)\\.|.", self.mask)]
        require(len(value) == len(lists) and all(map(str.__contains__, lists, value)))
        return "".join(self._slots(value, lists, "", tweak))

    def _text(self, value, tweak):
        held, lists = cut(value)
        return "".join(self._slots(held, lists, "".join(choices[0] for choices in lists), tweak))

    def _email(self, value, tweak):
        address = re.fullmatch(r"[^@\0- \x7f]+@([^.]+(\.[^.]+)+)", value)
        require(address and all(c in ".-_" or c in table().class_of for c in address[1]))
        end = value.index("@") if self.keep_domain else value.rindex(".")
        held, lists = cut(value[:end])
        require(any(len(choices) > 1 for choices in lists))
        shape = ""
        for choices in lists:
            shape += choices[0] if value[len(shape) + 1] in table().join else choices[0].translate(FOLD)
        return "".join(self._slots(held, lists, shape + value[end:].translate(FOLD), tweak)) + value[end:]


def cut(text):
    """What each slot holds, and its choices. A character that stays is a slot of one choice."""
    t, held, lists, at = table(), [], [], 0
    while at < len(text):
        unit = text[at : at + 2] if text[at : at + 2] in t.class_of else text[at]
        require(unit in t.keep or unit in t.class_of)
        choices = [unit] if unit in t.keep else t.class_of[unit]
        at += len(unit)
        if len(unit) == 1 and unit not in t.keep and unit not in t.join:
            run = takewhile(t.join.__contains__, (text[i] for i in range(at, len(text))))
            if marks := [m for m in run if m in t.compose]:
                alike = [x for x in choices if all((x + m in t.class_of) == (unit + m in t.class_of) for m in marks)]
                require(len(marks) <= 30 and (len(alike) > 1 or len(choices) == 1))
                choices = alike
        held.append(unit)
        lists.append(choices)
    return held, lists


def compact(value, pattern):
    bare = re.sub("[ -]", "", value)
    require(re.fullmatch(pattern, bare))
    return bare


def refill(value, symbols):
    rest = iter(symbols)
    return re.sub("[0-9A-Za-z]", lambda _: next(rest), value)


def passes_luhn(number):
    return sum(sum(divmod(int(digit) * (1 + at % 2), 10)) for at, digit in enumerate(reversed(number))) % 10 == 0


def passes_mod_97(iban):
    return int("".join(str(int(symbol, 36)) for symbol in iban[4:] + iban[:4])) % 97 == 1
