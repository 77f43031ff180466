"""What the user asked for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from .._config import Config


@dataclass(frozen=True, repr=False, kw_only=True)
class Request:
    command: str  # encrypt, decrypt or rotate
    source: str  # a file, a folder, or - for standard input
    target: str
    key: bytes
    config: Config  # the columns to encrypt; or how tokens were made, and which of them to decrypt
    force: bool = False
    record: str | None = None  # in place of the input's own
    new_key: bytes | None = None
    new_config: Config = field(default_factory=Config)
    settings: Mapping[str, Any] = field(default_factory=dict)  # that flags gave for all columns
    dialect: Mapping[str, Any] = field(default_factory=dict)  # that flags gave, under the names of a record's [csv]
    other_inputs: Sequence[str] = ()  # keys and configs, which the output must not replace

    @property
    def output_key(self) -> bytes:
        return self.new_key or self.key
