# The scanners of Text and Email, as in fpe_core/plans/text.py.

cimport cython
from libc.stdint cimport uint8_t, uint32_t, uint64_t


cdef inline int write_member(uint8_t* text, uint64_t member) noexcept nogil:
    cdef int size = write_utf8(text, <uint32_t>(member >> PAIR_SHIFT)) if member >> PAIR_SHIFT else 0
    return size + write_utf8(text + size, <uint32_t>member)


cdef class TextRanker(Ranker):
    cdef Characters table

    def __cinit__(self, plan):
        self.table = native_characters()

    cdef bint scan(self, Form* form) noexcept nogil:
        return self.scan_letters(form, form.size, False)

    @cython.final
    cdef bint scan_letters(self, Form* form, int size, bint folds_case) noexcept nogil:
        cdef const uint8_t* cursor = form.value
        cdef const uint8_t* end = cursor + size
        cdef const uint8_t* after
        cdef uint32_t entry, pair, next_entry, point = 0, next_point = 0
        cdef uint64_t first
        cdef int mark_count
        cdef Marks marks, own
        cdef Slot* slot
        while cursor < end:
            slot = form.slots + form.slot_count
            slot.at, slot.is_limited = <uint32_t>(cursor - form.value), False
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
            slot.first, slot.numeral = entry >> CLASS_SHIFT & CLASS_MASK, entry & PLACE_MASK
            slot.radix = self.table.class_starts[slot.first + 1] - self.table.class_starts[slot.first]
            first = self.table.member(slot.first, 0)
            if not next_entry & JOINS:
                first = c"a" if folds_case and first == c"A" else first
            elif not pair and not entry & JOINS:
                mark_count = self.table.read_marks(cursor, end, &marks)
                if mark_count > MOST_COMPOSING:
                    return False
                if mark_count and slot.radix > 1:
                    own = self.table.pairings(entry)
                    self.table.limit(slot, own, marks)
                    if slot.radix < 2:
                        return False
                    first = self.table.member(slot.first, self.table.limited_place(slot.first, 0, own, marks))
            write_member(form.shape + slot.at, first)
            form.slot_count += slot.radix > 1
        form.shape_size, form.end = size, <uint8_t*>(form.slots + (form.slot_count + 1 & -2))  # in whole words
        return True

    cdef void spell(self, Form* form) noexcept nogil:
        cdef const Slot* slot
        cdef const uint8_t* cursor
        cdef uint32_t place, point = 0
        cdef Marks marks, own
        cdef int i
        for i in range(form.slot_count):
            slot = form.slots + i
            place, cursor = slot.numeral, form.value + slot.at
            if slot.is_limited:
                own = self.table.pairings(self.table.read(&cursor, form.value + form.size, &point))
                self.table.read_marks(cursor, form.value + form.size, &marks)
                place = self.table.limited_place(slot.first, place, own, marks)
            write_member(form.token + slot.at, self.table.member(slot.first, place))


@cython.final
cdef class EmailRanker(TextRanker):
    cdef bint keeps_domain

    def __cinit__(self, plan):
        self.keeps_domain = plan.keep_domain

    cdef bint scan(self, Form* form) noexcept nogil:
        cdef const uint8_t* text = form.value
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
