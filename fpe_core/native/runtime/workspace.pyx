# What one thread works in, and how it hears that it should stop.

from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int64_t, uintptr_t

cdef enum:
    WORK_BETWEEN_CLOCKS = 1 << 15  # symbols, tweak bytes or limbs
    SIGNAL_MILLISECONDS = 50

cdef struct Watch:
    const volatile bint* cancelled  # NULL outside a column
    bint hears_signals
    int64_t work, next_signal_check  # zero until the first look at the clock

cdef struct Workspace:
    Scratch numerals, moduli, tile
    Watch watch
    # Only for prefetching, if not zero: the size of rows that lie end to end, where the next ones start, and where
    # the tokens of these will go.
    int row_size
    uintptr_t next_rows, tokens


class Cancelled(Exception):
    """Ends a thread's work, after another thread's error."""


cdef inline void open_workspace(Workspace* space) noexcept nogil:
    open_scratch(&space.numerals)
    open_scratch(&space.moduli)
    open_scratch(&space.tile)
    space.watch.cancelled, space.watch.hears_signals = NULL, True
    space.watch.work = space.watch.next_signal_check = space.row_size = 0


cdef inline void close_workspace(Workspace* space) noexcept nogil:
    close_scratch(&space.numerals)
    close_scratch(&space.moduli)
    close_scratch(&space.tile)


cdef inline int count_work(Watch* watch, int64_t work) except -1 nogil:
    watch.work += work
    return 0 if watch.work < WORK_BETWEEN_CLOCKS else stop_if_asked(watch)


cdef int stop_if_asked(Watch* watch) except -1 nogil:
    """Takes the GIL for signal handlers only now and then: another thread may be slow to give it up."""
    watch.work = 0
    if watch.hears_signals and fpe_milliseconds() >= watch.next_signal_check:
        if watch.next_signal_check:
            hear_signals()
        watch.next_signal_check = fpe_milliseconds() + SIGNAL_MILLISECONDS
    return cancel_work() if watch.cancelled != NULL and watch.cancelled[0] else 0


cdef int hear_signals() except -1 with gil:
    return PyErr_CheckSignals()


cdef int cancel_work() except -1 with gil:
    raise Cancelled()
