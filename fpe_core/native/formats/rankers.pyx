# Rankers turn a format's values into numbers and back, as fpe_core/formats/ does. They branch on the data.

from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t

from fpe_core.formats.slots import MAX_TEXT_SIZE
from fpe_core.params import FF1_MAX_LENGTH

cdef int64_t max_text_size = MAX_TEXT_SIZE
cdef int max_rank_bits = FF1_MAX_LENGTH

cdef struct Slot:
    uint32_t at  # in bytes
    uint32_t first  # the symbol of numeral zero, or for Text where its class starts
    uint32_t radix, numeral
    bint is_limited  # Text: only some of its class will do

# A value, taken apart in the place where its token will be.
cdef struct Form:
    uint8_t* token
    int size
    Slot* slots  # most significant first; there is room for one a byte, and for the shape as many bytes
    int slot_count
    uint8_t* shape
    int shape_size


cdef class Ranker:
    cdef int64_t limbs(self, int64_t size) noexcept nogil:
        """Enough for a walk's numbers, given the value's size."""
        return 0

    cdef bint rank(self, Form* form, Walk* walk, uint64_t* largest) noexcept nogil:
        """Says whether the value is valid. The number and `largest` start as zero."""
        return False

    cdef void unrank(self, Form* form, Walk* walk, Divisor* divisor) noexcept nogil:
        """Spoils the number. `divisor` is the last one used, since setting one up takes two divisions."""


cdef class SlotRanker(Ranker):
    cdef bint scan(self, Form* form) noexcept nogil:
        return False

    cdef void spell(self, Form* form) noexcept nogil:
        cdef const Slot* slots = form.slots
        cdef uint8_t* token = form.token
        cdef int i
        for i in range(form.slot_count):
            token[slots[i].at] = <uint8_t>(slots[i].first + slots[i].numeral)

    cdef int64_t limbs(self, int64_t size) noexcept nogil:
        return size // 8 + 3  # no class has over 256 members for each byte of one

    cdef bint rank(self, Form* form, Walk* walk, uint64_t* largest) noexcept nogil:
        if form.size and not self.scan(form):
            return False
        cdef const Slot* slot = form.slots
        cdef const Slot* end = slot + form.slot_count
        cdef uint64_t word, weight, next_weight, overflow
        cdef int used = 1
        while slot < end:
            word, weight = 0, 1
            while slot < end:
                next_weight = fpe_multiply_add(weight, slot.radix, 0, &overflow)
                if overflow:
                    break
                word, weight = word * slot.radix + slot.numeral, next_weight
                slot += 1
            walk.number[used] = multiply_limbs(walk.number, used, weight, word)
            largest[used] = multiply_limbs(largest, used, weight, weight - 1)
            used += largest[used] != 0
        walk.bits = 64 * (used - 1) + fpe_bit_length(largest[used - 1])
        return walk.bits <= max_rank_bits

    cdef void unrank(self, Form* form, Walk* walk, Divisor* divisor) noexcept nogil:
        cdef Slot* slots = form.slots
        cdef uint64_t word, weight, next_weight, overflow, fraction, numeral
        cdef int i, start, end = form.slot_count, used = walk.bits // 64 + 1
        if not end:
            return
        while end:
            start, weight = end, 1
            while start:
                next_weight = fpe_multiply_add(weight, slots[start - 1].radix, 0, &overflow)
                if overflow:
                    break
                start, weight = start - 1, next_weight
            if divisor.value != weight:
                set_divisor(divisor, weight)
            word = walk.number[0]
            if start:
                divide_out_chunks(divisor, walk.number, used, &word, 1)
            fraction = word_to_fraction(divisor, word)
            for i in range(start, end):
                fraction = fpe_multiply_add(fraction, slots[i].radix, 0, &numeral)
                slots[i].numeral = <uint32_t>numeral
            end = start
        self.spell(form)


cdef inline void add_slot(Form* form, int at, uint32_t first, uint32_t radix, uint32_t numeral) noexcept nogil:
    form.slots[form.slot_count] = Slot(at, first, radix, numeral, False)
    form.slot_count += 1


cdef inline bint is_among(uint32_t symbol, uint32_t first, uint32_t count) noexcept nogil:
    return <uint32_t>(symbol - first) < count
