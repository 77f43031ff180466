"""The commands in the docs work as written, from a clone."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support.cli import read, run, scratch, write  # noqa: F401

from fpe._registry import REGISTRY

ROOT = Path(__file__).parents[2]
MANUAL = (ROOT / "docs" / "cli.md").read_text(encoding="utf-8")
needs_sh = pytest.mark.skipif(os.name != "posix", reason="needs sh")


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", MANUAL, re.M | re.S)


def shell(lines):
    shutil.copytree(ROOT / "docs", "docs")
    script = "\n".join(["unset FPE_KEY", f'fpe() {{ {shlex.quote(sys.executable)} -m fpe "$@"; }}', *lines])
    done = subprocess.run(["sh", "-exc", script], stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    return done.stderr


@needs_sh
def test_the_manuals_commands_run_in_order_with_its_config():
    for config in blocks("toml"):
        write(config.split()[1], config)
    said = shell(blocks("sh"))
    assert blocks("text")[0] in said
    assert read("back.csv") == read("docs/customers.csv") != read("safe.csv")


@needs_sh
def test_the_readme_shows_keygen_encrypt_and_decrypt_on_the_sample_file():
    lines = re.findall(r"^fpe (?:.*\\\n)*.*", (ROOT / "README.md").read_text(encoding="utf-8"), re.M)
    assert [line.split()[1] for line in lines[:3]] == ["keygen", "encrypt", "decrypt"]
    shell(lines)
    assert read(re.search(r" -o (\S+)", lines[2])[1]) == read("docs/customers.csv")


def test_the_manual_names_every_flag_format_and_setting():
    flags = set(re.findall(r"--[a-z][a-z-]+", (run("rotate --help").out + run("decrypt --help").out).decode()))
    settings = {name for entry in REGISTRY.values() for name in entry.settings}
    assert "--ragged" in flags
    assert [word for word in {*flags, *REGISTRY, *settings} if not re.search(f"`(-o FILE, )?{word}[ `]", MANUAL)] == []
