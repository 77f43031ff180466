# ASCII text to one-word halves and back, eight symbols at a time across a whole tile.

from libc.stdint cimport UINT64_MAX, uint8_t, uint32_t, uint64_t
from libc.string cimport memset

cdef struct Symbols:
    const fpe_kernel* kernel    # NULL if the alphabet or the kernel does not allow this
    fpe_lane_alphabet lanes
    uint64_t zeros              # the first symbol, eight times
    uint64_t eighth             # radix**8
    uint64_t eighth_reciprocal  # floor((2**64 - 1) / eighth)


cdef void set_symbols(Symbols* symbols, const fpe_kernel* kernel, const uint32_t* alphabet, uint32_t radix) noexcept:
    """The structure must be zero, and the alphabet ASCII."""
    cdef fpe_lane_alphabet* lanes = &symbols.lanes
    cdef uint32_t numeral, lowest = 127, highest = 0
    for numeral in range(radix):
        lowest, highest = min(lowest, alphabet[numeral]), max(highest, alphabet[numeral])
    for numeral in range(radix):
        lanes.symbols[numeral] = <uint8_t>alphabet[numeral]
        lanes.numerals[alphabet[numeral] - lowest] = <uint8_t>(numeral + 1)
    lanes.lowest = <uint8_t>lowest
    lanes.numeral_rows = (highest - lowest) // 16 + 1
    lanes.symbol_rows = (radix + 15) // 16

    lanes.radix, lanes.square, lanes.fourth = radix, radix * radix, radix * radix * radix * radix
    lanes.radix_bits = fpe_bit_length(lanes.radix - 1)
    lanes.square_bits = fpe_bit_length(lanes.square - 1)
    lanes.fourth_bits = fpe_bit_length(lanes.fourth - 1)
    lanes.radix_magic = <uint32_t>(((<uint64_t>1 << (15 + lanes.radix_bits)) - 1) // lanes.radix + 1)
    lanes.square_magic = <uint32_t>(((<uint64_t>1 << (28 + lanes.square_bits)) - 1) // lanes.square + 1)
    lanes.fourth_magic = <uint32_t>((<uint64_t>1 << (30 + lanes.fourth_bits)) // lanes.fourth)
    if lanes.fourth_bits <= 15:
        lanes.narrow_square_magic = <uint32_t>(((<uint64_t>1 << (15 + lanes.square_bits)) - 1) // lanes.square + 1)
        lanes.narrow_fourth_magic = <uint32_t>(((<uint64_t>1 << (31 + lanes.fourth_bits)) - 1) // lanes.fourth + 1)

    symbols.kernel = kernel
    symbols.zeros = alphabet[0] * <uint64_t>0x0101010101010101
    symbols.eighth = <uint64_t>lanes.fourth * lanes.fourth
    symbols.eighth_reciprocal = UINT64_MAX // symbols.eighth


cdef void set_row_orders(const Split* split, uint8_t* to_halves, uint8_t* to_row) noexcept nogil:
    """For the kernel's parse_rows and print_rows. A half's symbols end its word."""
    cdef int i, place, u = split.lengths[0], n = u + split.lengths[1]
    memset(to_halves, 0x80, 16)
    memset(to_row, 0x80, 16)
    for i in range(n):
        place = 8 - u + i if i < u else 16 - n + i
        to_halves[place] = n - 1 - i if split.is_reversed else i
        to_row[to_halves[place]] = place


cdef inline bint parse_group(
    const Symbols* symbols, const Split* split, const uint8_t** rows, int count, int at, int size, uint64_t* words
) noexcept nogil:
    """Reads `size` symbols of each row, and no other byte. Says whether any is bad."""
    cdef int lane, missing = 8 * (8 - size)
    cdef uint64_t zeros = spill(symbols.zeros, missing)
    if split.is_reversed:
        at = split.lengths[0] + split.lengths[1] - at - size
        for lane in range(count):
            words[lane] = fpe_swap64(fpe_load_part(rows[lane] + at, size)) | zeros
    elif size == 8:
        for lane in range(count):
            words[lane] = fpe_load64(rows[lane] + at)
    else:
        for lane in range(count):
            words[lane] = fpe_load_part(rows[lane] + at, size) << missing | zeros
    for lane in range(count, whole_groups(count)):
        words[lane] = symbols.zeros
    return symbols.kernel.parse(&symbols.lanes, words, count)


cdef inline void print_group(
    const Symbols* symbols, const Split* split, uint8_t** rows, int count, int at, int size, uint64_t* words
) noexcept nogil:
    cdef int lane, missing = 8 * (8 - size)
    symbols.kernel.print(&symbols.lanes, words, count)
    if split.is_reversed:
        at = split.lengths[0] + split.lengths[1] - at - size
        for lane in range(count):
            fpe_store_part(rows[lane] + at, fpe_swap64(words[lane]), size)
    elif size == 8:
        for lane in range(count):
            fpe_store64(rows[lane] + at, words[lane])
    else:
        for lane in range(count):
            fpe_store_part(rows[lane] + at, words[lane] >> missing, size)


cdef bint load_symbols(Tile* tile, const Split* split, const Symbols* symbols, const uint8_t** rows) noexcept nogil:
    """Says whether any symbol is outside the alphabet. Such a symbol counts as zero."""
    cdef uint64_t* half
    cdef uint64_t* group = tile.lo
    cdef uint64_t eighth = symbols.eighth
    cdef int side, lane, size, end, at = 0, count = tile.count
    cdef bint bad = False
    for side in range(2):
        half, end = tile.halves[side], at + split.lengths[side]
        size = (split.lengths[side] - 1) % 8 + 1
        bad |= parse_group(symbols, split, rows, count, at, size, half)
        at += size
        while at < end:
            bad |= parse_group(symbols, split, rows, count, at, 8, group)
            for lane in range(count):
                half[lane] = half[lane] * eighth + group[lane]
            at += 8
    return bad


cdef inline void divide_lanes(
    uint64_t divisor, uint64_t reciprocal, uint64_t* numbers, int stride, uint64_t* remainders, int count
) noexcept nogil:
    """The reciprocal is at most 1 below 2**64 / divisor, so a quotient is at most one short."""
    cdef uint64_t quotient, rest, one_short
    cdef int lane
    for lane in range(count):
        fpe_multiply_add(numbers[0], reciprocal, 0, &quotient)
        rest = numbers[0] - quotient * divisor
        one_short = ~fpe_mask_below(rest, divisor)
        numbers[0], remainders[lane] = quotient - one_short, rest - (divisor & one_short)
        numbers += stride


cdef inline void take_last_groups(
    const Symbols* symbols, uint64_t* numbers, uint64_t* groups, int count
) noexcept nogil:
    """Moves the last eight numerals of each number to its group."""
    divide_lanes(symbols.eighth, symbols.eighth_reciprocal, numbers, 1, groups, count)


cdef void store_symbols(Tile* tile, const Split* split, const Symbols* symbols, uint8_t** rows) noexcept nogil:
    """Spoils the halves."""
    cdef uint64_t* half
    cdef uint64_t* group = tile.lo
    cdef int side, left, at = 0, count = tile.count
    for side in range(2):
        half, left = tile.halves[side], split.lengths[side]
        while left > 8:
            take_last_groups(symbols, half, group, count)
            left -= 8
            print_group(symbols, split, rows, count, at + left, 8, group)
        print_group(symbols, split, rows, count, at, left, half)
        at += split.lengths[side]


cdef bint shift_symbols(
    const Symbols* symbols, const uint8_t** rows, uint8_t** places, int count,
    int at, int size, uint64_t* numbers, bint subtract,
) noexcept nogil:
    """Shifts `size` symbols of each row by the numerals of its number, and says whether any is bad.

    Spoils the numbers, which are padded to whole groups.
    """
    cdef uint64_t words[TILE_LANES]
    cdef uint64_t group[TILE_LANES]
    cdef uint64_t zeros
    cdef int lane, part, end = at + size
    cdef bint bad = False
    while at < end:
        part = min(end - at, 8)
        zeros = symbols.zeros << 1 << (8 * part - 1)
        take_last_groups(symbols, numbers, group, whole_groups(count))
        for lane in range(count):
            words[lane] = fpe_load_part(rows[lane] + at, part) | zeros
        for lane in range(count, whole_groups(count)):
            words[lane] = symbols.zeros
        bad |= symbols.kernel.shift(&symbols.lanes, words, group, subtract, count)
        for lane in range(count):
            fpe_store_part(places[lane] + at, words[lane], part)
        at += part
    return bad
