# Symbols to numerals and back, one at a time. These tables are indexed by the data.

from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memset

cdef enum:
    ASCII_SIZE = 128

cdef struct Alphabet:
    bint exists
    bint is_ascii
    int narrowest, widest               # UTF-8 sizes of a symbol
    uint32_t* symbols
    int32_t ascii_numerals[256]         # -1 outside the alphabet, and for every byte past ASCII
    int32_t* slots                      # the other numerals, hashed by symbol; -1 is empty
    int slot_bits


cdef int set_alphabet(Alphabet* alphabet, str text) except -1:
    """The structure must be zero."""
    cdef int numeral
    cdef uint32_t symbol, slot
    alphabet.exists = True
    alphabet.is_ascii = str_is_ascii(text)
    alphabet.narrowest, alphabet.widest = 4, 1
    alphabet.symbols = <uint32_t*>allocate(len(text) * sizeof(uint32_t))
    memset(alphabet.ascii_numerals, 0xFF, sizeof(alphabet.ascii_numerals))
    if not alphabet.is_ascii:
        alphabet.slot_bits = fpe_bit_length(len(text)) + 1
        alphabet.slots = <int32_t*>allocate(sizeof(int32_t) << alphabet.slot_bits)
        memset(alphabet.slots, 0xFF, sizeof(int32_t) << alphabet.slot_bits)
    for numeral in range(len(text)):
        symbol = read_code_point(str_width(text), str_data(text), numeral)
        alphabet.symbols[numeral] = symbol
        alphabet.narrowest = min(alphabet.narrowest, utf8_size(symbol))
        alphabet.widest = max(alphabet.widest, utf8_size(symbol))
        if symbol < ASCII_SIZE:
            alphabet.ascii_numerals[symbol] = numeral
        else:
            slot = find_slot(alphabet, symbol)
            alphabet.slots[slot] = numeral
    return 0


cdef void free_alphabet(Alphabet* alphabet) noexcept nogil:
    free(alphabet.symbols)
    free(alphabet.slots)


cdef inline uint32_t find_slot(const Alphabet* alphabet, uint32_t symbol) noexcept nogil:
    """The symbol's slot, or the empty one that it would take."""
    cdef uint32_t slot = <uint32_t>(symbol * 0x9E3779B1U) >> (32 - alphabet.slot_bits)
    while alphabet.slots[slot] >= 0 and alphabet.symbols[alphabet.slots[slot]] != symbol:
        slot = (slot + 1) & ((1U << alphabet.slot_bits) - 1)
    return slot


cdef inline int32_t numeral_of(const Alphabet* alphabet, uint32_t symbol) noexcept nogil:
    if symbol < ASCII_SIZE:
        return alphabet.ascii_numerals[symbol]
    return -1 if alphabet.is_ascii else alphabet.slots[find_slot(alphabet, symbol)]


cdef inline bint code_points_to_numerals(
    const Alphabet* alphabet, const void* text, int width, int count, uint16_t* numerals
) noexcept nogil:
    """Says whether every symbol is in the alphabet."""
    cdef int32_t numeral, combined = 0
    cdef int i
    cdef bint by_table = width == 1 and alphabet.is_ascii
    for i in range(count):
        if by_table:
            numeral = alphabet.ascii_numerals[(<const uint8_t*>text)[i]]
        else:
            numeral = numeral_of(alphabet, read_code_point(width, text, i))
        numerals[i] = <uint16_t>numeral
        combined |= numeral
    return combined >= 0


cdef bint utf8_to_numerals(
    const Alphabet* alphabet, const uint8_t* text, int64_t size, int count, uint16_t* numerals
) noexcept nogil:
    """Says whether the text is exactly `count` symbols of the alphabet."""
    if alphabet.is_ascii:
        return code_points_to_numerals(alphabet, text, 1, count, numerals)
    cdef const uint8_t* end = text + size
    cdef int32_t numeral
    cdef int i
    for i in range(count):
        numeral = numeral_of(alphabet, read_utf8(&text, end)) if text < end else -1
        if numeral < 0:
            return False
        numerals[i] = <uint16_t>numeral
    return text == end


cdef inline int64_t numerals_to_utf8(
    const Alphabet* alphabet, const uint16_t* numerals, int count, uint8_t* text
) noexcept nogil:
    """Returns the size."""
    cdef const uint32_t* symbols = alphabet.symbols
    cdef int64_t size = 0
    cdef int i
    if alphabet.is_ascii:
        for i in range(count):
            text[i] = <uint8_t>symbols[numerals[i]]
        return count
    for i in range(count):
        size += write_utf8(text + size, symbols[numerals[i]])
    return size


cdef inline bint ascii_to_word(
    const Alphabet* alphabet, uint64_t radix, const uint8_t* text, int step, int count, uint64_t* word
) noexcept nogil:
    """Says whether every symbol is in the alphabet. `text` is the most significant, and `step` is 1 or -1."""
    cdef int64_t numeral, combined = 0
    cdef uint64_t number = 0
    cdef int i
    for i in range(count):
        numeral = alphabet.ascii_numerals[text[i * step]]
        number = number * radix + numeral
        combined |= numeral
    word[0] = number
    return combined >= 0


cdef inline void word_to_ascii(
    const Alphabet* alphabet, const Radix* radix, uint64_t word, int count, uint8_t* text, int step
) noexcept nogil:
    cdef const uint32_t* symbols = alphabet.symbols
    cdef uint64_t numeral, factor = radix.value, fraction = word_to_fraction(&radix.powers[count], word)
    cdef int i
    for i in range(count):
        fraction = fpe_multiply_add(fraction, factor, 0, &numeral)
        text[i * step] = <uint8_t>symbols[numeral]
