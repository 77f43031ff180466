# Integers and dates as text, with no Python. Each worker takes exactly the cells that its codec in
# plans/spellings.py takes.

cimport cython
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcmp, memcpy

from fpe_core.plans.spellings import MONTH_NAMES, DateSpelling, IntegerSpelling

cdef enum DateField:
    YEAR
    MONTH
    SHORT_MONTH  # with no leading zero
    NAMED_MONTH
    DAY
    SHORT_DAY

cdef struct DatePattern:
    DateField fields[3]
    Span texts[4]  # before each field, and after the last
    Span month_names[12]

# A date of 8 to 16 bytes, as its first and last words.
cdef struct DateLayout:
    int size, year_at, month_at, day_at
    uint64_t zeros[2]  # the text, with 0 for each digit
    uint64_t slack[2]  # 127 less the most by which each byte may differ from that

cdef struct Cursor:
    const uint8_t* at
    const uint8_t* end
    bint has_failed

DATE_FIELDS = {
    "%Y": YEAR, "%m": MONTH, "%-m": SHORT_MONTH, "%b": NAMED_MONTH, "%B": NAMED_MONTH, "%d": DAY, "%-d": SHORT_DAY
}

cdef bytes digit_pairs = b"".join([b"%02d" % number for number in range(100)])
cdef const uint8_t* DIGIT_PAIRS = bytes_data(digit_pairs)


cdef object spelling_worker_for(plan):
    codec_type, low, high = type(plan.codec), plan.bounds.low, plan.bounds.high
    if codec_type is DateSpelling:
        has_one_layout = set(plan.codec.fields) == {"%Y", "%m", "%d"} and plan.longest_token <= 16
        return FixedDateWorker if has_one_layout else DateSpellingWorker
    if codec_type is IntegerSpelling and (high.bit_length() <= 64 if low >= 0 else max(~low, high).bit_length() < 64):
        return IntegerSpellingWorker
    return SpellingWorker


@cython.final
@cython.no_gc
cdef class IntegerSpellingWorker(RangeWorker):
    """Arithmetic is modulo 2**64. Both bounds fit a word, which is signed if the lower one is negative."""
    cdef uint64_t low
    cdef uint64_t most_below, most_above  # how far the range goes from zero

    def __cinit__(self, engine, request):
        bounds = request.parser.bounds
        self.low = bounds.low & 0xFFFFFFFFFFFFFFFF
        self.most_below, self.most_above = max(-bounds.low, 0), max(bounds.high, 0)

    cdef int read(self, int count, uint64_t* ranks, int* ranked) except -1 nogil:
        cdef int row, found = 0
        for row in range(count):
            if self.values.sizes[row] == NULL_CELL:
                continue
            if self.read_rank(self.values.data[row], self.values.sizes[row], ranks + found):
                self.rows[found] = row
                found += 1
            elif self.reject(row) == FAULT:
                return FAULT
        ranked[0] = found
        return DONE

    cdef inline bint read_rank(self, const uint8_t* text, int64_t size, uint64_t* rank) noexcept nogil:
        cdef bint is_negative = size > 0 and text[0] == c"-"
        cdef uint64_t digit, magnitude = 0
        cdef int64_t at
        if size == is_negative or text[is_negative] == c"0" and size > 1:
            return False
        for at in range(is_negative, size):
            digit = <uint64_t>text[at] - c"0"
            # Up to 19 digits cannot overflow.
            if digit > 9 or at >= 19 and magnitude > (~<uint64_t>0 - digit) // 10:
                return False
            magnitude = 10 * magnitude + digit
        rank[0] = (0 - magnitude if is_negative else magnitude) - self.low
        return magnitude <= (self.most_below if is_negative else self.most_above) and rank[0] <= self.engine.largest[0]

    cdef int write(self, const uint64_t* ranks, int count) except -1 nogil:
        cdef uint8_t room[DECIMAL_SIZE]
        cdef Span token
        cdef int lane
        for lane in range(count):
            token = decimal_text(ranks[lane] + self.low, self.most_below > 0, room)
            copy_token(self.places[self.rows[lane]], token.data, token.size)
            self.set_size(self.rows[lane], token.size)
        fpe_wipe(room, DECIMAL_SIZE)
        return 0


@cython.final
@cython.no_gc
cdef class DateSpellingWorker(RangeWorker):
    """For any pattern."""
    cdef DatePattern pattern
    cdef list texts, month_names  # the bytes that it points to
    cdef int64_t low

    def __cinit__(self, engine, request):
        codec, self.low = request.parser.codec, request.parser.bounds.low
        self.texts = [text.encode() for text in codec.texts]
        self.month_names = [name.encode() for field in codec.fields for name in MONTH_NAMES.get(field, ())]
        self.pattern.fields = [DATE_FIELDS[field] for field in codec.fields]
        point_at(self.texts, self.pattern.texts)
        point_at(self.month_names, self.pattern.month_names)

    cdef int read(self, int count, uint64_t* ranks, int* ranked) except -1 nogil:
        cdef DatePattern pattern = self.pattern  # a copy that no store can change, so it may stay in registers
        cdef uint64_t largest = self.engine.largest[0]
        cdef int64_t low = self.low
        cdef CivilDate date
        cdef int row, found = 0
        for row in range(count):
            if self.values.sizes[row] == NULL_CELL:
                continue
            if read_date(&pattern, Span(self.values.data[row], self.values.sizes[row]), &date):
                ranks[found], self.rows[found] = days_of_civil(date) - low, row
                if ranks[found] <= largest:
                    found += 1
                    continue
            if self.reject(row) == FAULT:
                return FAULT
        ranked[0] = found
        return DONE

    cdef int write(self, const uint64_t* ranks, int count) except -1 nogil:
        cdef DatePattern pattern = self.pattern
        cdef int64_t low = self.low
        cdef uint8_t* place
        cdef int lane, row
        for lane in range(count):
            row = self.rows[lane]
            place = self.places[row]
            self.set_size(row, write_date(&pattern, civil_of_days(<int64_t>ranks[lane] + low), place) - place)
        return 0


@cython.final
@cython.no_gc
cdef class FixedDateWorker(RangeWorker):
    """For a short pattern of %Y, %m and %d, which gives each digit one place."""
    cdef DateLayout layout
    cdef int64_t low

    def __cinit__(self, engine, request):
        codec, self.low = request.parser.codec, request.parser.bounds.low
        zeros, slack, starts = b"", b"", {}
        for text, field in zip(codec.texts, (*codec.fields, None)):
            literal, digits = text.encode(), 0 if field is None else 4 if field == "%Y" else 2
            starts[field] = len(zeros) + len(literal)
            zeros += literal + b"0" * digits
            slack += bytes([127] * len(literal) + [127 - 9] * digits)
        cdef DateLayout* layout = &self.layout
        layout.size = len(zeros)
        layout.year_at, layout.month_at, layout.day_at = starts["%Y"], starts["%m"], starts["%d"]
        layout.zeros = [fpe_load64(bytes_data(zeros)), fpe_load64(bytes_data(zeros) + layout.size - 8)]
        layout.slack = [fpe_load64(bytes_data(slack)), fpe_load64(bytes_data(slack) + layout.size - 8)]

    cdef bint crypt_packed(self, int count, Tokens* tokens) except -1 nogil:
        """Goes from the column's memory to the result's, unless a row is invalid."""
        cdef DateLayout layout = self.layout
        if self.values.sizes[0] != layout.size or not self.is_even(count):
            return False
        cdef uint64_t* ranks = <uint64_t*>reserve(&self.number_room, count * sizeof(uint64_t))
        cdef uint64_t largest = self.engine.largest[0]
        cdef const uint8_t* text = self.values.data[0]
        cdef int64_t row, low = self.low
        for row in range(count):
            ranks[row] = read_fixed_date(&layout, text + row * layout.size, low)
            if ranks[row] > largest:
                return False
        for row in range(count if self.task.tweak_per_row else 0):
            self.rows[row] = <int>row
        self.permute_ranks(ranks, count)
        cdef uint8_t* places = self.place_packed(count, tokens)
        for row in range(count):
            write_fixed_date(&layout, <int64_t>ranks[row] + low, places + row * layout.size)
        return True

    cdef int read(self, int count, uint64_t* ranks, int* ranked) except -1 nogil:
        cdef DateLayout layout = self.layout
        cdef uint64_t largest = self.engine.largest[0]
        cdef int row, found = 0
        for row in range(count):
            if self.values.sizes[row] == layout.size:
                ranks[found], self.rows[found] = read_fixed_date(&layout, self.values.data[row], self.low), row
                if ranks[found] <= largest:
                    found += 1
                    continue
            if self.values.sizes[row] != NULL_CELL and self.reject(row) == FAULT:
                return FAULT
        ranked[0] = found
        return DONE

    cdef int write(self, const uint64_t* ranks, int count) except -1 nogil:
        cdef DateLayout layout = self.layout
        cdef int64_t low = self.low
        cdef int lane
        for lane in range(count):
            write_fixed_date(&layout, <int64_t>ranks[lane] + low, self.places[self.rows[lane]])
        return 0


cdef inline uint64_t read_fixed_date(const DateLayout* layout, const uint8_t* text, int64_t low) noexcept nogil:
    """The days since `low`, or all ones if it is no date. A byte carries only if its top bit has failed it anyway."""
    cdef uint64_t first = fpe_load64(text) ^ layout.zeros[0]
    cdef uint64_t last = fpe_load64(text + layout.size - 8) ^ layout.zeros[1]
    if (first | (first + layout.slack[0]) | last | (last + layout.slack[1])) & <uint64_t>0x8080808080808080U:
        return ~<uint64_t>0
    cdef uint32_t year = 100 * pair_at(text + layout.year_at) + pair_at(text + layout.year_at + 2)
    cdef CivilDate date = CivilDate(year, pair_at(text + layout.month_at), pair_at(text + layout.day_at))
    return <uint64_t>(days_of_civil(date) - low) if is_in_calendar(date) else ~<uint64_t>0


cdef inline uint32_t pair_at(const uint8_t* digits) noexcept nogil:
    return 10 * digits[0] + digits[1] - 11 * c"0"


cdef inline void write_fixed_date(const DateLayout* layout, int64_t days, uint8_t* place) noexcept nogil:
    cdef CivilDate date = civil_of_days(days)
    fpe_store64(place, layout.zeros[0])
    fpe_store64(place + layout.size - 8, layout.zeros[1])
    put_pair(put_pair(place + layout.year_at, date.year // 100), date.year % 100)
    put_pair(place + layout.month_at, date.month)
    put_pair(place + layout.day_at, date.day)


cdef void point_at(list texts, Span* spans) noexcept:
    cdef int i
    for i in range(len(texts)):
        spans[i] = Span(bytes_data(texts[i]), bytes_size(texts[i]))


cdef inline bint read_date(const DatePattern* pattern, Span cell, CivilDate* date) noexcept nogil:
    """A field never has to give back what it took: no digit follows a short one, and no month's name starts another."""
    cdef Cursor cursor = Cursor(cell.data, cell.data + cell.size, False)
    cdef DateField field
    cdef int i
    date[0] = CivilDate(0, 0, 0)
    take_text(&cursor, pattern.texts[0])
    for i in range(3):
        field = pattern.fields[i]
        if field == YEAR:
            date.year = 100 * take_pair(&cursor)
            date.year += take_pair(&cursor)
        elif field == MONTH:
            date.month = take_pair(&cursor)
        elif field == DAY:
            date.day = take_pair(&cursor)
        elif field == SHORT_MONTH:
            date.month = take_short(&cursor)
        elif field == SHORT_DAY:
            date.day = take_short(&cursor)
        else:
            date.month = take_month_name(&cursor, pattern.month_names)
        take_text(&cursor, pattern.texts[i + 1])
    return not cursor.has_failed and cursor.at == cursor.end and is_in_calendar(date[0])


cdef inline void take_text(Cursor* cursor, Span text) noexcept nogil:
    if text.size == 0:
        return
    if cursor.end - cursor.at < text.size:
        cursor.has_failed = True
        return
    if text.size == 1:
        cursor.has_failed |= cursor.at[0] != text.data[0]
    else:
        cursor.has_failed |= memcmp(cursor.at, text.data, text.size) != 0
    cursor.at += text.size


cdef inline uint32_t take_pair(Cursor* cursor) noexcept nogil:
    if cursor.end - cursor.at < 2:
        cursor.has_failed = True
        return 0
    cdef uint32_t tens = <uint32_t>cursor.at[0] - c"0", units = <uint32_t>cursor.at[1] - c"0"
    cursor.has_failed |= max(tens, units) > 9
    cursor.at += 2
    return 10 * tens + units


cdef inline uint32_t take_short(Cursor* cursor) noexcept nogil:
    """One digit or two, with no leading zero."""
    if cursor.at == cursor.end or not c"1" <= cursor.at[0] <= c"9":
        cursor.has_failed = True
        return 0
    cdef uint32_t first = <uint32_t>cursor.at[0] - c"0"
    cdef uint32_t second = <uint32_t>cursor.at[1] - c"0" if cursor.end - cursor.at > 1 else 10
    cdef uint32_t has_second = second <= 9
    cursor.at += 1 + has_second
    return first + has_second * (9 * first + second)


cdef inline uint32_t take_month_name(Cursor* cursor, const Span* names) noexcept nogil:
    """Zero if there is none. The first three letters tell the months apart."""
    cdef uint32_t i, month = 0
    if cursor.end - cursor.at >= 3:
        for i in range(12):
            month += (i + 1) * (fpe_load_part(cursor.at, 3) == fpe_load_part(names[i].data, 3))
    if month:
        take_text(cursor, names[month - 1])
    return month


cdef inline uint8_t* write_date(const DatePattern* pattern, CivilDate date, uint8_t* place) noexcept nogil:
    """Like each `put`, it returns the end of what it wrote."""
    cdef DateField field
    cdef int i
    place = put_text(place, pattern.texts[0])
    for i in range(3):
        field = pattern.fields[i]
        if field == YEAR:
            place = put_pair(put_pair(place, date.year // 100), date.year % 100)
        elif field == MONTH:
            place = put_pair(place, date.month)
        elif field == DAY:
            place = put_pair(place, date.day)
        elif field == SHORT_MONTH:
            place = put_short(place, date.month)
        elif field == SHORT_DAY:
            place = put_short(place, date.day)
        else:
            place = put_text(place, pattern.month_names[date.month - 1])
        place = put_text(place, pattern.texts[i + 1])
    return place


cdef inline uint8_t* put_text(uint8_t* place, Span text) noexcept nogil:
    if text.size == 1:
        place[0] = text.data[0]
    elif text.size:
        memcpy(place, text.data, text.size)
    return place + text.size


cdef inline uint8_t* put_pair(uint8_t* place, uint32_t number) noexcept nogil:
    memcpy(place, DIGIT_PAIRS + 2 * number, 2)
    return place + 2


cdef inline uint8_t* put_short(uint8_t* place, uint32_t number) noexcept nogil:
    cdef int has_tens = number >= 10
    place[0] = c"0" + number // 10
    place[has_tens] = c"0" + number % 10
    return place + 1 + has_tens
