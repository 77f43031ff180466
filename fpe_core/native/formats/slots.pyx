# Turns a text format's value into a number and back, as fpe_core/plans/slots.py does. This branches on the data.

cimport cython
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memset

from fpe_core.params import FF1_MAX_LENGTH
from fpe_core.plans.slots import MAX_TEXT_SIZE

cdef int64_t max_text_size = MAX_TEXT_SIZE
cdef int max_rank_bits = FF1_MAX_LENGTH

cdef enum:
    TWEAK_PADDING = 16    # zeros after FF1's tweak, so that its MAC can read whole blocks
    ROOM_FOR_A_BYTE = 32  # a ranker's own, for each byte of the value and one more

cdef struct Slot:
    uint32_t at  # for Text in bytes, and for fields among the symbols
    uint32_t first  # the symbol of numeral zero, or for Text the number of its class
    uint32_t radix, numeral
    bint is_limited  # Text: only some of its class will do

# A value, taken apart.
cdef struct Form:
    const uint8_t* value
    uint8_t* token
    int size  # of the value. A ranker whose token has another size sets that when it spells.
    int bits  # of the largest number in its domain
    uint64_t* number
    uint64_t* largest
    uint8_t* shape  # with room for as many bytes as the value has
    int shape_size
    int64_t tweak_size  # of FF1's, which holds the shape
    # The ranker's:
    Slot* slots  # most significant first. Its room starts here.
    int slot_count, symbol_count
    uint8_t* end  # of the room that it has used


cdef class Ranker:
    """Needs no key."""

    cdef bint scan(self, Form* form) noexcept nogil:
        """Finds the slots and the shape, and says whether the value is valid."""
        return False

    cdef void spell(self, Form* form) noexcept nogil:
        """Writes the slots into the token, which is a copy of the value."""

    @cython.final
    cdef bint rank(self, Form* form) noexcept nogil:
        """Says whether the value is valid. The number and `largest` start as zero."""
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
            form.number[used] = multiply_limbs(form.number, used, weight, word)
            form.largest[used] = multiply_limbs(form.largest, used, weight, weight - 1)
            used += form.largest[used] != 0
        form.bits = 64 * (used - 1) + fpe_bit_length(form.largest[used - 1])
        return form.bits <= max_rank_bits

    @cython.final
    cdef void unrank(self, Form* form, Divisor* divisor) noexcept nogil:
        """Spoils the number. `divisor` is the last one used, since setting one up takes two divisions."""
        cdef Slot* slots = form.slots
        cdef uint64_t word, weight, next_weight, overflow, fraction, numeral
        cdef int i, start, end = form.slot_count, used = form.bits // 64 + 1
        if form.size:
            copy_token(form.token, form.value, form.size)
        if not form.bits:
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
            word = form.number[0]
            if start:
                divide_out_chunks(divisor, form.number, used, &word, 1)
            fraction = word_to_fraction(divisor, word)
            for i in range(start, end):
                fraction = fpe_multiply_add(fraction, slots[i].radix, 0, &numeral)
                slots[i].numeral = <uint32_t>numeral
            end = start
        self.spell(form)


cdef inline int64_t form_limbs(int64_t size) noexcept nogil:
    return size // 8 + 3  # no class has over 256 members for each byte of one


cdef inline int64_t head_room(int64_t size, int64_t tweak_size) noexcept nogil:
    """For two numbers and FF1's tweak; in whole words."""
    return (2 * form_limbs(size) * sizeof(uint64_t) + SHAPE_SIZE_BYTES + size + tweak_size + TWEAK_PADDING + 7) & -8


cdef inline int64_t form_room(int64_t size, int64_t tweak_size) noexcept nogil:
    return head_room(size, tweak_size) + (size + 1) * ROOM_FOR_A_BYTE


cdef inline bint take_apart(
    Ranker ranker, Form* form, const uint8_t* value, int size, const uint8_t* tweak, int64_t tweak_size, uint8_t* room
) noexcept nogil:
    """Says whether the value is valid."""
    form.value, form.size, form.number = value, size, <uint64_t*>room
    form.largest = form.number + form_limbs(size)
    form.shape, form.shape_size = <uint8_t*>(form.largest + form_limbs(size)) + SHAPE_SIZE_BYTES, 0
    form.slots, form.slot_count, form.symbol_count = <Slot*>(room + head_room(size, tweak_size)), 0, 0
    form.end = room + form_room(size, tweak_size)
    clear_limbs(form.number, 2 * form_limbs(size))
    if not ranker.rank(form):
        return False
    fpe_store_part(form.shape - SHAPE_SIZE_BYTES, fpe_swap32(form.shape_size), SHAPE_SIZE_BYTES)
    if tweak_size:
        copy_token(form.shape + form.shape_size, tweak, tweak_size)
    memset(form.shape + form.shape_size + tweak_size, 0, TWEAK_PADDING)
    form.tweak_size = SHAPE_SIZE_BYTES + form.shape_size + tweak_size
    return True


cdef inline void add_slot(Form* form, int at, uint32_t first, uint32_t radix, uint32_t numeral) noexcept nogil:
    form.slots[form.slot_count] = Slot(at, first, radix, numeral, False)
    form.slot_count += 1


cdef inline bint is_among(uint32_t symbol, uint32_t first, uint32_t count) noexcept nogil:
    return <uint32_t>(symbol - first) < count
