"""Runs a cipher over a column."""

import os
from typing import Any, get_args

from fpe_core.columns.batches import Batches
from fpe_core.params import require_int
from fpe_core.seam import AnyDomain, Engine, OnInvalid, Request

from .containers import open_tweaks, open_values


def crypt_column(
    engine: Engine,
    domain: AnyDomain,
    values: Any,
    tweak: Any,
    tweaks: Any,
    on_invalid: OnInvalid,
    threads: int | None,
    decrypt: bool,
) -> Any:
    """Without `tweaks`, `tweak` is already checked."""
    noun = domain.tweaks.noun
    if tweak is not None and tweaks is not None:
        raise TypeError(f"give {noun}= for the whole column or {noun}s= for each row, not both.")
    check_on_invalid(on_invalid)
    thread_limit = _thread_limit(threads)
    parser, column, target, wrap = open_values(values, domain, makes_nulls=on_invalid == "null")
    batches = Batches(column, None if tweaks is None else open_tweaks(tweaks, noun), noun)

    job = engine.start_column(Request(parser, target, decrypt, tweak, on_invalid, thread_limit))
    job.run(batches)
    batches.check_both_ended()
    return wrap(job)


def check_on_invalid(on_invalid: object) -> None:
    if not isinstance(on_invalid, str) or on_invalid not in get_args(OnInvalid):
        raise ValueError("on_invalid must be 'raise', 'null' or 'keep'.")


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _thread_limit(threads: object) -> int:
    if threads is None:
        return available_cores()
    limit = require_int(threads, "threads")
    if limit < 1:
        raise ValueError("threads must be at least 1, or None to use the available cores.")
    return limit
