"""The command's words for a fault, where the library's would name its own classes and arguments."""

from dataclasses import replace
from typing import Any

from fpe_core.faults import WORDINGS, Fault

from .._registry import REGISTRY

_CHANGES: dict[str, dict[str, Any]] = {
    "column of numbers": {"advice": "Use the format integer or date, or export the column as text."},
    "symbol": {"advice": "Keeping separators in place is a job for the formats digits, text and mask."},
    "too few digits": {"advice": "If it lost leading zeros, export the column as text. Otherwise use {instead}."},
    "small domain": {"advice": "To read old data, set allow_small_domain = true."},
    "broken tweak": {"cause": "the tweak is not valid text.", "advice": "Pass --encoding."},
    "null tweak": {
        "cause": "its cell in the tweak column {tweak_column!r} is empty.",
        "advice": "Fill it, or drop the row.",
    },
}
_WORDINGS = {code: wording._replace(**_CHANGES.get(code, {})) for code, wording in WORDINGS.items()}


def word_fault(fault: Fault, tweak_column: str | None) -> str:
    return replace(fault, facts={**fault.facts, "tweak_column": tweak_column}).words(_WORDINGS, _name_format)


def _name_format(class_name: str) -> str:
    return next(f"the format {name}" for name, entry in REGISTRY.items() if entry.kind.__name__ == class_name)
