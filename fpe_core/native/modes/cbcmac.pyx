# CBC-MAC over one message for each lane. Sizes are public; contents are not.

from libc.stdint cimport int64_t, uint8_t, uint64_t

# The states of some MACs. The arrays have room for whole groups, unless there is just one.
cdef struct Macs:
    uint64_t* hi
    uint64_t* lo
    int count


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


cdef void absorb_messages(const Aes* aes, Macs* macs, const Tweaks* messages, int start, int reach) noexcept nogil:
    """The same for each lane. The messages begin `start` bytes into a block, and those bytes are already added."""
    cdef int64_t at = -start, fewest = messages.sizes[0], most = fewest
    cdef int lane
    for lane in range(macs.count if messages.per_lane else 0):
        fewest, most = min(fewest, messages.sizes[lane]), max(most, messages.sizes[lane])
    while True:
        add_message_words(macs.hi, macs.count, messages, at, most)
        add_message_words(macs.lo, macs.count, messages, at + 8, most)
        at += 16
        if fewest + reach < at:
            break
        encrypt_blocks(aes, macs.hi, macs.lo, macs.count)
    lane = 0
    while most + reach >= at and lane < macs.count:
        absorb_ends(aes, macs, messages, lane, min(lane + TILE_LANES, macs.count), at, reach)
        lane += TILE_LANES


cdef inline void add_message_words(
    uint64_t* states, int count, const Tweaks* messages, int64_t at, int64_t most
) noexcept nogil:
    cdef const uint8_t** data = messages.data
    cdef const int64_t* sizes = messages.sizes
    cdef int64_t first = max(at, 0)
    cdef int lane, shift = 8 * <int>(first - at)
    if at <= -8 or first >= most:
        return
    if not messages.per_lane:
        xor_words(states, padded_word(data[0], most, first) >> shift, count)
        return
    for lane in range(count):
        states[lane] ^= padded_word(data[lane], sizes[lane], first) >> shift


cdef inline void xor_words(uint64_t* words, uint64_t word, int count) noexcept nogil:
    cdef int lane
    for lane in range(count if word else 0):
        words[lane] ^= word


cdef void absorb_ends(
    const Aes* aes, Macs* macs, const Tweaks* messages, int first, int stop, int64_t at, int reach
) noexcept nogil:
    """For up to a tile of lanes: the blocks from `at` on, of the messages that have them."""
    cdef uint64_t hi[TILE_LANES]
    cdef uint64_t lo[TILE_LANES]
    cdef int busy[TILE_LANES]
    cdef int k, lane, left, count = stop - first
    for k in range(count):
        busy[k] = first + k
    while True:
        left = 0
        for k in range(count):
            lane = busy[k]
            busy[left], hi[left], lo[left] = lane, macs.hi[lane], macs.lo[lane]
            left += messages.sizes[lane] + reach >= at
        if not left:
            return
        for k in range(left, whole_groups(left)):
            hi[k] = lo[k] = 0
        encrypt_blocks(aes, hi, lo, left)
        for k in range(left):
            lane = busy[k]
            macs.hi[lane] = hi[k] ^ padded_word(messages.data[lane], messages.sizes[lane], at)
            macs.lo[lane] = lo[k] ^ padded_word(messages.data[lane], messages.sizes[lane], at + 8)
        count, at = left, at + 16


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
