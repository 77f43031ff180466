# CBC-MAC over one message for each lane. Sizes are public; contents are not.

from libc.stdint cimport int64_t, uint8_t, uint64_t


cdef inline fpe_block absorb_message(
    const Aes* aes, fpe_block state, const uint8_t* message, int64_t size, int64_t reach
) noexcept nogil:
    """The blocks that end within `size + reach` bytes are encrypted. The next is only added, since the
    caller has more to add to it.
    """
    cdef int64_t at = 0
    while True:
        state.hi ^= padded_word(message, size, at)
        state.lo ^= padded_word(message, size, at + 8)
        at += 16
        if size + reach < at:
            return state
        state = encrypt_block(aes, state.hi, state.lo)


cdef inline void absorb_messages(
    const Aes* aes, Tile* tile, const uint8_t** messages, const int64_t* sizes, int count, int64_t reach
) noexcept nogil:
    """The same for each lane's base."""
    cdef uint64_t* base_hi = tile.base_hi
    cdef uint64_t* base_lo = tile.base_lo
    cdef int busy[TILE_LANES]
    cdef int lane, k, busy_count = 0
    cdef int64_t at = 0
    for lane in range(count):
        base_hi[lane] ^= padded_word(messages[lane], sizes[lane], 0)
        base_lo[lane] ^= padded_word(messages[lane], sizes[lane], 8)
        if sizes[lane] + reach >= 16:
            busy[busy_count] = lane
            busy_count += 1
    while busy_count:
        count, busy_count, at = busy_count, 0, at + 16
        for k in range(count):
            tile.hi[k], tile.lo[k] = base_hi[busy[k]], base_lo[busy[k]]
        encrypt_blocks(aes, tile.hi, tile.lo, count)
        for k in range(count):
            lane = busy[k]
            base_hi[lane] = tile.hi[k] ^ padded_word(messages[lane], sizes[lane], at)
            base_lo[lane] = tile.lo[k] ^ padded_word(messages[lane], sizes[lane], at + 8)
            if sizes[lane] + reach >= at + 16:
                busy[busy_count] = lane
                busy_count += 1


cdef inline void mac_halves(
    const Aes* aes, Tile* tile, const uint64_t* halves, int stride, int blocks, uint64_t mark_hi, uint64_t mark_lo
) noexcept nogil:
    """Finishes each lane's MAC, into hi and lo, over a half in `blocks` blocks. The mark joins the first."""
    cdef uint64_t* hi = tile.hi
    cdef uint64_t* lo = tile.lo
    cdef int lane, block, count = tile.count, step = tile.base_per_lane
    cdef fpe_block state
    if count == 1 and stride > 1:  # one long value, in registers
        state = fpe_block(tile.base_hi[0] ^ mark_hi, tile.base_lo[0] ^ mark_lo)
        for block in range(blocks - 1, -1, -1):
            state = encrypt_block(aes, state.hi ^ halves[2 * block + 1], state.lo ^ halves[2 * block])
        hi[0], lo[0] = state.hi, state.lo
        return
    for lane in range(count):
        hi[lane] = tile.base_hi[lane * step] ^ mark_hi
        lo[lane] = tile.base_lo[lane * step] ^ mark_lo
    for block in range(blocks - 1, -1, -1):
        for lane in range(count):
            lo[lane] ^= halves[lane * stride + 2 * block]
            if stride > 1:
                hi[lane] ^= halves[lane * stride + 2 * block + 1]
        encrypt_blocks(aes, hi, lo, count)
