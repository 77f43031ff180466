"""The command on a table of four columns, one of which it encrypts. Each side is a process of its own."""

import csv
import subprocess
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from data import KEY, ROWS, cards, values

import fpe

SCRIPTS = {
    "csv script": """
import csv, os, sys
from fastfpe import ff1
key = os.environ["FPE_KEY"]
with open(sys.argv[1], newline="") as source, open(sys.argv[2], "w", newline="") as sink:
    reader, writer = csv.reader(source), csv.writer(sink)
    writer.writerow(next(reader))
    for row in reader:
        row[2] = ff1.encrypt(key, "", "0123456789", row[2])
        writer.writerow(row)
""",
    "parquet copy": "import sys, pyarrow.parquet as pq; pq.write_table(pq.read_table(sys.argv[1]), sys.argv[2])",
}
# Linux's own peak. That of getrusage starts at the parent's.
MEASURED = """
import sys, fpe.cli
code = fpe.cli.main(sys.argv[1:])
print(*[line.split()[1] for line in open("/proc/self/status") if line.startswith("VmHWM")])
sys.exit(code)
"""


@pytest.fixture(scope="session")
def rows(pytestconfig):
    return pytestconfig.option.file_rows


@pytest.fixture(scope="session")
def folder(tmp_path_factory, rows):
    folder = tmp_path_factory.mktemp("tables")
    names = pa.array(values(range(8, 20), fpe.alphabets.LOWERCASE))
    some = pa.array(cards())
    # Each stretch of rows gets other cards, so that Parquet cannot compress them away.
    other = fpe.formats.CardNumber(bytes(16))
    columns = {
        "id": pa.array(range(rows)),
        "name": pa.chunked_array([names] * (rows // ROWS)),
        "card": pa.chunked_array([other.encrypt_many(some, bytes([n])) for n in range(rows // ROWS)]),
        "amount": pa.array([row % 100_000 / 100 for row in range(rows)]),
    }
    for name, table in [("large", pa.table(columns)), ("small", pa.table(columns)[: rows // 10])]:
        pq.write_table(table, folder / f"{name}.parquet")
        with open(folder / f"{name}.csv", "w", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(columns)
            for batch in table.to_batches(ROWS):
                writer.writerows(zip(*batch.to_pydict().values(), strict=True))
    return folder


def python(code, *arguments):
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def first_card(path):
    if path.suffix == ".parquet":
        return next(pq.ParquetFile(path).iter_batches(1))["card"][0].as_py()
    with open(path, newline="") as file:
        return next(csv.DictReader(file))["card"]


@pytest.fixture(autouse=True)
def key(monkeypatch):
    monkeypatch.setenv("FPE_KEY", KEY.hex())


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("size", ["large", "small"])
@pytest.mark.parametrize("kind", ["csv", "parquet"])
def test_the_command(measure, results, folder, rows, kind, size):
    source, output = folder / f"{size}.{kind}", folder / f"out.{kind}"
    arguments = ["encrypt", source, "-o", output, "--column", "card=card", "--force"]
    count = rows if size == "large" else rows // 10
    token = fpe.formats.CardNumber(KEY).encrypt(first_card(source))
    peak = measure(f"{kind} {size}", lambda: python(MEASURED, *arguments), count, lambda _: first_card(output) == token)
    results.peaks[kind, count] = int(peak) / 1024


@pytest.mark.parametrize("script", SCRIPTS)
def test_a_script(measure, folder, rows, script):
    source = folder / f"large.{script.split()[0]}"
    output = source.with_stem("script")
    card = fpe.FF1(KEY).encrypt(first_card(source)) if script == "csv script" else first_card(source)
    measure(script, lambda: python(SCRIPTS[script], source, output), rows, lambda _: first_card(output) == card)
