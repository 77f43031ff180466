"""The `fpe` command. Its flags are public, and nothing in this package is."""

import os
import signal
import sys
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from typing import NoReturn

from fpe_core.errors import FPEError

from .arguments import parse_arguments
from .messages import say

_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


class _Stopped(KeyboardInterrupt):
    """By a signal, whose number it holds."""


def main(arguments: Sequence[str] | None = None) -> int:
    options = parse_arguments(arguments)
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # its own holds on to memory for each thread
    is_streamed = getattr(options, "output", "-") == "-"
    outcome = "The output is incomplete." if is_streamed else "No output file was written."
    try:
        with ExitStack() as stack:
            for number in _SIGNALS:  # each must remove the temporary file
                with suppress(ValueError):  # not the main thread
                    if signal.getsignal(number) in (signal.SIG_DFL, signal.default_int_handler):
                        stack.callback(signal.signal, number, signal.signal(number, _stop))
            from . import commands  # --help has no need of it

            commands.run(options)
        return 0
    except KeyboardInterrupt as stop:
        say(f"interrupted. {outcome}")
        return 128 + int(stop.args[0] if isinstance(stop, _Stopped) else signal.SIGINT)
    except BrokenPipeError:
        pass  # its reader has had enough
    except (FPEError, ImportError) as error:
        say(f"error: {error}")
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        cause = os.strerror(error.errno) if error.errno else "a file failed"
        say(f"error: {place}{cause}." + f" {outcome}" * (not (is_streamed and place)))
    except MemoryError:
        say(f"error: out of memory. {outcome}")
    _flush_or_drop_output()
    return 1


def _stop(number: int, frame: object) -> NoReturn:
    """A second signal must not cut the clean-up short."""
    for other in _SIGNALS:
        if signal.getsignal(other) is _stop:
            signal.signal(other, signal.SIG_IGN)
    raise _Stopped(number)


def _flush_or_drop_output() -> None:
    """Or Python would try again on the way out, and report that."""
    try:
        if sys.stdout:
            sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
