# FF1 on bits, walked or sorted into each number's domain. How long a walk takes depends on the key and the number.

from libc.stdint cimport UINT64_MAX, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

# As in fpe_core/integers.py.
cdef enum:
    FEWEST_BITS = 20
    SORTED_BITS = 10
    REMEMBERED_BITS = 17

# Numbers whose domains have one width. Each has `limbs_of(bits)` limbs.
cdef struct Walks:
    int count
    int bits  # of the largest in a domain
    uint64_t* numbers
    const uint64_t* largest
    bint largest_per_lane  # or the first serves all
    Macs bases             # what their tweaks give to each round's block

cdef Radix binary
set_radix(&binary, 2)


cdef inline int limbs_of(int bits) noexcept nogil:
    """Past two, there is a zero limb to spare."""
    return 1 + (bits > 64) if bits <= 128 else bits // 64 + 2


cdef inline int ff1_length(int bits) noexcept nogil:
    return max(bits, <int>FEWEST_BITS)


cdef inline int ff1_reach(int bits) noexcept nogil:
    """FF1's b, modulo a block."""
    return (ff1_length(bits) + 15) // 16 % 16


cdef int walk(const Aes* aes, Workspace* space, const Walks* walks, bint decrypt) except -1 nogil:
    """A lane leaves the tile when its number is back in its domain, and the next number takes its place."""
    cdef int rows[TILE_LANES]
    cdef Split split
    cdef Tile tile
    cdef int fresh, lanes, started = 0
    split_for_ff1(&split, aes, &binary, ff1_length(walks.bits), walks.count > 1, &space.moduli)
    if walks.count == 1 and not split.is_long:
        return walk_in_registers(aes, &split, walks, decrypt)
    lanes = min(walks.count, split.most_lanes)
    open_tile(&tile, &split, lanes, space)
    tile.count, tile.base_per_lane = 0, walks.bases.count > 1
    tile.base_hi[0], tile.base_lo[0] = walks.bases.hi[0], walks.bases.lo[0]
    if space.row_size:
        tile.ahead, tile.ahead_of_tokens = space.next_rows, space.tokens
    while started < walks.count or tile.count:
        fresh = min(lanes - tile.count, walks.count - started)
        add_lanes(&tile, &split, walks, rows, started, fresh)
        started += fresh
        if space.row_size:
            tile.lines_a_round = (fresh * space.row_size + 10 * CACHE_LINE - 1) // (10 * CACHE_LINE)
        run_ff1(aes, &tile, &split, decrypt)
        count_work(&space.watch, tile.count * split.b)
        if split.is_long:
            drop_long_lanes(&tile, &split, walks, rows)
        else:
            drop_lanes(&tile, &split, walks, rows, fresh)
    return 0


cdef inline void cut_number(const uint64_t* x, bint is_wide, int v, uint64_t* a, uint64_t* b) noexcept nogil:
    """Into halves of one word, the second of v bits."""
    a[0] = x[0] >> (v - 1) >> 1 | (x[1] << (64 - v) if is_wide else 0)
    b[0] = x[0] & UINT64_MAX >> (64 - v)


cdef inline void join_number(uint64_t a, uint64_t b, bint is_wide, int v, uint64_t* x) noexcept nogil:
    x[0] = (a << (v - 1) << 1 if is_wide else a << v) | b
    if is_wide:
        x[1] = a >> (64 - v)


cdef inline bint is_outside(const uint64_t* x, const uint64_t* largest, bint is_wide) noexcept nogil:
    if is_wide:
        return (x[1] > largest[1]) | (x[1] == largest[1]) & (x[0] > largest[0])
    return x[0] > largest[0]


cdef int walk_in_registers(const Aes* aes, const Split* split, const Walks* walks, bint decrypt) noexcept nogil:
    cdef uint64_t halves[2]
    cdef bint is_wide = walks.bits > 64
    cut_number(walks.numbers, is_wide, split.lengths[1], &halves[0], &halves[1])
    while True:
        run_ff1_on_words(aes, split, fpe_block(walks.bases.hi[0], walks.bases.lo[0]), halves, decrypt)
        join_number(halves[0], halves[1], is_wide, split.lengths[1], walks.numbers)
        if not is_outside(walks.numbers, walks.largest, is_wide):
            return 0


cdef inline void add_lanes(
    Tile* tile, const Split* split, const Walks* walks, int* rows, int first, int count
) noexcept nogil:
    cdef int i, limbs = limbs_of(walks.bits), u = split.lengths[0], v = split.lengths[1], lane = tile.count
    cdef const uint64_t* numbers = walks.numbers + first * limbs
    cdef uint64_t* a = tile.halves[0] + lane * split.stride
    cdef uint64_t* b = tile.halves[1] + lane * split.stride
    cdef int* own_rows = rows + lane
    for i in range(count):
        own_rows[i] = first + i
    if limbs == 1:
        for i in range(count):
            cut_number(numbers + i, False, v, a + i, b + i)
    elif limbs == 2:
        for i in range(count):
            cut_number(numbers + 2 * i, True, v, a + i, b + i)
    else:
        for i in range(count):
            take_bits(a + i * split.stride, numbers + i * limbs, v, u)
            take_bits(b + i * split.stride, numbers + i * limbs, 0, v)
    if tile.base_per_lane:
        memcpy(tile.base_hi + lane, walks.bases.hi + first, count * sizeof(uint64_t))
        memcpy(tile.base_lo + lane, walks.bases.lo + first, count * sizeof(uint64_t))
    tile.count += count


cdef inline void drop_lanes(Tile* tile, const Split* split, const Walks* walks, int* rows, int fresh) noexcept nogil:
    """Writes out the numbers, and keeps the lanes that must walk on. Constants give each case its own loops."""
    cdef uint64_t outside[TILE_LANES >> 6]  # a bit for each lane
    cdef size_t left
    if walks.bits > 64:
        left = read_lanes(tile, split.lengths[1], walks, rows, fresh, True, walks.largest_per_lane, outside)
    elif walks.largest_per_lane:
        left = read_lanes(tile, split.lengths[1], walks, rows, fresh, False, True, outside)
    else:
        left = read_lanes(tile, split.lengths[1], walks, rows, fresh, False, False, outside)
    fill_holes(tile, rows, outside, left)


cdef inline size_t read_lanes(
    const Tile* tile, int v, const Walks* walks, const int* rows, int fresh, bint is_wide, bint largest_per_lane,
    uint64_t* outside,
) noexcept nogil:
    """Marks and counts the lanes outside their domains, and writes out the others' numbers.

    The last `fresh` lanes are of consecutive rows, so it is quicker to write them all.
    """
    cdef const uint64_t* firsts = tile.halves[0]
    cdef const uint64_t* seconds = tile.halves[1]
    cdef const uint64_t* largest = walks.largest
    cdef uint64_t* numbers = walks.numbers
    cdef uint64_t x[2]
    cdef uint64_t marks
    cdef size_t i, k, lane, limbs = 1 + is_wide, count = tile.count, old = count - fresh, left = 0
    for k in range((count + 63) // 64):
        marks, lane = 0, min(64 * k + 64, count)
        while lane > 64 * k:
            lane -= 1
            join_number(firsts[lane], seconds[lane], is_wide, v, x)
            marks = 2 * marks + is_outside(x, largest + (rows[lane] * limbs if largest_per_lane else 0), is_wide)
        outside[k] = marks
        left += fpe_count_bits(marks)
        marks = ~marks & lowest_bits(old - min(old, 64 * k))
        while marks:
            lane, marks = 64 * k + fpe_lowest_bit(marks), marks & (marks - 1)
            join_number(firsts[lane], seconds[lane], is_wide, v, numbers + rows[lane] * limbs)
    numbers += (rows[count - 1] + 1 - fresh) * limbs
    for i in range(count - old):
        join_number(firsts[old + i], seconds[old + i], is_wide, v, numbers + i * limbs)
    return left


cdef inline uint64_t lowest_bits(size_t count) noexcept nogil:
    return UINT64_MAX if count >= 64 else (<uint64_t>1 << count) - 1


cdef inline void fill_holes(Tile* tile, int* rows, const uint64_t* outside, size_t left) noexcept nogil:
    """Moves each marked lane from `left` on into an unmarked one before that."""
    cdef uint64_t* firsts = tile.halves[0]
    cdef uint64_t* seconds = tile.halves[1]
    cdef uint64_t* base_hi = tile.base_hi
    cdef uint64_t* base_lo = tile.base_lo
    cdef uint64_t marks, holes = ~outside[0]
    cdef size_t k, lane, hole, hole_word = 0
    cdef bint base_per_lane = tile.base_per_lane
    for k in range(left // 64, <size_t>(tile.count + 63) // 64):
        marks = outside[k] & ~lowest_bits(left - min(left, 64 * k))
        while marks:
            while not holes:
                hole_word += 1
                holes = ~outside[hole_word]
            lane, hole = 64 * k + fpe_lowest_bit(marks), 64 * hole_word + fpe_lowest_bit(holes)
            marks, holes = marks & (marks - 1), holes & (holes - 1)
            firsts[hole], seconds[hole], rows[hole] = firsts[lane], seconds[lane], rows[lane]
            if base_per_lane:
                base_hi[hole], base_lo[hole] = base_hi[lane], base_lo[lane]
    tile.count = <int>left


cdef void drop_long_lanes(Tile* tile, const Split* split, const Walks* walks, int* rows) noexcept nogil:
    cdef int k, lane, left = 0, limbs = limbs_of(walks.bits), stride = split.stride
    cdef const uint64_t* largest
    cdef uint64_t* x
    for lane in range(tile.count):
        x, largest = walks.numbers + rows[lane] * limbs, walks.largest + rows[lane] * limbs * walks.largest_per_lane
        clear_limbs(x, limbs)
        put_bits(x, tile.halves[0] + lane * stride, split.lengths[1], split.lengths[0])
        put_bits(x, tile.halves[1] + lane * stride, 0, split.lengths[1])
        k = limbs - 1
        while k and x[k] == largest[k]:
            k -= 1
        if x[k] > largest[k]:
            rows[left] = rows[lane]
            if tile.base_per_lane:
                tile.base_hi[left], tile.base_lo[left] = tile.base_hi[lane], tile.base_lo[lane]
            for k in range(stride):
                tile.halves[0][left * stride + k] = tile.halves[0][lane * stride + k]
                tile.halves[1][left * stride + k] = tile.halves[1][lane * stride + k]
            left += 1
    tile.count = left


cdef inline void take_bits(uint64_t* part, const uint64_t* x, int first, int count) noexcept nogil:
    """Leaves the part's higher limbs, which no round makes other than zero."""
    cdef int k, last = (count - 1) // 64
    for k in range(last + 1):
        part[k] = word_at_bit(x, first + 64 * k)
    part[last] &= UINT64_MAX >> (-count & 63)


cdef inline void put_bits(uint64_t* x, const uint64_t* part, int first, int count) noexcept nogil:
    cdef int k
    for k in range((count + 63) // 64):
        x[first // 64 + k] |= part[k] << (first % 64)
        x[first // 64 + k + 1] |= spill(part[k], first % 64)


cdef int sort_domain(
    const Aes* aes, Workspace* space, fpe_block base, int size, bint decrypt, uint16_t* table
) except -1 nogil:
    """table[x] becomes the rank of FF1(x) among those of the whole domain, or the reverse."""
    cdef uint32_t outputs[1 << SORTED_BITS]  # each above its x
    cdef uint32_t ordered[1 << SORTED_BITS]
    cdef uint16_t starts[(1 << SORTED_BITS) + 1]
    cdef Split split
    cdef Tile tile
    cdef int i, at, x = 0, bits = fpe_bit_length(size - 1), shift = FEWEST_BITS + SORTED_BITS - bits
    cdef uint32_t output
    split_for_ff1(&split, aes, &binary, FEWEST_BITS, True, NULL)
    open_tile(&tile, &split, min(size, <int>TILE_LANES), space)
    tile.base_hi[0], tile.base_lo[0], tile.base_per_lane = base.hi, base.lo, False
    while x < size:
        tile.count = min(size - x, <int>TILE_LANES)
        for i in range(tile.count):
            tile.halves[0][i], tile.halves[1][i] = 0, x + i
        run_ff1(aes, &tile, &split, False)
        for i in range(tile.count):
            outputs[x] = <uint32_t>((tile.halves[0][i] << split.lengths[1] | tile.halves[1][i]) << SORTED_BITS | x)
            x += 1

    # The outputs are uniform, so buckets by their top bits leave little for an insertion sort to do.
    memset(starts, 0, ((1 << bits) + 1) * sizeof(uint16_t))
    for i in range(size):
        starts[(outputs[i] >> shift) + 1] += 1
    for i in range(1 << bits):
        starts[i + 1] += starts[i]
    for i in range(size):
        ordered[starts[outputs[i] >> shift]] = outputs[i]
        starts[outputs[i] >> shift] += 1
    for i in range(1, size):
        output, at = ordered[i], i
        while at and ordered[at - 1] > output:
            ordered[at] = ordered[at - 1]
            at -= 1
        ordered[at] = output
    for i in range(size):
        x = ordered[i] & ((1 << SORTED_BITS) - 1)
        table[i if decrypt else x] = <uint16_t>(x if decrypt else i)
    fpe_wipe(outputs, size * sizeof(uint32_t))
    fpe_wipe(ordered, size * sizeof(uint32_t))
    return count_work(&space.watch, size * FEWEST_BITS)
