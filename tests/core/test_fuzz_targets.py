import pytest
from support.fuzz_targets import TARGETS, Source


@pytest.mark.parametrize("name", TARGETS)
def test_the_backends_agree_on_seeded_noise(name, rng):
    for _ in range(1500):
        TARGETS[name](Source(rng.randbytes(1000)))
