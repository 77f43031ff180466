import json
from pathlib import Path

import pytest
from support.mode_models import MODELS, token_of


def rows_of(name):
    text = (Path(__file__).parent.parent / "vectors" / f"{name}.jsonl").read_text(encoding="utf-8")
    return [row for row in map(json.loads, text.splitlines()) if row["mode"] in MODELS]


@pytest.mark.parametrize(("name", "count"), [("ff3", 324), ("bps", 97), ("vfpe", 72)])
def test_the_models_that_other_tests_trust_give_the_generated_answers(name, count):
    rows = rows_of(f"generated/{name}")
    assert len(rows) == count
    for row in rows:
        key, tweak = bytes.fromhex(row["key"]), bytes.fromhex(row["tweak"])
        assert MODELS[row["mode"]](key, row["radix"], tweak, row["pt"], **row["options"]) == row["ct"]


def test_the_ff3_models_give_the_published_answers():
    rows = rows_of("published")
    assert len(rows) == 16
    for row in rows:
        key, tweak = bytes.fromhex(row["key"]), bytes.fromhex(row["tweak"])
        assert token_of(row["mode"], key, row["alphabet"], tweak, row["pt"]) == row["ct"]
