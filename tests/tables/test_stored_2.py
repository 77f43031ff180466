"""The files of record version 2. test_stored.py has those of version 1."""

import gzip
import shutil
import string
import tomllib
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support.cli import read, run, scratch, succeed, tree  # noqa: F401

import fpe

STORED = Path(__file__).parent.parent / "stored" / "version-2"


@pytest.fixture(autouse=True)
def stored(tmp_path, scratch, monkeypatch):  # noqa: F811
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    monkeypatch.setenv("FPE_KEY", read("fpe.key").decode())


def contents(folder):
    """Apart from how each file is compressed or laid out."""
    readers = {
        ".gz": gzip.decompress,
        ".parquet": lambda data: pq.read_table(pa.BufferReader(data)).to_pylist(),
        ".toml": lambda data: tomllib.loads(data.decode()),
    }
    return {name: readers.get(Path(name).suffix, bytes)(data) for name, data in tree(folder).items()}


def test_the_stored_folder_decrypts_with_only_its_key(backend):
    assert "warning" not in succeed("decrypt safe -o back")
    expected = contents("plain")
    expected["copy.tsv"] = expected["copy.tsv"].replace(b"gone", b"\\N").replace(b"\tx", b"\t\\N")
    assert contents("back") == expected


def test_the_stored_config_gives_the_same_tokens_names_and_record(backend):
    succeed("encrypt plain -o new --config fpe.toml")
    assert contents("new") == contents("safe")


def test_the_stored_tokens_are_the_librarys_but_for_the_walk_past_a_marker():
    cipher, letters = fpe.formats.Text(fpe.load_key()), string.ascii_uppercase
    tokens = dict(zip(letters, cipher.encrypt_many(list(letters)), strict=True))
    expected = ["Q" if letter == "Q" else tokens["Q"] if token == "Q" else token for letter, token in tokens.items()]
    assert read("safe/grades.csv").decode().split()[1:] == expected != list(tokens.values())


def test_a_stored_doubt_is_still_told(backend):
    result = run("decrypt doubtful.json -o -")
    assert (result.out, "has changed or moved since an earlier record" in result.err) == (
        read("plain.json") + b"\n",
        True,
    )
