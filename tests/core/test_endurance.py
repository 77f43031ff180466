import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import KEY, model, random_values, run_python

import fpe

MANY_CALLS = """
import fpe, nanoarrow
from fpe.compat.fastfpe import ff1

key = bytes(16)
cipher, text, stream = fpe.FF1(key), fpe.formats.Text(key), fpe.VFPE(key)
column, bad_column = (nanoarrow.c_array([value, None], nanoarrow.string()) for value in ("123456", "12345x"))
often = [
    lambda: cipher.encrypt("1234567890"),
    lambda: cipher.decrypt("7" * 600),
    lambda: cipher.encrypt("12345x"),
    lambda: cipher.encrypt("7" * 599 + "x"),
    lambda: cipher.encrypt("123456", "text"),
    lambda: cipher.encrypt_int(5, 10**30),
    lambda: text.encrypt("Zoë Müller"),
    lambda: text.encrypt("\\ud800"),
    lambda: ff1.encrypt("00" * 16, "zz", "0123456789", "123456"),
    lambda: ff1.encrypt("00" * 16, "00", "0123456789", "123456"),
]
seldom = [
    lambda: fpe.BPS(key, block_cipher="rijndael-256"),
    lambda: cipher.encrypt_many(column),
    lambda: cipher.encrypt_many(bad_column),
    lambda: text.encrypt_many(["Li", 5]),
    lambda: stream.encrypt_many(["1", "2"], nonces=[bytes(12)] * 2),
]

def resident_pages(rounds):
    for round in range(rounds):
        for call in often + seldom * (round % 40 == 0):
            try:
                call()
            except (ValueError, TypeError):
                pass
    return int(open("/proc/self/statm").read().split()[1])

print(resident_pages(4_000), resident_pages(100_000))
"""


@pytest.mark.measures_memory
@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_memory_is_flat_over_a_million_calls_of_which_many_fail():
    before, after = map(int, run_python(MANY_CALLS, FPE_BACKEND="native").stdout.split())
    assert (after - before) * os.sysconf("SC_PAGE_SIZE") < 1 << 20  # 16 bytes lost in a frequent call would show


def test_one_format_serves_many_threads(native, rng):
    text, names = fpe.formats.Text(KEY), random_values(rng, 3000, "abcé語 ", range(1, 12))
    tokens = text.encrypt_many(names)
    calls = [lambda: text.encrypt_many(names, threads=2), lambda: list(map(text.encrypt, names))] * 8
    with ThreadPoolExecutor(16) as pool:
        assert list(pool.map(lambda call: call(), calls)) == [tokens] * 16


FORKED = f"""
import fpe, os, threading, warnings
warnings.simplefilter("ignore", DeprecationWarning)  # of a fork beside threads
cipher, values = fpe.FF1({KEY!r}), ["1234567890" * 5] * 50_000
threading.Thread(target=lambda: [cipher.encrypt_many(values) for _ in range(1000)], daemon=True).start()
for _ in range(4):
    if (child := os.fork()) == 0:
        os.write(1, " ".join([*set(cipher.encrypt_many(values, threads=2)), cipher.encrypt(values[0]), ""]).encode())
        os._exit(0)
    os.waitpid(child, 0)
os._exit(0)
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="no fork")
def test_a_cipher_works_in_a_child_forked_in_the_middle_of_a_column():
    assert run_python(FORKED, FPE_BACKEND="native").stdout.split() == [model("1234567890" * 5)] * 8


def test_a_list_that_another_thread_changes_gives_only_tokens_of_its_values(native, rng):
    numbers = [rng.randrange(10**49, 10**50) for _ in range(8)]
    values, done = [str(numbers[0])] * 30_000, threading.Event()

    def churn():
        while not done.is_set():  # new objects each time, so that the old ones are freed
            values[:] = [str(rng.choice(numbers)) for _ in range(rng.randrange(30_000))]

    with ThreadPoolExecutor(1) as pool:
        pool.submit(churn)
        try:
            seen = {token for _ in range(30) for token in fpe.FF1(KEY).encrypt_many(values, threads=2)}
        finally:
            done.set()
    assert seen == {model(str(number)) for number in numbers}
