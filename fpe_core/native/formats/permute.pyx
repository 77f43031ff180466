# encrypt_int with no memo: for a single value, and for a range's table.

from libc.stdint cimport int64_t, uint8_t, uint16_t, uint64_t


cdef int permute_alike(const Aes* aes, Workspace* space, const Walks* walks, bint decrypt) except -1 nogil:
    """In place, for numbers that share a domain and a tweak."""
    cdef uint16_t* table
    cdef int lane, size = <int>(walks.largest[0] + 1)
    if walks.bits > SORTED_BITS:
        return walk(aes, space, walks, decrypt)
    if walks.bits:
        table = <uint16_t*>reserve(&space.numerals, size * sizeof(uint16_t))
        sort_domain(aes, space, fpe_block(walks.bases.hi[0], walks.bases.lo[0]), size, decrypt, table)
        for lane in range(walks.count):
            walks.numbers[lane] = table[walks.numbers[lane]]
    return 0


cdef int permute_one(
    const Aes* aes, uint64_t* number, const uint64_t* largest, int bits,
    int skipped, const uint8_t* tweak, int64_t size, bint decrypt,
) except -1:
    """FF1's tweak is `skipped` zeros, fewer than a block, and then this one."""
    cdef uint64_t hi, lo
    cdef Walks walks = Walks(1, bits, number, largest, False, Macs(&hi, &lo, 1))
    cdef Tweaks tweaks = Tweaks(&tweak, &size, False)
    cdef Workspace space
    open_workspace(&space)
    try:
        if bits + size < LONG_CALL:
            set_bases(aes, &walks, skipped, &tweaks)
            permute_alike(aes, &space, &walks, decrypt)
        else:
            with nogil:
                set_bases(aes, &walks, skipped, &tweaks)
                permute_alike(aes, &space, &walks, decrypt)
    finally:
        close_workspace(&space)
    return 0


cdef inline void set_bases(const Aes* aes, Walks* walks, int skipped, const Tweaks* tweaks) noexcept nogil:
    start_ff1_macs(aes, &walks.bases, 2, ff1_length(walks.bits), skipped, tweaks)
    absorb_messages(aes, &walks.bases, tweaks, skipped, ff1_reach(walks.bits))


cdef int integer_to_limbs(number, uint64_t* x, int count) except -1:
    cdef int k
    if count == 1:
        x[0] = number
        return 0
    cdef bytes little = number.to_bytes(8 * count, "little")
    for k in range(count):
        x[k] = fpe_load64(bytes_data(little) + 8 * k)
    return 0


cdef object limbs_to_integer(const uint64_t* x, int count):
    cdef int k
    if count == 1:
        return x[0]
    little = bytearray(8 * count)
    for k in range(count):
        fpe_store64(<uint8_t*>little + 8 * k, x[k])
    return int.from_bytes(little, "little")


cdef object crypt_integer(const Aes* aes, x, size, bytes tweak, bint decrypt):
    cdef int bits = (size - 1).bit_length(), limbs = limbs_of(bits)
    cdef uint64_t* number
    cdef Scratch room
    open_scratch(&room)
    try:
        number = <uint64_t*>reserve(&room, 2 * limbs * sizeof(uint64_t))
        integer_to_limbs(x, number, limbs)
        integer_to_limbs(size - 1, number + limbs, limbs)
        permute_one(aes, number, number + limbs, bits, 0, tweak, len(tweak), decrypt)
        return limbs_to_integer(number, limbs)
    finally:
        close_scratch(&room)
