"""The right token for any value, under a vector's key and settings."""

from functools import lru_cache
from string import ascii_lowercase, ascii_uppercase, digits

from support import model
from support.format_models import Model
from support.formats import token_or_none
from support.mode_models import MODELS, most_numerals, token_and_tag, token_of

from fpe_core.pure import PureBackend


@lru_cache(16)
def pure_twin(vector):
    return vector.make(PureBackend())


@lru_cache(16)
def model_of(vector):
    return Model(vector.key, vector.subject.kind.__name__, **vector.settings)


def has_model(subject):
    name = subject.kind.__name__
    return name in ("FF1", "FFX", "AuthenticatedVFPE", *MODELS) or Model.knows(name)


def token_for(vector, value, tweak):
    """None if the value is refused. AuthenticatedVFPE gives the tag too."""
    if not has_model(vector.subject):
        return pure_twin(vector).encrypt_many([value], tweak, on_invalid="null")[0]
    if not vector.subject.entry.is_cipher:
        return token_or_none(model_of(vector), value, tweak)
    if isinstance(value, bytes):
        token = token_for(vector, value.decode("utf-8", "surrogateescape"), tweak)
        return token and token.encode()
    return cipher_token(vector, value, tweak)


def cipher_token(vector, value, tweak):
    mode, settings = vector.subject.kind.__name__, dict(vector.settings)
    symbols = digits + ascii_uppercase if mode == "FFX" else digits + ascii_lowercase + ascii_uppercase
    alphabet = settings.pop("alphabet", symbols[: settings.pop("radix", 10)])
    fewest_values = 100 if settings.pop("allow_small_domain", False) else 10**6
    is_short = len(value) < 2 or len(alphabet) ** len(value) < fewest_values
    is_long = mode.startswith("FF3") and len(value) > 2 * most_numerals(len(alphabet), 96)
    if not value or (is_short and "VFPE" not in mode) or is_long or any(symbol not in alphabet for symbol in value):
        return None
    if mode in ("FF1", "FFX"):
        return model(value, tweak, alphabet, vector.key)
    if mode == "AuthenticatedVFPE":
        return token_and_tag(vector.key, alphabet, tweak, value, vector.associated_data, **settings)
    return token_of(mode, vector.key, alphabet, tweak, value, **settings)
