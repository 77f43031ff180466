# Text and Email: the twin of fpe_core/formats/text.py.

cimport cython
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t, uintptr_t

from fpe_core.formats.characters import characters

# As in fpe_core/formats/characters.py and text.py.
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

# The marks after a character that compose with some character.
cdef struct Marks:
    uint32_t points[MOST_COMPOSING]
    int count


@cython.final
cdef class Characters:
    cdef object owner
    cdef const uint32_t* entries
    cdef const uint32_t* class_starts
    cdef const uint64_t* members
    cdef const uint64_t* pairs
    cdef const uint32_t* pair_entries
    cdef int64_t entry_count, pair_count

    def __cinit__(self):
        self.owner = table = characters()
        self.entries = <const uint32_t*><uintptr_t>table.entries.buffer_info()[0]
        self.class_starts = <const uint32_t*><uintptr_t>table.class_starts.buffer_info()[0]
        self.members = <const uint64_t*><uintptr_t>table.members.buffer_info()[0]
        self.pairs = <const uint64_t*><uintptr_t>table.pairs.buffer_info()[0]
        self.pair_entries = <const uint32_t*><uintptr_t>table.pair_entries.buffer_info()[0]
        self.entry_count, self.pair_count = len(table.entries), len(table.pairs)

    cdef inline uint32_t read(self, const uint8_t** cursor, const uint8_t* end, uint32_t* point) noexcept nogil:
        """The next character's entry: zero if it is refused, or if there is none."""
        if cursor[0] >= end:
            return 0
        point[0] = read_utf8(cursor, end)
        return self.entries[point[0]] if point[0] < self.entry_count else 0

    cdef uint32_t pair_entry(self, uint64_t first, uint32_t second) noexcept nogil:
        cdef uint64_t pair = first << PAIR_SHIFT | second
        cdef int64_t middle, low = 0, high = self.pair_count - 1
        while low < high:
            middle = (low + high) // 2
            if self.pairs[middle] < pair:
                low = middle + 1
            else:
                high = middle
        return self.pair_entries[low] if self.pairs[low] == pair else 0

    cdef bint read_marks(self, const uint8_t* cursor, const uint8_t* end, Marks* marks) noexcept nogil:
        """Says whether they fit."""
        cdef uint32_t point = 0, entry = self.read(&cursor, end, &point)
        marks.count = 0
        while entry & JOINS:
            if entry & COMPOSES:
                if marks.count == MOST_COMPOSING:
                    return False
                marks.points[marks.count] = point
                marks.count += 1
            entry = self.read(&cursor, end, &point)
        return True

    cdef inline uint32_t pairings(self, uint64_t point, const Marks* marks) noexcept nogil:
        """A bit for each mark that it forms a pair with."""
        cdef uint32_t bits = 0
        cdef int i
        if self.entries[point] & STARTS_PAIRS:
            for i in range(marks.count):
                bits = bits << 1 | (self.pair_entry(point, marks.points[i]) != 0)
        return bits

    cdef uint64_t limit(self, Slot* slot, uint32_t point, const Marks* marks) noexcept nogil:
        """Narrows the slot to the members that pair as this one does, and returns the first."""
        cdef const uint64_t* members = self.members + slot.first
        cdef uint32_t i, own = self.pairings(point, marks), size = slot.radix
        cdef uint64_t first = 0
        slot.radix, slot.numeral, slot.is_limited = 0, 0, True
        for i in range(size):
            if self.pairings(members[i], marks) == own:
                first = first or members[i]
                slot.radix += 1
                slot.numeral += members[i] < point
        return first

    cdef uint64_t limited_member(self, const Slot* slot, const uint8_t* cursor, const uint8_t* end) noexcept nogil:
        """The reverse, for the character at the cursor."""
        cdef const uint64_t* member = self.members + slot.first
        cdef uint32_t own, point = 0, left = slot.numeral
        cdef Marks marks
        self.read(&cursor, end, &point)
        self.read_marks(cursor, end, &marks)
        own = self.pairings(point, &marks)
        while True:
            if self.pairings(member[0], &marks) == own:
                if not left:
                    return member[0]
                left -= 1
            member += 1


cdef inline int write_member(uint8_t* text, uint64_t member) noexcept nogil:
    cdef int size = write_utf8(text, <uint32_t>(member >> PAIR_SHIFT)) if member >> PAIR_SHIFT else 0
    return size + write_utf8(text + size, <uint32_t>member)


cdef class TextRanker(SlotRanker):
    cdef Characters table

    def __cinit__(self, *_):
        self.table = Characters()

    cdef bint scan(self, Form* form) noexcept nogil:
        return self.scan_letters(form, form.size, False)

    @cython.final
    cdef bint scan_letters(self, Form* form, int size, bint folds_case) noexcept nogil:
        cdef const uint8_t* cursor = form.token
        cdef const uint8_t* end = cursor + size
        cdef const uint8_t* after
        cdef const uint32_t* start
        cdef uint32_t entry, pair, next_entry, point = 0, next_point = 0
        cdef uint64_t first
        cdef Marks marks
        cdef Slot* slot
        while cursor < end:
            slot = form.slots + form.slot_count
            slot.at, slot.is_limited = <uint32_t>(cursor - form.token), False
            entry = self.table.read(&cursor, end, &point)
            if not entry:
                return False
            if entry >> KEPT_BIT:
                write_utf8(form.shape + slot.at, point)
                continue
            after, next_entry, pair = cursor, 0, 0
            if cursor < end and cursor[0] >= 0xCC:  # no character before U+0300 joins
                next_entry = self.table.read(&after, end, &next_point)
            if entry & STARTS_PAIRS and next_entry & COMPOSES:
                pair = self.table.pair_entry(point, next_point)
            if pair:
                entry, cursor = pair, after
            start = self.table.class_starts + (entry >> CLASS_SHIFT & CLASS_MASK)
            slot.first, slot.radix, slot.numeral = start[0], start[1] - start[0], entry & PLACE_MASK
            first = self.table.members[slot.first]
            if not next_entry & JOINS:
                first = c"a" if folds_case and first == c"A" else first
            elif not pair and not entry & JOINS:
                if not self.table.read_marks(cursor, end, &marks):
                    return False
                if marks.count and slot.radix > 1:
                    first = self.table.limit(slot, point, &marks)
                    if slot.radix < 2:
                        return False
            write_member(form.shape + slot.at, first)
            form.slot_count += slot.radix > 1
        form.shape_size = size
        return True

    cdef void spell(self, Form* form) noexcept nogil:
        cdef const Slot* slot
        cdef uint64_t member
        cdef int i
        for i in range(form.slot_count):
            slot = form.slots + i
            if slot.is_limited:
                member = self.table.limited_member(slot, form.token + slot.at, form.token + form.size)
            else:
                member = self.table.members[slot.first + slot.numeral]
            write_member(form.token + slot.at, member)


@cython.final
cdef class EmailRanker(TextRanker):
    cdef bint keeps_domain

    def __cinit__(self, format):
        self.keeps_domain = format.keep_domain

    cdef bint scan(self, Form* form) noexcept nogil:
        cdef const uint8_t* text = form.token
        cdef const uint8_t* end = text + form.size
        cdef const uint8_t* cursor
        cdef uint32_t entry, point = 0
        cdef int at, sign = 0
        while sign < form.size and text[sign] != c"@":
            if text[sign] <= c" " or text[sign] == 0x7F:
                return False
            sign += 1
        if not 0 < sign < form.size:
            return False
        cdef int dot = sign
        cursor = text + sign + 1
        while cursor < end:
            at, entry = <int>(cursor - text), self.table.read(&cursor, end, &point)
            if point == c"." and at > dot + 1:
                dot = at
            elif not entry or entry >> KEPT_BIT and point != c"-" and point != c"_":
                return False
        cdef int kept = sign if self.keeps_domain else dot
        if dot == sign or dot == form.size - 1 or not self.scan_letters(form, kept, True):
            return False
        for at in range(kept, form.size):
            form.shape[at] = text[at] + 32 if is_among(text[at], c"A", 26) else text[at]
        form.shape_size = form.size
        return form.slot_count > 0
