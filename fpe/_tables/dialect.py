"""What a user may say about a text file, by a flag or in a config."""

import re
from collections.abc import Mapping
from typing import Any

from fpe_core.errors import FPEError

from .encodings import standard_name


def read_dialect(given: Mapping[str, Any]) -> dict[str, Any]:
    """Gives it as a record has it."""
    dialect = dict(given)
    if "encoding" in given:
        dialect["encoding"] = standard_name(given["encoding"])
    if "delimiter" in given:
        dialect["delimiter"] = "\t" if given["delimiter"] in ("tab", "\\t") else given["delimiter"]
        if not re.fullmatch('[^"\r\n\0\xa0\ud800-\udfff]', dialect["delimiter"]):
            raise FPEError("--delimiter takes tab, or one character that is not a quote or a line end.")
    if not re.fullmatch(r"[!-/:-@\[-`{-~]?", given.get("escape", "")):
        raise FPEError("--escape takes one sign of ASCII, such as '\\', or '' for none.")
    if given.get("escape") == '"':  # a doubled quote is always read
        dialect["escape"] = ""
    if not 0 <= given.get("header_line", 0) < 1 << 31:
        raise FPEError("--header-line counts from 1, and 0 means that there is no header.")
    return dialect
