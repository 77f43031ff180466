# AES under one key, on one kernel.

from libc.stdint cimport uint8_t, uint64_t

cdef struct Aes:
    const fpe_kernel* kernel
    fpe_aes_key key


cdef inline int whole_groups(int lanes) noexcept nogil:
    return (lanes + FPE_LANE_GROUP - 1) & -FPE_LANE_GROUP


cdef int set_aes_key(Aes* aes, const fpe_kernel* kernel, const uint8_t* key, size_t size) except -1:
    if size not in (16, 24, 32):
        raise ValueError("an AES key has 16, 24 or 32 bytes")
    aes.kernel = kernel
    fpe_expand_key(kernel, &aes.key, key, size)
    return 0


cdef bint decode_hex(const uint8_t* text, Py_ssize_t size, uint8_t* decoded) noexcept nogil:
    """Says whether all `2 * size` characters are hex digits. A key passes here, so there is no table."""
    cdef uint64_t digit, letter, is_digit, is_letter, byte = 0, all_good = 1
    cdef Py_ssize_t i
    for i in range(2 * size):
        digit, letter = <uint64_t>text[i] - c"0", <uint64_t>(text[i] | 0x20) - c"a"
        is_digit, is_letter = fpe_mask_below(digit, 10), fpe_mask_below(letter, 6)
        byte = byte << 4 | digit & is_digit | (letter + 10) & is_letter
        decoded[i >> 1] = <uint8_t>byte
        all_good &= is_digit | is_letter
    return <bint>all_good


cdef inline fpe_block encrypt_block(const Aes* aes, uint64_t hi, uint64_t lo) noexcept nogil:
    return aes.kernel.encrypt_one(&aes.key, hi, lo)


cdef inline void encrypt_blocks(const Aes* aes, uint64_t* hi, uint64_t* lo, int count) noexcept nogil:
    """May spoil the blocks that pad `count` to whole groups."""
    cdef fpe_block block
    cdef int i
    # A vector load has to wait until the words just stored have reached the cache.
    if count > (4 if aes.kernel.round != NULL else 1):
        aes.kernel.encrypt(&aes.key, hi, lo, count)
        return
    for i in range(count):
        block = encrypt_block(aes, hi[i], lo[i])
        hi[i], lo[i] = block.hi, block.lo
