# VFPE: counter mode in base radix, for many values at once.

from libc.stdint cimport uint8_t, uint16_t, uint64_t

from fpe_core.modes import accepted_blocks


cdef int set_up_vfpe(Cipher* cipher, options) except -1:
    cdef int k
    cipher.max_halved, cipher.keystream.per_block = 0, options.block_numerals
    last = accepted_blocks(options.block_cipher, cipher.radix.value, options.block_numerals) - 1
    for k in range(MOST_BLOCK_WORDS):
        cipher.keystream.last_accepted[k] = last >> 64 * k & 0xFFFFFFFFFFFFFFFF
    return 0


cdef int run_vfpe(
    const Cipher* cipher, const Key* key, Workspace* space,
    uint16_t* numerals, int n, int count, const Tweaks* nonces, bint decrypt,
) except -1 nogil:
    """Up to a tile of values of n numerals, end to end. A pass asks only for blocks that are sure to be needed."""
    cdef const Keystream* stream = &cipher.keystream
    cdef int words = key.words, per_block = stream.per_block
    cdef int pitch = min(whole_groups(count * ((n + per_block - 1) // per_block)), <int>TILE_LANES)
    cdef uint64_t* blocks = <uint64_t*>reserve(&space.tile, words * (pitch + count) * sizeof(uint64_t))
    cdef uint64_t* counters = blocks + words * pitch  # each most significant first
    cdef uint64_t number[MOST_BLOCK_WORDS]
    cdef uint64_t spare[MOST_BLOCK_WORDS]
    cdef int done[TILE_LANES]
    cdef int owners[TILE_LANES]
    cdef int k, lane, job, jobs, planned, size
    clear_limbs(blocks, words * pitch)  # the kernels read the padding
    for lane in range(count):
        done[lane], job = 0, lane * nonces.per_lane
        for k in range(words):
            counters[lane * words + k] = padded_word(nonces.data[job], nonces.sizes[job], 8 * k)

    while True:
        jobs = 0
        for lane in range(count):
            planned = done[lane]
            while planned < n and jobs < pitch:
                take_counter(counters + lane * words, words, blocks + jobs, pitch)
                owners[jobs] = lane
                jobs += 1
                planned += per_block
        if not jobs:
            return 0
        encrypt_words(key, blocks, pitch, jobs)
        for job in range(jobs):
            for k in range(words):
                number[k] = blocks[(words - 1 - k) * pitch + job]
            # This branch shows that a block was rejected. It shows nothing of the blocks that are used.
            if add_limbs(spare, stream.last_accepted, number, words, ~<uint64_t>0, 1):
                lane = owners[job]
                size = min(per_block, n - done[lane])
                add_keystream(&cipher.radix, number, words, numerals + lane * n + done[lane], size, decrypt)
                done[lane] += size
        count_work(&space.watch, jobs * per_block)


cdef inline void take_counter(uint64_t* counter, int words, uint64_t* block, int pitch) noexcept nogil:
    cdef uint64_t carry = 1
    cdef int k
    for k in range(words - 1, -1, -1):
        block[k * pitch] = counter[k]
        counter[k] += carry
        carry = counter[k] < carry


cdef inline void add_keystream(
    const Radix* radix, uint64_t* number, int words, uint16_t* numerals, int count, bint subtract
) noexcept nogil:
    """Adds the `count` lowest numerals of the number, least significant first. Spoils the number."""
    cdef uint64_t chunk, fraction, numeral, value = radix.value
    cdef int i, size, step = radix.chunk_numerals
    while count:
        size = min(count, step)
        divide_out_chunks(&radix.chunk, number, words, &chunk, 1)
        fraction = word_to_fraction(&radix.chunk, chunk)
        if size < step:
            fraction *= radix.powers[step - size].value  # passes over the higher numerals
        for i in range(size - 1, -1, -1):
            fraction = fpe_multiply_add(fraction, value, 0, &numeral)
            numerals[i] = shift_numeral(value, numerals[i], numeral, subtract)
        numerals += size
        count -= size


cdef bint run_vfpe_on_text(
    const Cipher* cipher, const Aes* aes, Workspace* space,
    const uint8_t** rows, uint8_t** places, int n, int count, const Tweaks* nonces, bint decrypt,
) except -1 nogil:
    """The same for a tile of ASCII values, eight symbols at a time. Says whether any symbol is bad."""
    cdef const Radix* radix = &cipher.radix
    cdef const Keystream* stream = &cipher.keystream
    cdef uint64_t* room = <uint64_t*>reserve(&space.tile, 5 * TILE_LANES * sizeof(uint64_t))
    cdef uint64_t* counter_hi = room
    cdef uint64_t* counter_lo = room + TILE_LANES
    cdef uint64_t* hi = room + 2 * TILE_LANES
    cdef uint64_t* lo = room + 3 * TILE_LANES
    cdef uint64_t* chunks = room + 4 * TILE_LANES
    cdef uint64_t number[2]
    cdef int lane, row, size, end, at = 0
    cdef bint bad = False
    cdef Divisor power
    clear_limbs(chunks + count, whole_groups(count) - count)  # the kernels read the padding
    for lane in range(count):
        row = lane * nonces.per_lane
        counter_hi[lane] = padded_word(nonces.data[row], nonces.sizes[row], 0)
        counter_lo[lane] = padded_word(nonces.data[row], nonces.sizes[row], 8)
    while at < n:
        next_accepted_blocks(aes, stream, counter_hi, counter_lo, hi, lo, count)
        end = min(at + stream.per_block, n)
        while at < end:
            size = min(end - at, radix.chunk_numerals & -8)
            power = radix.powers[size]
            if at + size == end:
                for lane in range(count):
                    chunks[lane] = add_modulo(&power, hi[lane], lo[lane], 0)
            else:
                for lane in range(count):
                    number[0], number[1] = lo[lane], hi[lane]
                    divide_out_chunks(&power, number, 2, chunks + lane, 1)
                    lo[lane], hi[lane] = number[0], number[1]
            bad |= shift_symbols(&cipher.symbols, rows, places, count, at, size, chunks, decrypt)
            at += size
    return bad


cdef inline void next_accepted_blocks(
    const Aes* aes, const Keystream* stream, uint64_t* counter_hi, uint64_t* counter_lo,
    uint64_t* hi, uint64_t* lo, int count,
) noexcept nogil:
    """Lanes whose block is rejected try again together. As above, only the rejections show."""
    cdef uint64_t tried_hi[TILE_LANES]
    cdef uint64_t tried_lo[TILE_LANES]
    cdef int waiting[TILE_LANES]
    cdef uint64_t last_hi = stream.last_accepted[1], last_lo = stream.last_accepted[0]
    cdef int k, lane, left
    for lane in range(count):
        waiting[lane] = lane
    for k in range(count, whole_groups(count)):
        tried_hi[k] = tried_lo[k] = 0
    while count:
        for k in range(count):
            lane = waiting[k]
            tried_hi[k], tried_lo[k] = counter_hi[lane], counter_lo[lane]
            counter_lo[lane] += 1
            counter_hi[lane] += counter_lo[lane] == 0
        encrypt_blocks(aes, tried_hi, tried_lo, count)
        left = 0
        for k in range(count):
            lane = waiting[left] = waiting[k]
            hi[lane], lo[lane] = tried_hi[k], tried_lo[k]
            left += (tried_hi[k] > last_hi) | (tried_hi[k] == last_hi) & (tried_lo[k] > last_lo)
        count = left


cdef Mode VFPE_MODE = Mode(
    name=b"vfpe", set_up=set_up_vfpe,
    is_reversed=False, split=NULL, set_tweaks=NULL, run_tile=NULL, run_words=NULL,
    run_numerals=run_vfpe, run_text=run_vfpe_on_text,
)
