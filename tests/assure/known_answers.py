"""Runs the vector files on every usable kernel, with the standard library alone. Prints the kernels."""

import ctypes
import json
from datetime import date
from pathlib import Path

import fpe
import fpe_core
from fpe_core._native import NativeBackend
from fpe_core.columns.batches import Batches, column_of_chunks
from fpe_core.columns.chunk import CellType, Chunk, Storage
from fpe_core.seam import NumpyTarget, Request

VECTORS = Path(__file__).parent.parent / "vectors"
ROWS = 19  # past a whole group of lanes on every kernel, and enough for a layout
READERS = {"Integer": int, "Date": date.fromisoformat}


def encrypt_packed(cipher, value, tweak):
    """The value in each row of a column whose cells lie end to end."""
    source, sink = (ctypes.create_string_buffer(value * ROWS, len(value) * ROWS) for _ in range(2))
    values, tokens = (
        Chunk(CellType(Storage.FIXED, len(value)), ROWS, ctypes.addressof(buffer), len(value))
        for buffer in (source, sink)
    )
    job = cipher._engine.start_column(Request(cipher._domain, NumpyTarget(tokens), False, tweak, "raise", 1))
    job.run(Batches(column_of_chunks([values]), None, "tweak"))
    return sink.raw


def check_formats():
    for row in map(json.loads, (VECTORS / "formats-edges.jsonl").read_text(encoding="utf-8").splitlines()):
        if row["format"] != "encrypt_int":
            read, tweak = READERS.get(row["format"], lambda field: field), bytes.fromhex(row["tweak"])
            options = {name: read(field) for name, field in row["options"].items()}
            format = getattr(fpe.formats, row["format"])(bytes.fromhex(row["key"]), **options)
            rows = ROWS if len(row["value"]) < 100 else 1
            assert format.encrypt_many([read(row["value"])] * rows, tweak) == [read(row["token"])] * rows


for kernel in NativeBackend().kernels:
    fpe_core.backend = NativeBackend(kernel)
    for path in [VECTORS / "published.jsonl", *VECTORS.glob("generated/*.jsonl")]:
        for row in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
            make, key, tweak = getattr(fpe, row["mode"]), bytes.fromhex(row["key"]), bytes.fromhex(row["tweak"])
            cipher = make(key, row.get("alphabet"), radix=row.get("radix"), **row.get("options", {}))
            plain, token = row["pt"], row["ct"]
            if "radix" in row:
                assert cipher.encrypt_numerals(plain, tweak) == token
                assert cipher.decrypt_numerals(token, tweak) == plain
                if cipher.alphabet is None:
                    continue
                plain, token = ("".join(cipher.alphabet[n] for n in numerals) for numerals in (plain, token))
            assert cipher.encrypt(plain, tweak) == token
            assert cipher.decrypt_many([token] * ROWS, tweak) == [plain] * ROWS
            if row["mode"] != "VFPE":
                assert cipher.encrypt_many([plain] * ROWS, tweaks=[tweak] * ROWS) == [token] * ROWS
            if row["mode"] != "VFPE" and cipher.alphabet.isascii():
                assert encrypt_packed(cipher, plain.encode(), tweak) == token.encode() * ROWS
    check_formats()
    print(kernel)
