"""Polars' Series, through Arrow."""

import sys
from collections.abc import Callable
from typing import Any


def unwrap(series: Any) -> tuple[Any, Callable[[Any], Any]]:
    polars = sys.modules["polars"]
    if series.dtype == polars.Object:  # Arrow would see their addresses
        raise TypeError("a Polars column of objects is not supported. Pass its .to_list().")
    if series.dtype not in (polars.Categorical, polars.Enum):
        return series, lambda result: polars.Series(result).alias(series.name)
    # Categories of its own: the shared ones also hold the plaintext.
    fresh = polars.Categorical(polars.Categories.random())
    return series.cast(polars.String), lambda result: polars.Series(result).alias(series.name).cast(fresh)
