# Numerals, most significant first, to numbers and back.

from libc.stdint cimport UINT64_MAX, int64_t, uint16_t, uint64_t

cdef struct Radix:
    uint64_t value
    bint is_power_of_two
    int bits            # the least with value <= 2**bits
    int word_numerals   # the most whose number always fits a word
    int chunk_numerals  # the most with value**chunk_numerals < 2**64
    Divisor chunk       # that power
    Divisor powers[65]  # value**i, for 1 <= i <= word_numerals

cdef enum:
    # Chunks divided out in one pass over a number. Their remainders do not wait for each other.
    SWEEP = 4


cdef void set_radix(Radix* radix, uint64_t value) noexcept nogil:
    cdef uint64_t chunk = value, limit = UINT64_MAX // value
    cdef int i
    radix.value = value
    radix.is_power_of_two = value & (value - 1) == 0
    radix.bits = fpe_bit_length(value - 1)
    radix.chunk_numerals = 1
    while chunk <= limit:
        chunk *= value
        radix.chunk_numerals += 1
    set_divisor(&radix.chunk, chunk)
    radix.word_numerals = 64 // radix.bits if radix.is_power_of_two else radix.chunk_numerals
    for i in range(1, radix.word_numerals + 1):
        set_modulus(&radix.powers[i], word_power(value, i))


cdef inline uint64_t numerals_to_word(uint64_t radix, const uint16_t* numerals, int count) noexcept nogil:
    """Two at a time, since each product of the word waits for the last."""
    cdef uint64_t word = numerals[0] if count & 1 else 0, square = radix * radix
    cdef Py_ssize_t i
    for i in range(count & 1, count, 2):
        word = word * square + (numerals[i] * radix + numerals[i + 1])
    return word


cdef inline uint64_t word_to_fraction(const Divisor* power, uint64_t word) noexcept nogil:
    """A 64-bit fraction in [word / power, (word + 1) / power): its first numerals are the word's."""
    cdef uint64_t remainder
    if power.is_power_of_two:
        return word << (64 - power.bits)
    return divide_scaled(power, word << power.shift, 0, &remainder) + 1


cdef inline void fraction_to_numerals(
    uint64_t radix, uint64_t fraction, uint16_t* numerals, int count
) noexcept nogil:
    cdef uint64_t numeral
    cdef int i
    for i in range(count):
        fraction = fpe_multiply_add(fraction, radix, 0, &numeral)
        numerals[i] = <uint16_t>numeral


cdef inline void chunk_to_numerals(const Radix* radix, uint64_t chunk, int count, uint16_t* numerals) noexcept nogil:
    """The two halves go side by side, since each numeral waits for the one before. They may share one."""
    cdef uint64_t numeral, value = radix.value, first = word_to_fraction(&radix.powers[count], chunk)
    cdef uint64_t second = first * radix.powers[count >> 1].value if count > 1 else first
    cdef Py_ssize_t i, middle = count >> 1
    for i in range(count - middle):
        first = fpe_multiply_add(first, value, 0, &numeral)
        numerals[i] = <uint16_t>numeral
        second = fpe_multiply_add(second, value, 0, &numeral)
        numerals[middle + i] = <uint16_t>numeral


cdef inline int limbs_for(const Radix* radix, int count) noexcept nogil:
    """Enough limbs for radix**count - 1. Slightly more than the fewest."""
    cdef int chunks = count // radix.chunk_numerals
    cdef int rest = count - chunks * radix.chunk_numerals
    return (chunks * radix.chunk.bits + rest * radix.bits + 63) // 64


cdef void power_to_limbs(const Radix* radix, int exponent, uint64_t* x) noexcept nogil:
    """x must be zero, with room for the power."""
    cdef int used = 1, _
    cdef uint64_t carry
    if radix.is_power_of_two:
        x[exponent * radix.bits // 64] = <uint64_t>1 << (exponent * radix.bits % 64)
        return
    x[0] = word_power(radix.value, exponent % radix.chunk_numerals)
    for _ in range(exponent // radix.chunk_numerals):
        carry = multiply_limbs(x, used, radix.chunk.value, 0)
        if carry:
            x[used] = carry
            used += 1


cdef int numerals_to_limbs(
    const Radix* radix, const uint16_t* numerals, int count, uint64_t* x, int limbs, Watch* watch
) except -1 nogil:
    """The number must leave the last limb zero."""
    cdef int done, used, step = radix.chunk_numerals
    cdef unsigned int bit = 0
    cdef uint64_t word
    clear_limbs(x, limbs)
    if radix.is_power_of_two:
        while count:
            done = min(count, step)
            count -= done
            word = numerals_to_word(radix.value, numerals + count, done)
            x[bit // 64] |= word << (bit % 64)
            x[bit // 64 + 1] = spill(word, bit % 64)
            bit += radix.chunk.bits
        return 0
    done = (count - 1) % step + 1
    x[0] = numerals_to_word(radix.value, numerals, done)
    while done < count:
        bit += radix.chunk.bits
        used = min(<int>(bit + 63) // 64, limbs - 1)
        word = numerals_to_word(radix.value, numerals + done, step)
        x[used] = multiply_limbs(x, used, radix.chunk.value, word)
        done += step
    return count_work(watch, limbs * limbs)


cdef inline void divide_out_chunks(
    const Divisor* chunk, uint64_t* x, int used, uint64_t* remainders, int count
) noexcept nogil:
    """Divides x by the chunk `count` times, in one pass."""
    cdef Divisor divisor = chunk[0]
    cdef uint64_t rest[SWEEP]
    cdef uint64_t limb
    cdef int i, k
    for k in range(count):
        rest[k] = 0
    for i in range(used - 1, -1, -1):
        limb = x[i]
        for k in range(count):
            limb = divide_scaled(&divisor, rest[k] | spill(limb, divisor.shift), limb << divisor.shift, &rest[k])
        x[i] = limb
    for k in range(count):
        remainders[k] = rest[k] >> divisor.shift


cdef int limbs_to_numerals(
    const Radix* radix, uint64_t* x, int limbs, uint16_t* numerals, int count, Watch* watch
) except -1 nogil:
    """Spoils x, whose last limb must be zero."""
    cdef uint64_t chunks[SWEEP]
    cdef int found, k, size, step = radix.chunk_numerals
    cdef unsigned int bit = 0
    while count:
        found = 1
        if radix.is_power_of_two:
            chunks[0] = word_at_bit(x, bit) & (radix.chunk.value - 1)
            bit += radix.chunk.bits
        elif count > SWEEP * step:
            found = SWEEP
            divide_out_chunks(&radix.chunk, x, min(limbs_for(radix, count), limbs), chunks, SWEEP)
            count_work(watch, limbs)
        elif count > step:
            divide_out_chunks(&radix.chunk, x, min(limbs_for(radix, count), limbs), chunks, 1)
        else:
            chunks[0] = x[0]
        for k in range(found):
            size = min(count, step)
            count -= size
            chunk_to_numerals(radix, chunks[k], size, numerals + count)
    return 0


cdef inline void reverse_numerals(uint16_t* numerals, int count) noexcept nogil:
    cdef int i
    for i in range(count // 2):
        numerals[i], numerals[count - 1 - i] = numerals[count - 1 - i], numerals[i]


cdef inline uint16_t shift_numeral(int64_t radix, int64_t numeral, int64_t by, bint subtract) noexcept nogil:
    cdef int64_t total = numeral - by if subtract else numeral + by - radix
    return <uint16_t>(total + (radix & total >> 63))
