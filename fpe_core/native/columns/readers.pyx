# Readers present any column as blocks of cells: UTF-8 or plain bytes, wherever they already lie.

cimport cython
from libc.stdint cimport int64_t, uint8_t, uintptr_t

cdef enum:
    BLOCK_ROWS = 2048
    SLAB_BYTES = 1 << 20  # of values and tweaks, unless one row has more
    # In place of a cell's size:
    NULL_CELL = -1
    FAULTY_CELL = -2  # an error whatever on_invalid says: a wrong type, or broken memory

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
