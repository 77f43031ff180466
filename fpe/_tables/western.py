"""Tells text in Windows-1252 from text in another encoding that was only read so.

In the wrong encoding, letters turn into signs, which a format leaves readable: Łukasz becomes £ukasz.
"""

# ruff: noqa: RUF001

import re
from functools import cache

_UPPER, _LOWER = "À-ÖØ-ÞŠŒŽŸ", "ß-öø-ÿšœž"
_ACCENTED = f"[{_UPPER}{_LOWER}]"
_LETTER = f"[A-Za-z{_UPPER}{_LOWER}]"
_PLAIN = "\0-\x7f\xa0€"
_FOREIGN = [
    "[\x80-\x9fƒ†‡ˆ‰˜¤¦¨¬¯¸]",  # unassigned, or signs that no one types
    f"{_ACCENTED}{{4}}",
    f"(?<!{_LETTER}){_ACCENTED}{{2,}}(?!{_LETTER})",
    f"^(?=(?:[{_PLAIN}]*+[^{_PLAIN}]){{2}})[^A-Za-z0-9]++$",
    f"[^{_PLAIN}{_UPPER}{_LOWER}]{{3}}",
    f"[a-zà-öø-ÿšœž][{_UPPER}]",
    # A sign that touches a letter, but for apostrophes, dashes, and marks that open or close a word:
    f"{_LETTER}(?!{_LETTER}|[{_PLAIN}\xad’´–—”“»›…®™°ºª²]|‘{_LETTER}|·[lL]).",
    f"(?!{_LETTER}|[{_PLAIN}\xad’‘´–—“„‚«»‹¡¿…·µ°]).{_LETTER}",
    f"{_LETTER}[“»…°]{_LETTER}",
    r"[–—‘’“][@\[-`{-~]",
]
# Letters in places where only those of Central Europe, or of the Mac's encoding, would be:
_MISPLACED = [f"{_LETTER}œ(?![ui])", "ø[áíéì]|[áí]è|ì[a-z]", f"[A-Z][{_UPPER}][a-z]"]
# A token has any member of a class in place of another.
_AS_LETTERS = str.maketrans(dict.fromkeys("ªµºƒˆ", "é") | dict.fromkeys("¹²³¼½¾·", "1"))


def is_western(text: str, *, is_token: bool) -> bool:
    return not _pattern(is_token).search(text.translate(_AS_LETTERS) if is_token else text)


@cache
def _pattern(is_token: bool) -> re.Pattern[str]:
    return re.compile("|".join(_FOREIGN if is_token else _FOREIGN + _MISPLACED), re.DOTALL)
