# encrypt_int for a column, which every ranker's numbers go through. It remembers results in small domains, for one
# thread and one direction.
#
# A tweak reaches the rounds only through its base. So a base, a domain and a number name a result exactly.

cimport cython
from libc.stdint cimport int64_t, uint16_t, uint64_t, uintptr_t
from libc.stdlib cimport free

cdef enum:
    FIRST_MEMO_BITS = 6
    MOST_MEMO_BITS = 18
    MEMO_TABLE_ENTRIES = 1 << 21
    SEARCH_COST = 4
    MOST_DEBT = 1 << 14
    ANSWER_BITS = 28
    WHOLE_DOMAIN = 1 << REMEMBERED_BITS  # in place of a number: the answer is where its sorted table starts

cdef struct Memory:
    uint64_t base_hi, base_lo
    uint64_t word  # the question above the answer, or zero in an empty slot


cdef inline uint64_t question_of(uint64_t largest, uint64_t number) noexcept nogil:
    return largest << (REMEMBERED_BITS + 1) | number


cdef inline uint64_t answer_in(const Memory* memory) noexcept nogil:
    return memory.word & ((1 << ANSWER_BITS) - 1)


@cython.final
cdef class Memo:
    """It grows to a bound, and then forgets all that it holds when it is full."""
    cdef Memory* slots  # at most three quarters are used
    cdef int bits
    cdef int64_t count
    cdef uint16_t* tables
    cdef int64_t tables_used
    cdef Scratch room
    # What its searches have cost beyond what they saved, in calls of FF1. Rows with their own tweaks may not repeat.
    cdef int64_t debt

    def __cinit__(self):
        open_scratch(&self.room)

    def __dealloc__(self):
        self.forget()
        free(self.slots)
        free(self.tables)
        close_scratch(&self.room)

    cdef int permute(self, const Aes* aes, Workspace* space, const Walks* walks, bint decrypt) except -1 nogil:
        """Up to a block of numbers, in place."""
        if walks.bits > REMEMBERED_BITS:
            return walk(aes, space, walks, decrypt)
        if walks.bits > SORTED_BITS and walks.bases.count > 1 and self.debt > MOST_DEBT:
            self.debt -= (walks.count + 7) // 8  # so that it tries again now and then
            return walk(aes, space, walks, decrypt)
        if walks.bits > SORTED_BITS:
            return self.walk_unseen(aes, space, walks, decrypt)
        return self.look_up(aes, space, walks, decrypt) if walks.bits else 0

    cdef void forget(self) noexcept nogil:
        if self.slots != NULL:
            fpe_wipe(self.slots, sizeof(Memory) << self.bits)
        if self.tables != NULL:
            fpe_wipe(self.tables, self.tables_used * sizeof(uint16_t))
        self.count = self.tables_used = 0

    cdef int make_room(self, int count) except -1 nogil:
        cdef Memory* old = self.slots
        cdef int old_bits = self.bits, bits = max(self.bits, <int>FIRST_MEMO_BITS)
        cdef int64_t i
        while 4 * (self.count + count) > 3 << bits:
            bits += 2
        if bits > MOST_MEMO_BITS:
            self.forget()
        elif bits > old_bits:
            self.slots = <Memory*>allocate_zeros(<size_t>1 << bits, sizeof(Memory))
            self.bits = bits
            if old != NULL:
                for i in range(1 << old_bits):
                    if old[i].word:
                        self.find(old[i].base_hi, old[i].base_lo, old[i].word >> ANSWER_BITS)[0] = old[i]
                fpe_wipe(old, sizeof(Memory) << old_bits)
                free(old)
        return 0

    cdef inline uint64_t home(self, uint64_t base_hi, uint64_t question) noexcept nogil:
        return (base_hi + question) * <uint64_t>0x9E3779B97F4A7C15U >> (64 - self.bits)

    cdef inline Memory* find(self, uint64_t base_hi, uint64_t base_lo, uint64_t question) noexcept nogil:
        """Its slot, or the empty one that it would take."""
        cdef uint64_t at = self.home(base_hi, question)
        cdef Memory* slot = self.slots + at
        while slot.word and (slot.word >> ANSWER_BITS ^ question) | (slot.base_hi ^ base_hi) | (slot.base_lo ^ base_lo):
            at = (at + 1) & ((<uint64_t>1 << self.bits) - 1)
            slot = self.slots + at
        return slot

    cdef int walk_unseen(self, const Aes* aes, Workspace* space, const Walks* walks, bint decrypt) except -1 nogil:
        """Walks only the first of each question that it has not seen."""
        cdef int lane, count = walks.count, step = walks.bases.count > 1
        cdef uint64_t* words = <uint64_t*>reserve(&self.room, 6 * count * sizeof(uint64_t))
        cdef uint64_t* largest = words + count
        cdef Walks unseen = Walks(
            0, walks.bits, words, largest, walks.largest_per_lane, Macs(words + 2 * count, words + 3 * count, 1)
        )
        cdef Memory** found = <Memory**>(words + 4 * count)
        cdef Memory** added = <Memory**>(words + 5 * count)
        cdef uint64_t hi, lo, question
        self.make_room(count)
        for lane in range(count):
            question = question_of(walks.largest[lane * walks.largest_per_lane], walks.numbers[lane])
            prefetch(<uintptr_t>(self.slots + self.home(walks.bases.hi[lane * step], question)))
        for lane in range(count):
            hi, lo = walks.bases.hi[lane * step], walks.bases.lo[lane * step]
            largest[unseen.count] = walks.largest[lane * walks.largest_per_lane]
            question = question_of(largest[unseen.count], walks.numbers[lane])
            found[lane] = self.find(hi, lo, question)
            if not found[lane].word:
                found[lane][0] = Memory(hi, lo, question << ANSWER_BITS)
                added[unseen.count], unseen.numbers[unseen.count] = found[lane], walks.numbers[lane]
                unseen.bases.hi[unseen.count], unseen.bases.lo[unseen.count] = hi, lo
                unseen.count += 1
        self.count += unseen.count
        self.debt = max(self.debt + SEARCH_COST * count - ((count - unseen.count) << (FEWEST_BITS - walks.bits)), 0)
        if unseen.count:
            unseen.bases.count = unseen.count if step else 1
            walk(aes, space, &unseen, decrypt)
        for lane in range(unseen.count):
            added[lane].word |= unseen.numbers[lane]
        for lane in range(count):
            walks.numbers[lane] = answer_in(found[lane])
        return 0

    cdef int look_up(self, const Aes* aes, Workspace* space, const Walks* walks, bint decrypt) except -1 nogil:
        cdef const uint16_t* table = NULL
        cdef int lane, size, step = walks.bases.count > 1
        cdef fpe_block base
        for lane in range(walks.count):
            if lane == 0 or step or walks.largest_per_lane:
                base = fpe_block(walks.bases.hi[lane * step], walks.bases.lo[lane * step])
                size = <int>walks.largest[lane * walks.largest_per_lane] + 1
                table = self.sorted_table(aes, space, base, size, decrypt)
            walks.numbers[lane] = table[walks.numbers[lane]]
        return 0

    cdef const uint16_t* sorted_table(
        self, const Aes* aes, Workspace* space, fpe_block base, int size, bint decrypt
    ) except NULL nogil:
        cdef uint64_t question = question_of(size - 1, WHOLE_DOMAIN)
        if self.tables == NULL:
            self.tables = <uint16_t*>resize(NULL, MEMO_TABLE_ENTRIES * sizeof(uint16_t))
        if self.tables_used + size > MEMO_TABLE_ENTRIES:
            self.forget()
        self.make_room(1)
        cdef Memory* slot = self.find(base.hi, base.lo, question)
        if not slot.word:
            slot[0] = Memory(base.hi, base.lo, question << ANSWER_BITS | self.tables_used)
            self.count += 1
            self.tables_used += size
            sort_domain(aes, space, base, size, decrypt, self.tables + answer_in(slot))
        return self.tables + answer_in(slot)
