# The table of modes, and the setting up of a cipher from it.

from libc.stdint cimport uint32_t

from fpe_core.modes import unknown_mode

cdef const Mode** MODES = [&FF1_MODE, &BPS_MODE, &VFPE_MODE, NULL]


cdef const Mode* find_mode(name) except NULL:
    cdef int i = 0
    while MODES[i] != NULL:
        if MODES[i].name.decode("ascii") == name:
            return MODES[i]
        i += 1
    raise unknown_mode(name)


cdef int set_cipher(Cipher* cipher, const fpe_kernel* kernel, mode, domain) except -1:
    """The structure must be zero."""
    cipher.mode = find_mode(mode.name)
    cipher.min_length, cipher.max_length = domain.min_length, domain.max_length
    set_radix(&cipher.radix, domain.radix)
    if domain.alphabet is not None:
        set_alphabet(&cipher.alphabet, domain.alphabet)
    if cipher.alphabet.is_ascii and kernel.parse != NULL:
        set_symbols(&cipher.symbols, kernel, cipher.alphabet.symbols, <uint32_t>cipher.radix.value)
    return cipher.mode.set_up(cipher, mode)
