# Arithmetic modulo a number of one word. Only the set-up divides, and only public numbers.

from libc.stdint cimport UINT64_MAX, uint64_t

cdef enum:
    FRACTION_MODULUS_BITS = 61

cdef struct Divisor:
    uint64_t value       # zero stands for 2**64
    bint is_power_of_two
    int bits             # the least with value <= 2**bits
    # Not for 2**64:
    int shift            # value << shift has its top bit set
    uint64_t scaled      # value << shift
    uint64_t inverse     # floor((2**128 - 1) / scaled) - 2**64
    uint64_t reciprocal  # floor(2**64 / value), or one less
    # Only from `set_modulus`:
    uint64_t wrap        # (2**64 mod value) << shift
    uint64_t fraction[3]  # floor(2**192 / value), most significant first


cdef inline void set_divisor(Divisor* divisor, uint64_t value) noexcept nogil:
    divisor.value = value
    divisor.is_power_of_two = value & (value - 1) == 0
    divisor.bits = fpe_bit_length(value - 1)
    if value:
        divisor.shift = 64 - fpe_bit_length(value)
        divisor.scaled = value << divisor.shift
        divisor.inverse = fpe_divide_public(~divisor.scaled, UINT64_MAX, divisor.scaled)
        divisor.reciprocal = UINT64_MAX // value


cdef inline void set_modulus(Divisor* m, uint64_t value) noexcept nogil:
    """A divisor that `add_modulo` can use too."""
    cdef uint64_t rest
    set_divisor(m, value)
    if value:
        m.fraction[0] = divide_scaled(m, <uint64_t>1 << m.shift, 0, &m.wrap)
        m.fraction[1] = divide_scaled(m, m.wrap, 0, &rest)
        m.fraction[2] = divide_scaled(m, rest, 0, &rest)


cdef inline uint64_t divide_scaled(
    const Divisor* divisor, uint64_t high, uint64_t low, uint64_t* remainder
) noexcept nogil:
    """Divides high:low by `scaled`, for high < scaled.

    The first quotient is within one of the truth, either way (Moller and Granlund, "Improved division
    by invariant integers", 2011, theorem 2).
    """
    cdef uint64_t quotient
    cdef uint64_t fraction = fpe_multiply_add(high, divisor.inverse, low, &quotient)
    quotient += high + 1
    cdef uint64_t rest = low - quotient * divisor.scaled
    cdef uint64_t over = fpe_mask_below(fraction, rest)
    rest += divisor.scaled & over
    cdef uint64_t under = ~fpe_mask_below(rest, divisor.scaled)
    remainder[0] = rest - (divisor.scaled & under)
    return quotient + over - under


cdef inline uint64_t spill(uint64_t word, int shift) noexcept nogil:
    """The bits that `word << shift` loses, for 0 <= shift < 64."""
    return word >> 1 >> (63 - shift)


cdef inline uint64_t high_word(uint64_t a, uint64_t b, uint64_t c) noexcept nogil:
    """Of a * b + c."""
    cdef uint64_t high
    fpe_multiply_add(a, b, c, &high)
    return high


cdef inline uint64_t times_fraction(uint64_t word, const uint64_t* fraction) noexcept nogil:
    """The first 64 bits past the point of word * 0.fraction, from two words of it: less than 2 last bits short."""
    return word * fraction[0] + high_word(word, fraction[1], 0)


cdef inline uint64_t add_modulo(const Divisor* m, uint64_t y_high, uint64_t y_low, uint64_t a) noexcept nogil:
    """(y + a) mod m, for a < m and any y of two words."""
    cdef uint64_t total
    if m.is_power_of_two:
        return (y_low + a) & (m.value - 1)
    if m.bits <= FRACTION_MODULUS_BITS:
        # Past the point, (y + a) / m is remainder / m. The three terms leave that fraction less than 6
        # of its last bits short, and the next remainder's is at least 8 further on.
        total = times_fraction(a, m.fraction) + 6 + times_fraction(y_low, m.fraction)
        return high_word(total + times_fraction(y_high, m.fraction + 1), m.value, 0)
    # y_high * (2**64 mod m) + y_low + a < 2**64 * m, so one division does it.
    cdef uint64_t high, remainder
    cdef uint64_t low = fpe_multiply_add(y_high, m.wrap, a << m.shift, &high)
    total = low + (y_low << m.shift)
    divide_scaled(m, high + spill(y_low, m.shift) + (total < low), total, &remainder)
    return remainder >> m.shift


cdef inline uint64_t add_modulo_small(const Divisor* m, uint64_t y, uint64_t a) noexcept nogil:
    """The same for m <= 2**32 and y of one word. Two terms are less than 4 short."""
    return high_word(times_fraction(a, m.fraction) + 4 + times_fraction(y, m.fraction), m.value, 0)


cdef inline uint64_t word_power(uint64_t radix, int exponent) noexcept nogil:
    """Modulo 2**64. Cython's own ** would go through floating point."""
    cdef uint64_t power = 1
    while exponent:
        if exponent & 1:
            power *= radix
        radix *= radix
        exponent >>= 1
    return power


cdef void set_lane_modulus(fpe_lane_modulus* lanes, const Divisor* m) noexcept nogil:
    cdef uint64_t residue = 1, remainder, scaled
    cdef int i
    lanes.value = m.value
    lanes.bits = m.bits
    for i in range(4):
        lanes.residues[i] = residue
        scaled = residue << m.shift
        lanes.fractions[i] = divide_scaled(m, scaled >> 32, scaled << 32, &remainder)
        residue = remainder >> m.shift
    lanes.reciprocal = (<uint64_t>1 << (31 + m.bits)) // m.value if m.bits <= 32 else 0
    lanes.top_residue = lanes.short_reciprocal = lanes.short_shift = 0
    if FPE_SHORT_FEWEST_BITS < m.bits <= FPE_SHORT_BITS:
        lanes.top_residue, lanes.short_shift = (<uint64_t>1 << 40) % m.value, max(m.bits, 16) - 7
        lanes.short_reciprocal = (<uint64_t>1 << (33 + lanes.short_shift)) // m.value
