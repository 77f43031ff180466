"""A Text token survives wherever its value did. Python's unicodedata is the judge."""

import unicodedata
from functools import partial

import pytest
from support import KEY
from support.format_models import Model, table
from support.formats import KINDS, WORDS, token_or_none

import fpe
from fpe import formats

is_nfc = partial(unicodedata.is_normalized, "NFC")


def span(first, last):
    return [chr(point) for point in range(first, last + 1) if chr(point) in table().class_of]


def promises(text):
    fits = [text.encode(name, "ignore").decode(name) == text for name in ("ascii", "latin-1", "cp1252")]
    return len(text), len(text.encode()), fits, is_nfc(text)


def assert_promises_hold(values, most_refused=0):
    format, tweaks = formats.Text(KEY), range(len(values))
    tokens = format.encrypt_many(values, tweaks=tweaks, on_invalid="null")
    assert tokens.count(None) <= most_refused
    for value, token, back in zip(values, tokens, format.decrypt_many(tokens, tweaks=tweaks), strict=True):
        assert token is None or (back, promises(token)) == (value, promises(value))


def runs_of_marks(rng, count):
    """Letters that compose, each followed by marks of its own and of others. The padding makes the set large."""
    pair_classes = [members for members in table().classes if len(members[0]) == 2]
    composing, joining = sorted(table().compose), sorted(table().join)
    for _ in range(count):
        text = ""
        for _ in range(rng.randrange(1, 3)):
            pairs = rng.choice(pair_classes)
            first = rng.choice(pairs)[0]
            text += rng.choice([first, rng.choice(table().class_of[first]), rng.choice("=<¨ ")])
            for _ in range(rng.randrange(4)):
                text += rng.choice([rng.choice(pairs)[1], rng.choice(composing), rng.choice(joining)])
        yield rng.choice([text, unicodedata.normalize("NFC", text), unicodedata.normalize("NFD", text)]) + " padding"


def test_every_letter_digit_and_mark_of_unicode_14_is_known_and_nothing_else_changes():
    for character in map(chr, range(0x32000)):
        category = unicodedata.category(character)
        if character in table().class_of:
            assert category[0] in "LMN"
            assert character not in table().keep
        elif character in table().keep:
            assert category[0] not in "LN"
        elif unicodedata.unidata_version == "14.0.0":
            assert category in ("Cn", "Co", "Cs") or character == "\u0374"


def test_no_letter_digit_or_pair_is_alone_in_its_class():
    alone = [members[0] for members in table().classes if len(members) == 1]
    assert {unicodedata.category(unit) for unit in alone} == {"Mn", "Mc"}


def test_the_members_of_a_class_keep_the_same_promises():
    def traits(unit):
        return promises(unit), [(len(c.encode()), c in table().join, c in table().compose) for c in unit]

    for first, *others in table().classes:
        expected = traits(first)
        assert [unit for unit in others[:: 1 + len(others) // 2000] if traits(unit) != expected] == []


def test_no_class_mixes_cases():
    for members in table().classes:
        assert len({unicodedata.category(unit[0]) for unit in members} & {"Lu", "Ll", "Lt"}) <= 1


def test_every_member_of_the_table_keeps_the_promises(native):
    units = list(table().class_of)
    assert_promises_hold([" ".join(units[at : at + 24]) for at in range(0, len(units), 24)])


def test_every_class_matches_the_model(backend, rng):
    values = [" ".join([members[0], rng.choice(members), members[-1], "padding"]) for members in table().classes]
    assert formats.Text(KEY).encrypt_many(values) == list(map(Model(KEY, "Text").encrypt, values))


SCRIPTS = {
    "Latin-1": [(0x41, 0xFF)],
    "Latin and accents": [(0x41, 0x24F), (0x300, 0x36F), (0x1E00, 0x1EFF)],
    "Greek": [(0x300, 0x3FF), (0x1F00, 0x1FFF)],
    "Cyrillic": [(0x300, 0x311), (0x400, 0x4FF)],
    "Hebrew": [(0x591, 0x5F2), (0xFB1D, 0xFB4F)],
    "Arabic": [(0x620, 0x65F), (0x6C0, 0x6D5)],
    **{f"Indic {start:x}": [(start, start + 0x7F)] for start in range(0x900, 0xE00, 0x80)},
    "Thai to Myanmar": [(0xE00, 0x109F)],
    "jamo": [(0x1100, 0x11FF), (0xAC00, 0xAC40)],
    "kana and Han": [(0x3041, 0x30FF), (0x4E00, 0x4E20), (0xF900, 0xF910)],
}


@pytest.mark.parametrize("spans", SCRIPTS.values(), ids=SCRIPTS)
def test_random_words_keep_the_promises_in_each_normal_form(native, rng, spans):
    letters = [letter for ends in spans for letter in span(*ends)]
    words = ["".join(rng.choices(letters, k=8)) for _ in range(400)]
    assert_promises_hold(words + [unicodedata.normalize(form, word) for word in words for form in ("NFC", "NFD")], 6)


def test_windows_1252_text_stays_so(backend, rng):
    assert_promises_hold(["".join(rng.choices("ŠŒŽŸšœžƒˆ€’éÉµªa", k=12)) for _ in range(200)])


def test_runs_of_marks_keep_the_promises(native, rng):
    assert_promises_hold(list(runs_of_marks(rng, 8000)), most_refused=400)


def test_runs_of_marks_match_the_model(backend, rng):
    values, model = list(runs_of_marks(rng, 600)), Model(KEY, "Text")
    tokens = formats.Text(KEY).encrypt_many(values, on_invalid="null")
    assert tokens == [token_or_none(model, value) for value in values]


def test_an_address_is_in_nfc_exactly_if_its_token_is(native, rng):
    values = [f"{word}@{rng.choice(WORDS[:2])}.com" for word in WORDS * 10]
    tokens = KINDS["email"].make().encrypt_many(values, tweaks=range(len(values)))
    assert list(map(promises, tokens)) == list(map(promises, values))


def test_real_names_are_never_refused(backend):
    assert_promises_hold([unicodedata.normalize(form, f"{word} Smith") for word in WORDS for form in ("NFC", "NFD")])


def test_a_decomposed_accent_is_hidden(backend):
    tokens = formats.Text(KEY).encrypt_many(["Jose\u0301"] * 30, tweaks=range(30))
    assert len({token[-1] for token in tokens}) > 5


def test_thirty_composing_marks_are_the_most_after_one_letter(backend):
    assert_promises_hold(["Joseq" + "\u0301" * 30])
    with pytest.raises(fpe.InvalidValueError) as caught:
        formats.Text(KEY).encrypt("Joseq" + "\u0301" * 31)
    assert caught.value.position == 4


@pytest.mark.parametrize("value", ["Œ\u0323", "ゞ\u3099"])
def test_text_in_nfc_is_not_told_to_become_nfc(backend, value):
    assert is_nfc(value)
    with pytest.raises(fpe.InvalidValueError) as caught:
        formats.Text(KEY).encrypt(value)
    assert "Normalise the text to NFC." not in str(caught.value)


@pytest.mark.usefixtures("backend")
def test_marks_after_the_members_of_a_huge_class_do_not_list_it():
    """Listing the class for each of these took the pure backend minutes. No member pairs with the mark."""
    format, bare = formats.Text(KEY), "\U00020000" * 6000
    token = format.encrypt("\u0301".join(bare) + "\u0301")
    assert token[1::2] == "\u0301" * 6000
    assert len(set(token[::2])) > 5000
    assert format.decrypt(token)[::2] == bare
    assert format.encrypt("\U00020000\u0301" * 3) == Model(KEY, "Text").encrypt("\U00020000\u0301" * 3)
