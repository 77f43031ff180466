"""The generated vectors as numerals. tests/conformance runs every vector as text."""

import pytest
from support.vectors import read_rows

import fpe

COUNTS = {"published": 30, "generated/ff1": 1012, "generated/ff3": 324, "generated/bps": 97, "generated/vfpe": 72}


def test_no_row_is_missing():
    assert {source: len(read_rows(f"{source}.jsonl")) for source in COUNTS} == COUNTS


@pytest.mark.parametrize("source", [source for source in COUNTS if source.startswith("generated")])
def test_numerals_give_the_known_answers(every_path, source):
    for row in read_rows(f"{source}.jsonl"):
        cipher = getattr(fpe, row["mode"])(bytes.fromhex(row["key"]), radix=row["radix"], **row["options"])
        assert cipher.encrypt_numerals(row["pt"], bytes.fromhex(row["tweak"])) == row["ct"]
        assert cipher.decrypt_numerals(row["ct"], bytes.fromhex(row["tweak"])) == row["pt"]
