"""Every format and cipher that a config can name. The config, the flags, the query engines and the tests read this."""

import datetime
import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, SupportsIndex, TypeVar, get_args

from fpe_core.plans.ranges import Codec
from fpe_core.plans.spellings import DateSpelling, IntegerSpelling

Kind = TypeVar("Kind", bound=type)

REQUIRED = inspect.Parameter.empty  # in place of a default


class Setting(NamedTuple):
    type: type
    default: Any


@dataclass(frozen=True)
class ValueType:
    """What a format's values are, and so how a query engine and a text file hold them."""

    name: str
    arrow_type: str
    sql_type: str
    spelling: Callable[..., Codec] | None = None  # makes their codec for text, from these settings
    spelling_settings: Mapping[str, Setting] = field(default_factory=dict)


TEXT = ValueType("text", "string", "string")
INTEGER = ValueType("integer", "int64", "bigint", IntegerSpelling)
DATE = ValueType("date", "date32", "date", DateSpelling, {"date_format": Setting(str, "%Y-%m-%d")})


@dataclass(frozen=True)
class Entry:
    name: str
    kind: type
    value_type: ValueType
    is_cipher: bool

    @cached_property
    def settings(self) -> dict[str, Setting]:
        """The constructor's arguments, but for the key and the tweak."""
        return {
            name: Setting(_setting_type(parameter), parameter.default)
            for name, parameter in inspect.signature(self.kind).parameters.items()
            if name not in ("key", "tweak")
        }

    @property
    def needs_tweak(self) -> bool:
        return inspect.signature(self.kind).parameters["tweak"].default is None

    @property
    def required(self) -> list[str]:
        return [name for name, setting in self.settings.items() if setting.default is REQUIRED]

    @property
    def is_plain(self) -> bool:
        """It is a format that needs no setting, so a flag can choose it."""
        return not self.is_cipher and not self.required


REGISTRY: dict[str, Entry] = {}


def register(name: str, value_type: ValueType = TEXT, *, is_cipher: bool = False) -> Callable[[Kind], Kind]:
    """Declares a public class. Its name and settings go into users' configs and records, so they never change."""

    def add(kind: Kind) -> Kind:
        kind.__module__ = "fpe" if is_cipher else "fpe.formats"  # pickles must name the public path
        kind._entry = REGISTRY[name] = Entry(name, kind, value_type, is_cipher)  # type: ignore[attr-defined]
        return kind

    return add


def _setting_type(parameter: inspect.Parameter) -> type:
    """The type that a config must give."""
    declared: type = (get_args(parameter.annotation) or (parameter.annotation,))[0]  # X, of X | None
    if declared in (str, int, bool, datetime.date):
        return declared
    return int if declared is SupportsIndex else type(parameter.default)
