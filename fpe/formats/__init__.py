"""Valid tokens for real data. One key serves every format, and each has a cipher's four methods."""

from ._fields import IBAN, SSN, CardNumber, Digits, Mask
from ._ranges import Date, Integer
from ._text import Email, Text

__all__ = ["IBAN", "SSN", "CardNumber", "Date", "Digits", "Email", "Integer", "Mask", "Text"]
