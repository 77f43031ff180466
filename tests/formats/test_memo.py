"""A column of short values does not repeat its work."""

from datetime import date

import pyarrow as pa
import pytest
from support import KEY
from support.format_models import Model
from support.formats import BIRTHS

import fpe_core
from fpe import formats
from fpe_core._native import blocks_counted, counting_backend
from fpe_core.pure import integers

SHORT = {
    "sorted": (lambda: formats.Text(KEY), ["Li", "Wu", "7"]),
    "walked": (lambda: formats.Text(KEY), ["Bob", "Ann"]),
    "dates": (lambda: formats.Date(KEY, **BIRTHS), [date(1984, 2, 29), date(2001, 1, 1)]),
    "largest remembered": (lambda: formats.Integer(KEY, 1, 2**17), [1, 2**17]),
}
every_short = pytest.mark.parametrize(("make", "values"), SHORT.values(), ids=SHORT)


def blocks_of(crypt, column, **options):
    before = blocks_counted()
    crypt(column, threads=1, **options)
    return blocks_counted() - before


@every_short
@pytest.mark.parametrize("container", [list, pa.array])
@pytest.mark.parametrize("method", ["encrypt_many", "decrypt_many"])
def test_a_repeat_costs_no_more_than_the_mac_of_its_tweak(monkeypatch, make, values, container, method):
    """That is one block here, and a call of FF1 is ten. Another tweak than the format's own keeps out its table."""
    monkeypatch.setattr(fpe_core, "backend", counting_backend())
    crypt, tweaks = getattr(make(), method), list(range(len(values)))
    once = blocks_of(crypt, container(values), tweak=b"x")
    assert 10 < once <= blocks_of(crypt, container(values * 20_000), tweak=b"x") <= once + 20_000 * len(values)
    once = blocks_of(crypt, container(values), tweaks=tweaks)
    assert 10 < once <= blocks_of(crypt, container(values * 3000), tweaks=tweaks * 3000) <= once + 3000 * len(values)


@every_short
@pytest.mark.parametrize("backend", ["pure"], indirect=True)
def test_repeats_cost_the_pure_backend_no_more_calls(backend, monkeypatch, make, values):
    counts, crypt_halves = [], integers.FF1.crypt_halves

    def counting(self, halves, *arguments):
        counts.append(len(halves[0]))
        crypt_halves(self, halves, *arguments)

    monkeypatch.setattr(integers.FF1, "crypt_halves", counting)
    make().encrypt_many(values)
    once = sum(counts)
    make().encrypt_many(values * 1200)
    assert 0 < once == sum(counts) - once


def test_equal_ranks_of_other_shapes_and_tweaks_are_not_confused(backend):
    format, values = formats.Text(KEY), ["a", "A", "0", "a.", ".a", "aa", "aaa", "Aaa", "aaa."] * 4
    tweaks = [b"", b".", b"a", b""] * 9
    assert format.encrypt_many(values, tweaks=tweaks) == list(map(format.encrypt, values, tweaks))


@pytest.mark.parametrize(
    ("size", "rows", "padding"),
    [(2**17, 270_000, 0), (1024, 4200, 0), (2**17, 6000, 2000)],
    ids=["rows", "tables", "long tweaks"],
)
def test_tokens_stay_right_when_the_memo_overflows(native, rng, size, rows, padding):
    format = formats.Integer(KEY, 0, size - 1)
    thrice = [row // 3 for row in range(3 * rows)]  # or the memo would be set aside
    order = pa.array([*thrice, *range(500), *range(rows - 500, rows)])
    values = pa.array(rng.choices(range(size), k=rows)).take(order)
    tweaks = pa.array([b"%d" % row + bytes(padding) for row in range(rows)]).take(order)
    tokens = format.encrypt_many(values, tweaks=tweaks, threads=1)
    for at in range(0, len(values), rows // 2):  # each part fits the memo
        part = slice(at, at + rows // 2)
        assert format.decrypt_many(tokens[part], tweaks=tweaks[part]) == values[part]


@pytest.mark.parametrize("backend", ["pure"], indirect=True)
def test_tokens_stay_right_when_the_pure_memo_overflows(backend, monkeypatch):
    monkeypatch.setattr(integers.Memo, "_ROOM", 1000)
    format, values = formats.Text(KEY), ["a", "7", "Ab17", "B", "a.", "12345"]
    tweaks = [bytes(6000 + row) for row in range(len(values))]  # so that few rows are settled at a time
    assert format.encrypt_many(values * 3, tweaks=tweaks * 3) == list(map(format.encrypt, values, tweaks)) * 3


@pytest.mark.parametrize("size", [1024, 2**17])
def test_a_range_keeps_a_table_for_its_own_tweak_alone(monkeypatch, size):
    monkeypatch.setattr(fpe_core, "backend", counting_backend())
    format, model = formats.Integer(KEY, 0, size - 1, tweak=b"own"), Model(KEY, "Integer", low=0, high=size - 1)
    for _ in range(size // 32):
        format.encrypt(5)
    before = blocks_counted()
    token = model.encrypt(size - 1, b"own")
    assert (format.encrypt(size - 1), format.decrypt(token, b"own")) == (token, size - 1)
    assert format.decrypt_many(pa.array([token])).to_pylist() == [size - 1]
    assert blocks_counted() == before
    assert format.encrypt(7, b"other") == format.encrypt_many([7], b"other")[0] == model.encrypt(7, b"other")


def test_a_few_values_do_not_pay_for_a_table(monkeypatch):
    monkeypatch.setattr(fpe_core, "backend", counting_backend())
    assert blocks_of(formats.Date(KEY, **BIRTHS).encrypt_many, [date(1984, 2, 29), date(2001, 1, 1)]) < 5000
