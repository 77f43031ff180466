import os
import sys
from pathlib import Path

import pytest
from builds import SANITIZER_SETTINGS, SANITIZERS, build, copy_tree, run
from support.fuzz_targets import TARGETS

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def instrumented(tmp_path_factory):
    # Cython's own argument handling adds zero to a null pointer. GCC's run keeps the rest of that check.
    flags = f"{SANITIZERS} -fno-sanitize=pointer-overflow -fsanitize=fuzzer-no-link"
    return build(copy_tree(tmp_path_factory.mktemp("fuzz")), flags, "clang")


@pytest.mark.parametrize("target", TARGETS)
def test_libfuzzer_finds_nothing(instrumented, target):
    import atheris

    seconds = os.environ.get("FPE_FUZZ_SECONDS", "600")
    flags = [f"-max_total_time={seconds}", "-max_len=1000", "-len_control=0", "-rss_limit_mb=6000"]
    runtime = Path(atheris.path(), "asan_with_fuzzer.so")
    command = [sys.executable, "tests/assure/fuzz.py", target, *flags]
    result = run(*command, cwd=instrumented, PYTHONPATH=instrumented, LD_PRELOAD=runtime, **SANITIZER_SETTINGS)
    assert "Done" in result.stdout
    print(target, *result.stdout.splitlines()[-2:])
