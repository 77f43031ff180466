"""Arrow-vectorised column functions for PySpark."""

from collections.abc import Callable
from typing import Any, TypeAlias

from fpe_core.seam import OnInvalid

from .._columns import check_on_invalid
from .._extras import import_extra
from .._keyed import Tweakable
from .._registry import REGISTRY
from ._batches import check_cipher, crypt_arrow_batch, token_type

__all__ = ["decrypt", "encrypt"]

_arrow = import_extra("pyarrow", "spark")
_functions = import_extra("pyspark.sql.functions", "spark")

_Source: TypeAlias = Tweakable[Any] | Callable[[], Tweakable[Any]]
_SQL_TYPES = list(dict.fromkeys(entry.value_type.sql_type for entry in REGISTRY.values()))


def encrypt(
    column: Any, cipher: _Source, *, tweaks: Any = None, on_invalid: OnInvalid = "raise", data_type: str | None = None
) -> Any:
    """A Column of tokens. `column` and `tweaks` are each a name or a Column.

    Args:
        cipher: A cipher or format, whose key then travels with the job. Or a function that builds
            one, which is called on the executors, once a task, and never on the driver.
        data_type: With a function that builds formats.Integer or formats.Date: "bigint" or "date".
    """
    return _column(column, cipher, tweaks, on_invalid, data_type, decrypt=False)


def decrypt(
    column: Any, cipher: _Source, *, tweaks: Any = None, on_invalid: OnInvalid = "raise", data_type: str | None = None
) -> Any:
    """Reverse `encrypt`."""
    return _column(column, cipher, tweaks, on_invalid, data_type, decrypt=True)


def _column(
    column: Any, source: _Source, tweaks: Any, on_invalid: OnInvalid, data_type: str | None, decrypt: bool
) -> Any:
    check_on_invalid(on_invalid)
    if data_type not in (None, *_SQL_TYPES):
        raise ValueError(f"data_type must be one of {', '.join(map(repr, _SQL_TYPES))}.")
    if callable(source):
        declared = data_type or "string"
    else:
        declared = _require_type(source, data_type or token_type(check_cipher(source)).sql_type)

    built: list[Tweakable[Any]] = []  # each task unpickles an empty one

    # Not an iterator function, since Spark gives each of those a Python process of its own.
    def crypt(*columns: Any) -> Any:
        if not built:
            cipher = source() if callable(source) else source
            _require_type(cipher, declared)
            built.append(cipher)
        return crypt_arrow_batch(built[0], columns[0], columns[1] if len(columns) > 1 else None, on_invalid, decrypt)

    # Spark reads these to learn how to call it.
    crypt.__name__ = "fpe_decrypt" if decrypt else "fpe_encrypt"
    crypt.__annotations__ = {"columns": _arrow.Array, "return": _arrow.Array}
    inputs = [column] if tweaks is None else [column, tweaks]
    return _functions.arrow_udf(crypt, declared)(*inputs)


def _require_type(cipher: Tweakable[Any], declared: str) -> str:
    actual = token_type(check_cipher(cipher)).sql_type
    if actual != declared:
        raise TypeError(f"this cipher's tokens are of type {actual}, not {declared}. Pass data_type={actual!r}.")
    return declared
