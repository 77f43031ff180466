# Text and Email on short ASCII values, eight bytes at a time. In ASCII the classes are 0-9, A-Z and a-z, and all
# else stays. A set of a word's bytes is a word that has 1 in each of them.

from libc.stdint cimport UINT64_MAX, uint8_t, uint64_t

cdef extern from *:
    const uint64_t ONES "UINT64_C(0x0101010101010101)"

cdef enum:
    ASCII_WORDS = 8
    WORD_RANK_BITS = 38  # of 26**8
    BY_WORDS = -1  # in place of a form's count of slots

cdef struct AsciiWord:
    uint64_t firsts  # the text, with each slot at its first choice
    uint64_t radixes
    const Divisor* size

cdef Divisor word_sizes[9 * 16]  # at 16 * letters + digits


cdef void set_word_sizes() noexcept:
    cdef int letters, digits
    for letters in range(9):
        for digits in range(9 - letters):
            set_divisor(&word_sizes[16 * letters + digits], word_power(26, letters) * word_power(10, digits))


set_word_sizes()


cdef inline uint64_t bytes_among(uint64_t word, uint8_t first, uint8_t count) noexcept nogil:
    return ((word + (128 - first) * ONES) & ~(word + (128 - first - count) * ONES)) >> 7 & ONES


cdef inline uint64_t letters_in(uint64_t word) noexcept nogil:
    return bytes_among(word | 0x20 * ONES, c"a", 26)


cdef inline uint64_t bit_for_each(uint64_t byte_set) noexcept nogil:
    return byte_set * <uint64_t>0x0102040810204080U >> 56


cdef inline int ranked_limbs(int words) noexcept nogil:
    return (WORD_RANK_BITS * words + 63) // 64


cdef inline int load_ascii(const Form* form, uint64_t* words) noexcept nogil:
    """Returns how many words the value has, or zero if it is empty, long or not ASCII."""
    cdef int k, count = (form.size + 7) // 8
    cdef uint64_t combined = 0
    if count > ASCII_WORDS:
        return 0
    for k in range(count):
        words[k] = load_word(form.value, form.size, k)
        combined |= words[k]
    return 0 if combined & 0x80 * ONES else count


cdef inline int address_end(const uint64_t* words, int count, int size, bint keeps_domain) noexcept nogil:
    """Where the part that changes ends, or zero if it is no address."""
    cdef uint64_t word, signs = 0, dots = 0, controls = 0, in_labels = 0
    cdef int k
    for k in range(count):
        word = words[k]
        signs |= bit_for_each(bytes_among(word, c"@", 1)) << 8 * k
        dots |= bit_for_each(bytes_among(word, c".", 1)) << 8 * k
        controls |= bit_for_each(bytes_among(word, 0, 33) | bytes_among(word, 127, 1)) << 8 * k
        in_labels |= bit_for_each(
            letters_in(word) | bytes_among(word, c"0", 10) | bytes_among(word, c"-", 2) | bytes_among(word, c"_", 1)
        ) << 8 * k
    cdef uint64_t whole = UINT64_MAX >> (64 - size), sign = signs & (0 - signs), domain = whole & (0 - 2 * sign)
    dots &= domain
    cdef uint64_t empty_labels = (dots | sign) << 1 & dots | dots >> (size - 1)
    if not dots or controls & whole or domain & ~in_labels or empty_labels:
        return 0
    return fpe_bit_length(sign if keeps_domain else dots) - 1


cdef inline void rank_ascii(Form* form, const uint64_t* words, int count, int end, bint folds_case) noexcept nogil:
    """The letters and digits before `end` are the slots."""
    cdef AsciiWord* parts = <AsciiWord*>form.slots
    cdef uint64_t letters, digits, changing, numerals, radixes, number, size, shape
    cdef int i, k, half
    for k in range(count):
        letters, digits = letters_in(words[k]), bytes_among(words[k], c"0", 10)
        shape = 0x20 * letters if folds_case else 0
        if folds_case:
            half = 4 * min(max(end - 8 * k, 0), 8)
            changing = ~(UINT64_MAX << half << half)
            letters, digits = letters & changing, digits & changing
        numerals = (words[k] & (0x1F * letters | 0x0F * digits)) - letters
        radixes = ONES + 25 * letters + 9 * digits
        parts[k] = AsciiWord(words[k] - numerals, radixes, &word_sizes[(16 * letters + digits) * ONES >> 56])
        fpe_store64(form.shape + 8 * k, shape | parts[k].firsts)
        number, size = 0, parts[k].size.value
        for i in range(8):
            number = number * (radixes >> 8 * i & 0xFF) + (numerals >> 8 * i & 0xFF)
        multiply_limbs(form.number, ranked_limbs(k + 1), size, number)
        multiply_limbs(form.largest, ranked_limbs(k + 1), size, size - 1)
    form.bits = 0
    for k in range(ranked_limbs(count)):
        form.bits = 64 * k + fpe_bit_length(form.largest[k]) if form.largest[k] else form.bits
    form.shape_size, form.slot_count, form.end = form.size, BY_WORDS, <uint8_t*>(parts + count)


cdef inline void unrank_ascii(Form* form, int count) noexcept nogil:
    cdef const AsciiWord* parts = <const AsciiWord*>form.slots
    cdef uint64_t number, fraction, numeral, word, radixes
    cdef int i, k
    for k in range(count - 1, -1, -1):
        number, word, radixes = form.number[0], parts[k].firsts, parts[k].radixes
        if k:
            divide_out_chunks(parts[k].size, form.number, ranked_limbs(k + 1), &number, 1)
        # As word_to_fraction, whose short cut would not take a size of 1.
        fraction = divide_scaled(parts[k].size, number << parts[k].size.shift, 0, &numeral) + 1
        for i in range(8):
            fraction = fpe_multiply_add(fraction, radixes >> 8 * i & 0xFF, 0, &numeral)
            word += numeral << 8 * i
        store_word(form.token, form.size, k, word)
