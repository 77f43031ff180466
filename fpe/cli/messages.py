"""What the command tells its user. All of it goes to standard error, and none of it shows a cell."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress


def say(message: str) -> None:
    if sys.stderr:  # if it is closed, print would write among the data
        with suppress(OSError):
            print(f"fpe: {message}", file=sys.stderr)


@contextmanager
def progress(total: int | None, unit: str) -> Iterator[Callable[[int], object]]:
    """Gives a function to call with each amount done. A bar shows on a terminal, once a run proves long."""
    if not (sys.stderr and sys.stderr.isatty()):
        yield lambda _: None
        return
    from tqdm import tqdm

    with tqdm(total=total, unit=unit, unit_scale=True, delay=0.5, leave=False) as bar:
        yield bar.update
