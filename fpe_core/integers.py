"""The limits of `encrypt_int`."""

from .errors import DomainTooSmallError, InvalidValueError
from .params import FF1_MAX_LENGTH, require_int

FEWEST_BITS = 20  # a million values, which is NIST's floor
LARGEST_SORTED = 1024  # a domain up to this size is sorted, and a larger one walked
LARGEST_REMEMBERED = 1 << 17  # up to here a value costs 8 calls of FF1 or more


def check_integer(x: object, domain: object) -> tuple[int, int]:
    number, size = require_int(x, "x"), require_int(domain, "domain")
    if size < 2:
        raise DomainTooSmallError("domain must be at least 2, or there is nothing to change.")
    if (size - 1).bit_length() > FF1_MAX_LENGTH:
        raise InvalidValueError(f"domain is over the limit of 2**{FF1_MAX_LENGTH}. Use an ordinary cipher.")
    if not 0 <= number < size:
        raise InvalidValueError("x must be from 0 to domain - 1. Subtract the lower bound, or widen the domain.")
    return number, size
