import pytest
from builds import build_probe, copy_tree, run_tests

BOUNDS = "tests/assure/at_the_bounds.py"


def test_the_arithmetic_is_exact_at_its_bounds(probe_tree):
    assert " passed" in run_tests(probe_tree, BOUNDS).stdout


@pytest.mark.slow
def test_so_is_the_path_without_int128_and_it_gives_the_known_answers(tmp_path):
    tree = build_probe(copy_tree(tmp_path), "-DFPE_NO_INT128")
    known_answers = [
        "tests/ciphers/test_known_answers.py",
        "tests/conformance/test_vectors.py",
        "tests/ciphers/test_encrypt_int.py",
    ]
    assert " passed" in run_tests(tree, BOUNDS, *known_answers).stdout
