"""Tokens are stored data: the table that they are drawn from never changes."""

import hashlib

from support.format_models import TABLE_FILE


def test_the_character_table_is_frozen():
    digest = hashlib.sha256(TABLE_FILE.read_text(encoding="utf-8").encode()).hexdigest()
    assert digest == "854611ad2355e78dd3732efeee7c4451233e0dc2d6ed887b56658ec792e408d5"
