"""What every cipher and format has in common."""

from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar, Generic, NoReturn, Self, TypeVar

from fpe_core.seam import AnyDomain, Engine, OnInvalid

from ._columns import crypt_column
from ._registry import Entry

Tweak = TypeVar("Tweak")  # what a cipher takes as one

_IMMUTABLE = "a cipher is immutable. Make a new one instead."


class Keyed:
    """Immutable, so that threads may share it. Its pickle holds the key."""

    __slots__ = ("__weakref__", "_key", "_options")

    _key: bytes
    _options: dict[str, Any]  # the constructor's other arguments

    def __reduce__(self) -> tuple[Callable[..., Self], tuple[bytes]]:
        # Only the public constructor and its arguments, so that every later release can load it.
        return partial(type(self), **self._options), (self._key,)

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(_IMMUTABLE)

    def __delattr__(self, name: str) -> NoReturn:
        raise AttributeError(_IMMUTABLE)

    def _set_once(self, **fields: object) -> None:
        if hasattr(self, "_key"):
            raise AttributeError(_IMMUTABLE)
        for name, value in fields.items():
            object.__setattr__(self, name, value)


class Tweakable(Keyed, Generic[Tweak]):
    """Encrypts columns under a tweak of its own, or the caller's."""

    __slots__ = ("_domain", "_engine")

    _entry: ClassVar[Entry]
    _domain: AnyDomain
    _engine: Engine

    def encrypt_many(
        self,
        values: Any,
        tweak: Tweak | None = None,
        *,
        tweaks: Any = None,
        on_invalid: OnInvalid = "raise",
        threads: int | None = None,
    ) -> Any:
        """Encrypt a column, far faster than a loop. Nulls stay null.

        Args:
            values: A NumPy, Arrow, pandas or Polars column, which gives the same kind back, or any
                other iterable, which gives a list.
            tweak: One tweak for every row, in place of the cipher's own.
            tweaks: A column with a tweak for each row: binary, text (as UTF-8) or integers (as
                decimal text). Excludes `tweak`.
            on_invalid: For a value outside the domain, "raise" at the first, make it "null", or
                "keep" it as it is, in clear. A bad tweak or a wrong type always raises.
            threads: The most threads to use. By default, as many as there are cores.
        """
        shared = self._tweak_for(tweak) if tweaks is None else tweak
        return crypt_column(self._engine, self._domain, values, shared, tweaks, on_invalid, threads, decrypt=False)

    def decrypt_many(
        self,
        values: Any,
        tweak: Tweak | None = None,
        *,
        tweaks: Any = None,
        on_invalid: OnInvalid = "raise",
        threads: int | None = None,
    ) -> Any:
        """Reverse `encrypt_many`."""
        shared = self._tweak_for(tweak) if tweaks is None else tweak
        return crypt_column(self._engine, self._domain, values, shared, tweaks, on_invalid, threads, decrypt=True)

    def _tweak_for(self, tweak: object) -> bytes:
        return self._domain.tweaks.check(self._options["tweak"] if tweak is None else tweak)
