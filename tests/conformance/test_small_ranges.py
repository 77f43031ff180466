"""A small range may keep a table for its own tweak once it is busy. No token shows whether it has."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache

import numpy as np
import pyarrow as pa

from .reference import token_for
from .rows import STEPS, is_fastest
from .subjects import every

REACH = 2**17 + 1  # the widest range that may have a table, and one more

every_range = every(lambda subject: subject.value_type in STEPS)


def is_small(vector):
    far = []
    for sign in (-1, 1):
        with suppress(OverflowError):
            far.append(vector.value + sign * REACH * STEPS[type(vector.value)])
    return all(token_for(vector, value, b"") is None for value in far)


@cache
def whole_domains(subject):
    """Vectors of small ranges, each with all of its values in order."""
    domains = []
    for vector in {tuple(vector.settings.items()): vector for vector in subject.vectors}.values():
        if vector.arrow_type in (pa.int64(), pa.date32()) and is_small(vector):
            width = pa.int32() if vector.arrow_type == pa.date32() else pa.int64()
            middle, limits = pa.scalar(vector.value).cast(width).as_py(), np.iinfo(str(width))
            numbers = range(max(middle - REACH, limits.min), min(middle + REACH, limits.max) + 1)
            around = pa.array(numbers, width).cast(vector.arrow_type)
            domains.append((vector, around.filter(vector.make().encrypt_many(around, on_invalid="null").is_valid())))
    assert domains
    return domains


@cache
def some_tokens(vector, tweak, values):
    return [token_for(vector, value, tweak) for value in values]


def assert_permutes(vector, tweak, values, tokens):
    places = [0, len(values) - 1, *(range(1, len(values), len(values) // 8) if len(values) > 20_000 else [])]
    assert tokens.sort() == values, vector
    assert tokens.take(places).to_pylist() == some_tokens(vector, tweak, tuple(values.take(places).to_pylist())), vector


@every_range
def test_a_busy_format_gives_the_tokens_that_a_fresh_one_does(kernel, subject):
    for vector, values in whole_domains(subject):
        if len(values) > 1024 and not is_fastest(kernel):  # a million calls of FF1
            continue
        format, other = vector.make(), vector.tweak + b"other"
        tokens = format.encrypt_many(values)
        assert_permutes(vector, vector.tweak, values, tokens)
        assert vector.make(tweak=other).encrypt_many(values, vector.tweak) == tokens, vector
        repeats = 1 + 2 * REACH // len(values)
        many_values, many_tokens = (pa.concat_arrays([column] * min(repeats, 300)) for column in (values, tokens))
        assert format.encrypt_many(many_values) == many_tokens, vector
        assert format.decrypt_many(many_tokens) == many_values, vector
        assert format.encrypt_many([None, *values[:20].to_pylist()]) == [None, *tokens[:20].to_pylist()], vector
        vector.assert_given_by(format)

        (token,) = some_tokens(vector, other, (vector.value,))
        assert (format.encrypt(vector.value, other), format.decrypt(token, other)) == (token, vector.value), vector
        assert format.encrypt_many([vector.value] * 40, other) == [token] * 40, vector
        mixed = format.encrypt_many([vector.value] * 40, tweaks=[other, vector.tweak] * 20)
        assert mixed == [token, vector.token] * 20, vector


@every_range
def test_a_busy_format_still_refuses_what_is_outside_its_bounds(native, subject):
    tried = 0
    for vector, values in whole_domains(subject):
        outside = [other.value for other in subject.refusals if other.settings == vector.settings]
        if outside:
            format, tried = vector.make(), tried + 1
            format.encrypt_many(pa.concat_arrays([values] * 4))
            for make in (list, pa.array):
                for crypt, given, expected in [
                    (format.encrypt_many, vector.value, vector.token),
                    (format.decrypt_many, vector.token, vector.value),
                ]:
                    result = pa.array(crypt(make([given, *outside] * 20), on_invalid="null")).to_pylist()
                    assert result == [expected, *[None] * len(outside)] * 20, vector
    assert tried


@every_range
def test_threads_that_make_a_format_busy_together_get_the_same_tokens(native, subject):
    for vector, values in whole_domains(subject)[::2]:
        tokens, format = vector.make(tweak=b"other").encrypt_many(values, vector.tweak), vector.make()
        assert_permutes(vector, vector.tweak, values, tokens)

        def work(turn, format=format, vector=vector, pair=(values, tokens)):
            crypt, given, expected = (format.decrypt_many, *pair[::-1]) if turn % 2 else (format.encrypt_many, *pair)
            vector.assert_given_by(format)
            return crypt(given, threads=2) == expected

        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(work, range(6))) == [True] * 6, vector
