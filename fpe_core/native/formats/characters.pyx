# The frozen table of characters, read from the arrays of fpe_core/plans/characters.py.

cimport cython
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t, uintptr_t
from libc.stdlib cimport free

from functools import cache

from fpe_core.plans.characters import characters

# As in fpe_core/plans/characters.py and text.py.
cdef enum:
    KEPT_BIT = 31
    JOINS = 1 << 30
    COMPOSES = 1 << 29
    STARTS_PAIRS = 1 << 28
    CLASS_SHIFT = 17
    CLASS_MASK = (1 << 11) - 1
    PLACE_MASK = (1 << CLASS_SHIFT) - 1
    PAIR_SHIFT = 32
    MOST_COMPOSING = 30

# A set of the marks that compose, of which there are fewer than 128.
cdef struct Marks:
    uint64_t low, high

# A member of a class that starts some pair.
cdef struct Starter:
    Marks pairings
    uint32_t place


cdef inline bint pair_alike(Marks one, Marks other, Marks among) noexcept nogil:
    return not ((one.low ^ other.low) & among.low | (one.high ^ other.high) & among.high)


@cython.final
cdef class Characters:
    cdef object owner
    cdef const uint32_t* entries
    cdef const uint32_t* class_starts
    cdef const uint64_t* members
    cdef const uint64_t* pairs
    cdef const uint32_t* pair_entries
    cdef const uint64_t* marks
    cdef int64_t entry_count, pair_count, mark_count
    cdef Starter* starters  # class by class
    cdef uint32_t starter_starts[CLASS_MASK + 2]

    def __cinit__(self):
        cdef int number, count = 0
        self.owner = table = characters()
        self.entries = <const uint32_t*><uintptr_t>table.entries.buffer_info()[0]
        self.class_starts = <const uint32_t*><uintptr_t>table.class_starts.buffer_info()[0]
        self.members = <const uint64_t*><uintptr_t>table.members.buffer_info()[0]
        self.pairs = <const uint64_t*><uintptr_t>table.pairs.buffer_info()[0]
        self.pair_entries = <const uint32_t*><uintptr_t>table.pair_entries.buffer_info()[0]
        self.marks = <const uint64_t*><uintptr_t>table.marks.buffer_info()[0]
        self.entry_count, self.pair_count, self.mark_count = len(table.entries), len(table.pairs), len(table.marks)
        self.starters = <Starter*>allocate(sum(map(len, table.starters)) * sizeof(Starter))
        for number, starters in enumerate(table.starters):
            for place, pairings in starters.items():
                self.starters[count] = Starter(Marks(pairings & 0xFFFFFFFFFFFFFFFF, pairings >> 64), place)
                count += 1
            self.starter_starts[number + 1] = count

    def __dealloc__(self):
        free(self.starters)

    cdef inline uint32_t read(self, const uint8_t** cursor, const uint8_t* end, uint32_t* point) noexcept nogil:
        """The next character's entry: zero if it is refused, or if there is none."""
        if cursor[0] >= end:
            return 0
        point[0] = read_utf8(cursor, end)
        return self.entries[point[0]] if point[0] < self.entry_count else 0

    cdef uint32_t pair_entry(self, uint64_t first, uint32_t second) noexcept nogil:
        cdef uint64_t pair = first << PAIR_SHIFT | second
        cdef int64_t at = bisect(self.pairs, self.pair_count, pair)
        return self.pair_entries[at] if self.pairs[at] == pair else 0

    cdef int read_marks(self, const uint8_t* cursor, const uint8_t* end, Marks* marks) noexcept nogil:
        """Those that compose, in the run that joins here. Returns how many there are, repeats included."""
        cdef uint32_t point = 0, entry = self.read(&cursor, end, &point)
        cdef int64_t bit
        cdef int count = 0
        marks[0] = Marks(0, 0)
        while entry & JOINS:
            if entry & COMPOSES:
                bit = bisect(self.marks, self.mark_count, point)
                (&marks.high if bit >= 64 else &marks.low)[0] |= <uint64_t>1 << bit % 64
                count += 1
            entry = self.read(&cursor, end, &point)
        return count

    cdef Marks pairings(self, uint32_t entry) noexcept nogil:
        cdef uint32_t i, number = entry >> CLASS_SHIFT & CLASS_MASK
        if entry & STARTS_PAIRS:
            for i in range(self.starter_starts[number], self.starter_starts[number + 1]):
                if self.starters[i].place == entry & PLACE_MASK:
                    return self.starters[i].pairings
        return Marks(0, 0)

    cdef void limit(self, Slot* slot, Marks own, Marks marks) noexcept nogil:
        """Narrows the slot to the members that pair with just the same of the marks as its own does.

        This looks only at the members that start a pair, since a class may have tens of thousands that do not.
        """
        cdef uint32_t i, listed = 0, listed_before = 0
        cdef bint pairs_with_none = pair_alike(own, Marks(0, 0), marks)
        for i in range(self.starter_starts[slot.first], self.starter_starts[slot.first + 1]):
            if pair_alike(self.starters[i].pairings, own, marks) != pairs_with_none:
                listed += 1
                listed_before += self.starters[i].place < slot.numeral
        slot.radix = slot.radix - listed if pairs_with_none else listed
        slot.numeral = slot.numeral - listed_before if pairs_with_none else listed_before
        slot.is_limited = True

    cdef uint32_t limited_place(self, uint32_t number, uint32_t numeral, Marks own, Marks marks) noexcept nogil:
        """The reverse: where that one of such members is in its class."""
        cdef uint32_t i
        cdef bint is_alike, pairs_with_none = pair_alike(own, Marks(0, 0), marks)
        for i in range(self.starter_starts[number], self.starter_starts[number + 1]):
            is_alike = pair_alike(self.starters[i].pairings, own, marks)
            if pairs_with_none:
                numeral += not is_alike and self.starters[i].place <= numeral
            elif is_alike:
                if not numeral:
                    return self.starters[i].place
                numeral -= 1
        return numeral

    cdef inline uint64_t member(self, uint32_t number, uint32_t place) noexcept nogil:
        return self.members[self.class_starts[number] + place]


native_characters = cache(Characters)


cdef inline int64_t bisect(const uint64_t* rising, int64_t count, uint64_t wanted) noexcept nogil:
    """The place of the first that is not below it, or else of the last."""
    cdef int64_t middle, low = 0, high = count - 1
    while low < high:
        middle = (low + high) // 2
        if rising[middle] < wanted:
            low = middle + 1
        else:
            high = middle
    return low
