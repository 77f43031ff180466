# A mode under one key, and its path for a single value.

cimport cython
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize, PyBytes_GET_SIZE
from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t

from fpe_core.hex import aes_key_from_hex, tweak_from_hex


cdef bytes decode_tweak(text):
    cdef bytes tweak
    if isinstance(text, str) and is_ascii_str(text) and str_length(text) % 2 == 0:
        tweak = PyBytes_FromStringAndSize(NULL, str_length(text) // 2)
        if decode_hex(<const uint8_t*>str_data(text), len(tweak), <uint8_t*>PyBytes_AS_STRING(tweak)):
            return tweak
    return tweak_from_hex(text)


@cython.final
cdef class CipherEngine(Engine):
    cdef Cipher cipher
    cdef bint reverses_key

    cdef int set_up(self, const fpe_kernel* kernel, mode, bytes key, domain, bytes tweak) except -1:
        cdef const Alphabet* alphabet = &self.cipher.alphabet
        self.reverses_key = mode.reverses_key
        self.key_owner = set_key(&self.key, kernel, mode.block_cipher, key[::-1] if self.reverses_key else key)
        self.set_domain(domain, tweak)
        set_cipher(&self.cipher, kernel, mode, domain)
        self.takes_bytes = self.makes_ascii = alphabet.is_ascii
        if alphabet.exists:
            self.growth = (alphabet.widest + alphabet.narrowest - 1) // alphabet.narrowest
        return 0

    def __dealloc__(self):
        free_alphabet(&self.cipher.alphabet)

    cdef Worker new_worker(self, request):
        cdef CipherWorker worker = CipherWorker()
        worker.cipher, worker.key = &self.cipher, &self.key
        return worker

    def crypt(self, value, tweak, bint decrypt, /):
        return self.crypt_value(&self.key, value, checked_tweak(self, tweak), decrypt)

    def crypt_under(self, key, value, tweak, bint decrypt, /):
        cdef Key own
        cdef uint8_t data[32]
        cdef int i, size = 0
        if isinstance(key, str) and is_ascii_str(key) and str_length(key) in (32, 48, 64):
            size = <int>str_length(key) // 2
        try:
            if not (size and decode_hex(<const uint8_t*>str_data(key), size, data)):
                aes_key_from_hex(key)
                raise TypeError("the key is a subclass that misreports its content. Pass a plain str.")
            for i in range(size // 2 if self.reverses_key else 0):
                data[i], data[size - 1 - i] = data[size - 1 - i], data[i]
            own.kind, own.words = AES_KEY, 2
            set_aes_key(&own.aes, self.key.aes.kernel, data, size)
            return self.crypt_value(&own, value, checked_tweak(self, decode_tweak(tweak)), decrypt)
        finally:
            fpe_wipe(data, sizeof(data))
            fpe_wipe(&own.aes, sizeof(Aes))

    def crypt_numerals(self, list numerals, bytes tweak, bint decrypt, /):
        cdef int i, n = len(numerals)
        cdef Workspace space
        cdef uint16_t* copy
        open_workspace(&space)
        try:
            copy = <uint16_t*>reserve(&space.numerals, n * sizeof(uint16_t))
            for i in range(n):
                copy[i] = numerals[i]
            self.run(&self.key, &space, copy, n, tweak, decrypt)
            return [copy[i] for i in range(n)]
        finally:
            close_workspace(&space)

    def crypt_int(self, x, size, bytes tweak not None, bint decrypt, /):
        return crypt_integer(&self.key.aes, x, size, tweak, decrypt)

    cdef inline object crypt_value(self, const Key* key, value, bytes tweak, bint decrypt):
        cdef const Cipher* cipher = &self.cipher
        cdef const void* text = NULL
        cdef Py_ssize_t n = 0
        cdef int width = 1
        cdef bint as_str = isinstance(value, str)
        if as_str and cipher.alphabet.exists:
            str_ready(value)
            text, n, width = str_data(value), str_length(value), str_width(value)
        elif isinstance(value, bytes) and cipher.alphabet.is_ascii:
            text, n = PyBytes_AS_STRING(value), PyBytes_GET_SIZE(value)

        if n >= cipher.min_length and is_short(cipher, key, n) and cipher.alphabet.is_ascii and width == 1:
            token = PyUnicode_New(n, 127) if as_str else PyBytes_FromStringAndSize(NULL, n)
            if crypt_short(
                cipher, key, <const uint8_t*>text, <int>n, tweak, PyBytes_GET_SIZE(tweak), decrypt,
                <uint8_t*>(str_data(token) if as_str else PyBytes_AS_STRING(token)),
            ):
                return token
        elif cipher.min_length <= n <= cipher.max_length:
            token = self.crypt_long(key, text, width, <int>n, tweak, decrypt, as_str)
            if token is not None:
                return token
        explain_value(self, value)

    cdef object crypt_long(
        self, const Key* key, const void* text, int width, int n, bytes tweak, bint decrypt, bint as_str
    ):
        """None if a symbol is bad."""
        cdef Workspace space
        cdef uint16_t* numerals
        open_workspace(&space)
        try:
            numerals = <uint16_t*>reserve(&space.numerals, n * sizeof(uint16_t))
            if code_points_to_numerals(&self.cipher.alphabet, text, width, n, numerals):
                self.run(key, &space, numerals, n, tweak, decrypt)
                return self.spell(&space, numerals, n, as_str)
        finally:
            close_workspace(&space)

    cdef inline int run(
        self, const Key* key, Workspace* space, uint16_t* numerals, int n, bytes tweak, bint decrypt
    ) except -1:
        cdef const uint8_t* data = <const uint8_t*>PyBytes_AS_STRING(tweak)
        cdef int64_t size = PyBytes_GET_SIZE(tweak)
        if n + size < LONG_CALL:
            return crypt_one(&self.cipher, key, space, numerals, n, data, size, decrypt)
        with nogil:
            return crypt_one(&self.cipher, key, space, numerals, n, data, size, decrypt)

    cdef inline object spell(self, Workspace* space, const uint16_t* numerals, int n, bint as_str):
        cdef const Alphabet* alphabet = &self.cipher.alphabet
        cdef uint32_t* points
        cdef int i
        if not as_str:
            result = PyBytes_FromStringAndSize(NULL, n)
            numerals_to_utf8(alphabet, numerals, n, <uint8_t*>PyBytes_AS_STRING(result))
        elif alphabet.is_ascii:
            result = PyUnicode_New(n, 127)
            numerals_to_utf8(alphabet, numerals, n, <uint8_t*>str_data(result))
        else:
            points = <uint32_t*>reserve(&space.tile, n * sizeof(uint32_t))
            for i in range(n):
                points[i] = alphabet.symbols[numerals[i]]
            result = PyUnicode_FromKindAndData(4, points, n)
        return result
