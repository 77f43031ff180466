"""Runs one of tests/support/fuzz_targets.py under libFuzzer: fuzz.py TARGET [libFuzzer's flags] [a saved input]."""

import sys
from pathlib import Path

import atheris

sys.path.insert(0, str(Path(__file__).parent.parent))
with atheris.instrument_imports(include=["fpe", "fpe_core", "support.fuzz_targets"]):
    from support.fuzz_targets import TARGETS, Source

    import fpe.cli.commands  # noqa: F401 (so that it is instrumented)

target = TARGETS[sys.argv.pop(1)]
atheris.Setup(sys.argv, lambda data: target(Source(data)))
atheris.Fuzz()
