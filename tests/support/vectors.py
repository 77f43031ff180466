"""The rows of tests/vectors, as they are written."""

import json
from collections import defaultdict
from functools import cache
from pathlib import Path

FOLDER = Path(__file__).parent.parent / "vectors"


def read_rows(path):
    return list(map(json.loads, (FOLDER / path).read_text(encoding="utf-8").splitlines()))


@cache
def rows_by_name():
    """The rows of every file, by the name of their class or function."""
    found = defaultdict(list)
    for path in [*sorted(FOLDER.glob("*.jsonl")), *sorted(FOLDER.glob("generated/*.jsonl"))]:
        for number, row in enumerate(read_rows(path), 1):
            found[row.get("format") or row["mode"]].append(row | {"place": f"{path.name}:{number}"})
    return dict(found)
