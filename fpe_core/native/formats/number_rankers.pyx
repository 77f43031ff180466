# Cards, SSNs, IBANs, other digits and masks: the twin of fpe_core/formats/numbers.py and masks.py.

cimport cython
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memset


cdef inline bint is_separator(uint8_t symbol) noexcept nogil:
    return symbol == c" " or symbol == c"-"


cdef inline bint scan_digits(Form* form, Characters others) noexcept nogil:
    """Makes each digit a slot, and copies it to the shape. Without a table, only separators may lie between."""
    cdef const uint8_t* text = form.token
    cdef const uint8_t* cursor = text
    cdef const uint8_t* end = text + form.size
    cdef Slot* slots = form.slots
    cdef uint8_t* shape = form.shape
    cdef uint32_t symbol
    cdef int count = 0
    while cursor < end:
        symbol = cursor[0]
        if is_among(symbol, c"0", 10):
            slots[count], shape[count] = Slot(<uint32_t>(cursor - text), c"0", 10, symbol - c"0", False), symbol
            count += 1
            cursor += 1
        elif is_separator(<uint8_t>symbol):
            cursor += 1
        elif others is None or not others.read(&cursor, end, &symbol) >> KEPT_BIT:
            return False
    form.slot_count = form.shape_size = count
    return True


cdef class EndsRanker(SlotRanker):
    cdef int keep_first, keep_last

    def __cinit__(self, format):
        self.keep_first, self.keep_last = format.keep_first, format.keep_last

    @cython.final
    cdef inline bint keep_ends(self, Form* form) noexcept nogil:
        form.slot_count -= self.keep_first + self.keep_last
        if form.slot_count <= 0:
            return False
        form.slots += self.keep_first
        memset(form.shape + self.keep_first, c"0", form.slot_count)
        return True


@cython.final
cdef class DigitsRanker(EndsRanker):
    cdef Characters table

    def __cinit__(self, format):
        self.table = Characters()

    cdef bint scan(self, Form* form) noexcept nogil:
        return scan_digits(form, self.table) and (form.slot_count == 0 or self.keep_ends(form))


cdef inline uint32_t luhn_sum(const Slot* slots, int count) noexcept nogil:
    cdef uint32_t total = 0
    cdef int i
    for i in range(count - 1, -1, -2):
        total += slots[i].numeral
    for i in range(count - 2, -1, -2):
        total += <uint64_t>0x9753186420 >> 4 * slots[i].numeral & 15  # the digits of its double, summed
    return total % 10


@cython.final
cdef class CardRanker(EndsRanker):
    cdef bint scan(self, Form* form) noexcept nogil:
        if not scan_digits(form, None) or not 12 <= form.slot_count <= 19 or luhn_sum(form.slots, form.slot_count):
            return False
        if not self.keep_ends(form):
            return False
        form.slot_count -= 1
        return form.slot_count > 0

    cdef void spell(self, Form* form) noexcept nogil:
        cdef Slot* solved = form.slots + form.slot_count
        solved.numeral = 0
        cdef uint32_t missing = (10 - luhn_sum(form.slots - self.keep_first, form.shape_size)) % 10
        solved.numeral = (missing + 9 * (missing % 2)) // 2 if self.keep_last % 2 else missing
        form.slot_count += 1
        SlotRanker.spell(self, form)


@cython.final
cdef class SsnRanker(SlotRanker):
    """The first three slots keep the places of their digits, but hold the area, group and serial."""

    cdef bint scan(self, Form* form) noexcept nogil:
        if not scan_digits(form, None) or form.slot_count != 9:
            return False
        cdef Slot* slots = form.slots
        cdef uint32_t area = join_digits(slots, 3), group = join_digits(slots + 3, 2)
        cdef uint32_t serial = join_digits(slots + 5, 4)
        slots[0].radix, slots[0].numeral = 898, area - 1 - (area > 666)
        slots[1].radix, slots[1].numeral = 99, group - 1
        slots[2].radix, slots[2].numeral = 9999, serial - 1
        form.slot_count, form.shape_size = 3, 0
        return 0 < area < 900 and area != 666 and group != 0 and serial != 0

    cdef void spell(self, Form* form) noexcept nogil:
        cdef const Slot* slots = form.slots
        cdef uint32_t area = slots[0].numeral + 1 + (slots[0].numeral >= 665)
        cdef uint32_t number = (area * 100 + slots[1].numeral + 1) * 10000 + slots[2].numeral + 1
        cdef int i
        for i in range(8, -1, -1):
            form.token[slots[i].at] = <uint8_t>(c"0" + number % 10)
            number //= 10


cdef inline uint32_t join_digits(const Slot* slots, int count) noexcept nogil:
    cdef uint32_t number = 0
    cdef int i
    for i in range(count):
        number = 10 * number + slots[i].numeral
    return number


@cython.final
cdef class IbanRanker(SlotRanker):
    """The slots of the country and the check digits lie just before the form's own."""

    cdef bint scan(self, Form* form) noexcept nogil:
        cdef const Slot* slots = form.slots
        cdef uint8_t symbol
        cdef int at
        for at in range(form.size):
            symbol = form.token[at]
            if is_among(symbol, c"0", 10):
                add_slot(form, at, c"0", 10, symbol - c"0")
            elif is_among(symbol | 0x20, c"a", 26):
                add_slot(form, at, c"A" | symbol & 0x20, 26, (symbol | 0x20) - c"a")
            elif not is_separator(symbol):
                return False
        if not 15 <= form.slot_count <= 34:
            return False
        if slots[0].radix + slots[1].radix != 52 or slots[2].radix + slots[3].radix != 20:
            return False
        for at in range(form.slot_count):
            form.shape[at] = c"0" if slots[at].radix == 10 else c"A" + (slots[at].numeral if at < 2 else 0)
        form.shape_size = form.slot_count
        form.slots += 4
        form.slot_count -= 4
        return join_digits(slots + 2, 2) == check_digits(form)

    cdef void spell(self, Form* form) noexcept nogil:
        cdef uint32_t check = check_digits(form)
        form.slots -= 2
        form.slot_count += 2
        form.slots[0].numeral, form.slots[1].numeral = check // 10, check % 10
        SlotRanker.spell(self, form)


cdef uint32_t check_digits(const Form* form) noexcept nogil:
    cdef const Slot* slot
    cdef uint64_t rest = 0
    cdef int i
    for i in range(form.slot_count + 2):
        slot = form.slots + (i if i < form.slot_count else i - form.slot_count - 4)
        rest = rest * 10 + slot.numeral if slot.radix == 10 else rest * 100 + 10 + slot.numeral
        if i % 8 == 7:  # 97 * 100**8 fits a word
            rest %= 97
    return <uint32_t>(98 - rest * 100 % 97)


@cython.final
cdef class MaskRanker(SlotRanker):
    cdef bytes firsts, radixes  # for each byte of a value

    def __cinit__(self, format):
        spelt = [(chr(choices[0]).encode(), len(choices)) for choices in format.choices]
        self.firsts = b"".join([first for first, _ in spelt])
        self.radixes = b"".join([bytes([radix]) * len(first) for first, radix in spelt])

    cdef bint scan(self, Form* form) noexcept nogil:
        cdef const uint8_t* firsts = bytes_data(self.firsts)
        cdef const uint8_t* radixes = bytes_data(self.radixes)
        cdef int at
        if form.size != bytes_size(self.firsts):
            return False
        for at in range(form.size):
            if not is_among(form.token[at], firsts[at], radixes[at]):
                return False
            if radixes[at] > 1:
                add_slot(form, at, firsts[at], radixes[at], form.token[at] - firsts[at])
        return True
