# A mode over an alphabet, apart from its key, and the choice between the modes.

from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t, uint64_t

from fpe_core.modes import accepted_blocks

cdef enum Mode:
    FF1
    BPS
    VFPE

cdef struct Cipher:
    Mode mode
    int min_length, max_length
    int max_halved  # the longest value that is one pair of halves
    Radix radix
    Alphabet alphabet
    Symbols symbols
    Keystream keystream


cdef int set_cipher(Cipher* cipher, const fpe_kernel* kernel, mode, domain) except -1:
    """The structure must be zero."""
    cdef int k
    cipher.mode = {"ff1": FF1, "bps": BPS, "vfpe": VFPE}[mode.name]
    cipher.min_length, cipher.max_length = domain.min_length, domain.max_length
    set_radix(&cipher.radix, domain.radix)
    if domain.alphabet is not None:
        set_alphabet(&cipher.alphabet, domain.alphabet)
    if cipher.alphabet.is_ascii and kernel.parse != NULL:
        set_symbols(&cipher.symbols, kernel, cipher.alphabet.symbols, <uint32_t>cipher.radix.value)
    if cipher.mode != VFPE:
        cipher.max_halved = cipher.max_length if cipher.mode == FF1 else mode.block_numerals
        return 0
    cipher.keystream.per_block = mode.block_numerals
    last = accepted_blocks(mode.block_cipher, domain.radix, mode.block_numerals) - 1
    for k in range(MOST_BLOCK_WORDS):
        cipher.keystream.last_accepted[k] = last >> 64 * k & 0xFFFFFFFFFFFFFFFF
    return 0


cdef inline int split_for_mode(
    Split* split, const Cipher* cipher, const Key* key, int n, bint for_lanes, Scratch* scratch
) except -1 nogil:
    if cipher.mode == FF1:
        return split_for_ff1(split, &key.aes, &cipher.radix, n, for_lanes, scratch)
    return split_for_bps(split, key, &cipher.radix, n, for_lanes, scratch)


cdef inline void set_tweaks(
    const Cipher* cipher, const Key* key, Tile* tile, const Split* split, const Tweaks* tweaks
) noexcept nogil:
    if cipher.mode == FF1:
        set_ff1_tweaks(&key.aes, tile, split, cipher.radix.value, tweaks)
    else:
        set_bps_tweaks(tile, tweaks)


cdef inline int run_feistel(
    const Cipher* cipher, const Key* key, Tile* tile, const Split* split, bint decrypt
) except -1 nogil:
    if cipher.mode != FF1:
        return run_bps(key, tile, split, 0, decrypt)
    run_ff1(&key.aes, tile, split, decrypt)
    return 0


cdef int crypt_unhalved(
    const Cipher* cipher, const Key* key, Workspace* space,
    uint16_t* numerals, int n, int count, const Tweaks* tweaks, bint decrypt,
) except -1 nogil:
    """Up to a tile of values, end to end, that are longer than `max_halved`."""
    if cipher.mode == VFPE:
        return run_vfpe(key, &cipher.radix, &cipher.keystream, space, numerals, n, count, tweaks, decrypt)
    return run_chained_bps(key, &cipher.radix, cipher.max_halved, space, numerals, n, count, tweaks, decrypt)


cdef int crypt_one(
    const Cipher* cipher, const Key* key, Workspace* space,
    uint16_t* numerals, int n, const uint8_t* tweak, int64_t tweak_size, bint decrypt,
) except -1 nogil:
    cdef Split split
    cdef Tile tile
    cdef Tweaks tweaks = Tweaks(&tweak, &tweak_size, False)
    if n > cipher.max_halved:
        return crypt_unhalved(cipher, key, space, numerals, n, 1, &tweaks, decrypt)
    split_for_mode(&split, cipher, key, n, False, &space.moduli)
    open_tile(&tile, &split, 1, space)
    set_tweaks(cipher, key, &tile, &split, &tweaks)
    load_numerals(&tile, &split, &cipher.radix, 0, numerals)
    run_feistel(cipher, key, &tile, &split, decrypt)
    return store_numerals(&tile, &split, &cipher.radix, 0, numerals)


cdef inline bint is_short(const Cipher* cipher, const Key* key, Py_ssize_t n) noexcept nogil:
    return n <= min(2 * cipher.radix.word_numerals, cipher.max_halved) and key.kind == AES_KEY


cdef inline bint crypt_short(
    const Cipher* cipher, const Key* key, const uint8_t* text, int n,
    const uint8_t* tweak, int64_t tweak_size, bint decrypt, uint8_t* token,
) except -1 nogil:
    """One short value in an ASCII alphabet, in registers. Says whether every symbol is good."""
    cdef const Alphabet* alphabet = &cipher.alphabet
    cdef uint64_t radix = cipher.radix.value
    cdef uint64_t halves[2]
    cdef Split split
    cdef int side, u = n // 2, step = 1 if cipher.mode == FF1 else -1, first = 0 if cipher.mode == FF1 else n - 1
    if not (
        ascii_to_word(alphabet, radix, text + first, step, u, &halves[0])
        & ascii_to_word(alphabet, radix, text + first + u * step, step, n - u, &halves[1])
    ):
        return False
    split_for_mode(&split, cipher, key, n, False, NULL)
    if cipher.mode == FF1:
        run_ff1_on_words(&key.aes, &split, radix, tweak, tweak_size, halves, decrypt)
    else:
        run_bps_on_words(&key.aes, &split, tweak, tweak_size, halves, decrypt)
    for side in range(2):
        word_to_ascii(alphabet, &cipher.radix, halves[side], split.lengths[side], token + first + side * u * step, step)
    return True
