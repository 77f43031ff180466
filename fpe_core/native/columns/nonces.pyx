# Finds a nonce that repeats within a column. It runs in row order, before the threads see the rows.

cimport cython
from libc.stdint cimport int64_t, uint8_t, uint64_t, uintptr_t
from libc.stdlib cimport free

cdef enum:
    HUGE_PAGE = 1 << 21
    LOOK_AHEAD = 16  # rows between fetching a slot and reading it


@cython.final
cdef class CounterSet:
    """The counters lie in the slots themselves, at most half of which are used. An empty slot is zero."""
    cdef void* memory
    cdef uint64_t* slots
    cdef int words
    cdef int64_t size, count
    cdef bint has_zero

    def __cinit__(self, int words, int64_t expected):
        self.words = words
        self.grow(2 * expected + 2)

    def __dealloc__(self):
        free(self.memory)

    cdef inline int64_t home(self, const uint64_t* counter, int words) noexcept nogil:
        cdef uint64_t slot
        fpe_multiply_add(hash_bytes(<const uint8_t*>counter, 8 * words), self.size, 0, &slot)
        return slot

    cdef inline bint add(self, const uint64_t* counter, int words, int64_t at) noexcept nogil:
        """Says whether it is new. `at` is its home, and there must be room."""
        cdef uint64_t* slot
        cdef uint64_t held, differences
        cdef int k
        while True:
            slot, held, differences = self.slots + at * words, 0, 0
            for k in range(words):
                held |= slot[k]
                differences |= slot[k] ^ counter[k]
            if not differences:
                if held or self.has_zero:
                    return False
                self.has_zero = True
            if not held:
                break
            at = 0 if at + 1 == self.size else at + 1
        for k in range(words):
            slot[k] = counter[k]
        self.count += 1
        return True

    cdef int grow(self, int64_t size) except -1 nogil:
        """A large table lies on huge pages, since faults on small ones would cost more than the lookups."""
        cdef int words = self.words, k
        cdef size_t needed = size * words * sizeof(uint64_t), page = HUGE_PAGE if needed > HUGE_PAGE // 2 else 8
        cdef void* old_memory = self.memory
        cdef const uint64_t* counter = self.slots
        cdef int64_t _, old_size = self.size
        cdef uint64_t held
        self.memory = allocate(needed + 2 * page)
        self.slots = <uint64_t*>(<uint8_t*>self.memory + (0 - <uintptr_t>self.memory) % page)
        self.size, self.count = size, self.has_zero
        clear_limbs(self.slots, size * words)
        for _ in range(old_size):
            held = 0
            for k in range(words):
                held |= counter[k]
            if held:
                self.add(counter, words, self.home(counter, words))
            counter += words
        free(old_memory)
        return 0


@cython.final
@cython.no_gc
cdef class UsedNonces:
    cdef CounterSet used
    cdef TweakSizes sizes
    cdef Cells values, nonces
    cdef Scratch value_room, nonce_room
    cdef uint64_t counters[BLOCK_ROWS * MOST_BLOCK_WORDS]
    cdef int64_t homes[BLOCK_ROWS + LOOK_AHEAD]
    cdef int rows[BLOCK_ROWS]

    def __cinit__(self, Engine engine not None, int64_t expected_rows):
        open_scratch(&self.value_room)
        open_scratch(&self.nonce_room)
        self.sizes = engine.tweak_sizes
        self.used = CounterSet(engine.key.words, expected_rows)

    def __dealloc__(self):
        close_scratch(&self.value_room)
        close_scratch(&self.nonce_room)

    cdef int64_t add(
        self, Reader values, int64_t values_start, Reader nonces, int64_t nonces_start, int64_t count
    ) except -1 nogil:
        """Returns how many rows come before the first repeat."""
        cdef int64_t done = 0
        cdef int size, fresh
        if 2 * (self.used.count + count) > self.used.size:
            self.used.grow(4 * (self.used.count + count))
        while done < count:
            size = <int>min(count - done, <int64_t>BLOCK_ROWS)
            values.read(values_start + done, size, &self.values, &self.value_room)
            nonces.read(nonces_start + done, size, &self.nonces, &self.nonce_room)
            # A constant lets the compiler unroll the commonest width.
            fresh = self.add_block(size, 2) if self.used.words == 2 else self.add_block(size, self.used.words)
            done += fresh
            if fresh < size:
                break
        return done

    cdef inline int add_block(self, int count, int words) noexcept nogil:
        """Passes over nulls, and over wrong sizes, which a worker will report."""
        cdef int i, k, row, found = 0
        for row in range(count):
            if self.values.sizes[row] != NULL_CELL and tweak_fits(&self.sizes, self.nonces.sizes[row]):
                for k in range(words):
                    self.counters[found * words + k] = padded_word(self.nonces.data[row], self.nonces.sizes[row], 8 * k)
                self.homes[found], self.rows[found] = self.used.home(&self.counters[found * words], words), row
                found += 1
        for i in range(found):
            prefetch(<uintptr_t>self.used.slots + 8 * words * self.homes[i + LOOK_AHEAD])
            if not self.used.add(&self.counters[i * words], words, self.homes[i]):
                return self.rows[i]
        return count
