import hmac
from dataclasses import replace
from typing import Self

import fpe_core
from fpe_core.block_ciphers import AES
from fpe_core.params import Bytes
from fpe_core.plans.plan import Plan
from fpe_core.plans.ranges import Codec, RangePlan
from fpe_core.seam import Value

from .._keyed import Tweakable
from .._keys import join_fields

_VERSION = "fpe-toolkit format 1"


class Format(Tweakable[Bytes]):
    """A permutation of the valid values, on FF1 under a key of its own. Deterministic and unauthenticated."""

    __slots__ = ()

    def encrypt(self, value: Value, tweak: Bytes | None = None) -> Value:
        """Encrypt one value to a valid one of its type. `tweak` replaces the format's own."""
        return self._engine.crypt(value, tweak, False)

    def decrypt(self, value: Value, tweak: Bytes | None = None) -> Value:
        """Reverse `encrypt`."""
        return self._engine.crypt(value, tweak, True)

    def __repr__(self) -> str:
        return f"<fpe.formats.{type(self).__name__} with AES-{8 * len(self._key)}>"

    def _with_codec(self, codec: Codec) -> Self:
        """The same range under the same key, for columns whose cells this codec reads."""
        twin, plan = object.__new__(type(self)), self._domain
        assert isinstance(plan, RangePlan)
        twin._set_once(_key=self._key, _options=self._options, _domain=replace(plan, codec=codec), _engine=self._engine)
        return twin

    def _set_up(self, key: object, tweak: object, plan: Plan, **options: object) -> None:
        """The options are the constructor's arguments, for a pickle."""
        checked_key, checked_tweak = AES.check_key(key), plan.tweaks.check(tweak)
        own_key = hmac.digest(checked_key, join_fields(_VERSION, *plan.identity), "sha256")
        self._set_once(
            _key=checked_key,
            _options={**options, "tweak": checked_tweak},
            _domain=plan,
            _engine=fpe_core.backend.format(own_key[: len(checked_key)], plan, checked_tweak),
        )
