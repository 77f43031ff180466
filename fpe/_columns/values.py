from collections.abc import Callable
from typing import Any, NamedTuple

from fpe_core.columns.batches import Column
from fpe_core.seam import ColumnJob, Parser, Target


class Values(NamedTuple):
    """A column, ready for a job."""

    parser: Parser
    column: Column
    target: Target
    wrap: Callable[[ColumnJob], Any]  # makes the caller's result from the finished job
