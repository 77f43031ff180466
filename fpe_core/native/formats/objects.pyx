# Python objects to a range's ranks and back. An int or a date is read and made here, and all else by the plan's codec.

cimport cython
from cpython.datetime cimport date_day, date_month, date_new, date_year, import_datetime
from cpython.list cimport PyList_New, PyList_SET_ITEM
from cpython.long cimport PyLong_AsLongLongAndOverflow
from cpython.ref cimport Py_INCREF
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free

import datetime

from fpe_core.faults import Fault

import_datetime()

cdef enum:
    # Years start in March here, so that a leap day ends one.
    DAYS_TO_1970 = 719468  # from March of the year 0
    DAYS_IN_400_YEARS = 146097
    DAYS_IN_4_YEARS = 1461
    DAYS_IN_5_MONTHS = 153

cdef enum Reading:
    IS_RANKED
    IS_INVALID
    IS_FAULTY

cdef struct CivilDate:
    uint32_t year, month, day

cdef uint8_t[13] MOST_DAYS = [0, 31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31]  # by month


cdef inline bint is_in_calendar(CivilDate date) noexcept nogil:
    if date.year == 0 or date.month > 12 or not 1 <= date.day <= MOST_DAYS[date.month]:
        return False
    return 100 * date.month + date.day != 229 or date.year % (4 if date.year % 100 else 400) == 0


cdef inline int64_t days_of_civil(CivilDate date) noexcept nogil:
    cdef uint32_t is_early = date.month < 3
    cdef uint32_t month = date.month + 12 * is_early - 3, year = date.year - is_early
    cdef int64_t days = 365 * year + year // 4 - year // 100 + year // 400 + (DAYS_IN_5_MONTHS * month + 2) // 5
    return days + date.day - 1 - DAYS_TO_1970


cdef inline CivilDate civil_of_days(int64_t days) noexcept nogil:
    cdef uint32_t quarters = 4 * <uint32_t>(days + DAYS_TO_1970) + 3
    cdef uint32_t year = quarters // DAYS_IN_400_YEARS * 100
    quarters = quarters % DAYS_IN_400_YEARS | 3
    year += quarters // DAYS_IN_4_YEARS
    cdef uint32_t fifths = quarters % DAYS_IN_4_YEARS // 4 * 5 + 2, month = fifths // DAYS_IN_5_MONTHS
    cdef uint32_t is_early = month >= 10
    return CivilDate(year + is_early, month + 3 - 12 * is_early, fifths % DAYS_IN_5_MONTHS // 5 + 1)


cdef inline int64_t days_of(date) noexcept:
    return days_of_civil(CivilDate(date_year(date), date_month(date), date_day(date)))


cdef inline object date_of(int64_t days):
    cdef CivilDate date = civil_of_days(days)
    return date_new(date.year, date.month, date.day)


@cython.final
cdef class ObjectRanker:
    cdef object plan, low, largest
    cdef object plain_type  # or None
    cdef int limbs
    cdef bint is_date
    cdef bint is_narrow  # both bounds fit these:
    cdef int64_t least, most

    def __cinit__(self, plan):
        self.plan, self.low, self.largest = plan, plan.bounds.low, plan.size - 1
        self.plain_type, self.limbs = getattr(plan.codec, "plain_type", None), limbs_of(self.largest.bit_length())
        self.is_date = self.plain_type is datetime.date
        self.is_narrow = max(self.low.bit_length(), plan.bounds.high.bit_length()) < 64
        if self.is_narrow:
            self.least, self.most = self.low, plan.bounds.high

    cdef inline int read(self, item, uint64_t* rank) except -1:
        """Returns a Reading."""
        cdef int overflow = 0
        cdef int64_t number
        if type(item) is not self.plain_type:
            parsed = self.plan.parse(item)
            if isinstance(parsed, Fault):
                return IS_INVALID if parsed.is_invalid_value else IS_FAULTY
            integer_to_limbs(parsed.rank, rank, self.limbs)
        elif self.is_narrow:
            number = days_of(item) if self.is_date else PyLong_AsLongLongAndOverflow(item, &overflow)
            if overflow or not self.least <= number <= self.most:
                return IS_INVALID
            rank[0] = <uint64_t>number - <uint64_t>self.least
        else:
            if not self.low <= item <= self.low + self.largest:
                return IS_INVALID
            integer_to_limbs(item - self.low, rank, self.limbs)
        return IS_RANKED

    cdef inline object write(self, const uint64_t* rank, like):
        cdef int64_t number = <int64_t>(rank[0] + <uint64_t>self.least)
        if type(like) is not self.plain_type:
            return self.plan.unrank(limbs_to_integer(rank, self.limbs), like)
        if not self.is_narrow:
            return self.low + limbs_to_integer(rank, self.limbs)
        return date_of(number) if self.is_date else <object>number


@cython.final
cdef class RankReader(Reader):
    """A cell is an object's rank, in limbs. That of an invalid one is empty."""
    cdef uint64_t* ranks
    cdef int64_t* sizes
    cdef int64_t width

    def __cinit__(self, list items, ObjectRanker ranker not None):
        cdef Py_ssize_t row
        cdef int reading
        self.source, self.length, self.width, self.holds_objects = items, len(items), 8 * ranker.limbs, True
        self.ranks = <uint64_t*>allocate(self.length * self.width)
        self.sizes = <int64_t*>allocate(self.length * sizeof(int64_t))
        for row in range(self.length):
            if items[row] is None:
                self.sizes[row] = NULL_CELL
            else:
                reading = ranker.read(items[row], self.ranks + row * ranker.limbs)
                self.sizes[row] = self.width if reading == IS_RANKED else 0 if reading == IS_INVALID else FAULTY_CELL

    def __dealloc__(self):
        if self.ranks != NULL:
            fpe_wipe(self.ranks, self.length * self.width)
        free(self.ranks)
        free(self.sizes)

    cdef int64_t measure(self, int64_t start, int64_t stop) noexcept nogil:
        return (stop - start) * self.width

    cdef int fill(self, int64_t start, int count, Cells* cells, Scratch* scratch) except -1 nogil:
        cdef int i
        for i in range(count):
            cells.data[i], cells.sizes[i] = <const uint8_t*>self.ranks + (start + i) * self.width, self.sizes[start + i]
        return 0


@cython.final
cdef class RankWriter(HoldingWriter):
    """Gives each token the type of its value. An empty cell was kept, and so is its object."""
    cdef object store
    cdef ObjectRanker ranker

    def __cinit__(self, store, ObjectRanker ranker not None):
        self.store, self.ranker = store, ranker

    cdef int settle(self, Slab slab) except -1:
        cdef list values = slab.values.source, tokens = PyList_New(slab.count)
        cdef const uint64_t* rank = <const uint64_t*>slab.data
        cdef int64_t row
        for row in range(slab.count):
            token = None if slab.sizes[row] == NULL_CELL else values[slab.values_start + row]
            if slab.sizes[row] > 0:
                token = self.ranker.write(rank, token)
                rank += self.ranker.limbs
            Py_INCREF(token)
            PyList_SET_ITEM(tokens, row, token)
        self.store(slab.first_row, tokens)
        return 0
