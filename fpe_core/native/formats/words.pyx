# Moves rows of one size in and out of lanes. Word k of a lane is at k * pitch + lane, with its first byte lowest,
# and the last goes on with zeros. No byte outside a row is touched.

from libc.stdint cimport uint8_t, uint64_t

# Where each lane's row lies: at listed[rows[lane]], or if `rows` is NULL end to end from listed[0].
cdef struct Rows:
    uint8_t** listed
    const int* rows
    int size, count


cdef inline uint8_t* row_at(Rows rows, uint8_t* first, size_t lane) noexcept nogil:
    return first + lane * rows.size if rows.rows == NULL else rows.listed[rows.rows[lane]]


cdef void load_words(Rows rows, uint64_t* words, size_t pitch) noexcept nogil:
    """The lanes that pad the last group repeat the first."""
    cdef uint8_t* first = rows.listed[0]
    cdef size_t lane, count = rows.count
    cdef int k, at
    for k in range((rows.size + 7) // 8):
        at = min(8 * k, rows.size - 8)
        if at == 8 * k:
            for lane in range(count):
                words[lane] = fpe_load64(row_at(rows, first, lane) + at)
        elif at >= 0:
            for lane in range(count):
                words[lane] = fpe_load64(row_at(rows, first, lane) + at) >> 8 * (8 * k - at)
        else:
            for lane in range(count):
                words[lane] = fpe_load_part(row_at(rows, first, lane), rows.size)
        for lane in range(count, <size_t>whole_groups(rows.count)):
            words[lane] = words[0]
        words += pitch


cdef void store_word(Rows rows, int k, const uint64_t* words, uint64_t added) noexcept nogil:
    """Word k of each lane, plus `added`. The last word may spoil the one before it, so it must go in first."""
    cdef uint8_t* first = rows.listed[0]
    cdef size_t lane, count = rows.count
    cdef int at = min(8 * k, rows.size - 8)
    if at >= 0:
        for lane in range(count):
            fpe_store64(row_at(rows, first, lane) + at, (words[lane] + added) << 8 * (8 * k - at))
    else:
        for lane in range(count):
            fpe_store_part(row_at(rows, first, lane), words[lane] + added, rows.size)


cdef int part_rows(
    const uint64_t* misfits, const int* rows, int count, int* fitting_rows, int* lanes, int* others
) noexcept nogil:
    """Lists the rows whose misfit is zero, and their lanes, and counts them. `others` may start at or before `rows`."""
    cdef int lane, row, fitting = 0
    for lane in range(count):
        row = rows[lane]
        others[lane - fitting], fitting_rows[fitting], lanes[fitting] = row, row, lane
        fitting += misfits[lane] == 0
    return fitting


cdef void keep_lanes(uint64_t* words, size_t stride, const int* lanes, int count) noexcept nogil:
    cdef int lane
    for lane in range(count):
        words[lane * stride] = words[lanes[lane] * stride]


cdef inline uint64_t small_quotient(const Divisor* divisor, uint64_t x) noexcept nogil:
    """For (x + 1) * divisor <= 2**64. The product is below (x + 1) / divisor, and by at most 1 / divisor."""
    cdef uint64_t quotient
    fpe_multiply_add(x + 1, divisor.reciprocal, 0, &quotient)
    return quotient
