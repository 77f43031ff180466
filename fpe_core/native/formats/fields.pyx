# Runs a plan of fields on one value, as fpe_core/plans/fields.py does.

cimport cython
from libc.stdint cimport int16_t, uint8_t, uint16_t, uint32_t
from libc.stdlib cimport free

from array import array
from functools import lru_cache

from fpe_core.plans.fields import PUNCTUATION, REST

cdef enum Role:
    KEPT
    CHANGED
    SOLVED

cdef enum ByteKind:
    STRANGER
    SYMBOL
    SEPARATOR

cdef enum:
    MOST_CLASSES = 3

cdef struct SymbolClass:
    uint8_t first, size

cdef struct Field:
    Role role
    int length  # in bytes; negative for the rest
    int class_count
    SymbolClass classes[MOST_CLASSES]
    # If its digits spell a number:
    int number_count
    const uint16_t* numbers
    const int16_t* numerals  # at each number; negative where there is none


native_check = lru_cache(64)(Check)


@lru_cache(64)
def number_tables(length, numbers):
    numerals = array("h", [-1]) * 10**length
    for numeral, number in enumerate(numbers):
        numerals[number] = numeral
    return array("H", numbers).tobytes(), numerals.tobytes()


def fields_of_bytes(plan):
    """A character outside ASCII becomes a field for each of its bytes."""
    for field in plan.fields:
        point = field.classes[0][0]
        if point < 0x80:
            yield field
        else:
            for byte in chr(point).encode() * field.length:
                yield field._replace(length=1, classes=(range(byte, byte + 1),))


cdef inline const SymbolClass* class_in(const Field* field, uint8_t symbol) noexcept nogil:
    cdef int k
    for k in range(field.class_count):
        if is_among(symbol, field.classes[k].first, field.classes[k].size):
            return &field.classes[k]
    return NULL


cdef inline uint8_t upper_case(uint8_t symbol) noexcept nogil:
    return symbol - 32 if is_among(symbol, c"a", 26) else symbol


# After a form's slots lie the places of its symbols, and then the symbols, with room to repeat them.
cdef inline uint32_t* places_in(const Form* form) noexcept nogil:
    return <uint32_t*>(form.slots + form.size)


cdef inline uint8_t* symbols_in(const Form* form) noexcept nogil:
    return <uint8_t*>(places_in(form) + form.size)


cdef inline void write_number(uint8_t* digits, int length, uint32_t number) noexcept nogil:
    cdef int i
    for i in range(length - 1, -1, -1):
        digits[i] = <uint8_t>(c"0" + number % 10)
        number //= 10


@cython.final
cdef class FieldRanker(Ranker):
    cdef Field* fields
    cdef int field_count, fixed_length, fewest, most
    cdef uint8_t kinds[256]
    cdef Characters punctuation  # None, unless it gives the separators
    cdef Check check  # or None
    cdef bint binds_shape
    cdef list tables

    def __cinit__(self, plan):
        fields = list(fields_of_bytes(plan))
        self.fields, self.tables = <Field*>allocate_zeros(len(fields), sizeof(Field)), []
        if plan.skip == PUNCTUATION:
            self.punctuation = native_characters()
        else:
            for separator in plan.skip.encode():
                self.kinds[separator] = SEPARATOR
        for field in fields:
            self.add_field(field)
            if field.role == "solve":
                self.check = native_check(plan.check, field)
        self.fewest, self.most, self.binds_shape = self.fixed_length, self.fixed_length, plan.binds_shape
        if plan.lengths is not None:
            self.fewest, self.most = plan.lengths.start, plan.lengths.stop - 1

    def __dealloc__(self):
        free(self.fields)

    cdef int add_field(self, field) except -1:
        cdef Field* own = self.fields + self.field_count
        cdef int symbol
        self.field_count += 1
        own.role = {"keep": KEPT, "change": CHANGED, "solve": SOLVED}[field.role]
        own.length = -1 if field.length == REST else field.length
        self.fixed_length += max(own.length, 0)
        assert len(field.classes) <= MOST_CLASSES
        for members in field.classes:
            own.classes[own.class_count] = SymbolClass(members.start, len(members))
            own.class_count += 1
            for symbol in members:
                self.kinds[symbol] = SYMBOL
        if field.numbers:
            numbers, numerals = tables = number_tables(field.length, field.numbers)
            self.tables.append(tables)
            own.numbers, own.numerals = <const uint16_t*>bytes_data(numbers), <const int16_t*>bytes_data(numerals)
            own.number_count = len(field.numbers)
        return 0

    cdef inline int length_of(self, const Field* field, const Form* form) noexcept nogil:
        return field.length if field.length >= 0 else form.symbol_count - self.fixed_length

    cdef bint scan(self, Form* form) noexcept nogil:
        cdef int k, first = 0
        if not self.find_symbols(form) or not self.fewest <= form.symbol_count <= self.most:
            return False
        if form.symbol_count < max(self.fixed_length, 1):
            return form.symbol_count == 0
        for k in range(self.field_count):
            if not self.scan_field(form, self.fields + k, first):
                return False
            first += self.length_of(self.fields + k, form)
        form.shape_size = form.symbol_count if self.binds_shape else 0
        if self.check is not None and not self.check.passes(self.in_checked_order(form), form.symbol_count):
            return False
        return form.slot_count > 0

    cdef inline bint find_symbols(self, Form* form) noexcept nogil:
        cdef const uint8_t* value = form.value
        cdef const uint8_t* cursor
        cdef uint32_t* places = places_in(form)
        cdef uint8_t* symbols = symbols_in(form)
        cdef uint32_t kind, point, at = 0, size = form.size
        cdef size_t count = 0
        while at < size:
            kind = self.kinds[value[at]]
            if kind != STRANGER:
                places[count], symbols[count] = at, value[at]
                count += kind == SYMBOL
                at += 1
                continue
            cursor = value + at
            if self.punctuation is None or not self.punctuation.read(&cursor, value + size, &point) >> KEPT_BIT:
                return False
            at = <uint32_t>(cursor - value)
        form.symbol_count = <int>count
        return True

    cdef inline bint scan_field(self, Form* form, const Field* field, int first) noexcept nogil:
        cdef const SymbolClass* found
        cdef SymbolClass members = field.classes[0]
        cdef const uint8_t* symbols = symbols_in(form)
        cdef uint8_t* shape = form.shape
        cdef Slot* slot = form.slots + form.slot_count
        cdef bint is_kept = field.role == KEPT, has_slots = field.role == CHANGED and not field.number_count
        cdef uint32_t symbol, number = 0
        cdef int i
        for i in range(first, first + self.length_of(field, form)):
            symbol = symbols[i]
            if not is_among(symbol, members.first, members.size):
                found = class_in(field, <uint8_t>symbol)
                if found == NULL:
                    return False
                members = found[0]
            shape[i] = upper_case(<uint8_t>symbol if is_kept else members.first)
            if has_slots:
                slot[0] = Slot(i, members.first, members.size, symbol - members.first, False)
                slot += 1
            else:
                number = 10 * number + symbol - c"0"
        form.slot_count = <int>(slot - form.slots)
        if field.number_count and field.role == CHANGED:
            add_slot(form, first, 0, field.number_count, field.numerals[number])
        return not field.number_count or field.numerals[number] >= 0

    cdef inline const uint8_t* in_checked_order(self, Form* form) noexcept nogil:
        cdef uint8_t* symbols = symbols_in(form)
        cdef int i
        for i in range(self.check.rotation):
            symbols[form.symbol_count + i] = symbols[i]
        return symbols + self.check.rotation

    cdef void spell(self, Form* form) noexcept nogil:
        cdef const Slot* slot = form.slots
        cdef const Field* field
        cdef const uint32_t* places = places_in(form)
        cdef uint8_t* symbols = symbols_in(form)
        cdef uint8_t* token = form.token
        cdef int i, k, length, number, first = 0, solved = 0, count = form.symbol_count
        for k in range(self.field_count):
            field = self.fields + k
            length = self.length_of(field, form)
            if field.role == SOLVED:
                solved = first
            elif field.role == CHANGED and field.number_count:
                write_number(symbols + first, length, field.numbers[slot.numeral])
                slot += 1
            elif field.role == CHANGED:
                for i in range(length):
                    symbols[first + i] = <uint8_t>(slot[i].first + slot[i].numeral)
                slot += length
            first += length
        if self.check is not None:
            number = self.check.solve(self.in_checked_order(form), count, self.check.turn_of(solved, count))
            write_number(symbols + solved, self.check.solved_length, number)
        for i in range(count):
            token[places[i]] = symbols[i]
