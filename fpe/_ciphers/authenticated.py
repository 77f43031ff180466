"""VFPE with a detached tag: encrypt, then MAC."""

import hmac
from typing import AnyStr

from fpe_core.domain import Domain, wrong_value_type
from fpe_core.errors import AuthenticationError, InvalidAlphabetError
from fpe_core.modes import Mode
from fpe_core.params import Bytes, require_bytes

from .._keys import join_fields
from .vfpe import Stream

_VERSION = "fpe-toolkit authenticated vfpe 1"


class AuthenticatedVFPE(Stream):
    """VFPE with a 32-byte HMAC-SHA-256 tag, stored beside the ciphertext, that detects any change.

    The arguments are VFPE's, and a nonce must still never repeat under one key.
    """

    __module__ = "fpe"
    __slots__ = ("_parameters", "_tag_key")

    _parameters: bytes
    _tag_key: bytes

    def encrypt(self, value: AnyStr, nonce: Bytes, associated_data: Bytes = b"") -> tuple[AnyStr, bytes]:
        """Return the ciphertext and its tag. `associated_data`, such as a row's id, is bound but not encrypted."""
        nonce = self._domain.tweaks.check(nonce)
        ciphertext = self._engine.crypt(value, nonce, False)
        return ciphertext, self._tag(ciphertext, nonce, associated_data)

    def decrypt(self, value: AnyStr, nonce: Bytes, tag: Bytes, associated_data: Bytes = b"") -> AnyStr:
        """Reverse `encrypt`, or raise AuthenticationError if anything differs from what it gave and took."""
        nonce = bytes(require_bytes(nonce, "nonce"))
        if not hmac.compare_digest(self._tag(value, nonce, associated_data), bytes(require_bytes(tag, "tag"))):
            raise AuthenticationError(
                "the tag does not match, so nothing was decrypted. The ciphertext, nonce, tag, associated data, "
                "key or parameters differ from those at encryption."
            )
        return self._engine.crypt(value, nonce, True)

    def _keystream_key(self, key: bytes, mode: Mode, domain: Domain) -> bytes:
        if domain.alphabet is None:
            raise InvalidAlphabetError(f"radix {domain.radix} has no default alphabet. Give the cipher an alphabet.")
        # HMAC pads a key with zeros, so it cannot tell its size.
        parameters = join_fields(mode.block_cipher.name, domain.alphabet, mode.block_numerals, len(key))
        tag_key = hmac.digest(key, join_fields(_VERSION, "tag", parameters), "sha512")[:32]
        self._set_once(_parameters=parameters, _tag_key=tag_key)
        return hmac.digest(key, join_fields(_VERSION, "keystream", parameters), "sha512")[: len(key)]

    def _tag(self, ciphertext: object, nonce: bytes, associated_data: Bytes) -> bytes:
        if not isinstance(ciphertext, str | bytes):
            raise wrong_value_type(ciphertext).error()
        data = bytes(require_bytes(associated_data, "associated_data"))
        return hmac.digest(self._tag_key, join_fields(self._parameters, nonce, data, ciphertext), "sha256")
