"""Text and Email take short ASCII values by another path, which starts at 16 rows."""

from string import ascii_letters

import pyarrow as pa
import pytest
from support import DIGITS, KEY, random_text
from support.format_models import Model
from support.formats import token_or_none

from fpe import formats

ASCII = "".join(map(chr, range(128)))


@pytest.mark.parametrize("tweak_sizes", [[0], [5], range(20)], ids=len)
def test_text_of_each_size_matches_the_model(kernel, rng, tweak_sizes):
    alphabets = [ASCII, ascii_letters, DIGITS + "  ", "zZ9", "aA0", "xé", "/:@[`{"]
    values = ["aZ09x" + random_text(rng, size, alphabet) for size in range(64) for alphabet in alphabets]
    values += ["", "7", "Li", "Bob", ".", "-" * 9]
    tweaks = [rng.randbytes(rng.choice(tweak_sizes)) for _ in values]
    tokens = list(map(Model(KEY, "Text").encrypt, values, tweaks))
    assert formats.Text(KEY).encrypt_many(pa.array(values), tweaks=tweaks).to_pylist() == tokens
    assert formats.Text(KEY).decrypt_many(pa.array(tokens), tweaks=tweaks).to_pylist() == values


@pytest.mark.parametrize("keep_domain", [False, True])
def test_addresses_and_near_misses_match_the_model(kernel, rng, keep_domain):
    letters = ascii_letters + DIGITS + "._-"
    values = [
        f"Name{random_text(rng, rng.randrange(1, 35), letters)}@{random_text(rng, rng.randrange(1, 30), letters)}.Org"
        for _ in range(150)
    ]
    good = "Firstname@Example.co.UK"
    values += [good[:at] + character + good[at + 1 :] for at in (0, 4, 10, 16, 22) for character in ASCII + "é"]
    values += [good[:cut] for cut in range(len(good))] + ["@" + good, "_@_._", "+@example.com", "a" * 60 + "@b.c"]
    model = Model(KEY, "Email", keep_domain=keep_domain)
    tokens = formats.Email(KEY, keep_domain).encrypt_many(pa.array(values), on_invalid="null")
    assert tokens.to_pylist() == [token_or_none(model, value) for value in values]
