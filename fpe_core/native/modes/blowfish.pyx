# Blowfish (Schneier, 1993). Its tables are indexed by the key and the data.

cimport cython
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize, PyBytes_GET_SIZE
from libc.stdint cimport uint8_t, uint32_t, uint64_t

from fpe_core.block_ciphers import BLOWFISH
from fpe_core.pi import blowfish_tables

cdef enum:
    BLOWFISH_SUBKEYS = 18
    BLOWFISH_WORDS = BLOWFISH_SUBKEYS + 4 * 256  # the subkeys, and then the four boxes


cdef int set_blowfish_key(uint32_t* tables, bytes key) except -1:
    cdef bytes digits = blowfish_tables()
    cdef const uint8_t* data = key
    cdef uint64_t block = 0
    cdef int i, size = len(key)
    for i in range(BLOWFISH_WORDS):
        tables[i] = fpe_swap32(fpe_load32(<const uint8_t*>digits + 4 * i))
    for i in range(4 * BLOWFISH_SUBKEYS):
        tables[i // 4] ^= <uint32_t>data[i % size] << (24 - 8 * (i % 4))
    for i in range(0, BLOWFISH_WORDS, 2):
        block = crypt_blowfish(tables, block, False)
        tables[i], tables[i + 1] = <uint32_t>(block >> 32), <uint32_t>block
    return 0


cdef inline uint32_t blowfish_f(const uint32_t* boxes, uint32_t x) noexcept nogil:
    return ((boxes[x >> 24] + boxes[256 + (x >> 16 & 255)]) ^ boxes[512 + (x >> 8 & 255)]) + boxes[768 + (x & 255)]


cdef inline uint64_t crypt_blowfish(const uint32_t* tables, uint64_t block, bint decrypt) noexcept nogil:
    cdef const uint32_t* boxes = tables + BLOWFISH_SUBKEYS
    cdef const uint32_t* subkeys = boxes - 1 if decrypt else tables
    cdef int i, step = -1 if decrypt else 1
    cdef uint32_t left = <uint32_t>(block >> 32) ^ subkeys[0], right = <uint32_t>block
    for i in range(1, 17, 2):
        right ^= subkeys[i * step] ^ blowfish_f(boxes, left)
        left ^= subkeys[(i + 1) * step] ^ blowfish_f(boxes, right)
    return <uint64_t>(right ^ subkeys[17 * step]) << 32 | left


@cython.final
cdef class BlowfishKey:
    cdef uint32_t tables[BLOWFISH_WORDS]

    def __cinit__(self, key):
        set_blowfish_key(self.tables, BLOWFISH.check_key(key))

    def __dealloc__(self):
        fpe_wipe(self.tables, sizeof(self.tables))

    def crypt_block(self, block, bint decrypt, /):
        cdef uint8_t result[8]
        if type(block) is not bytes or PyBytes_GET_SIZE(block) != 8:
            block = BLOWFISH.check_block(block)
        cdef uint64_t word = fpe_swap64(fpe_load64(<const uint8_t*>PyBytes_AS_STRING(block)))
        fpe_store64(result, fpe_swap64(crypt_blowfish(self.tables, word, decrypt)))
        return PyBytes_FromStringAndSize(<const char*>result, 8)
