# BPS on a tile, and so FF3 and FF3-1. Its numerals and blocks are least significant first. So a value
# read backwards is R and then L, each in FF1's order, and even rounds change the second half.

from libc.stdint cimport int64_t, uint8_t, uint16_t, uint64_t

cdef enum:
    BPS_LIMBS = MOST_BLOCK_WORDS + 3  # at least the stride


cdef int set_up_bps(Cipher* cipher, options) except -1:
    cipher.max_halved = options.block_numerals
    return 0


cdef int split_for_bps(
    Split* split, const Cipher* cipher, const Key* key, int n, bint for_lanes, Scratch* scratch
) except -1 nogil:
    cdef const Radix* radix = &cipher.radix
    set_halves(split, radix, n, scratch)
    split.is_reversed, split.is_masked, split.blocks = True, False, (key.words + 1) // 2
    # A half, one more word of y, and a zero limb.
    cdef int stride = limbs_for(radix, split.lengths[1]) + 2 if split.is_long else 1
    set_lanes(split, stride, for_lanes and key.kind == AES_KEY and key.aes.kernel.round != NULL)
    return 0


cdef inline uint64_t widen_tweak(const uint8_t* tweak, int64_t size) noexcept nogil:
    """TL and TR in one word. FF3-1 splits the middle one of its seven bytes between them."""
    cdef uint64_t word = padded_word(tweak, size, 0)
    return word if size == 8 else word & ~(<uint64_t>0xF << 32) | word >> 28 & 0xF0


cdef void set_bps_tweaks(
    const Cipher* cipher, const Key* key, Tile* tile, const Split* split, const Tweaks* tweaks
) noexcept nogil:
    """TL goes to the top of base_hi, and TR to the top of base_lo, as they lie in a block."""
    cdef uint64_t both
    cdef int lane
    tile.base_per_lane = tweaks.per_lane
    for lane in range(tile.count if tweaks.per_lane else 1):
        both = widen_tweak(tweaks.data[lane], tweaks.sizes[lane])
        tile.base_hi[lane], tile.base_lo[lane] = both >> 32 << 32, both << 32


cdef int run_bps_on_words(
    const Cipher* cipher, const Aes* aes, int n, const uint8_t* tweak, int64_t size, uint64_t* halves, bint decrypt
) except -1 nogil:
    """One value whose halves are words, in registers."""
    cdef int step, side = not decrypt
    cdef uint64_t i, both = widen_tweak(tweak, size), target = halves[side], source = halves[1 - side]
    cdef const Divisor* m
    cdef fpe_block y
    for step in range(8):
        i = 7 - step if decrypt else step
        y = encrypt_block(aes, fpe_swap64(source), fpe_swap64(((both >> 32 if i % 2 else both) ^ i) << 32))
        m = &cipher.radix.powers[n // 2 if i % 2 else n - n // 2]
        target = shift_word(m, target, fpe_swap64(y.lo), fpe_swap64(y.hi), decrypt)
        target, source = source, target
    halves[side], halves[1 - side] = target, source
    return 0


cdef inline uint64_t shift_word(
    const Divisor* m, uint64_t a, uint64_t y_high, uint64_t y_low, bint subtract
) noexcept nogil:
    """(a + y) mod m, or (a - y) mod m by the mirror image."""
    if subtract:
        return m.value - 1 - add_modulo(m, y_high, y_low, m.value - 1 - a)
    return add_modulo(m, y_high, y_low, a)


cdef int run_bps(const Key* key, Tile* tile, const Split* split, bint decrypt) except -1 nogil:
    return run_bps_piece(key, tile, split, 0, decrypt)


cdef int run_bps_piece(const Key* key, Tile* tile, const Split* split, uint64_t piece, bint decrypt) except -1 nogil:
    cdef int step, side, pitch = whole_groups(tile.count)
    cdef uint64_t i
    cdef fpe_round lanes
    lanes.base_hi, lanes.marker_hi = tile.base_hi, 0
    for step in range(8):
        i = 7 - step if decrypt else step
        side = 1 - i % 2
        lanes.base_lo, lanes.marker_lo = tile.base_lo if side else tile.base_hi, (piece << 16 ^ i) << 32
        fetch_ahead(tile)
        if split.on_lanes:
            lanes.kind = FPE_BPS_NARROW if split.moduli[side].bits <= FPE_BPS_NARROW_BITS else FPE_BPS_WIDE
            lane_round(&key.aes, tile, split, &lanes, side, decrypt)
        else:
            make_bps_blocks(tile, split, key.words, pitch, 1 - side, lanes.base_lo, lanes.marker_lo)
            encrypt_words(key, tile.hi, pitch, tile.count)
            add_bps_outputs(tile, split, key.words, pitch, side, decrypt)
    return 0


cdef inline void make_bps_blocks(
    Tile* tile, const Split* split, int words, int pitch, int side, const uint64_t* bases, uint64_t marker
) noexcept nogil:
    """The mask drops bits only from fastfpe's over-long FF3-1 values."""
    cdef int k, lane, stride = split.stride
    cdef uint64_t limb
    for k in range(words):
        for lane in range(tile.count):
            limb = tile.halves[side][lane * stride + k] if k < stride else 0
            if k == words - 1:
                limb = limb & <uint64_t>0xFFFFFFFFU | (bases[lane * tile.base_per_lane] ^ marker)
            tile.hi[k * pitch + lane] = fpe_swap64(limb)


cdef inline void add_bps_outputs(
    Tile* tile, const Split* split, int words, int pitch, int side, bint subtract
) noexcept nogil:
    cdef uint64_t y[BPS_LIMBS]
    cdef uint64_t* half
    cdef int k, lane
    for lane in range(tile.count):
        half = tile.halves[side] + lane * split.stride
        for k in range(BPS_LIMBS):
            y[k] = fpe_swap64(tile.hi[k * pitch + lane]) if k < words else 0
        if split.is_long:
            if words > 2:
                reduce_by_words(&split.long_moduli[side], y, words, split.stride - 1)
            add_modulo_long(&split.long_moduli[side], half, y, split.stride - 1, 128, subtract)
        else:
            for k in range(words - 2, 0, -1):
                y[k] = add_modulo(split.moduli[side], y[k + 1], y[k], 0)
            half[0] = shift_word(split.moduli[side], half[0], y[1], y[0], subtract)


cdef void reduce_by_words(const LongModulus* m, uint64_t* y, int words, int count) noexcept nogil:
    """y = y mod m, by Horner's rule: each step takes a number below 2**64 * m, of `count` limbs."""
    cdef uint64_t rest[BPS_LIMBS]
    cdef uint64_t dividend[BPS_LIMBS + 1]
    cdef int i, k
    clear_limbs(rest, BPS_LIMBS)
    for k in range(words - 1, -1, -1):
        dividend[0] = y[k]
        for i in range(BPS_LIMBS):
            dividend[i + 1], rest[i] = rest[i], 0
        add_modulo_long(m, rest, dividend, count, m.bits + 64, False)
    for i in range(BPS_LIMBS):
        y[i] = rest[i]


cdef int run_chained_bps(
    const Cipher* cipher, const Key* key, Workspace* space,
    uint16_t* numerals, int n, int count, const Tweaks* tweaks, bint decrypt,
) except -1 nogil:
    """`count` values of n numerals, end to end, in pieces of `max_halved` < n."""
    cdef const Radix* radix = &cipher.radix
    cdef int size = cipher.max_halved
    cdef int step, j, lane, end, pieces = (n + size - 1) // size
    cdef uint16_t* row
    cdef Split split
    cdef Tile tile
    split_for_bps(&split, cipher, key, size, False, &space.moduli)
    open_tile(&tile, &split, count, space)
    set_bps_tweaks(cipher, key, &tile, &split, tweaks)
    for step in range(pieces):
        j = pieces - 1 - step if decrypt else step
        end = min((j + 1) * size, n)  # a short last piece overlaps the one before
        for lane in range(count):
            row = numerals + lane * n
            if j and not decrypt:
                chain_piece(radix.value, row + j * size, end - j * size, size, False)
            load_numerals(&tile, &split, radix, lane, row + end - size)
        run_bps_piece(key, &tile, &split, j, decrypt)
        for lane in range(count):
            row = numerals + lane * n
            store_numerals(&tile, &split, radix, lane, row + end - size)
            if j and decrypt:
                chain_piece(radix.value, row + j * size, end - j * size, size, True)
        count_work(&space.watch, count * size)
    return 0


cdef inline void chain_piece(int64_t radix, uint16_t* piece, int count, int size, bint subtract) noexcept nogil:
    cdef int i
    for i in range(count):
        piece[i] = shift_numeral(radix, piece[i], piece[i - size], subtract)


cdef Mode BPS_MODE = Mode(
    name=b"bps", set_up=set_up_bps,
    is_reversed=True, split=split_for_bps, set_tweaks=set_bps_tweaks, run_tile=run_bps, run_words=run_bps_on_words,
    run_numerals=run_chained_bps, run_text=NULL,
)
