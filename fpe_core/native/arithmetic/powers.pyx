# Long powers of a radix that is no power of two, and division by them. W stands for 2**64.

from libc.stdint cimport uint64_t

cdef struct Power:
    uint64_t* value
    int size              # s, its limbs: at least 3, and the last is not zero
    int zeros             # its lowest limbs that are zero, which products pass over
    uint64_t* reciprocal  # s + 2 limbs: below W**(2s + 1) / value, by less than 3


cdef inline int power_room(int size) noexcept nogil:
    """The limbs that a power of up to `size` limbs is set in."""
    return 3 * size + 3


cdef inline int power_spare(int size) noexcept nogil:
    """The spare limbs for setting a power of up to `size` limbs, or for multiplying or dividing by it."""
    return (4 + SPARE_PER_LIMB) * (size + 3)


cdef inline void measure_power(Power* power, int most_limbs) noexcept nogil:
    power.size, power.zeros = (limbs_bit_length(power.value, most_limbs) + 63) // 64, 0
    while power.value[power.zeros] == 0:
        power.zeros += 1


cdef void set_power(Power* power, const Radix* radix, int exponent, uint64_t* room, int most_limbs) noexcept nogil:
    """In quadratic time. The reciprocal is less than 1 short."""
    cdef uint64_t remainder
    cdef int step, count
    clear_limbs(room, power_room(most_limbs))
    power.value, power.reciprocal = room, room + most_limbs
    power_to_limbs(radix, exponent, power.value)
    measure_power(power, most_limbs)
    count = 2 * power.size + 2
    power.reciprocal[count - 1] = 1
    while exponent:
        step = min(exponent, radix.chunk_numerals)
        divide_out_chunks(&radix.powers[step], power.reciprocal, count, &remainder, 1)
        count -= power.reciprocal[count - 1] == 0
        exponent -= step


cdef void set_square(Power* square, const Power* root, uint64_t* room, uint64_t* spare) noexcept nogil:
    """The root's reciprocal is squared into a guess, and one step of Newton's method doubles its precision.

    The guess is below W**(3s + 1) / square, by less than 7 / W**(s + 1) of it, so its error has 2s + 1
    limbs. The step leaves it less than 50 / W short of W**(4s + 1) / square. The error's lost limbs cost
    less than 1 more, and so do the correction's.
    """
    cdef int i, s = root.size
    cdef uint64_t* guess = room + 3 * s
    cdef uint64_t* error = spare
    cdef uint64_t* correction = error + 3 * s + 3
    square.value = room
    multiply_long(square.value, root.value, s, root.value, s, spare)
    measure_power(square, 2 * s)

    multiply_long(spare, root.reciprocal, s + 2, root.reciprocal, s + 2, spare + 2 * s + 4)
    clear_limbs(guess - s, s)
    copy_limbs(guess, s + 3, spare + s + 1, s + 3)
    multiply_long(error, guess, s + 3, square.value, 2 * s, correction)
    for i in range(s - 2, 2 * s + 1):
        error[i] = ~error[i]
    multiply_long(correction, guess, s + 3, error + s - 2, s + 3, correction + 2 * s + 6)
    add_shorter(guess - s, guess - s, 2 * s + 3, correction + s + 3, s + 3)
    square.reciprocal = guess - s + 2 * (2 * s - square.size)


cdef void multiply_by_power(const Power* power, uint64_t* x, const uint64_t* high, uint64_t* spare) noexcept nogil:
    """x = high * power + x. Both come with s limbs, and x leaves with 2s, which may overwrite `high`."""
    cdef int s = power.size, zeros = power.zeros
    multiply_long(spare, high, s, power.value + zeros, s - zeros, spare + 2 * s)
    add_shorter(x + zeros, spare, 2 * s - zeros, x + zeros, s - zeros)


cdef void divide_by_power(const Power* power, uint64_t* x, uint64_t* quotient, uint64_t* spare) noexcept nogil:
    """Barrett's method, for x < power**2 in 2s limbs. The first s become the remainder.

    The quotient has s limbs, and may overwrite the others. The limbs of x that are not read cost the
    estimate less than 1 / W, the reciprocal less than 3 / W, and the columns that are left out less
    than (s + 2) / W. So it is at most one short.
    """
    cdef int i, s = power.size, zeros = power.zeros, count = s + 1 - zeros
    cdef const uint64_t* divisor = power.value + zeros
    cdef uint64_t* estimate = spare + s + 3
    cdef uint64_t* product = spare + 2 * s + 4
    cdef uint64_t* rest = x + zeros
    cdef uint64_t is_short, keep
    multiply_half(spare, x + s - 2, s + 2, power.reciprocal, s + 2, s + 1, 2 * s + 4, product)
    # What is left is below twice the power, so limbs past s + 1 need not be found.
    multiply_half(product, estimate, count, divisor, count - 1, 0, count, product + 2 * count)
    subtract_shorter(rest, count, product, count)
    is_short = add_limbs(product, rest, divisor, count - 1, ~<uint64_t>0, 1) | x[s]
    keep = fpe_mask_below(is_short, 1)
    for i in range(count - 1):
        rest[i] = product[i] ^ (product[i] ^ rest[i]) & keep
    add_shorter(quotient, estimate, s, &is_short, 1)
