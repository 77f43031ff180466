# A tile: values of one length, each split into two numbers, that go through the rounds together.
# One value is a chain of AES calls that wait for each other. Across a tile they do not.

from libc.stdint cimport int64_t, uint8_t, uint16_t, uint64_t, uintptr_t
from libc.string cimport memcpy, memset

cdef enum:
    TILE_LANES = 256
    TILE_LIMBS = 2048  # per half, so that a tile of long values stays in the cache

# All that follows from the radix and the length. Index 0 is the first half, and 1 the second.
cdef struct Split:
    int lengths[2]
    bint is_reversed    # the halves are those of the value read backwards
    bint is_masked      # a round reduces by a mask
    int b, d            # FF1's: the bytes of a half, and of a round's output
    int stride          # words from one lane's half to the next
    int blocks          # 16-byte blocks that a lane needs at once
    int most_lanes
    bint is_long        # a half takes several words
    bint on_lanes       # the kernel can do the arithmetic
    const Divisor* moduli[2]
    fpe_lane_modulus lane_moduli[2]
    LongModulus long_moduli[2]
    Ladder ladder

cdef struct Tile:
    int count
    uint64_t* halves[2]
    # What a lane's tweak gives to each round's block.
    uint64_t* base_hi
    uint64_t* base_lo
    bint base_per_lane  # or lane 0's serves all
    # Working room: split.blocks blocks for each lane, and one half.
    uint64_t* hi
    uint64_t* lo
    uint64_t* spare
    Watch* watch
    # Memory that the next tile will probably read, and that this one will write. Each round fetches some, while
    # the AES units work.
    uintptr_t ahead, ahead_of_tokens
    int lines_a_round

# One for all lanes, or one for each.
cdef struct Tweaks:
    const uint8_t** data
    const int64_t* sizes
    bint per_lane


cdef inline int set_halves(Split* split, const Radix* radix, int n, Scratch* scratch) except -1 nogil:
    """Returns the bit length of the largest second half. Only long halves need the scratch."""
    split.lengths[0], split.lengths[1] = n // 2, n - n // 2
    split.is_long = split.lengths[1] > radix.word_numerals
    if split.is_long:
        return set_long_moduli(split, radix, scratch)
    split.moduli[0] = &radix.powers[split.lengths[0]]
    split.moduli[1] = &radix.powers[split.lengths[1]]
    return split.moduli[1].bits


cdef int set_long_moduli(Split* split, const Radix* radix, Scratch* scratch) except -1 nogil:
    cdef int side, room = limbs_for(radix, split.lengths[1]) + 3  # at least the stride
    cdef int ladder_room = plan_ladder(&split.ladder, radix, split.lengths[1], room)
    cdef uint64_t* memory = <uint64_t*>reserve(scratch, (4 * room + ladder_room) * sizeof(uint64_t))
    cdef LongModulus* moduli = split.long_moduli
    for side in range(2):
        moduli[side].value, moduli[side].raised = memory + 2 * side * room, memory + (2 * side + 1) * room
    clear_limbs(moduli[0].value, room)
    if split.ladder.levels:
        set_ladder(&split.ladder, radix, memory + 4 * room)
        long_power_to_limbs(&split.ladder, radix, split.lengths[0], moduli[0].value, room)
    else:
        power_to_limbs(radix, split.lengths[0], moduli[0].value)
    memcpy(moduli[1].value, moduli[0].value, room * sizeof(uint64_t))
    if split.lengths[1] > split.lengths[0]:
        multiply_limbs(moduli[1].value, room, radix.value, 0)
    for side in range(2):
        finish_long_modulus(&moduli[side], room, radix.is_power_of_two)
    return moduli[1].bits - radix.is_power_of_two


cdef inline void set_lanes(Split* split, int long_stride, bint on_lanes) noexcept nogil:
    cdef int side
    split.stride = long_stride if split.is_long else 1
    split.most_lanes = max(1, min(<int>TILE_LANES, TILE_LIMBS // long_stride)) if split.is_long else TILE_LANES
    split.on_lanes = (
        on_lanes and not split.is_long and (split.is_masked or split.moduli[1].bits <= FPE_LANE_MODULUS_BITS)
    )
    for side in range(2 if split.on_lanes else 0):
        if split.is_masked:
            memset(&split.lane_moduli[side], 0, sizeof(fpe_lane_modulus))
            split.lane_moduli[side].value = split.moduli[side].value
        else:
            set_lane_modulus(&split.lane_moduli[side], split.moduli[side])


cdef inline int open_tile(Tile* tile, const Split* split, int lanes, Workspace* space) except -1 nogil:
    cdef int padded = whole_groups(lanes)
    cdef int blocks = padded + whole_groups(lanes * (split.blocks - 1))  # each lane's first, then the rest
    cdef int half = whole_groups(lanes * split.stride)
    cdef int words = 2 * (half + padded + blocks) + split.stride
    tile.halves[0] = <uint64_t*>reserve(&space.tile, words * sizeof(uint64_t))
    clear_limbs(tile.halves[0], words)  # the kernels read the padding
    tile.halves[1] = tile.halves[0] + half
    tile.base_hi = tile.halves[1] + half
    tile.base_lo = tile.base_hi + padded
    tile.hi = tile.base_lo + padded
    tile.lo = tile.hi + blocks
    tile.spare = tile.lo + blocks
    tile.count, tile.watch, tile.lines_a_round = lanes, &space.watch, 0
    return 0


cdef inline void fetch_ahead(Tile* tile) noexcept nogil:
    cdef int _
    for _ in range(tile.lines_a_round):
        prefetch(tile.ahead)
        prefetch(tile.ahead_of_tokens)
        tile.ahead += CACHE_LINE
        tile.ahead_of_tokens += CACHE_LINE


cdef inline int load_numerals(
    Tile* tile, const Split* split, const Radix* radix, int lane, uint16_t* numerals
) except -1 nogil:
    """Spoils the numerals."""
    cdef uint64_t* half
    cdef int side
    if split.is_reversed:
        reverse_numerals(numerals, split.lengths[0] + split.lengths[1])
    for side in range(2):
        half = tile.halves[side] + lane * split.stride
        if split.is_long and split.ladder.levels:
            long_numerals_to_limbs(&split.ladder, radix, numerals, split.lengths[side], half, split.stride, tile.watch)
        elif split.is_long:
            numerals_to_limbs(radix, numerals, split.lengths[side], half, split.stride, tile.watch)
        else:
            half[0] = numerals_to_word(radix.value, numerals, split.lengths[side])
        numerals += split.lengths[side]
    return 0


cdef inline int store_numerals(
    Tile* tile, const Split* split, const Radix* radix, int lane, uint16_t* numerals
) except -1 nogil:
    """Spoils the lane."""
    cdef uint64_t* half
    cdef uint64_t fraction
    cdef int side, at = 0
    for side in range(2):
        half = tile.halves[side] + lane * split.stride
        if split.is_long and split.ladder.levels:
            long_limbs_to_numerals(
                &split.ladder, radix, half, split.stride, numerals + at, split.lengths[side], tile.watch
            )
        elif split.is_long:
            limbs_to_numerals(radix, half, split.stride, numerals + at, split.lengths[side], tile.watch)
        else:
            fraction = word_to_fraction(split.moduli[side], half[0])
            fraction_to_numerals(radix.value, fraction, numerals + at, split.lengths[side])
        at += split.lengths[side]
    if split.is_reversed:
        reverse_numerals(numerals, at)
    return 0


cdef inline void lane_round(
    const Aes* aes, Tile* tile, const Split* split, fpe_round* step, int side, bint subtract
) noexcept nogil:
    """Hands a round to the kernel. The caller has set its kind, base and marker."""
    step.base_per_lane, step.subtract = tile.base_per_lane, subtract
    step.modulus = &split.lane_moduli[side]
    aes.kernel.round(&aes.key, step, tile.halves[side], tile.halves[1 - side], tile.count)
