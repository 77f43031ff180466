"""Searches a child process's memory for secrets that it has finished with."""

import struct
import subprocess
import sys
from pathlib import Path

import pytest
from support import KEY

pytestmark = [pytest.mark.measures_memory, pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")]

LAST_ROUND_KEY = bytes.fromhex("d014f9a8c9ee2589e13f0cc8b6630ca6")  # FIPS 197, appendix A.1
DIGITS = "31415926535897932384626433832795028841971693993751"
NUMERALS = struct.pack("50H", *map(int, DIGITS))
CHILD = f"""
import fpe, sys
cipher, value = fpe.FF1({KEY!r}), {DIGITS!r} * 100
cipher.decrypt(cipher.encrypt(value))
cipher.decrypt_many(cipher.encrypt_many([value] * 3))
fpe.compat.fastfpe.ff1.encrypt({KEY.hex()!r}, "", "0123456789", "123456")
control = bytearray(5000)
control[:100:2] = map(int, value[:50])
input("in use\\n")
control[:100] = bytes(100)
del cipher
input("freed\\n")
"""


def heap_of(process):
    """All that it can write, but for the stack, where a compiler may spill a register."""
    with open(f"/proc/{process.pid}/mem", "rb", buffering=0) as memory:
        for line in Path(f"/proc/{process.pid}/maps").read_text().splitlines():
            if line.split()[1].startswith("rw") and "[stack]" not in line:
                start, end = (int(address, 16) for address in line.split()[0].split("-"))
                memory.seek(start)
                yield memory.read(end - start)


def test_a_key_schedule_and_scratch_buffers_are_wiped_when_freed():
    command = [sys.executable, "-c", "import fpe.compat.fastfpe" + CHILD]
    found = {}
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1) as child:
        for stage in child.stdout:
            heap = b"".join(heap_of(child))
            found[stage.strip()] = heap.count(LAST_ROUND_KEY), heap.count(NUMERALS)
            child.stdin.write("\n")
    assert found == {"in use": (1, 1), "freed": (0, 0)}
