# Readers of another library's memory, laid out as Arrow does it.

cimport cython
from libc.stdint cimport int8_t, int16_t, int32_t, int64_t, uint8_t, uint32_t, uint64_t, uintptr_t
from libc.stdlib cimport free
from libc.string cimport memcpy

from fpe_core.columns.chunk import Storage

cdef enum:
    VIEW_SIZE = 16
    VIEW_INLINE = 12
    DECIMAL_SIZE = 24  # whole words for any 64-bit integer and its sign


cdef class ChunkReader(Reader):
    """Reads items of a fixed width as they are."""
    cdef const uint8_t* items  # of row 0
    cdef int64_t width, stride
    cdef const uint8_t* validity
    cdef int64_t first_bit
    cdef Span* buffers
    cdef int64_t buffer_count
    cdef int64_t room_per_cell

    def __cinit__(self, chunk, *_):
        cdef int64_t i
        self.source, self.length, self.first_bit = chunk, chunk.length, chunk.offset
        self.width, self.stride = chunk.cells.width, chunk.stride
        self.items = <const uint8_t*>(<uintptr_t>chunk.items + self.first_bit * self.stride)
        self.validity = <const uint8_t*><uintptr_t>chunk.validity
        self.buffer_count = len(chunk.buffers)
        self.buffers = <Span*>allocate(self.buffer_count * sizeof(Span))
        for i, (address, size) in enumerate(chunk.buffers):
            self.buffers[i] = Span(<const uint8_t*><uintptr_t>address, size)

    def __dealloc__(self):
        free(self.buffers)

    @cython.final
    cdef inline bint is_null(self, int64_t row) noexcept nogil:
        cdef uint64_t bit = self.first_bit + row
        return self.validity != NULL and not self.validity[bit // 8] >> (bit % 8) & 1

    cdef int64_t measure(self, int64_t start, int64_t stop) noexcept nogil:
        return (stop - start) * max(self.width, self.room_per_cell)

    cdef int fill(self, int64_t start, int count, Cells* cells, Scratch* scratch) except -1 nogil:
        cdef uint8_t* room = <uint8_t*>reserve(scratch, count * self.room_per_cell)
        cdef Span span
        cdef int i
        for i in range(count):
            span = self.cell(start + i, room + i * self.room_per_cell)
            cells.data[i], cells.sizes[i] = span.data, span.size
        return 0

    cdef Span cell(self, int64_t row, uint8_t* room) noexcept nogil:
        """A cell that has to be converted goes in `room`, which has `room_per_cell` bytes."""
        return Span(self.items + row * self.stride, NULL_CELL if self.is_null(row) else self.width)


@cython.final
cdef class FixedReader(ChunkReader):
    cdef int fill(self, int64_t start, int count, Cells* cells, Scratch* scratch) except -1 nogil:
        if self.validity != NULL or self.stride != self.width:
            return ChunkReader.fill(self, start, count, cells, scratch)
        set_packed(cells, <uintptr_t>self.items + start * self.width, self.width)
        return 0


@cython.final
cdef class NullsReader(ChunkReader):
    cdef Span cell(self, int64_t row, uint8_t* room) noexcept nogil:
        return Span(NULL, NULL_CELL)


cdef inline int64_t load_signed(const uint8_t* item, int64_t width) noexcept nogil:
    """In the machine's byte order, at any alignment."""
    cdef int64_t eight
    cdef int32_t four
    cdef int16_t two
    if width == 8:
        memcpy(&eight, item, 8)
        return eight
    if width == 4:
        memcpy(&four, item, 4)
        return four
    if width == 2:
        memcpy(&two, item, 2)
        return two
    return <int8_t>item[0]


cdef inline uint64_t load_unsigned(const uint8_t* item, int64_t width) noexcept nogil:
    return <uint64_t>load_signed(item, width) & (~<uint64_t>0 >> (64 - 8 * width))


cdef inline bint steps_evenly(const uint8_t* offsets, int count, int width, uint64_t step) noexcept nogil:
    """Each width keeps to its own arithmetic, which a compiler can vectorise."""
    cdef uint64_t wide = 0
    cdef uint32_t narrow = 0, narrow_step = <uint32_t>step
    cdef int i
    cdef const uint8_t* at
    for i in range(count):
        at = offsets + <int64_t>i * width
        if width == 4:
            narrow |= <uint32_t>load_signed(at + 4, 4) - <uint32_t>load_signed(at, 4) ^ narrow_step
        else:
            wide |= <uint64_t>load_signed(at + 8, 8) - <uint64_t>load_signed(at, 8) ^ step
    return wide == narrow == 0


@cython.final
cdef class OffsetsReader(ChunkReader):
    cdef int64_t measure(self, int64_t start, int64_t stop) noexcept nogil:
        if start == stop:
            return 0
        cdef int64_t first = max(load_signed(self.items + start * self.width, self.width), 0)
        cdef int64_t last = min(load_signed(self.items + stop * self.width, self.width), self.buffers[0].size)
        return last - first if last > first else 0

    cdef int fill(self, int64_t start, int count, Cells* cells, Scratch* scratch) except -1 nogil:
        cdef int i
        if not (self.read_as(start, count, cells, 4) if self.width == 4 else self.read_as(start, count, cells, 8)):
            return ChunkReader.fill(self, start, count, cells, scratch)
        if self.validity != NULL:
            list_cells(cells, count)
            cells.is_even = False
            for i in range(count):
                if self.is_null(start + i):
                    cells.sizes[i] = NULL_CELL
        return 0

    cdef inline bint read_as(self, int64_t start, int count, Cells* cells, int width) noexcept nogil:
        """Says whether the offsets hold together."""
        cdef const uint8_t* offsets = self.items + start * width
        cdef uintptr_t data = <uintptr_t>self.buffers[0].data
        cdef uint64_t first = load_signed(offsets, width), last = load_signed(offsets + count * width, width)
        cdef uint64_t size = load_signed(offsets + width, width) - first, signs = 0
        cdef int i
        if first <= last <= <uint64_t>self.buffers[0].size and size <= 0xFFFF and last - first == count * size:
            if steps_evenly(offsets, count, width, size):
                set_packed(cells, data + <uintptr_t>first, size)
                return True
        for i in range(count):
            first, last = load_signed(offsets + i * width, width), load_signed(offsets + (i + 1) * width, width)
            cells.data[i], cells.sizes[i] = <const uint8_t*>(data + <uintptr_t>first), <int64_t>(last - first)
            signs |= first | last | (last - first)
        return <int64_t>signs >= 0 and load_signed(offsets + count * width, width) <= self.buffers[0].size

    cdef Span cell(self, int64_t row, uint8_t* room) noexcept nogil:
        cdef int64_t first = load_signed(self.items + row * self.width, self.width)
        cdef int64_t last = load_signed(self.items + (row + 1) * self.width, self.width)
        if not 0 <= first <= last <= self.buffers[0].size:
            return Span(NULL, FAULTY_CELL)
        return Span(self.buffers[0].data + first, NULL_CELL if self.is_null(row) else last - first)


@cython.final
cdef class ViewsReader(ChunkReader):
    cdef int64_t measure(self, int64_t start, int64_t stop) noexcept nogil:
        cdef int64_t row, total = 0
        for row in range(start, stop):
            if not self.is_null(row):
                total += max(load_signed(self.items + row * VIEW_SIZE, 4), 0)
        return total

    cdef int fill(self, int64_t start, int count, Cells* cells, Scratch* scratch) except -1 nogil:
        cdef Span span = self.viewed(start)
        cdef int i
        if self.validity == NULL and span.size > VIEW_INLINE and self.follow_on(start, count):
            set_packed(cells, <uintptr_t>span.data, span.size)
            return 0
        for i in range(count):
            span = self.viewed(start + i)
            cells.data[i], cells.sizes[i] = span.data, span.size
        return 0

    cdef inline bint follow_on(self, int64_t start, int count) noexcept nogil:
        """Each has the first one's size and buffer, and starts where the last one ends."""
        cdef const uint8_t* view = self.items + start * VIEW_SIZE
        cdef int64_t size = load_signed(view, 4), buffer = load_signed(view + 8, 4), at = load_signed(view + 12, 4)
        cdef int64_t differences = 0
        cdef int _
        if self.viewed(start + count - 1).size != size:
            return False
        for _ in range(count):
            differences |= load_signed(view, 4) ^ size | load_signed(view + 8, 4) ^ buffer
            differences |= load_signed(view + 12, 4) ^ at
            view, at = view + VIEW_SIZE, at + size
        return differences == 0

    cdef Span cell(self, int64_t row, uint8_t* room) noexcept nogil:
        return self.viewed(row)

    cdef inline Span viewed(self, int64_t row) noexcept nogil:
        cdef const uint8_t* view = self.items + row * VIEW_SIZE
        cdef int64_t size = load_signed(view, 4), buffer = load_signed(view + 8, 4), at = load_signed(view + 12, 4)
        if self.is_null(row):
            return Span(NULL, NULL_CELL)
        if 0 <= size <= VIEW_INLINE:
            return Span(view + 4, size)
        if size < 0 or not 0 <= buffer < self.buffer_count or not 0 <= at <= self.buffers[buffer].size - size:
            return Span(NULL, FAULTY_CELL)
        return Span(self.buffers[buffer].data + at, size)


cdef class IntegerReader(ChunkReader):
    """Reads integers as their decimal text."""
    cdef bint is_signed

    def __cinit__(self, chunk, *_):
        self.is_signed = chunk.cells.storage is Storage.SIGNED
        self.room_per_cell = DECIMAL_SIZE

    @cython.final
    cdef inline uint64_t integer(self, int64_t row) noexcept nogil:
        """Modulo 2**64."""
        cdef const uint8_t* item = self.items + row * self.stride
        return <uint64_t>load_signed(item, self.width) if self.is_signed else load_unsigned(item, self.width)

    cdef Span cell(self, int64_t row, uint8_t* room) noexcept nogil:
        if self.is_null(row):
            return Span(NULL, NULL_CELL)
        return decimal_text(self.integer(row), self.is_signed, room)


cdef inline Span decimal_text(uint64_t number, bint is_signed, uint8_t* room) noexcept nogil:
    """It ends where `room` does, which has DECIMAL_SIZE bytes."""
    cdef uint64_t digits
    cdef bint negative = is_signed and <int64_t>number < 0
    cdef int at = DECIMAL_SIZE - 8
    if negative:
        number = 0 - number
    while number >= 100_000_000:
        fpe_store64(room + at, eight_digits(number % 100_000_000) | <uint64_t>0x3030303030303030U)
        number, at = number // 100_000_000, at - 8
    digits = eight_digits(number)
    fpe_store64(room + at, digits | <uint64_t>0x3030303030303030U)
    digits |= <uint64_t>1 << 56  # zero has a digit too
    at += fpe_lowest_bit(digits) >> 3
    if negative:
        at -= 1
        room[at] = c"-"
    return Span(room + at, DECIMAL_SIZE - at)


cdef inline uint64_t eight_digits(uint64_t number) noexcept nogil:
    """The most significant in the lowest byte. The quotients by 100 and 10 are exact below 10,000 and 100."""
    cdef uint64_t fours = number // 10_000 | number % 10_000 << 32
    cdef uint64_t heads = fours * 5243 >> 19 & <uint64_t>0x0000007F0000007FU
    cdef uint64_t pairs = heads | (fours - 100 * heads) << 16
    heads = pairs * 103 >> 10 & <uint64_t>0x000F000F000F000FU
    return heads | (pairs - 10 * heads) << 8
