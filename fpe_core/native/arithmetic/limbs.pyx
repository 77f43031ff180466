# Arithmetic on numbers of several words, least significant first. Every count is public.

from libc.stdint cimport uint64_t
from libc.string cimport memcpy, memset

cdef struct LongModulus:
    uint64_t* value
    uint64_t* raised     # value << 32
    int bits             # the length of the value, at least 48
    uint64_t reciprocal  # floor(2**126 / (1 + the top 63 bits of `raised`))
    bint is_power_of_two


cdef inline uint64_t multiply_limbs(uint64_t* x, int count, uint64_t factor, uint64_t carry) noexcept nogil:
    """x = x * factor + carry. Returns the word that does not fit."""
    cdef int i
    for i in range(count):
        x[i] = fpe_multiply_add(x[i], factor, carry, &carry)
    return carry


cdef inline void subtract_multiple(uint64_t* x, const uint64_t* m, int count, uint64_t factor) noexcept nogil:
    cdef uint64_t borrow = 0, part
    cdef int i
    for i in range(count):
        part = fpe_multiply_add(m[i], factor, borrow, &borrow)
        borrow += x[i] < part
        x[i] -= part


cdef inline uint64_t add_limbs(
    uint64_t* total, const uint64_t* x, const uint64_t* y, int count, uint64_t invert, uint64_t carry
) noexcept nogil:
    """total = x + (y xor invert) + carry. Returns the carry."""
    cdef uint64_t left, part
    cdef int i
    for i in range(count):
        left = x[i]
        part = left + (y[i] ^ invert)
        total[i] = part + carry
        carry = (part < left) | (part + carry < part)
    return carry


cdef inline uint64_t word_at_bit(const uint64_t* x, unsigned int bit) noexcept nogil:
    """Reads the limb above that bit's too."""
    return x[bit // 64] >> (bit % 64) | x[bit // 64 + 1] << 1 << (63 - bit % 64)


cdef inline int limbs_bit_length(const uint64_t* x, int count) noexcept nogil:
    """For public numbers only."""
    while x[count - 1] == 0:
        count -= 1
    return 64 * (count - 1) + fpe_bit_length(x[count - 1])


cdef void finish_long_modulus(LongModulus* m, int count, bint is_power_of_two) noexcept nogil:
    """Fills the rest from `value`. Both arrays have `count` limbs, of which the value leaves two zero."""
    cdef int i
    m.raised[0] = m.value[0] << 32
    for i in range(1, count):
        m.raised[i] = m.value[i] << 32 | m.value[i - 1] >> 32
    m.bits = limbs_bit_length(m.value, count)
    m.reciprocal = fpe_divide_public(<uint64_t>1 << 62, 0, word_at_bit(m.raised, m.bits + 32 - 63) + 1)
    m.is_power_of_two = is_power_of_two


cdef inline void remove_multiples(
    uint64_t* t, const uint64_t* m, int count, int bits, uint64_t reciprocal
) noexcept nogil:
    """Takes t from below 2**60 * m to below 2m.

    The part of t that is read fits a word. Its lost bits cost the quotient less than 1/8, and
    the reciprocal's less than 3/8, so the estimate is at most one short.
    """
    cdef uint64_t estimate
    fpe_multiply_add(word_at_bit(t, bits - 4), reciprocal, 0, &estimate)
    subtract_multiple(t, m, count, estimate >> 3)


cdef inline void add_modulo_long(
    const LongModulus* m, uint64_t* a, uint64_t* y, int count, int y_bits, bint subtract
) noexcept nogil:
    """a = (a + y) mod m, or (a - y) mod m. Spoils y, which has a zero limb after its `count`.

    The sum must fit `count` limbs and be below 2**81 * m.
    """
    cdef uint64_t all_ones = ~<uint64_t>0, keep
    cdef int i, top = (m.bits - 1) // 64
    if subtract:  # a - y is the mirror image of (mirror image of a) + y, where x mirrors to m - 1 - x
        add_limbs(a, m.value, a, count, all_ones, 0)
    if m.is_power_of_two:
        add_limbs(a, a, y, top + 1, 0, 0)
        a[top] &= m.value[top] - 1
    else:
        add_limbs(y, y, a, count, 0, 0)
        if y_bits + 2 - m.bits > 60:
            remove_multiples(y, m.raised, count, m.bits + 32, m.reciprocal)
        remove_multiples(y, m.value, count, m.bits, m.reciprocal)
        keep = fpe_mask_below(add_limbs(a, y, m.value, count, all_ones, 1), 1)
        for i in range(count):
            a[i] ^= (a[i] ^ y[i]) & keep
    if subtract:
        add_limbs(a, m.value, a, count, all_ones, 0)


cdef inline void clear_limbs(uint64_t* x, Py_ssize_t count) noexcept nogil:
    memset(x, 0, count * sizeof(uint64_t))


cdef inline void copy_limbs(uint64_t* x, int count, const uint64_t* source, int source_count) noexcept nogil:
    """Drops the highest limbs, or adds zeros."""
    cdef int shared = min(count, source_count)
    memcpy(x, source, shared * sizeof(uint64_t))
    clear_limbs(x + shared, count - shared)
