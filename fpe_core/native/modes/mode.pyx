# What a mode supplies, and a mode over an alphabet, apart from its key.

from libc.stdint cimport int64_t, uint8_t, uint16_t, uint64_t

# A function that a mode has no use for is NULL.
cdef struct Mode:
    const char* name
    # Sets `max_halved`, and whatever else the mode reads later. `options` is a fpe_core.modes.Mode.
    int (*set_up)(Cipher* cipher, options) except -1

    # For values of up to `max_halved` numerals, which are one pair of halves.
    bint is_reversed  # the halves are those of the value read backwards
    int (*split)(
        Split* split, const Cipher* cipher, const Key* key, int n, bint for_lanes, Scratch* scratch
    ) except -1 nogil
    void (*set_tweaks)(
        const Cipher* cipher, const Key* key, Tile* tile, const Split* split, const Tweaks* tweaks
    ) noexcept nogil
    int (*run_tile)(const Key* key, Tile* tile, const Split* split, bint decrypt) except -1 nogil
    # One value whose halves are words, under AES.
    int (*run_words)(
        const Cipher* cipher, const Aes* aes, int n, const uint8_t* tweak, int64_t size, uint64_t* halves, bint decrypt
    ) except -1 nogil

    # For longer values: up to a tile of them, end to end.
    int (*run_numerals)(
        const Cipher* cipher, const Key* key, Workspace* space,
        uint16_t* numerals, int n, int count, const Tweaks* tweaks, bint decrypt,
    ) except -1 nogil

    # A short cut for up to a tile of ASCII values, under AES on a kernel with lanes. Says whether any symbol is bad.
    bint (*run_text)(
        const Cipher* cipher, const Aes* aes, Workspace* space,
        const uint8_t** rows, uint8_t** places, int n, int count, const Tweaks* tweaks, bint decrypt,
    ) except -1 nogil

cdef struct Keystream:
    int per_block
    uint64_t last_accepted[MOST_BLOCK_WORDS]  # least significant first

cdef struct Cipher:
    const Mode* mode
    int min_length, max_length
    int max_halved  # the longest value that is one pair of halves
    Radix radix
    Alphabet alphabet
    Symbols symbols
    Keystream keystream
