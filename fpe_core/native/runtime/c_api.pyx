# What the other parts use from C. The headers state the contracts.

from cpython.ref cimport PyObject
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t, uintptr_t


cdef extern from "kernel.h" nogil:
    enum:
        FPE_LANE_GROUP
        FPE_MAX_KERNELS
        FPE_LANE_MODULUS_BITS
        FPE_BPS_NARROW_BITS
        FPE_MOST_PIECE_RADIX
        FPE_MOST_MODULUS
        FPE_JUMP_FROM
        FPE_LETTER_KIND
        FPE_SHORT_FEWEST_BITS
        FPE_SHORT_BITS

    ctypedef struct fpe_block:
        uint64_t hi, lo

    ctypedef struct fpe_aes_key:
        int rounds

    ctypedef struct fpe_lane_modulus:
        uint64_t value
        uint64_t residues[4]
        uint64_t fractions[4]
        uint64_t reciprocal, top_residue, short_reciprocal
        int bits, short_shift

    ctypedef enum fpe_round_kind:
        FPE_FF1_Y64
        FPE_FF1_Y96
        FPE_BPS_NARROW
        FPE_BPS_WIDE
        FPE_FF1_Y64_MASKED
        FPE_FF1_Y96_MASKED
        FPE_FF1_Y64_SHORT

    ctypedef struct fpe_round:
        fpe_round_kind kind
        const uint64_t* base_hi
        const uint64_t* base_lo
        int base_per_lane
        uint64_t marker_hi, marker_lo
        int subtract
        const fpe_lane_modulus* modulus

    ctypedef struct fpe_lane_alphabet:
        uint8_t numerals[128]
        uint8_t symbols[128]
        uint8_t lowest
        int numeral_rows, symbol_rows
        uint32_t radix, radix_magic, radix_bits
        uint32_t square, square_magic, square_bits
        uint32_t fourth, fourth_magic, fourth_bits
        uint32_t narrow_square_magic, narrow_fourth_magic

    ctypedef struct fpe_lane_word:
        uint64_t firsts, largest, weights, jumps

    ctypedef struct fpe_lane_piece:
        int shift, four_shift
        uint64_t mask, pair_factors, radix_magics, four_factors, last_four, four_magic
        uint64_t pair_magics[2]

    ctypedef struct fpe_kernel:
        const char* name
        fpe_block (*encrypt_one)(const fpe_aes_key*, uint64_t, uint64_t) noexcept nogil
        void (*encrypt)(const fpe_aes_key*, uint64_t*, uint64_t*, size_t) noexcept nogil
        void (*round)(const fpe_aes_key*, const fpe_round*, uint64_t*, const uint64_t*, size_t) noexcept nogil
        int (*parse)(const fpe_lane_alphabet*, uint64_t*, size_t) noexcept nogil
        void (*print)(const fpe_lane_alphabet*, uint64_t*, size_t) noexcept nogil
        int (*parse_rows)(
            const fpe_lane_alphabet*, const uint8_t*, const uint8_t*, size_t, uint64_t**, size_t
        ) noexcept nogil
        void (*print_rows)(
            const fpe_lane_alphabet*, const uint8_t*, uint8_t*, size_t, uint64_t**, size_t
        ) noexcept nogil
        int (*shift)(const fpe_lane_alphabet*, uint64_t*, const uint64_t*, int, size_t) noexcept nogil
        int (*match)(const fpe_lane_word*, int, uint64_t*, size_t, uint64_t*, size_t) noexcept nogil
        void (*weigh)(
            const fpe_lane_word*, int, const uint64_t*, size_t, uint64_t, uint64_t, uint64_t*, size_t
        ) noexcept nogil
        void (*join)(const fpe_lane_piece*, const uint64_t*, size_t, uint64_t*, size_t) noexcept nogil
        void (*split)(const fpe_lane_piece*, const uint64_t*, uint64_t*, size_t, size_t) noexcept nogil
        void (*classify)(uint64_t*, uint64_t*, uint64_t*, size_t) noexcept nogil
        void (*spell)(uint64_t*, const uint64_t*, const uint64_t*, size_t) noexcept nogil
        void (*mark_address)(const uint64_t*, int, size_t, uint64_t*, size_t) noexcept nogil
        uint64_t (*spin)(const fpe_aes_key*, size_t) noexcept nogil

    int fpe_usable_kernels(const fpe_kernel** kernels)
    void fpe_expand_key(const fpe_kernel* kernel, fpe_aes_key* key, const uint8_t* data, size_t size)


cdef extern from "rijndael256.h" nogil:
    ctypedef struct fpe_rijndael_key:
        pass

    void fpe_rijndael_expand_key(fpe_rijndael_key* key, const uint8_t* data, size_t size)
    void fpe_rijndael_encrypt(const fpe_rijndael_key* key, uint64_t* words, size_t pitch, size_t lanes)


cdef extern from "words.h" nogil:
    void prefetch "FPE_PREFETCH"(uintptr_t address)
    uint64_t fpe_multiply_add(uint64_t a, uint64_t b, uint64_t c, uint64_t* high)
    uint64_t fpe_mask_below(uint64_t a, uint64_t b)
    int fpe_lowest_bit(uint64_t x)
    int fpe_count_bits(uint64_t x)
    int fpe_bit_length(uint64_t x)
    uint64_t fpe_divide_public(uint64_t high, uint64_t low, uint64_t divisor)
    uint64_t fpe_swap64(uint64_t x)
    uint32_t fpe_swap32(uint32_t x)
    uint32_t fpe_load32(const uint8_t* data)
    uint64_t fpe_load64(const uint8_t* data)
    void fpe_store64(uint8_t* data, uint64_t x)
    uint64_t fpe_load_part(const uint8_t* data, size_t size)
    uint64_t padded_word "fpe_padded_word"(const uint8_t* data, int64_t size, int64_t at)
    void fpe_store_part(uint8_t* data, uint64_t x, size_t size)


cdef extern from "system.h" nogil:
    void fpe_wipe(void* memory, size_t size)
    void fpe_prefer_huge_pages(void* memory, size_t size)
    int64_t fpe_milliseconds()
    uint64_t fpe_ticks()


# A str or bytes never changes, so these need no GIL while a reference is held.
cdef extern from "Python.h" nogil:
    """
    #if PY_VERSION_HEX < 0x030C0000
    #define fpe_str_ready(text) PyUnicode_READY(text)
    #else
    #define fpe_str_ready(text) 0
    #endif
    #define fpe_bytes_data(data) ((const uint8_t *)PyBytes_AS_STRING(data))
    #define fpe_is_ascii_str(text) (fpe_str_ready(text) == 0 && PyUnicode_IS_ASCII(text))
    #define fpe_is_plain_ascii(item) (PyUnicode_CheckExact(item) && PyUnicode_IS_COMPACT_ASCII(item))

    static inline void fpe_prefetch_item(PyObject *list, Py_ssize_t index)
    {
    #if defined(__GNUC__) && !defined(Py_GIL_DISABLED)
        if (list != Py_None && index < PyList_GET_SIZE(list)) {
            __builtin_prefetch(PyList_GET_ITEM(list, index), 0, 2);
            __builtin_prefetch((char *)PyList_GET_ITEM(list, index) + 63, 0, 2);
        }
    #endif
        (void)list, (void)index;
    }
    """
    void prefetch_item "fpe_prefetch_item"(object items, Py_ssize_t index)
    bint is_plain_ascii "fpe_is_plain_ascii"(PyObject* item)
    bint is_ascii_str "fpe_is_ascii_str"(object text)
    const uint8_t* bytes_data "fpe_bytes_data"(object data)
    Py_ssize_t bytes_size "PyBytes_GET_SIZE"(object data)
    int str_ready "fpe_str_ready"(object text) except -1
    Py_ssize_t str_length "PyUnicode_GET_LENGTH"(object text)
    bint str_is_ascii "PyUnicode_IS_ASCII"(object text)
    int str_width "PyUnicode_KIND"(object text)
    void* str_data "PyUnicode_DATA"(object text)
    uint32_t read_code_point "PyUnicode_READ"(int width, const void* data, Py_ssize_t index)


cdef extern from "Python.h":
    object PyUnicode_New(Py_ssize_t length, uint32_t largest)
    object PyUnicode_FromKindAndData(int width, const void* data, Py_ssize_t length)
    object PyUnicode_DecodeUTF8(const char* data, Py_ssize_t size, const char* errors)
