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


# After a form's slots lie the places of its symbols, and then their values in the order of the check.
cdef inline uint32_t* places_in(const Form* form) noexcept nogil:
    return <uint32_t*>(form.slots + form.size)


cdef inline uint8_t* values_in(const Form* form) noexcept nogil:
    return <uint8_t*>(places_in(form) + form.size)


cdef inline void write_number(Form* form, int first, int length, uint32_t number) noexcept nogil:
    cdef int i
    for i in range(first + length - 1, first - 1, -1):
        form.token[places_in(form)[i]] = <uint8_t>(c"0" + number % 10)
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
        self.fewest = self.most = self.fixed_length
        if plan.lengths is not None:
            self.fewest, self.most = min(plan.lengths[:1]), plan.lengths.stop - 1
        self.check, self.binds_shape = plan.check and Check(plan.check), plan.binds_shape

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
        if self.check is not None and self.read_until(form, form.value, form.symbol_count) != self.check.accept:
            return False
        return form.slot_count > 0

    cdef inline bint find_symbols(self, Form* form) noexcept nogil:
        cdef const uint8_t* cursor = form.value
        cdef const uint8_t* end = cursor + form.size
        cdef uint32_t* places = places_in(form)
        cdef uint32_t kind, point
        cdef int count = 0
        while cursor < end:
            kind = self.kinds[cursor[0]]
            if kind != STRANGER:
                places[count] = <uint32_t>(cursor - form.value)
                count += kind == SYMBOL
                cursor += 1
            elif self.punctuation is None or not self.punctuation.read(&cursor, end, &point) >> KEPT_BIT:
                return False
        form.symbol_count = count
        return True

    cdef inline bint scan_field(self, Form* form, const Field* shared, int first) noexcept nogil:
        cdef Field field = shared[0]  # a store cannot change a copy, so it stays in registers
        cdef const SymbolClass* members
        cdef const uint32_t* places = places_in(form)
        cdef const uint8_t* value = form.value
        cdef uint8_t* shape = form.shape
        cdef Slot* slot = form.slots + form.slot_count
        cdef uint32_t number = 0
        cdef uint8_t symbol
        cdef int i
        for i in range(first, first + self.length_of(&field, form)):
            symbol = value[places[i]]
            members = class_in(&field, symbol)
            if members == NULL:
                return False
            shape[i] = upper_case(symbol if field.role == KEPT else members.first)
            if field.number_count:
                number = 10 * number + symbol - c"0"
            elif field.role == CHANGED:
                slot[0] = Slot(places[i], members.first, members.size, symbol - members.first, False)
                slot += 1
        form.slot_count = <int>(slot - form.slots)
        if field.number_count and field.role == CHANGED:
            add_slot(form, places[first], 0, field.number_count, field.numerals[number])
        return not field.number_count or field.numerals[number] >= 0

    cdef void spell(self, Form* form) noexcept nogil:
        cdef const Slot* slot = form.slots
        cdef const Field* field
        cdef const Field* solved = NULL
        cdef uint8_t* token = form.token
        cdef int k, _, first = 0, first_solved = 0
        for k in range(self.field_count):
            field = self.fields + k
            if field.role == SOLVED:
                solved, first_solved = field, first
            elif field.role == CHANGED and field.number_count:
                write_number(form, first, field.length, field.numbers[slot.numeral])
                slot += 1
            elif field.role == CHANGED:
                for _ in range(self.length_of(field, form)):
                    token[slot.at] = <uint8_t>(slot.first + slot.numeral)
                    slot += 1
            first += self.length_of(field, form)
        if solved != NULL:
            self.solve(form, solved, first_solved)

    cdef inline int read_until(self, Form* form, const uint8_t* text, int stop) noexcept nogil:
        """Lists the values of all the text's symbols, and returns the check's state before the turn `stop`."""
        cdef const uint32_t* places = places_in(form)
        cdef uint8_t* values = values_in(form)
        cdef int i, count = form.symbol_count
        for i in range(count):
            values[self.check.turn_of(i, count)] = value_of(text[places[i]])
        return self.check.run(self.check.start, values, stop, self.check.phase_at(0, count))

    cdef void solve(self, Form* form, const Field* field, int first) noexcept nogil:
        """The plan has made sure that one of the field's numbers passes."""
        cdef int i, k, count = form.symbol_count, turn = self.check.turn_of(first, count)
        cdef int state = self.read_until(form, form.token, turn), phase = self.check.phase_at(turn, count)
        cdef uint8_t* values = values_in(form) + turn
        cdef uint32_t number
        for k in range(field.number_count):
            number = field.numbers[k]
            for i in range(field.length - 1, -1, -1):
                values[i], number = number % 10, number // 10
            if self.check.run(state, values, count - turn, phase) == self.check.accept:
                write_number(form, first, field.length, field.numbers[k])
                return
