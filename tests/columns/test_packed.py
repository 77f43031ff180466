"""Values of one size that lie end to end go from the column to the result with no list of rows."""

import pyarrow as pa
import pytest
from support import KEY, alphabet_of, model, random_text

import fpe
from fpe_core.pure import PureBackend


@pytest.mark.parametrize("radix", [2, 10, 13, 14, 16, 17, 62])
def test_each_short_length_matches_the_model(kernel, rng, radix):
    alphabet = alphabet_of(radix)
    cipher = fpe.FF1(KEY, alphabet, allow_small_domain=True)
    for length in range(cipher.min_length, 18):
        extremes = [alphabet[0] * length, alphabet[-1] * length]
        values = extremes + list(map(cipher.decrypt, extremes))
        values += [random_text(rng, length, alphabet) for _ in range(rng.randrange(14))]
        tokens = [model(value, alphabet=alphabet) for value in values]
        assert cipher.encrypt_many(pa.array(values)).to_pylist() == tokens
        assert cipher.decrypt_many(pa.array(tokens)).to_pylist() == values


@pytest.mark.parametrize("arrow_type", [pa.string(), pa.string_view(), pa.binary(13)], ids=str)
@pytest.mark.parametrize("mode", ["FF1", "FF3"])
@pytest.mark.parametrize("rows", [256, 257, 2048 + 513])
def test_tiles_keep_their_rows_and_tweaks_in_order(kernel, monkeypatch, rng, mode, arrow_type, rows):
    cipher, tweaks = getattr(fpe, mode)(KEY), [rng.randbytes(8) for _ in range(rows)]
    values = [random_text(rng, 13) for _ in range(rows)]
    monkeypatch.setattr("fpe_core.backend", PureBackend())
    tokens = getattr(fpe, mode)(KEY).encrypt_many(values, tweaks=tweaks)
    assert cipher.encrypt_many(pa.array(values, arrow_type), tweaks=tweaks) == pa.array(tokens, arrow_type)
    values[-1], tokens[-1] = "123456789012x", None
    result = cipher.encrypt_many(pa.array(values, arrow_type), tweaks=tweaks, on_invalid="null")
    assert result == pa.array(tokens, arrow_type)


def test_integer_tweaks_of_every_length_are_their_decimal_text(native):
    numbers = [sign * (10**power + step) for power in range(19) for step in (-1, 0, 1) for sign in (1, -1)]
    for tweaks in pa.array([*numbers, -(2**63), 2**63 - 1]), pa.array([10**19, 2**64 - 1], pa.uint64()):
        tokens = fpe.FF1(KEY).encrypt_many(["123456"] * len(tweaks), tweaks=tweaks)
        assert tokens == [model("123456", b"%d" % tweak) for tweak in tweaks.to_pylist()]
