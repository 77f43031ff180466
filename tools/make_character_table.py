"""Prints fpe_core/plans/characters.txt, from the folder of Unicode 15.0.0's character database.

The table decides stored tokens, so it never changes. This script is the record of how it was made:

    python tools/make_character_table.py /usr/share/unicode
"""

import sys
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple, TypeAlias

HEADER = """\
# Character classes for Text, Email and Digits. Tokens depend on every line: never change this file.
# Made by tools/make_character_table.py from the Unicode Character Database 15.0.0 (c) Unicode, Inc.
# docs/formats.md says what the lines mean."""
NEWEST_AGE = (14, 0)  # of a letter, digit or mark: every supported Python knows these
KEPT_MARKS = {0x034F, 0x20E3}  # the grapheme joiner, and the keycap of emoji

Unit: TypeAlias = tuple[int, ...]  # a character, or a pair


class Firm(NamedTuple):
    """What a token must keep, to survive wherever its value did."""

    utf8_sizes: tuple[int, ...]
    encoding: str = ""
    is_never_nfc: bool = False
    combining_class: int = 0
    composes_after: frozenset[int] = frozenset()
    kind: str = ""


class Key(NamedTuple):
    firm: Firm
    script: str
    category: str
    is_compatibility_form: bool
    zero: int  # of a decimal digit's run of ten


class Database:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        if "15.0.0" not in (folder / "Scripts.txt").read_text(encoding="utf-8").partition("\n")[0]:
            sys.exit("The folder must hold Unicode 15.0.0.")
        self.categories = dict(self._read("extracted/DerivedGeneralCategory.txt"))
        self.scripts = dict(self._read("Scripts.txt"))
        self.ages = {point: tuple(map(int, age.split("."))) for point, age in self._read("DerivedAge.txt")}
        self.pictographs = self._having("emoji/emoji-data.txt", "Extended_Pictographic")
        self.selectors = self._having("PropList.txt", "Variation_Selector")
        self.never_nfc = self._having("DerivedNormalizationProps.txt", "NFC_QC; N")
        self.composing = self._having("DerivedNormalizationProps.txt", "NFC_QC; M")

    def _having(self, name: str, wanted: str) -> set[int]:
        return {point for point, value in self._read(name) if value == wanted}

    def _read(self, name: str) -> Iterator[tuple[int, str]]:
        for line in (self._folder / name).read_text(encoding="utf-8").splitlines():
            points, _, value = line.partition("#")[0].partition(";")
            if value:
                first, _, last = points.strip().partition("..")
                yield from ((point, value.strip()) for point in range(int(first, 16), int(last or first, 16) + 1))


def main(folder: Path) -> None:
    data = Database(folder)
    kept = {point for point, category in data.categories.items() if category[0] in "PSZ" or category in ("Cc", "Cf")}
    kept |= data.selectors | KEPT_MARKS | {point for point in data.pictographs if data.categories[point] == "Cn"}
    changed = [
        point
        for point, category in sorted(data.categories.items())
        if category[0] in "LMN" and point not in kept and data.ages[point] <= NEWEST_AGE
    ]
    joining = {point for point in changed if unicodedata.combining(chr(point))} | data.composing
    # Unicode promises that these characters' normal forms never change, so any Python's agree.
    starters = [point for point in changed if point not in data.never_nfc and not unicodedata.combining(chr(point))]
    before = {
        mark: frozenset(point for point in starters if not unicodedata.is_normalized("NFC", chr(point) + chr(mark)))
        for mark in data.composing
    }
    assert not any(firsts & joining for firsts in before.values())

    keys = {point: key_of(point, data, before) for point in changed}
    classes = group({(point,): key for point, key in keys.items()}, may_be_alone=lambda key: key.firm.kind == "M")
    pair_keys = {
        (first, mark): keys[first]._replace(firm=pair_firm(first, mark, keys[first]))
        for mark, firsts in before.items()
        for first in firsts
    }

    print(HEADER)
    print("keep", ranges(kept))
    print("join", ranges(joining))
    print("compose", ranges(data.composing))
    for members in classes:
        print("class", ranges(point for (point,) in members))
    for members in group(pair_keys, may_be_alone=lambda _: False):
        print("pairs", *products(members))


def key_of(point: int, data: Database, before: dict[int, frozenset[int]]) -> Key:
    character, category = chr(point), data.categories[point]
    encoding = next(name for name in ("ascii", "latin-1", "cp1252", "utf-8") if character.encode(name, "ignore"))
    firm = Firm(
        (len(character.encode()),),
        encoding,
        point in data.never_nfc,
        unicodedata.combining(character),
        before[point] | {-1} if point in before else frozenset(),  # some compose only after symbols
        category[0],
    )
    is_compatibility_form = unicodedata.normalize("NFKC", character) != unicodedata.normalize("NFC", character)
    zero = point - unicodedata.decimal(character) if category == "Nd" else 0
    return Key(firm, data.scripts[point], category, is_compatibility_form, zero)


def pair_firm(first: int, mark: int, key: Key) -> Firm:
    """A pair is not in NFC, nor in a narrow encoding. Hangul's two kinds of pair are kept apart."""
    kind = "syllable" if 0xAC00 <= first <= 0xD7A3 else key.firm.kind
    return Firm((len(chr(first).encode()), len(chr(mark).encode())), kind=kind)


def group(keys: dict[Unit, Key], may_be_alone: Callable[[Key], bool]) -> list[list[Unit]]:
    classes: dict[Key, list[Unit]] = defaultdict(list)
    for unit, key in sorted(keys.items()):
        classes[key].append(unit)
    for key in list(classes):
        if len(classes[key]) == 1 and not may_be_alone(key):
            (unit,) = classes.pop(key)
            if hosts := [host for host in classes if host.firm == key.firm]:
                classes[best_host(unit, key, hosts, classes)].append(unit)
            else:
                print("Left out, and so refused:", *(f"U+{point:04X}" for point in unit), file=sys.stderr)
    return sorted(sorted(members) for members in classes.values())


def best_host(unit: Unit, key: Key, hosts: list[Key], classes: dict[Key, list[Unit]]) -> Key:
    """The most alike. Among unlike classes the smallest, so that few values can get an odd token."""

    def cost(host: Key) -> tuple[bool, bool, bool, int, int]:
        other_script = key.script not in ("Common", "Inherited") and host.script != key.script
        other_category = host.category != key.category
        size = len(classes[host]) if other_script or other_category else 0
        breaks_case = other_category and host.category in ("Lu", "Ll")
        distance = min(abs(member[0] - unit[0]) for member in classes[host])
        return breaks_case, other_script, other_category, size, distance

    return min(hosts, key=cost)


def products(pairs: list[Unit]) -> Iterator[str]:
    marks_of = {first: tuple(mark for _, mark in same) for first, same in groupby(pairs, lambda pair: pair[0])}
    for marks in sorted(set(marks_of.values())):
        yield f"{ranges(first for first in marks_of if marks_of[first] == marks)}+{ranges(marks)}"


def ranges(points: Iterable[int]) -> str:
    runs = [[point for _, point in run] for _, run in groupby(enumerate(sorted(points)), lambda at: at[1] - at[0])]
    return ",".join(f"{run[0]:x}-{run[-1]:x}" if len(run) > 1 else f"{run[0]:x}" for run in runs)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
