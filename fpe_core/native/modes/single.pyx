# One value through any mode.

from libc.stdint cimport int64_t, uint8_t, uint16_t, uint64_t


cdef int crypt_one(
    const Cipher* cipher, const Key* key, Workspace* space,
    uint16_t* numerals, int n, const uint8_t* tweak, int64_t tweak_size, bint decrypt,
) except -1 nogil:
    cdef const Mode* mode = cipher.mode
    cdef Split split
    cdef Tile tile
    cdef Tweaks tweaks = Tweaks(&tweak, &tweak_size, False)
    if n > cipher.max_halved:
        return mode.run_numerals(cipher, key, space, numerals, n, 1, &tweaks, decrypt)
    mode.split(&split, cipher, key, n, False, &space.moduli)
    open_tile(&tile, &split, 1, space)
    mode.set_tweaks(cipher, key, &tile, &split, &tweaks)
    load_numerals(&tile, &split, &cipher.radix, 0, numerals)
    mode.run_tile(key, &tile, &split, decrypt)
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
    cdef bint is_reversed = cipher.mode.is_reversed
    cdef int u = n // 2, step = -1 if is_reversed else 1, first = n - 1 if is_reversed else 0
    if not (
        ascii_to_word(alphabet, radix, text + first, step, u, &halves[0])
        & ascii_to_word(alphabet, radix, text + first + u * step, step, n - u, &halves[1])
    ):
        return False
    cipher.mode.run_words(cipher, &key.aes, n, tweak, tweak_size, halves, decrypt)
    word_to_ascii(alphabet, &cipher.radix, halves[0], u, token + first, step)
    word_to_ascii(alphabet, &cipher.radix, halves[1], n - u, token + first + u * step, step)
    return True
