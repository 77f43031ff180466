# Every token of a small range under the format's own tweak, kept between calls and shared between threads.

cimport cython
from cpython.pythread cimport NOWAIT_LOCK, PyThread_acquire_lock, PyThread_release_lock, PyThread_type_lock
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free

cdef enum:
    CALL_COST = 32  # of one value on its own, in rows of a column


@cython.final
cdef class RangeTable:
    """It is filled once the walks without it have cost as much as filling it does."""
    cdef const Aes* aes
    cdef bytes tweak
    cdef int64_t size
    cdef PyThread_type_lock lock  # for all that follows
    cdef int64_t until_filled
    cdef uint32_t* entries  # the tokens' ranks, and then the reverse
    cdef bint is_filled

    def __cinit__(self, Engine engine not None, int64_t size):
        self.aes, self.tweak, self.size, self.lock = &engine.key.aes, engine.tweak, size, allocate_lock()
        self.until_filled = size if size > 1 << SORTED_BITS else 0

    def __dealloc__(self):
        if self.entries != NULL:
            fpe_wipe(self.entries, 2 * self.size * sizeof(uint32_t))
        free(self.entries)
        if self.lock != NULL:
            free_lock(self.lock)

    cdef int ask(self, int64_t cost, bint decrypt, const uint32_t** entries) except -1 nogil:
        """Sets `entries`, which never change again, or leaves the caller to walk.

        It never waits, since the lock may be held by a thread that is filling, or that a fork left behind.
        """
        if not PyThread_acquire_lock(self.lock, NOWAIT_LOCK):
            return 0
        try:
            if not self.is_filled:
                self.until_filled -= cost
                if self.until_filled <= 0:
                    self.fill()
            if self.is_filled:
                entries[0] = self.entries + decrypt * self.size
        finally:
            PyThread_release_lock(self.lock)
        return 0

    cdef int fill(self) except -1 nogil:
        cdef const uint8_t* tweak = bytes_data(self.tweak)
        cdef int64_t i, tweak_size = bytes_size(self.tweak)
        cdef Tweaks tweaks = Tweaks(&tweak, &tweak_size, False)
        cdef uint64_t hi, lo, largest = self.size - 1
        cdef Walks walks = Walks(<int>self.size, fpe_bit_length(largest), NULL, &largest, False, Macs(&hi, &lo, 1))
        cdef Workspace space
        cdef Scratch room
        if self.entries == NULL:
            self.entries = <uint32_t*>allocate(2 * self.size * sizeof(uint32_t))
        open_workspace(&space)
        open_scratch(&room)
        try:
            walks.numbers = <uint64_t*>reserve(&room, self.size * sizeof(uint64_t))
            for i in range(self.size):
                walks.numbers[i] = i
            set_bases(self.aes, &walks, SHAPE_SIZE_BYTES, &tweaks)
            permute_alike(self.aes, &space, &walks, False)
            for i in range(self.size):
                self.entries[i], self.entries[self.size + walks.numbers[i]] = <uint32_t>walks.numbers[i], <uint32_t>i
            self.is_filled = True
        finally:
            close_scratch(&room)
            close_workspace(&space)
        return 0
