# Any block cipher under one key, for BPS and VFPE.

from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from cpython.ref cimport PyObject
from libc.stdint cimport uint8_t, uint32_t, uint64_t

from fpe_core.block_ciphers import BLOWFISH, RIJNDAEL_256

cdef enum:
    MOST_BLOCK_WORDS = 4

cdef enum KeyKind:
    AES_KEY
    RIJNDAEL_KEY
    BLOWFISH_KEY
    MODULE_KEY

cdef struct Key:
    KeyKind kind
    int words  # in a block
    Aes aes
    fpe_rijndael_key rijndael
    const uint32_t* blowfish
    PyObject* encrypt  # a module's function


cdef object set_key(Key* key, const fpe_kernel* kernel, block_cipher, bytes data):
    """Returns the object, if any, that must outlive the key."""
    key.words = block_cipher.block_size // 8
    owner = None
    if block_cipher.module is not None:
        owner = block_cipher.open_module(data)
        key.kind, key.encrypt = MODULE_KEY, <PyObject*>owner
    elif block_cipher is BLOWFISH:
        owner = BlowfishKey(data)
        key.kind, key.blowfish = BLOWFISH_KEY, &(<BlowfishKey>owner).tables[0]
    elif block_cipher is RIJNDAEL_256:
        key.kind = RIJNDAEL_KEY
        fpe_rijndael_expand_key(&key.rijndael, data, len(data))
    else:
        key.kind = AES_KEY
        set_aes_key(&key.aes, kernel, data, len(data))
    return owner


cdef inline int encrypt_words(const Key* key, uint64_t* words, int pitch, int count) except -1 nogil:
    """Big-endian word k of a lane's block is at words[k * pitch + lane]. May spoil the padding to whole groups."""
    cdef int lane
    if key.kind == AES_KEY:
        encrypt_blocks(&key.aes, words, words + pitch, count)
    elif key.kind == RIJNDAEL_KEY:
        fpe_rijndael_encrypt(&key.rijndael, words, pitch, count)
    elif key.kind == BLOWFISH_KEY:
        for lane in range(count):
            words[lane] = crypt_blowfish(key.blowfish, words[lane], False)
    else:
        encrypt_by_module(key, words, pitch, count)
    return 0


cdef int encrypt_by_module(const Key* key, uint64_t* words, int pitch, int count) except -1 with gil:
    cdef int i, width = key.words
    blocks = PyBytes_FromStringAndSize(NULL, 8 * width * count)
    for i in range(width * count):
        fpe_store64(<uint8_t*>PyBytes_AS_STRING(blocks) + 8 * i, fpe_swap64(words[i % width * pitch + i // width]))
    cdef bytes result = bytes((<object>key.encrypt)(blocks))
    if len(result) != len(blocks):
        raise TypeError("the block cipher's encrypt must return as many bytes as it takes.")
    for i in range(width * count):
        words[i % width * pitch + i // width] = padded_word(result, len(result), 8 * i)
    return 0
