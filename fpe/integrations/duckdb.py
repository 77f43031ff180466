"""Vectorised SQL functions for DuckDB."""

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


def register(connection: Any, name: str, cipher: Tweakable[Any], *, on_invalid: OnInvalid = "raise") -> None:
    """Add `<name>_encrypt(value[, tweak])` and `<name>_decrypt(value[, tweak])` to a connection.

    They give VARCHAR, or BIGINT for formats.Integer and DATE for formats.Date. The key stays in Python.
    """
    check_on_invalid(on_invalid)
    result_type = token_type(check_cipher(cipher)).sql_type
    for direction in ("encrypt", "decrypt"):
        connection.create_function(
            f"{name}_{direction}",
            _function(cipher, on_invalid, direction == "decrypt"),
            None,  # any types, so that DuckDB casts no number to text unasked
            result_type,
            type="arrow",
            null_handling="special",  # or a null tweak would turn its value into a null
            side_effects=True,  # or a plan would show the results for constants
        )


def _function(cipher: Tweakable[Any], on_invalid: OnInvalid, decrypt: bool) -> Callable[..., Any]:
    def crypt(*columns):  # type: ignore[no-untyped-def]  # noqa: ANN002, ANN202 (DuckDB reads annotations as SQL types)
        if len(columns) not in (1, 2):
            raise TypeError("the function takes a value, and optionally a tweak.")
        if any(getattr(column.type, "extension_name", "") == "arrow.opaque" for column in columns):
            raise TypeError("this SQL type, like BIGNUM and BIT, arrives as DuckDB's own bytes. Cast it to VARCHAR.")
        return crypt_arrow_batch(cipher, columns[0], columns[1] if len(columns) > 1 else None, on_invalid, decrypt)

    return crypt
