"""The pure-Python backend, on pycryptodome's AES."""

from ..csv import Grid, Rows
from ..domain import Domain
from ..modes import Mode
from ..plans.plan import Plan
from .blowfish import Blowfish
from .ciphers import PureCipher
from .formats import PureFormat


class PureBackend:
    name = "pure"
    kernel = "pycryptodome"
    kernels = (kernel,)

    def cipher(self, mode: Mode, key: bytes, domain: Domain, tweak: bytes | None) -> PureCipher:
        return PureCipher(mode, key, domain, tweak)

    def format(self, key: bytes, plan: Plan, tweak: bytes) -> PureFormat:
        return PureFormat(key, plan, tweak)

    def split_csv(self, data: bytes, grid: Grid, at_end: bool) -> Rows:
        return Rows(data, grid, at_end)

    def blowfish(self, key: bytes) -> Blowfish:
        return Blowfish(key)
