# Readers present any column as blocks of cells: UTF-8 or plain bytes, wherever they already lie.

cimport cython
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_GET_SIZE
from cpython.ref cimport PyObject
from cpython.sequence cimport PySequence_Fast_ITEMS
from libc.stdint cimport int8_t, int16_t, int32_t, int64_t, uint8_t, uint32_t, uint64_t, uintptr_t
from libc.stdlib cimport free
from libc.string cimport memcpy

from fpe_core.columns.chunk import Storage
from fpe_core.tweaks import ANY_TWEAK

cdef enum:
    BLOCK_ROWS = 2048
    SLAB_BYTES = 1 << 20  # of values and tweaks, unless one row has more
    # In place of a cell's size:
    NULL_CELL = -1
    FAULTY_CELL = -2  # an error whatever on_invalid says: a wrong type, or broken memory

    VIEW_SIZE = 16
    VIEW_INLINE = 12
    DECIMAL_SIZE = 24  # whole words for any 64-bit integer and its sign

cdef struct Cells:
    const uint8_t* data[BLOCK_ROWS]
    int64_t sizes[BLOCK_ROWS]
    bint is_even    # the reader has seen that all have one size
    bint is_packed  # they also lie end to end, and only the first is listed

cdef struct Span:
    const uint8_t* data
    int64_t size


cdef inline bint has_one_size(const Cells* cells, int count) noexcept nogil:
    cdef int64_t differences = 0
    cdef int row
    if cells.is_even:
        return True
    for row in range(count):
        differences |= cells.sizes[row] ^ cells.sizes[0]
    return differences == 0


cdef inline void set_packed(Cells* cells, uintptr_t data, int64_t size) noexcept nogil:
    cells.data[0], cells.sizes[0], cells.is_even, cells.is_packed = <const uint8_t*>data, size, True, True


cdef inline void list_cells(Cells* cells, int count) noexcept nogil:
    cdef uintptr_t data = <uintptr_t>cells.data[0]
    cdef int64_t size = cells.sizes[0]
    cdef int i
    for i in range(count if cells.is_packed else 0):
        cells.data[i], cells.sizes[i] = <const uint8_t*>data, size
        data += size
    cells.is_packed = False


cdef class Reader:
    """Rows count from the start of the chunk or list."""
    cdef object source
    cdef int64_t length
    cdef bint holds_objects

    cdef int64_t measure(self, int64_t start, int64_t stop) noexcept nogil:
        """At least the bytes in these rows."""
        return 0

    @cython.final
    cdef inline int read(self, int64_t start, int count, Cells* cells, Scratch* scratch) except -1 nogil:
        self.glance(start, count, cells, scratch)
        list_cells(cells, count)
        return 0

    @cython.final
    cdef inline int glance(self, int64_t start, int count, Cells* cells, Scratch* scratch) except -1 nogil:
        """May leave the cells packed."""
        cells.is_even = cells.is_packed = False
        return self.fill(start, count, cells, scratch)

    cdef int fill(self, int64_t start, int count, Cells* cells, Scratch* scratch) except -1 nogil:
        return 0


@cython.final
cdef class ListReader(Reader):
    """Looks at each object once, so that the threads need no GIL.

    Its `length` may be less than the list's: it stops once it has copied a slab's worth of tweaks.
    """
    cdef Span* spans      # for a wide str, the size counts code points
    cdef uint8_t* widths  # of the code points of a str that is not ASCII, else zero
    cdef bint has_wide, has_bytes
    cdef int64_t total    # what `measure` gives for all rows
    cdef list converted

    def __cinit__(self, list items, bint are_tweaks, bint takes_bytes):
        cdef Py_ssize_t i, count = len(items)
        cdef int64_t total = 0
        cdef PyObject** objects = PySequence_Fast_ITEMS(items)
        cdef Span* spans = <Span*>allocate(count * sizeof(Span))
        self.source, self.length, self.spans, self.converted = items, count, spans, []
        self.widths, self.holds_objects = <uint8_t*>allocate_zeros(count, 1), True
        for i in range(count):
            if is_plain_ascii(objects[i]):
                spans[i] = Span(<const uint8_t*>str_data(<object>objects[i]), str_length(<object>objects[i]))
                total += spans[i].size
            elif are_tweaks and type(<object>objects[i]) is not bytes:
                total += self.look_at(i, self.convert_tweak(<object>objects[i]), True)
                if total > SLAB_BYTES:
                    self.length = i + 1
                    break
            else:
                total += self.look_at(i, <object>objects[i], takes_bytes)
        self.total = total

    cdef inline int64_t look_at(self, Py_ssize_t row, item, bint takes_bytes) except -1:
        """Returns the most bytes that the cell can have."""
        if takes_bytes and isinstance(item, bytes):
            self.spans[row] = Span(<const uint8_t*>PyBytes_AS_STRING(item), PyBytes_GET_SIZE(item))
            self.has_bytes = True
            return self.spans[row].size
        if not isinstance(item, str):
            self.spans[row] = Span(NULL, NULL_CELL if item is None else FAULTY_CELL)
            return 0
        str_ready(item)
        self.spans[row] = Span(<const uint8_t*>str_data(item), str_length(item))
        if str_is_ascii(item):
            return self.spans[row].size
        self.widths[row], self.has_wide = str_width(item), True
        return 4 * self.spans[row].size

    def __dealloc__(self):
        free(self.spans)
        free(self.widths)

    cdef void cut_values(self, int64_t most) noexcept:
        """So that a value far past every limit is refused without being copied."""
        cdef int64_t row, excess
        for row in range(self.length if self.total > most else 0):
            excess = max(self.spans[row].size - most, 0)
            self.spans[row].size -= excess
            self.total -= excess * (4 if self.widths[row] else 1)

    cdef object convert_tweak(self, item):
        """None for a bad one, which is an error only beside a value."""
        is_small = type(item) is int and abs(item) < 1e38
        tweak = str(item).encode() if is_small else ANY_TWEAK.read_cell(item)
        if type(tweak) is not bytes:
            return None
        self.converted.append(tweak)
        return tweak

    cdef int64_t measure(self, int64_t start, int64_t stop) noexcept nogil:
        cdef int64_t row, total = 0
        if stop - start == self.length:
            return self.total
        for row in range(start, stop):
            total += max(self.spans[row].size, 0) * (4 if self.widths[row] else 1)
        return total

    cdef int fill(self, int64_t start, int count, Cells* cells, Scratch* scratch) except -1 nogil:
        cdef uint8_t* room
        cdef int i
        for i in range(count):
            cells.data[i], cells.sizes[i] = self.spans[start + i].data, self.spans[start + i].size
        if self.has_wide:
            room = <uint8_t*>reserve(scratch, self.measure(start, start + count))
            for i in range(count):
                if self.widths[start + i]:
                    cells.sizes[i] = code_points_to_utf8(cells.data[i], self.widths[start + i], cells.sizes[i], room)
                    cells.data[i] = room
                    room += cells.sizes[i]
        return 0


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
        cdef uint64_t digits, number = self.integer(row)
        cdef bint negative = self.is_signed and <int64_t>number < 0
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
