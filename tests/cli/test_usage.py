import contextlib
import os
import re
import select
import subprocess
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support.cli import (  # noqa: F401
    BAD_CARD,
    CARD,
    COMMAND,
    KEY,
    NEW_KEY,
    card,
    files,
    read,
    refuse,
    run,
    scratch,
    spawn,
    succeed,
    write,
)

import fpe

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX descriptors")
LIBRARIES = {"pyarrow", "numpy", "pandas", "polars", "duckdb", "tqdm"}
WITHOUT_LIBRARIES = [
    sys.executable,
    "-c",
    f"import sys; sys.modules.update(dict.fromkeys({LIBRARIES})); import fpe.cli; sys.exit(fpe.cli.main())",
]


@pytest.fixture(autouse=True)
def inputs(scratch):  # noqa: F811
    write("in.csv", f"card\n{CARD}\n")
    pq.write_table(pa.table({"card": [CARD]}), "in.parquet")


def test_keygen_writes_a_fresh_key_in_hex_and_never_overwrites():
    said = succeed("keygen -o fpe.key")
    assert re.fullmatch(b"[0-9a-f]{64}\n", key := read("fpe.key"))
    assert fpe.load_key("fpe.key").hex() not in said
    assert "never overwritten" in refuse("keygen -o fpe.key")
    assert re.fullmatch(b"[0-9a-f]{64}\n", other := run("keygen -o -").out)
    assert other != key


def test_a_key_file_beats_the_variable_and_one_of_them_is_needed(monkeypatch):
    write("new.key", NEW_KEY.hex())
    assert card(key=NEW_KEY).encode() in run("encrypt in.csv -o - --column card=card --key-file new.key").out
    monkeypatch.delenv("FPE_KEY")
    assert "--key-file" in refuse("encrypt in.csv -o out.csv --column card=card")


@pytest.mark.parametrize("words", ["--key {}", "--key={}", "-k{}", "{}", "--key-file {}", "--header-line {}"])
def test_a_key_in_an_argument_is_refused_and_not_shown(words):
    result = run("encrypt in.csv -o - --column card=card " + words.format(KEY.hex()))
    assert (result.status != 0, result.out) == (True, b"")
    assert KEY.hex() not in result.err


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("in.csv -o out.csv", "no column is chosen"),
        ("in.csv -o out.csv --column card", "NAME=FORMAT"),
        ("in.csv -o out.csv --column card=crad", "Did you mean 'card'?"),
        ("in.csv -o out.csv --column card=date", 'format = "date", with first and last in a file'),
        ("in.csv -o out.csv --column card=nosuch", "keep, blank. A file for --config can also give"),
        ("in.csv -o out.csv --format ff3", "with a tweak in a file, and pass it as --config with --header-line 0"),
        ("in.csv -o out.csv --column card=keep", "no column is chosen"),
        ("in.csv -o out.csv --column card=card --escape ab", "one sign"),
        ("in.parquet -o out.parquet.gz --column card=card", "Name it .parquet"),
        ("in.csv -o out.csv --column card=card --column CARD=text", "chosen twice"),
        ("in.csv -o out.csv --column card=card --format card", "excludes"),
        ("in.csv -o out.csv --column n\udce4me=text", "not valid text"),
        ("in.csv -o out.parquet --column card=card", "the output is CSV"),
        ("in.csv -o out.xlsx --column card=card", "the output is CSV"),
        ("in.csv -o nowhere/out.csv --column card=card", "nowhere/out.csv: No such file"),
        ("in.csv -o out.csv --config no.toml", "no.toml: No such file"),
        ("no.csv -o out.csv --column card=card", "no.csv: No such file"),
        ("in.parquet -o out.csv --column card=card", "the output is Parquet"),
        ("in.parquet -o out.parquet --column card=card --ragged", "not for Parquet"),
    ],
    ids=ascii,
)
def test_a_wrong_command_is_explained(words, message):
    assert message in refuse(f"encrypt {words}")


@pytest.mark.parametrize("words", ["", "encrypt", "encrypt in.csv --column card=card", "keygen", "info a b"])
def test_a_wrong_usage_has_status_2(words):
    result = run(words)
    assert (result.status, result.err[:10]) == (2, "usage: fpe")


def test_an_xlsx_file_is_to_be_saved_as_csv():
    write("in.XLSX", "")
    assert "Save it as CSV" in refuse("encrypt in.XLSX -o out.csv --column card=card")


def test_info_shows_the_version_backend_and_kernel(backend):
    info = fpe.backend_info()
    assert re.match(f"fpe-toolkit .+\nbackend: {info.backend}\nkernel: {info.kernel} ", run("info").out.decode())


@pytest.mark.parametrize("command", ["", "keygen", "encrypt", "decrypt", "rotate", "info"])
def test_help_has_examples(command):
    assert f"examples:\n  fpe {command}" in run(f"{command} --help").out.decode()


def test_help_imports_no_data_library():
    result = spawn("--help", command=[sys.executable, "-X", "importtime", "-m", "fpe"])
    imported = set(re.findall(r"\| +(\w+)", result.err))
    assert (result.status, imported & {"fpe", *LIBRARIES}) == (0, {"fpe"})


def test_csv_needs_no_extra_and_parquet_names_its_own():
    assert card().encode() in spawn("encrypt in.csv -o - --column card=card", command=WITHOUT_LIBRARIES).out
    result = spawn("encrypt in.parquet -o out.parquet --column card=card", command=WITHOUT_LIBRARIES)
    assert result.status == 1
    assert result.err == "fpe: error: this needs pyarrow, which is optional. Run: pip install 'fpe-toolkit[arrow]'\n"


def test_a_list_goes_through_pipes_with_no_record_and_no_bar():
    before, result = files(), spawn("encrypt - --format card", f"{CARD}\n".encode())
    assert result == (
        0,
        f"{card()}\n".encode(),
        "fpe: encrypted 1 column in 1 row.\nfpe: column '#1': 1 cell encrypted.\n",
    )
    assert spawn("decrypt - -o - --format card", result.out).out == f"{CARD}\n".encode()
    assert spawn("encrypt - --format card", BAD_CARD.encode())[:2] == (1, b"")
    assert files() == before


def test_parquet_goes_into_a_pipe_with_no_record_but_not_out_of_one():
    table = pq.read_table(pa.BufferReader(spawn("encrypt in.parquet -o - --column card=card").out))
    assert (table["card"].to_pylist(), table.schema.metadata) == ([card()], None)
    assert "cannot come through a pipe" in spawn("encrypt - --column card=card", read("in.parquet")).err


@posix
@pytest.mark.parametrize(
    "words", ["info", "encrypt in.csv -o - --column card=card", "encrypt in.parquet -o - --column card=card"]
)
def test_a_closed_pipe_ends_the_run_quietly(words):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        done = subprocess.run([*COMMAND, *words.split()], stdout=pipe, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (1, b"")


@posix
def test_a_full_disk_behind_standard_output_is_one_line():
    resource = pytest.importorskip("resource")
    with open("out.csv", "wb") as file:
        done = subprocess.run(
            [*COMMAND, "encrypt", "in.csv", "-o", "-", "--column", "card=card"],
            stdout=file,
            stderr=subprocess.PIPE,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)),
        )
    assert (done.returncode, done.stderr) == (1, b"fpe: error: File too large. The output is incomplete.\n")


@posix
def test_closed_standard_streams_bring_no_traceback_and_no_message_among_the_data():
    def without(descriptor, words):
        return spawn(f"encrypt {words} --column card=card", preexec_fn=lambda: os.close(descriptor))

    assert without(0, "-") == (1, b"", "fpe: error: standard input is closed.\n")
    assert without(1, "in.csv -o -") == (1, b"", "fpe: error: standard output is closed.\n")
    assert without(1, "in.csv -o out.csv").status == 0
    assert without(2, "in.csv -o -") == (0, f"card\n{card()}\n".encode(), "")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
@pytest.mark.parametrize("kind", ["csv", "parquet"])
def test_a_files_name_need_not_be_utf8(kind):
    succeed(f"encrypt in.{kind} -o \udcff.{kind} --column card=card")
    assert CARD.encode() in run(f"decrypt \udcff.{kind} -o -").out


@posix
def test_a_long_run_shows_a_bar_on_a_terminal():
    import termios

    screen, terminal = os.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    words, shown = ["encrypt", "-", "-o", "out.csv", "--format", "card"], b""
    with contextlib.ExitStack() as stack:
        stack.callback(os.close, screen)
        stack.callback(os.close, terminal)
        with subprocess.Popen([*COMMAND, *words], stdin=subprocess.PIPE, stderr=terminal) as job:
            for _ in range(300):  # the run lasts until the bar shows
                job.stdin.write(f"{CARD}\n".encode() * 20_000)
                shown += os.read(screen, 4096) if select.select([screen], [], [], 0.1)[0] else b""
                if b"B/s" in shown:
                    break
    assert b"B/s" in shown
    assert job.returncode == 0
