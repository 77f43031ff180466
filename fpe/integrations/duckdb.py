"""Vectorised SQL functions for DuckDB."""

import warnings
from collections.abc import Callable
from typing import Any

from fpe_core.seam import OnInvalid

from .._columns import check_on_invalid
from .._extras import import_extra
from .._keyed import Tweakable
from ._batches import check_cipher, crypt_arrow_batch, token_type

__all__ = ["register"]

import_extra("duckdb", "duckdb")
import_extra("pyarrow", "duckdb")

# By the extension type that arrow_lossless_conversion gives an SQL type whose bytes it changes.
_WARNINGS = {
    "arrow.uuid": (
        "a UUID {role} is its 16 bytes while arrow_lossless_conversion is on, and its text while that is off, and the "
        "two give different tokens. Write {role}::VARCHAR for tokens made with the setting off, or {role}::BLOB for "
        "tokens made with it on."
    ),
    "arrow.bool8": (
        "a BOOLEAN {role} is 0 or 1 while arrow_lossless_conversion is on, and is refused while that is off. "
        "Write {role}::TINYINT, which gives the same tokens with the setting on or off."
    ),
}


def register(connection: Any, name: str, cipher: Tweakable[Any], *, on_invalid: OnInvalid = "raise") -> None:
    """Add `<name>_encrypt(value[, tweak])` and `<name>_decrypt(value[, tweak])` to a connection.

    They give VARCHAR, or BIGINT for formats.Integer and DATE for formats.Date. The key stays in Python.
    """
    check_on_invalid(on_invalid)
    result_type = token_type(check_cipher(cipher)).sql_type
    for direction in ("encrypt", "decrypt"):
        connection.create_function(
            f"{name}_{direction}",
            _function(f"{name}_{direction}", cipher, on_invalid, direction == "decrypt"),
            None,  # any types, so that DuckDB casts no number to text unasked
            result_type,
            type="arrow",
            null_handling="special",  # or a null tweak would turn its value into a null
            side_effects=True,  # or a plan would show the results for constants
        )


def _function(name: str, cipher: Tweakable[Any], on_invalid: OnInvalid, decrypt: bool) -> Callable[..., Any]:
    def crypt(*columns):  # type: ignore[no-untyped-def]  # noqa: ANN002, ANN202 (DuckDB reads annotations as SQL types)
        if len(columns) not in (1, 2):
            raise TypeError("the function takes a value, and optionally a tweak.")
        for role, column in zip(("value", "tweak"), columns, strict=False):
            _check_type(name, role, column.type)
        return crypt_arrow_batch(cipher, columns[0], columns[1] if len(columns) > 1 else None, on_invalid, decrypt)

    return crypt


def _check_type(name: str, role: str, arrow_type: Any) -> None:
    extension = getattr(arrow_type, "extension_name", "")
    if extension in _WARNINGS:
        warnings.warn(f"{name}: {_WARNINGS[extension].format(role=role)}", stacklevel=3)
    elif extension == "arrow.opaque":
        advice = "Cast it to VARCHAR."
        if arrow_type.type_name == "bit":  # no cast gives the bytes that it has with the setting off
            advice += " For tokens made from a BIT with no cast, turn arrow_lossless_conversion off instead."
        raise TypeError(f"this SQL type, like BIGNUM and BIT, arrives as DuckDB's own bytes. {advice}")
