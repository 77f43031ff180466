"""What the tests of the `fpe` command share. Import `scratch` to run each test in a folder of its own."""

import contextlib
import io
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

import fpe
from fpe.cli import main

KEY, NEW_KEY = bytes(range(32)), bytes(range(100, 116))
CARD, OTHER_CARD, BAD_CARD = "4111111111111111", "5555555555554444", "4111111111111112"
COMMAND = [sys.executable, "-m", "fpe"]


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    """FPE_KEY holds KEY. A new process finds the package that this one imported."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FPE_KEY", KEY.hex())
    if (root := Path(fpe.__file__).parent.parent).joinpath("pyproject.toml").exists():
        monkeypatch.setenv("PYTHONPATH", str(root), prepend=os.pathsep)


class Result(NamedTuple):
    status: int
    out: bytes
    err: str


def run(words, *more):
    """In this process. `words` is split at spaces."""
    out, err = io.TextIOWrapper(io.BytesIO()), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            status = main([*words.split(), *more])
        except SystemExit as stop:
            status = stop.code
    out.flush()
    return Result(status, out.buffer.getvalue(), err.getvalue())


def spawn(words, stdin=b"", command=COMMAND, **options):
    done = subprocess.run([*command, *words.split()], input=stdin, capture_output=True, timeout=120, **options)
    return Result(done.returncode, done.stdout, done.stderr.decode())


def succeed(words, *more):
    """Gives the messages."""
    result = run(words, *more)
    assert result.status == 0, result.err
    return result.err


def refuse(words, *more):
    """Gives the messages of a run that must fail, and change no file."""
    before = files()
    result = run(words, *more)
    assert result.status == 1, result.err
    assert (files(), list(Path().glob(".fpe-*"))) == (before, [])
    assert KEY.hex() not in result.err
    return result.err


def files():
    return tree(".")


def tree(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()
    }


def write(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)


def read(name):
    return Path(name).read_bytes()


def config(name="fpe.toml", /, **columns):
    """Each column's settings are TOML, with semicolons for line ends. Gives the flag."""
    write(name, "".join(f"[columns.{column}]\n{text.replace('; ', chr(10))}\n" for column, text in columns.items()))
    return f"--config {name}"


def round_trip(content, flags):
    """Gives the encrypted CSV, having checked that the key alone restores every byte."""
    write("in.csv", content)
    succeed(f"encrypt in.csv -o safe.csv --force {flags}")
    assert "has changed" not in succeed("decrypt safe.csv -o back.csv --force")
    assert read("back.csv") == read("in.csv")
    return read("safe.csv")


def refuse_csv(content, flags):
    write("in.csv", content)
    return refuse(f"encrypt in.csv -o safe.csv {flags}")


def card(value=CARD, key=KEY):
    return fpe.formats.CardNumber(key).encrypt(value)


def text(value, key=KEY):
    return fpe.formats.Text(key).encrypt(value)
