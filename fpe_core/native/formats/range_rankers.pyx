# Integer and Date: the twin of fpe_core/formats/ranges.py.

cimport cython
from libc.stdint cimport int64_t, uint8_t, uint64_t

from fpe_core.columns.chunk import Storage


@cython.final
cdef class CellRanker(Ranker):
    """A cell is already a rank, in little-endian bytes, or is empty for an invalid value."""
    cdef bytes largest
    cdef int bits

    def __cinit__(self, format):
        self.largest, self.bits = (format.size - 1).to_bytes(format.cell_size, "little"), (format.size - 1).bit_length()

    cdef int64_t limbs(self, int64_t size) noexcept nogil:
        return self.bits // 64 + 2

    cdef bint rank(self, Form* form, Walk* walk, uint64_t* largest) noexcept nogil:
        cdef int k
        for k in range(self.bits // 64 + 1):
            walk.number[k] = fpe_swap64(padded_word(form.token, form.size, 8 * k))
            largest[k] = fpe_swap64(padded_word(bytes_data(self.largest), form.size, 8 * k))
        walk.bits = self.bits
        return form.size != 0

    cdef void unrank(self, Form* form, Walk* walk, Divisor* divisor) noexcept nogil:
        cdef int at
        for at in range(form.size):
            form.token[at] = <uint8_t>(walk.number[at // 8] >> 8 * (at % 8))


@cython.final
cdef class ItemRanker(Ranker):
    """A cell is a machine integer. Arithmetic is modulo 2**64, which both bounds fit."""
    cdef uint64_t low, largest
    cdef int64_t step
    cdef bint is_signed

    def __cinit__(self, parser):
        self.low, self.largest = parser.range.low & 0xFFFFFFFFFFFFFFFF, parser.range.size - 1
        self.step, self.is_signed = parser.cells.per_day or 1, parser.cells.storage is Storage.SIGNED

    cdef int64_t limbs(self, int64_t size) noexcept nogil:
        return 3

    cdef bint rank(self, Form* form, Walk* walk, uint64_t* largest) noexcept nogil:
        cdef int64_t number = load_signed(form.token, form.size)
        if self.step > 1:
            if number % self.step:
                return False
            number //= self.step
        walk.number[0] = (<uint64_t>number if self.is_signed else load_unsigned(form.token, form.size)) - self.low
        largest[0], walk.bits = self.largest, fpe_bit_length(self.largest)
        return walk.number[0] <= self.largest

    cdef void unrank(self, Form* form, Walk* walk, Divisor* divisor) noexcept nogil:
        store_integer(form.token, form.size, <int64_t>((walk.number[0] + self.low) * self.step))
