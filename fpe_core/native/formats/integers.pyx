# encrypt_int, for many numbers at once: FF1 on bits, walked or sorted into each number's domain.
# How long a walk takes depends on the key and the number.

cimport cython
from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memset

from fpe_core.formats import ranks

cdef int fewest_bits = ranks.FEWEST_BITS
cdef uint64_t largest_remembered = ranks.LARGEST_REMEMBERED

cdef enum:
    SORTED_BITS = 10  # ranks.LARGEST_SORTED
    MEMO_KEY_ROOM = 4
    MEMO_ENTRIES = 1 << 18
    MEMO_KEY_BYTES = 1 << 23
    MEMO_TABLE_ENTRIES = 1 << 21
    LISTED_BITS = 256  # wider numbers share a tile only with neighbours of their width

cdef struct Walk:
    # Each has two limbs more than the whole ones in its bits.
    uint64_t* number
    const uint64_t* largest  # of its domain
    int bits                 # of the largest
    uint8_t* tweak           # with a memo, MEMO_KEY_ROOM bytes before it are free
    int64_t tweak_size
    Walk* next
    uint32_t* remembered     # its place in the memo, or NULL
    bint is_repeat

cdef Radix binary
set_radix(&binary, 2)


@cython.final
cdef class Memo:
    """Results in small domains, for one format and direction. It forgets them all when it is full."""
    cdef ByteSet keys
    cdef uint32_t* results  # a number, or where a table starts
    cdef uint16_t* tables
    cdef int64_t tables_used

    def __cinit__(self):
        self.keys = ByteSet()

    def __dealloc__(self):
        if self.results != NULL and self.tables != NULL and self.keys is not None:
            self.forget()
        free(self.results)
        free(self.tables)

    cdef void forget(self) noexcept nogil:
        fpe_wipe(self.results, self.keys.count * sizeof(uint32_t))
        fpe_wipe(self.tables, self.tables_used * sizeof(uint16_t))
        self.keys.clear()
        self.tables_used = 0

    cdef void make_room(self, int count) noexcept nogil:
        if (
            self.keys.count + count > MEMO_ENTRIES
            or self.keys.starts[self.keys.count] > MEMO_KEY_BYTES
            or self.tables_used > MEMO_TABLE_ENTRIES
        ):
            self.forget()

    cdef uint32_t* find(self, Walk* walk, uint32_t number) except NULL nogil:
        """The place for its result. Says in the walk whether that was asked for before."""
        if self.tables == NULL:
            self.results = <uint32_t*>resize(self.results, MEMO_ENTRIES * sizeof(uint32_t))
            self.tables = <uint16_t*>resize(NULL, (MEMO_TABLE_ENTRIES + (BLOCK_ROWS << SORTED_BITS)) * sizeof(uint16_t))
        cdef int64_t known = self.keys.count
        fpe_store_part(walk.tweak - MEMO_KEY_ROOM, number, MEMO_KEY_ROOM)
        cdef int64_t index = self.keys.number(walk.tweak - MEMO_KEY_ROOM, walk.tweak_size + MEMO_KEY_ROOM)
        walk.is_repeat = index < known
        return self.results + index


cdef int crypt_integers(
    const Aes* aes, Workspace* space, Walk* walks, int count, bint decrypt, Memo memo
) except -1 nogil:
    """Up to a block of them. The memo may be None."""
    cdef Walk* lists[LISTED_BITS + 1]
    cdef Walk* walk
    cdef int i, width, narrowest = LISTED_BITS, widest = 0
    memset(lists, 0, sizeof(lists))
    if memo is not None:
        memo.make_room(count)
    for i in range(count):
        walk = walks + i
        walk.remembered, walk.is_repeat = NULL, False
        if walk.bits <= SORTED_BITS:
            if walk.bits:
                look_up_in_order(aes, space, walk, decrypt, memo)
            continue
        if memo is not None and walk.bits < 64 and walk.largest[0] < largest_remembered:
            walk.remembered = memo.find(walk, <uint32_t>walk.number[0])
        if not walk.is_repeat:
            walk.bits = max(walk.bits, fewest_bits)
            width = min(walk.bits, <int>LISTED_BITS)
            narrowest, widest = min(narrowest, width), max(widest, width)
            walk.next, lists[width] = lists[width], walk
    for width in range(narrowest, widest + 1):
        while lists[width] != NULL:
            walk_tile(aes, space, &lists[width], decrypt)
    for i in range(count):
        if walks[i].remembered != NULL:
            if not walks[i].is_repeat:
                walks[i].remembered[0] = <uint32_t>walks[i].number[0]
            walks[i].number[0] = walks[i].remembered[0]
    return 0


cdef int walk_tile(const Aes* aes, Workspace* space, Walk** waiting, bint decrypt) except -1 nogil:
    """Takes a tile of walks off the list. A lane leaves the tile when its number is back in its domain."""
    cdef Walk* walks[TILE_LANES]
    cdef const uint8_t* tweak_data[TILE_LANES]
    cdef int64_t tweak_sizes[TILE_LANES]
    cdef Tweaks tweaks = Tweaks(&tweak_data[0], &tweak_sizes[0], True)
    cdef Split split
    cdef Tile tile
    cdef int k, lane, left, count = 0, bits = waiting[0].bits
    cdef int64_t work = 0
    split_for_ff1(&split, aes, &binary, bits, waiting[0].next != NULL, &space.moduli)
    while waiting[0] != NULL and waiting[0].bits == bits and count < split.most_lanes:
        walks[count], waiting[0] = waiting[0], waiting[0].next
        tweak_data[count], tweak_sizes[count] = walks[count].tweak, walks[count].tweak_size
        work += tweak_sizes[count]
        count += 1
    open_tile(&tile, &split, count, space)
    set_ff1_tweaks(aes, &tile, &split, 2, &tweaks)
    for lane in range(count):
        take_bits(tile.halves[0] + lane * split.stride, walks[lane].number, split.lengths[1], split.lengths[0])
        take_bits(tile.halves[1] + lane * split.stride, walks[lane].number, 0, split.lengths[1])
    while tile.count:
        run_ff1(aes, &tile, &split, decrypt)
        work += tile.count * bits
        left = 0
        for lane in range(tile.count):
            if not read_number(&tile, &split, lane, walks[lane]):
                walks[left] = walks[lane]
                tile.base_hi[left], tile.base_lo[left] = tile.base_hi[lane], tile.base_lo[lane]
                for k in range(split.stride):
                    tile.halves[0][left * split.stride + k] = tile.halves[0][lane * split.stride + k]
                    tile.halves[1][left * split.stride + k] = tile.halves[1][lane * split.stride + k]
                left += 1
        tile.count = left
    return count_work(&space.watch, work)


cdef inline bint read_number(const Tile* tile, const Split* split, int lane, Walk* walk) noexcept nogil:
    """Says whether it is in its domain."""
    cdef int k, top = walk.bits // 64
    if top == 0:
        walk.number[0] = tile.halves[0][lane] << split.lengths[1] | tile.halves[1][lane]
        return walk.number[0] <= walk.largest[0]
    clear_limbs(walk.number, top + 2)
    put_bits(walk.number, tile.halves[0] + lane * split.stride, split.lengths[1], split.lengths[0])
    put_bits(walk.number, tile.halves[1] + lane * split.stride, 0, split.lengths[1])
    for k in range(top, 0, -1):
        if walk.number[k] != walk.largest[k]:
            return walk.number[k] < walk.largest[k]
    return walk.number[0] <= walk.largest[0]


cdef inline void take_bits(uint64_t* part, const uint64_t* x, int first, int count) noexcept nogil:
    cdef int k, last = (count - 1) // 64
    for k in range(last + 1):
        part[k] = word_at_bit(x, first + 64 * k)
    part[last] &= ~<uint64_t>0 >> (-count & 63)


cdef inline void put_bits(uint64_t* x, const uint64_t* part, int first, int count) noexcept nogil:
    cdef int k
    for k in range((count + 63) // 64):
        x[first // 64 + k] |= part[k] << (first % 64)
        x[first // 64 + k + 1] |= spill(part[k], first % 64)


cdef int look_up_in_order(const Aes* aes, Workspace* space, Walk* walk, bint decrypt, Memo memo) except -1 nogil:
    cdef int size = <int>walk.largest[0] + 1
    cdef uint32_t* start
    cdef uint16_t* table
    if memo is None:
        table = <uint16_t*>reserve(&space.numerals, size * sizeof(uint16_t))
    else:
        start = memo.find(walk, ~<uint32_t>0)
        if not walk.is_repeat:
            start[0] = <uint32_t>memo.tables_used
            memo.tables_used += size
        table = memo.tables + start[0]
    if not walk.is_repeat:
        sort_domain(aes, space, walk, decrypt, table)
    walk.number[0] = table[walk.number[0]]
    return 0


cdef int sort_domain(const Aes* aes, Workspace* space, const Walk* walk, bint decrypt, uint16_t* table) except -1 nogil:
    """table[x] becomes the rank of FF1(x) among those of the whole domain, or the reverse."""
    cdef uint32_t outputs[1 << SORTED_BITS]  # each above its x
    cdef uint32_t ordered[1 << SORTED_BITS]
    cdef uint16_t starts[(1 << SORTED_BITS) + 1]
    cdef const uint8_t* tweak = walk.tweak
    cdef Tweaks tweaks = Tweaks(&tweak, &walk.tweak_size, False)
    cdef Split split
    cdef Tile tile
    cdef int i, at, x = 0, size = <int>walk.largest[0] + 1, shift = fewest_bits + SORTED_BITS - walk.bits
    cdef uint32_t output
    split_for_ff1(&split, aes, &binary, fewest_bits, True, NULL)
    open_tile(&tile, &split, min(size, <int>TILE_LANES), space)
    set_ff1_tweaks(aes, &tile, &split, 2, &tweaks)
    while x < size:
        tile.count = min(size - x, <int>TILE_LANES)
        for i in range(tile.count):
            tile.halves[0][i], tile.halves[1][i] = 0, x + i
        run_ff1(aes, &tile, &split, False)
        for i in range(tile.count):
            outputs[x] = <uint32_t>((tile.halves[0][i] << split.lengths[1] | tile.halves[1][i]) << SORTED_BITS | x)
            x += 1

    # The outputs are uniform, so buckets by their top bits leave little for an insertion sort to do.
    memset(starts, 0, ((1 << walk.bits) + 1) * sizeof(uint16_t))
    for i in range(size):
        starts[(outputs[i] >> shift) + 1] += 1
    for i in range(1 << walk.bits):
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
    return count_work(&space.watch, size * fewest_bits + walk.tweak_size)


cdef void integer_to_limbs(bytes little, uint64_t* x, int count) noexcept:
    cdef int k
    for k in range(count):
        x[k] = fpe_swap64(padded_word(little, len(little), 8 * k))


cdef object crypt_integer(const Aes* aes, x, size, bytes tweak, bint decrypt):
    cdef Workspace space
    cdef Scratch room
    cdef Walk walk
    walk.bits, walk.tweak, walk.tweak_size = (size - 1).bit_length(), tweak, len(tweak)
    cdef int k, limbs = walk.bits // 64 + 2
    open_workspace(&space)
    open_scratch(&room)
    try:
        walk.number = <uint64_t*>reserve(&room, 2 * limbs * sizeof(uint64_t))
        walk.largest = walk.number + limbs
        integer_to_limbs(x.to_bytes(8 * limbs, "little"), walk.number, limbs)
        integer_to_limbs((size - 1).to_bytes(8 * limbs, "little"), walk.number + limbs, limbs)
        if walk.bits + walk.tweak_size < LONG_CALL:
            crypt_integers(aes, &space, &walk, 1, decrypt, None)
        else:
            with nogil:
                crypt_integers(aes, &space, &walk, 1, decrypt, None)
        for k in range(limbs):
            fpe_store64(<uint8_t*>(walk.number + k), walk.number[k])
        return int.from_bytes((<char*>walk.number)[:8 * limbs], "little")
    finally:
        close_scratch(&room)
        close_workspace(&space)
