import sys

import pytest
from support import run_python

pytestmark = [pytest.mark.measures_memory, pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")]

MIB = 1 << 20

# Not getrusage, whose peak a child inherits from its parent.
MEASURE = """
import itertools, re, sys
import fpe, numpy as np, pyarrow as pa

def status(name):
    with open("/proc/self/status") as file:
        return 1024 * int(re.search(name + r":\\s*(\\d+)", file.read())[1])

def strings():
    buffers = np.arange(0, 16 * rows + 1, 16, np.int32), np.full(rows, card.encode())
    return pa.Array.from_buffers(pa.string(), rows, [None, *map(pa.py_buffer, buffers)])

rows, card, cipher = {rows}, "4111111111111111", fpe.{cipher}
values, tweaks = {values}, {tweaks}
before = status("VmRSS")
tokens = cipher.encrypt_many(values, tweaks=tweaks, threads=2)
extra = status("VmHWM") - before
size = sys.getsizeof(tokens) + 80 * rows if isinstance(tokens, list) else tokens.nbytes
print(len(tokens), extra - size)
"""
# Each is so large that holding one more copy of its values or tweaks would be over the bound.
JOBS = {
    "Arrow": (6_000_000, "strings()", "None"),
    "Arrow with integer tweaks": (6_000_000, "strings()", "np.arange(rows)"),
    "dictionary": (6_000_000, "pa.DictionaryArray.from_arrays(np.zeros(rows, np.int8), [card])", "None"),
    "NumPy": (6_000_000, "np.full(rows, card.encode())", "None"),
    "generator": (1_000_000, "(f'{row:016}' for row in range(rows))", "None"),
    "one long bytes tweak": (1_000, "[card] * rows", "[bytes(100_000)] * rows"),
    "one long text tweak": (1_000, "[card] * rows", "['é' * 50_000] * rows"),
}


FORMAT_JOBS = {
    "cards that never repeat": ("CardNumber(bytes(16), 6, 4)", "strings()"),
    "text": ("Text(bytes(16))", "strings()"),
    "a small range": ("Integer(bytes(16), 0, 2**17 - 1)", "np.arange(rows) % 2**17"),
}


@pytest.mark.parametrize(("rows", "values", "tweaks"), JOBS.values(), ids=JOBS)
def test_memory_beyond_the_output_is_bounded(rows, values, tweaks):
    assert_bounded("FF1(bytes(16))", rows, values, tweaks)


@pytest.mark.parametrize(("format", "values"), FORMAT_JOBS.values(), ids=FORMAT_JOBS)
def test_a_formats_memory_beyond_the_output_is_bounded(format, values):
    assert_bounded(f"formats.{format}", 6_000_000, values, "np.arange(rows)")


def assert_bounded(cipher, rows, values, tweaks):
    result = run_python(MEASURE.format(cipher=cipher, rows=rows, values=values, tweaks=tweaks), FPE_BACKEND="native")
    assert result.returncode == 0, result.stderr
    length, extra = map(int, result.stdout.split())
    assert length == rows
    assert extra < 40 * MIB
