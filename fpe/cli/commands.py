"""What each command does."""

import os
import sys
from argparse import Namespace
from contextlib import AbstractContextManager, nullcontext
from importlib.metadata import PackageNotFoundError, version
from typing import Any, BinaryIO

from fpe_core.errors import FPEError

from .._backend import backend_info
from .._config import parse_toml, read_toml
from .._keys import generate_key, load_key
from .csv_files import change_csv
from .job import Job, make_job
from .messages import counted, say
from .output import open_output, print_text, write_key
from .record import SUFFIX, show_record, verify_record

_SPREADSHEETS = (".xlsx", ".xlsm", ".xls", ".ods")


def run(options: Namespace) -> None:
    if options.command == "keygen":
        _keygen(options.output)
    elif options.command == "info":
        _info(options.input)
    else:
        _change_file(options)


def _keygen(path: str) -> None:
    text = generate_key().hex() + "\n"
    if path == "-":
        print_text(text)
    else:
        write_key(path, text.encode())
        say(f"wrote a new key to {path}. Keep a copy: without it, no token can be read.")


def _info(path: str | None) -> None:
    if path is not None:
        with _open_input(path) as file:
            record = _read_record(path, _is_parquet(file, path))
        if record is None:
            raise FPEError(f"{path} has no record. That of a CSV file lies beside it, as {path}{SUFFIX}.")
        print_text(show_record(record))
        return
    try:
        release = version("fpe-toolkit")
    except PackageNotFoundError:
        release = "(not installed)"
    info = backend_info()
    usable = ", ".join(info.kernels)
    print_text(f"fpe-toolkit {release}\nbackend: {info.backend}\nkernel: {info.kernel} (usable: {usable})\n")


def _change_file(options: Namespace) -> None:
    key = load_key(options.key_file)
    with _open_input(options.input) as file:
        is_parquet = _is_parquet(file, options.input)
        _check_kind(options, is_parquet)
        record = _read_record(options.input, is_parquet)
        job = make_job(options, key, [] if record is None else verify_record(record, key))
        named = [getattr(options, name, None) for name in ("key_file", "config", "new_key_file", "new_config")]
        inputs = [file.fileno(), *filter(None, [options.input + SUFFIX, *named])]
        is_private = options.command == "decrypt"
        with open_output(options.output, force=options.force, is_private=is_private, inputs=inputs) as output:
            if is_parquet:
                from .parquet_files import change_parquet

                rows = change_parquet(options.input, output, job)
            else:
                rows = change_csv(file, output, job, options, (record or {}).get("csv", {}))
    _summarise(options.command, job, rows)


def _open_input(path: str) -> AbstractContextManager[BinaryIO]:
    if path == "-" and not sys.stdin:
        raise FPEError("standard input is closed.")
    return nullcontext(sys.stdin.buffer) if path == "-" else open(path, "rb")


def _is_parquet(file: Any, path: str) -> bool:
    """Refuses the kinds of file that are neither that nor text."""
    start = file.peek(8)[:8] if hasattr(file, "peek") else b""
    if path.lower().endswith(_SPREADSHEETS) or start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise FPEError("the input is a spreadsheet or an archive. Save it as CSV, with long numbers formatted as text.")
    if start.startswith((b"\x1f\x8b", b"\x28\xb5\x2f\xfd", b"\xfd7zXZ")):
        raise FPEError("the input is compressed. Unpack it, or pipe it in and give - as the input.")
    is_parquet = start.startswith((b"PAR1\x15", b"PAR1\x19")) or path.lower().endswith(".parquet")
    if is_parquet and (path == "-" or not os.path.isfile(path)):
        raise FPEError("Parquet is read from its end, so it cannot come through a pipe. Give the file's name.")
    return is_parquet


def _check_kind(options: Namespace, is_parquet: bool) -> None:
    other_kinds = (*_SPREADSHEETS, ".csv", ".tsv") if is_parquet else (*_SPREADSHEETS, ".parquet")
    if options.output.lower().endswith(other_kinds):
        raise FPEError(f"the output is {'Parquet' if is_parquet else 'CSV'}, as the input is. Give it such a name.")
    flags = [options.format, options.delimiter, options.encoding, options.header_line, options.ragged or None]
    if is_parquet and any(flag is not None for flag in flags):
        raise FPEError("--format, --delimiter, --encoding, --header-line and --ragged are not for Parquet. Drop them.")


def _read_record(path: str, is_parquet: bool) -> dict[str, Any] | None:
    if is_parquet:
        from .parquet_files import read_record

        record = read_record(path)
        return None if record is None else parse_toml(record, "the file's record")
    return read_toml(path + SUFFIX, path + SUFFIX) if path != "-" and os.path.exists(path + SUFFIX) else None


def _summarise(command: str, job: Job, rows: int) -> None:
    say(f"{command.removesuffix('e')}ed {counted(len(job.changes), 'column')} in {counted(rows, 'row')}.")
    for change in job.changes:
        if command == "rotate" and not change.old:
            say(f"column {change.name!r} had no old format, so it was taken as plaintext and encrypted.")
        for policy, outcome in [("keep", "kept in clear"), ("null", "blanked")]:
            if change.counts[policy]:
                say(f"column {change.name!r}: {counted(change.counts[policy], 'invalid cell')} {outcome}.")
