"""Arrow dictionaries come back numbered afresh, since the old codes show the plaintext's order."""

import pyarrow as pa
import pytest
from support import KEY, model

import fpe

pytestmark = pytest.mark.usefixtures("backend")

A, B, C, D = ENTRIES = ["111111", "2222222222222222", "333333", "4444444"]
INDEX_TYPES = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]


def dictionary(indices, entries, index_type="int8", **options):
    return pa.DictionaryArray.from_arrays(pa.array(indices, index_type), entries, **options)


def encrypt(column, **options):
    """The codes and the entries of the result."""
    tokens = fpe.FF1(KEY).encrypt_many(column, **options)
    tokens.validate(full=True)
    if isinstance(tokens, pa.ChunkedArray):
        tokens = tokens.combine_chunks()
    return tokens.indices, tokens.dictionary.to_pylist()


@pytest.mark.parametrize("index_type", INDEX_TYPES)
def test_tokens_in_use_are_numbered_by_first_appearance(index_type):
    codes, entries = encrypt(dictionary([3, None, 0, 3, 1, 0], ENTRIES, index_type))
    assert codes.equals(pa.array([0, None, 1, 0, 2, 1], index_type))
    assert entries == [model(D), model(A), model(B)]


@pytest.mark.parametrize("entry_type", [pa.string(), pa.large_binary(), pa.string_view(), pa.binary(6)], ids=str)
def test_the_result_is_unordered_and_otherwise_of_the_same_type(entry_type):
    tokens = fpe.FF1(KEY).encrypt_many(dictionary([1, 0], pa.array([A, C], entry_type), ordered=True))
    assert tokens.type == pa.dictionary(pa.int8(), entry_type, ordered=False)
    assert tokens.dictionary.equals(pa.array([model(C), model(A)], entry_type))


def test_repeated_entries_merge_and_null_entries_become_null_rows():
    codes, entries = encrypt(dictionary([2, 1, 0, 1, 3], [A, None, A, B]))
    assert (codes.to_pylist(), entries) == ([0, None, 0, None, 1], [model(A), model(B)])


def test_an_invalid_entry_counts_only_where_a_row_uses_it():
    column = dictionary([2, 2, 1, 2, 1], ["unused", "12345x", A])
    assert encrypt(column[:2])[1] == [model(A)]
    with pytest.raises(fpe.InvalidValueError) as caught:
        encrypt(column)
    assert (caught.value.row, caught.value.position) == (2, 5)
    codes, entries = encrypt(column, on_invalid="null")
    assert (codes.to_pylist(), entries) == ([0, 0, None, 0, None], [model(A)])
    codes, entries = encrypt(column, on_invalid="keep")
    assert (codes.to_pylist(), entries) == ([0, 0, 1, 0, 1], [model(A), "12345x"])


def test_chunks_are_numbered_together_whether_or_not_they_share_a_dictionary():
    shared = pa.array([*ENTRIES, "invalid"])
    chunks = [
        dictionary([2, 4, 2], shared),
        dictionary([], shared),
        dictionary([4, 0, 2], shared),
        dictionary([2, 0, 1], shared[1:]),  # the same memory, but other entries
        dictionary([0, 1], [D, A]),
        dictionary([0, 1, 2, 4], shared),
    ]
    codes, entries = encrypt(pa.chunked_array(chunks), on_invalid="null")
    assert codes.to_pylist() == [0, None, 0, None, 1, 0, 2, 3, 0, 2, 1, 1, 3, 0, None]
    assert entries == [model(C), model(A), model(D), model(B)]


@pytest.mark.parametrize(
    ("given", "rows", "returned"),
    [("int8", 128, "int8"), ("int8", 129, "int16"), ("uint8", 256, "uint8"), ("uint8", 257, "uint16")],
)
def test_indices_widen_only_when_tweaks_make_too_many_tokens(given, rows, returned):
    # Two chunks, so that some codes are already written when the width changes.
    column = pa.chunked_array([dictionary([0] * count, [B], given) for count in (100, rows - 100)])
    codes, entries = encrypt(column, tweaks=range(rows))
    assert codes.equals(pa.array(range(rows), returned))
    assert entries == [model(B, b"%d" % row) for row in range(rows)]


def test_rows_with_equal_values_and_tweaks_share_a_code():
    codes, entries = encrypt(dictionary([0, 0, 1, 0], [A, B]), tweaks=["x", "y", "x", "x"])
    assert (codes.to_pylist(), entries) == ([0, 1, 2, 0], [model(A, b"x"), model(A, b"y"), model(B, b"x")])
