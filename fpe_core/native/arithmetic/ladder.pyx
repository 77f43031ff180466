# Long runs of numerals to numbers and back, in less than quadratic time.
# The numerals are cut into 2**levels leaves, each converted in a slot of its own. On each level, a pair
# of slots and one of twice the width are the same number, by a product or a division.

from libc.stdint cimport int64_t, uint16_t, uint64_t

cdef enum:
    LADDER_LIMBS = 48  # shorter numbers do not repay the setting up
    LEAF_LIMBS = 16    # a leaf has from about half of this to all of it
    MOST_LEVELS = 16   # 2**21 numerals have at most 2**19 limbs

cdef struct Ladder:
    int levels                 # zero where the plain conversions are quicker; then nothing else is set
    int leaf_numerals
    int width                  # of a leaf's slot, whose last limb stays zero
    Power powers[MOST_LEVELS]  # radix**(leaf_numerals * 2**level)
    uint64_t* slots
    uint64_t* spare


cdef inline int plan_ladder(Ladder* ladder, const Radix* radix, int count, int limbs) noexcept nogil:
    """For up to `count` numerals, which have about that many limbs. Returns the limbs that `set_ladder` needs."""
    cdef int level, room
    ladder.levels = 0
    if radix.is_power_of_two or limbs < LADDER_LIMBS:
        return 0
    while limbs >> ladder.levels > LEAF_LIMBS:
        ladder.levels += 1
    ladder.leaf_numerals = (count >> ladder.levels) + 1
    ladder.width = limbs_for(radix, ladder.leaf_numerals) + 1
    room = (ladder.width << ladder.levels) + power_spare(ladder.width << (ladder.levels - 1))
    for level in range(ladder.levels):
        room += power_room(ladder.width << level)
    return room


cdef void set_ladder(Ladder* ladder, const Radix* radix, uint64_t* room) noexcept nogil:
    cdef int level
    ladder.slots = room
    room += ladder.width << ladder.levels
    ladder.spare = room
    room += power_spare(ladder.width << (ladder.levels - 1))
    set_power(&ladder.powers[0], radix, ladder.leaf_numerals, room, ladder.width)
    for level in range(1, ladder.levels):
        room += power_room(ladder.width << (level - 1))
        set_square(&ladder.powers[level], &ladder.powers[level - 1], room, ladder.spare)


cdef void long_power_to_limbs(
    const Ladder* ladder, const Radix* radix, int exponent, uint64_t* x, int limbs
) noexcept nogil:
    """x must be zero, with room for the power."""
    cdef int level, leaves = exponent // ladder.leaf_numerals
    cdef const Power* power
    power_to_limbs(radix, exponent % ladder.leaf_numerals, x)
    for level in range(ladder.levels):
        if leaves >> level & 1:
            power = &ladder.powers[level]
            multiply_long(ladder.slots, x, power.size, power.value, power.size, ladder.spare)
            copy_limbs(x, limbs, ladder.slots, 2 * power.size)


cdef int long_numerals_to_limbs(
    const Ladder* ladder, const Radix* radix, const uint16_t* numerals, int count, uint64_t* x, int limbs, Watch* watch
) except -1 nogil:
    cdef int level, pair, size, width = ladder.width, total = width << ladder.levels
    cdef const Power* power
    cdef uint64_t* slot = ladder.slots
    clear_limbs(slot, total)
    while count:
        size = min(count, ladder.leaf_numerals)
        count -= size
        numerals_to_limbs(radix, numerals + count, size, slot, width, watch)
        slot += width
    for level in range(ladder.levels):
        power = &ladder.powers[level]
        for pair in range(1 << (ladder.levels - 1 - level)):
            slot = ladder.slots + 2 * pair * width
            multiply_by_power(power, slot, slot + width, ladder.spare)
            count_work(watch, <int64_t>width * width)
        width *= 2
    copy_limbs(x, limbs, ladder.slots, 2 * ladder.powers[ladder.levels - 1].size)
    return 0


cdef int long_limbs_to_numerals(
    const Ladder* ladder, const Radix* radix, const uint64_t* x, int limbs, uint16_t* numerals, int count, Watch* watch
) except -1 nogil:
    cdef int level, pair, size, width = ladder.width << ladder.levels
    cdef const Power* power
    cdef uint64_t* slot
    copy_limbs(ladder.slots, width, x, limbs)
    for level in range(ladder.levels - 1, -1, -1):
        power = &ladder.powers[level]
        width >>= 1
        for pair in range(1 << (ladder.levels - 1 - level)):
            slot = ladder.slots + 2 * pair * width
            divide_by_power(power, slot, slot + width, ladder.spare)
            clear_limbs(slot + power.size, width - power.size)
            count_work(watch, <int64_t>width * width)
    slot = ladder.slots
    while count:
        size = min(count, ladder.leaf_numerals)
        count -= size
        limbs_to_numerals(radix, slot, width, numerals + count, size, watch)
        slot += width
    return 0
