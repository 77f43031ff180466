# Products of numbers of several words. What is done depends only on their counts of limbs.

from libc.stdint cimport uint64_t

cdef enum:
    KARATSUBA_LIMBS = 40  # the fewest in both factors for which three products of halves beat four
    HALF_PRODUCT_LIMBS = 160  # below this, half of the columns beat the whole product
    SPARE_PER_LIMB = 6


cdef void multiply_columns(
    uint64_t* product, const uint64_t* x, int x_count, const uint64_t* y, int y_count, int first, int stop
) noexcept nogil:
    """Limbs `first` to `stop` of the product, with nothing carried in from below `first`."""
    cdef uint64_t low, high, lows = 0, highs = 0, low_carries, high_carries
    cdef Py_ssize_t i, column
    for column in range(first, stop):
        # The products' low and high words are summed apart, so that no carry waits for another.
        low_carries = high_carries = 0
        for i in range(max(0, column - y_count + 1), min(column + 1, x_count)):
            low = fpe_multiply_add(x[i], y[column - i], 0, &high)
            lows += low
            low_carries += lows < low
            highs += high
            high_carries += highs < high
        product[column] = lows
        lows = highs + low_carries
        highs = high_carries + (lows < low_carries)


cdef inline uint64_t add_shorter(
    uint64_t* total, const uint64_t* x, int x_count, const uint64_t* y, int y_count
) noexcept nogil:
    """total = x + y, for y_count <= x_count. Returns the carry."""
    cdef uint64_t carry = add_limbs(total, x, y, y_count, 0, 0)
    cdef int i
    for i in range(y_count, x_count):
        total[i] = x[i] + carry
        carry = total[i] < carry
    return carry


cdef inline void subtract_shorter(uint64_t* x, int x_count, const uint64_t* y, int y_count) noexcept nogil:
    cdef uint64_t borrow = 1 - add_limbs(x, x, y, y_count, ~<uint64_t>0, 1)
    cdef int i
    for i in range(y_count, x_count):
        x[i], borrow = x[i] - borrow, x[i] < borrow


cdef void multiply_long(
    uint64_t* product, const uint64_t* x, int x_count, const uint64_t* y, int y_count, uint64_t* spare
) noexcept nogil:
    """Karatsuba's method. The product has x_count + y_count limbs.

    `spare` has SPARE_PER_LIMB for each of the longer factor's n limbs. A step takes at most 2n + 6, and
    passes on factors of at most (n + 3) / 2. That comes to 5n + 15.
    """
    if x_count < y_count:
        x, x_count, y, y_count = y, y_count, x, x_count
    cdef int half = (x_count + 1) // 2, total = x_count + y_count
    if y_count < KARATSUBA_LIMBS:
        multiply_columns(product, x, x_count, y, y_count, 0, total)
        return
    if y_count <= half:
        multiply_long(product, x, half, y, y_count, spare)
        multiply_long(spare, x + half, x_count - half, y, y_count, spare + total - half)
        add_shorter(product + half, spare, total - half, product + half, y_count)
        return
    cdef uint64_t* x_sum = spare
    cdef uint64_t* y_sum = x_sum + half + 1
    cdef uint64_t* middle = y_sum + half + 1
    cdef int middle_count = min(2 * half + 1, total - half)  # the rest of it is zero in the end
    multiply_long(product, x, half, y, half, spare)
    multiply_long(product + 2 * half, x + half, x_count - half, y + half, y_count - half, spare)
    x_sum[half] = add_shorter(x_sum, x, half, x + half, x_count - half)
    y_sum[half] = add_shorter(y_sum, y, half, y + half, y_count - half)
    multiply_long(middle, x_sum, half + 1, y_sum, half + 1, middle + 2 * half + 2)
    subtract_shorter(middle, middle_count, product, 2 * half)
    subtract_shorter(middle, middle_count, product + 2 * half, total - 2 * half)
    add_shorter(product + half, product + half, total - half, middle, middle_count)


cdef inline void multiply_half(
    uint64_t* product, const uint64_t* x, int x_count, const uint64_t* y, int y_count, int first, int stop,
    uint64_t* spare,
) noexcept nogil:
    """As `multiply_columns`, or the whole product if that is quicker. There must be room for the whole."""
    if min(x_count, y_count) < HALF_PRODUCT_LIMBS:
        multiply_columns(product, x, x_count, y, y_count, first, stop)
    else:
        multiply_long(product, x, x_count, y, y_count, spare)
