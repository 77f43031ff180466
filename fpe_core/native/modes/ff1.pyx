# FF1 on a tile (NIST SP 800-38G, algorithms 7 and 8), with the standard's names.
# Round i changes A if i is even and B if it is odd, so the halves never swap.

from libc.stdint cimport int64_t, uint8_t, uint64_t


cdef inline int split_for_ff1(
    Split* split, const Aes* aes, const Radix* radix, int n, bint for_lanes, Scratch* scratch
) except -1 nogil:
    split.is_reversed, split.is_masked = False, radix.is_power_of_two
    split.b = (set_halves(split, radix, n, scratch) + 7) // 8
    split.d = 4 * ((split.b + 3) // 4) + 4
    split.blocks = (split.d + 15) // 16
    set_lanes(split, split.d // 8 + 2, for_lanes and aes.kernel.round != NULL)  # A + y, and a zero limb
    return 0


cdef inline fpe_block block_p(uint64_t radix, uint64_t n, uint64_t t) noexcept nogil:
    return fpe_block(<uint64_t>0x010201 << 40 | radix << 16 | 10 << 8 | n // 2 % 256, n << 32 | t)


cdef inline void run_ff1_on_words(
    const Aes* aes, const Split* split, fpe_block base, uint64_t* halves, bint decrypt
) noexcept nogil:
    """One value whose halves are words. Each step waits for the last, so all of it stays in registers."""
    cdef fpe_block r
    cdef int step, side = decrypt, b = split.b
    cdef uint64_t i, target = halves[side], source = halves[1 - side]
    for step in range(10):
        i = 9 - step if decrypt else step
        r = encrypt_block(aes, base.hi ^ (i if b == 8 else 0), base.lo ^ (i << 8 * b if b < 8 else 0) ^ source)
        target, source = source, add_word_output(split.moduli[i % 2], target, r.hi, r.lo, split.d, decrypt)
    halves[side], halves[1 - side] = target, source


cdef inline void start_ff1_macs(
    const Aes* aes, Macs* macs, uint64_t radix, int n, int64_t prefix_size, const Tweaks* tweaks
) noexcept nogil:
    """MACs P, where FF1's tweak is a prefix and then one of these."""
    cdef int64_t differences = 0
    cdef int lane, count = macs.count
    cdef fpe_block p = block_p(radix, n, prefix_size + tweaks.sizes[0])
    for lane in range(count if tweaks.per_lane else 0):
        differences |= tweaks.sizes[lane] ^ tweaks.sizes[0]
    if differences:
        for lane in range(count):
            macs.hi[lane], macs.lo[lane] = p.hi, block_p(radix, n, prefix_size + tweaks.sizes[lane]).lo
        encrypt_blocks(aes, macs.hi, macs.lo, count)
    else:
        p = encrypt_block(aes, p.hi, p.lo)
        for lane in range(count):
            macs.hi[lane], macs.lo[lane] = p.hi, p.lo


cdef inline void run_ff1(const Aes* aes, Tile* tile, const Split* split, bint decrypt) noexcept nogil:
    cdef int step, side, place = split.b % 16
    cdef uint64_t i, mark_hi, mark_lo
    cdef fpe_round lanes
    lanes.kind, lanes.base_hi, lanes.base_lo = FPE_FF1_Y64 if split.d == 8 else FPE_FF1_Y96, tile.base_hi, tile.base_lo
    if split.is_masked:
        lanes.kind = FPE_FF1_Y64_MASKED if split.d == 8 else FPE_FF1_Y96_MASKED
    elif split.on_lanes and split.lane_moduli[0].short_shift and split.lane_moduli[1].short_shift:
        lanes.kind = FPE_FF1_Y64_SHORT
    for step in range(10):
        i = 9 - step if decrypt else step
        side = i % 2
        mark_hi = i << 8 * (place - 8) if place >= 8 else 0
        mark_lo = i << 8 * place if place < 8 else 0
        fetch_ahead(tile)
        if split.on_lanes:
            lanes.marker_hi, lanes.marker_lo = mark_hi, mark_lo
            lane_round(aes, tile, split, &lanes, side, decrypt)
        elif split.is_long:
            mac_halves(aes, tile, tile.halves[1 - side], split.stride, split.b // 16 + 1, mark_hi, mark_lo)
            add_long_outputs(aes, tile, split, side, decrypt)
        else:
            mac_halves(aes, tile, tile.halves[1 - side], 1, 1, mark_hi, mark_lo)
            add_word_outputs(tile, split, side, decrypt)


cdef inline void add_word_outputs(Tile* tile, const Split* split, int side, bint subtract) noexcept nogil:
    cdef Divisor m = split.moduli[side][0]
    cdef uint64_t* half = tile.halves[side]
    cdef const uint64_t* hi = tile.hi
    cdef const uint64_t* lo = tile.lo
    cdef int lane, d = split.d
    for lane in range(tile.count):
        half[lane] = add_word_output(&m, half[lane], hi[lane], lo[lane], d, subtract)


cdef inline uint64_t add_word_output(
    const Divisor* m, uint64_t a, uint64_t r_hi, uint64_t r_lo, int d, bint subtract
) noexcept nogil:
    # a - y is the mirror image of (mirror image of a) + y, where x mirrors to m - 1 - x.
    if subtract:
        a = m.value - 1 - a
    if d > 8:
        a = add_modulo(m, r_hi >> 32, r_hi << 32 | r_lo >> 32, a)
    else:
        a = (r_hi + a) & (m.value - 1) if m.is_power_of_two else add_modulo_small(m, r_hi, a)
    return m.value - 1 - a if subtract else a


cdef void add_long_outputs(const Aes* aes, Tile* tile, const Split* split, int side, bint subtract) noexcept nogil:
    """Stretches each R to S, whose block j for a lane is at j * count + lane, and adds its y."""
    cdef int lane, j, count = tile.count, extra = (split.blocks - 1) * count
    cdef uint64_t* hi = tile.hi
    cdef uint64_t* lo = tile.lo
    if extra:
        for j in range(1, split.blocks):
            for lane in range(count):
                hi[j * count + lane], lo[j * count + lane] = hi[lane], lo[lane] ^ j
        encrypt_blocks(aes, hi + count, lo + count, extra)
    if split.d == 16:  # a constant lets the compiler unroll the commonest widths
        add_each_y(tile, &split.long_moduli[side], tile.halves[side], 16, subtract)
    elif split.d == 20:
        add_each_y(tile, &split.long_moduli[side], tile.halves[side], 20, subtract)
    else:
        add_each_y(tile, &split.long_moduli[side], tile.halves[side], split.d, subtract)


cdef inline void add_each_y(Tile* tile, const LongModulus* m, uint64_t* halves, int d, bint subtract) noexcept nogil:
    cdef uint64_t* y = tile.spare
    cdef uint64_t word, above
    cdef int lane, k, count = tile.count, whole = d // 8
    for lane in range(count):
        above = 0
        y[whole] = 0
        for k in range((d + 7) // 8):
            word = (tile.lo if k % 2 else tile.hi)[k // 2 * count + lane]
            if d % 8:
                y[whole - k] = above << 32 | word >> 32
                above = word
            else:
                y[whole - 1 - k] = word
        add_modulo_long(m, halves + lane * (whole + 2), y, whole + 1, 8 * d, subtract)


cdef int ff1_set_up(Cipher* cipher, options) except -1:
    cipher.max_halved = cipher.max_length
    return 0


cdef int ff1_split(
    Split* split, const Cipher* cipher, const Key* key, int n, bint for_lanes, Scratch* scratch
) except -1 nogil:
    return split_for_ff1(split, &key.aes, &cipher.radix, n, for_lanes, scratch)


cdef void ff1_set_tweaks(
    const Cipher* cipher, const Key* key, Tile* tile, const Split* split, const Tweaks* tweaks
) noexcept nogil:
    """MACs P and all of Q that comes before the block with the round's number."""
    cdef Macs macs = Macs(tile.base_hi, tile.base_lo, tile.count if tweaks.per_lane else 1)
    tile.base_per_lane = tweaks.per_lane
    start_ff1_macs(&key.aes, &macs, cipher.radix.value, split.lengths[0] + split.lengths[1], 0, tweaks)
    # [i] and B take b % 16 + 1 bytes of that block. If the tweak's end does not fit beside them, it
    # gets a block of its own.
    absorb_messages(&key.aes, &macs, tweaks, 0, split.b % 16)


cdef int ff1_run_tile(const Key* key, Tile* tile, const Split* split, bint decrypt) except -1 nogil:
    run_ff1(&key.aes, tile, split, decrypt)
    return 0


cdef int ff1_run_words(
    const Cipher* cipher, const Aes* aes, int n, const uint8_t* tweak, int64_t size, uint64_t* halves, bint decrypt
) except -1 nogil:
    cdef Split split
    cdef fpe_block p = block_p(cipher.radix.value, n, size)
    split_for_ff1(&split, aes, &cipher.radix, n, False, NULL)
    p = absorb_message(aes, encrypt_block(aes, p.hi, p.lo), tweak, size, split.b)
    run_ff1_on_words(aes, &split, p, halves, decrypt)
    return 0


cdef Mode FF1_MODE = Mode(
    name=b"ff1", set_up=ff1_set_up,
    is_reversed=False, split=ff1_split, set_tweaks=ff1_set_tweaks, run_tile=ff1_run_tile, run_words=ff1_run_words,
    run_numerals=NULL, run_text=NULL,
)
