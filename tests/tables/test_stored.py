import datetime
import hashlib
import hmac
import json
import shutil
import tomllib
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from support.cli import read, run, scratch, succeed  # noqa: F401

from fpe._registry import REGISTRY

STORED = Path(__file__).parent.parent / "stored" / "version-1"


@pytest.fixture(autouse=True)
def stored(tmp_path):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)


def record_of(kind):
    text = read("safe.csv.fpe.toml") if kind == "csv" else pq.read_metadata("safe.parquet").metadata[b"fpe"]
    return tomllib.loads(text.decode())


def test_the_stored_csv_decrypts_with_only_its_key(backend):
    result = run("decrypt safe.csv -o - --key-file fpe.key")
    assert result.out == read("plain.csv")
    assert "warning" not in result.err


def test_the_stored_parquet_file_decrypts_with_only_its_key(backend):
    succeed("decrypt safe.parquet -o back.parquet --key-file fpe.key")
    assert pq.read_table("back.parquet") == pq.read_table("plain.parquet")


def test_the_stored_config_gives_the_same_tokens_and_record(backend):
    for kind in ("csv", "parquet"):
        succeed(f"encrypt plain.{kind} -o new.{kind} --key-file fpe.key --config fpe.toml")
    assert read("new.csv") == read("safe.csv")
    assert tomllib.loads(read("new.csv.fpe.toml").decode()) == record_of("csv")
    assert pq.read_table("new.parquet") == pq.read_table("safe.parquet")


def test_the_stored_files_cover_the_14_formats_of_version_1():
    stored = {settings["format"] for settings in record_of("csv")["columns"].values()}
    assert len(stored) == 14
    assert stored <= set(REGISTRY)


@pytest.mark.parametrize("kind", ["csv", "parquet"])
def test_the_check_value_is_as_the_manual_defines_it(kind):
    """With nothing of the package."""

    def canonical(value):
        if isinstance(value, dict):
            return "{" + ",".join(f"{canonical(name)}:{canonical(value[name])}" for name in sorted(value)) + "}"
        return f'"{value:%Y-%m-%d}"' if isinstance(value, datetime.date) else json.dumps(value)

    record, key = record_of(kind), bytes.fromhex(read("fpe.key").decode())
    check, body = record.pop("check"), canonical(record).encode("ascii")
    message = b"".join(len(field).to_bytes(8, "big") + field for field in [b"fpe-toolkit record 1", b"32", body])
    assert hmac.new(key, message, hashlib.sha256).hexdigest() == check
