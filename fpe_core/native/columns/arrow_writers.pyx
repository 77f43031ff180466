# Writers for Arrow columns. Every buffer is new and holds tokens alone, so no plaintext that was
# hidden under a null or outside a slice can follow.

cimport cython
from cpython.pythread cimport WAIT_LOCK, PyThread_acquire_lock, PyThread_release_lock
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t
from libc.stdlib cimport malloc
from libc.string cimport memcpy, memmove, memset

from fpe_core.columns.chunk import Storage, check_fits_offsets

cdef enum:
    VIEW_ALLOCATION = 1 << 26


@cython.final
cdef class OutputChunk:
    """Buffer 0 is the validity bitmap, which appears with the first null."""
    cdef Shared* shared
    cdef int64_t buffer_room
    cdef int64_t capacity, reserved, used  # of the data, for offsets
    cdef list data_sizes                   # of the data buffers, for views
    cdef uint8_t* spare                    # where the next of those can lie, with `capacity` bytes left

    def __cinit__(self, int64_t length):
        self.shared = <Shared*>allocate_zeros(1, sizeof(Shared))
        self.shared.references, self.shared.length = 1, length
        self.shared.lock = allocate_lock()
        self.shared.buffers = <void**>allocate_zeros(4, sizeof(void*))
        self.shared.buffer_count, self.buffer_room, self.data_sizes = 1, 4, []

    def __dealloc__(self):
        unshare(self.shared)

    cdef uint8_t* add_allocation(self, size_t size) except NULL:
        cdef Shared* shared = self.shared
        shared.allocations = <void**>resize(shared.allocations, (shared.allocation_count + 1) * sizeof(void*))
        shared.allocations[shared.allocation_count] = allocate(size)
        shared.allocation_count += 1
        return <uint8_t*>shared.allocations[shared.allocation_count - 1]

    cdef int list_buffer(self, void* buffer) except -1:
        cdef Shared* shared = self.shared
        if shared.buffer_count == self.buffer_room:
            shared.buffers = <void**>resize(shared.buffers, 2 * self.buffer_room * sizeof(void*))
            self.buffer_room *= 2
        shared.buffers[shared.buffer_count] = buffer
        shared.buffer_count += 1
        return 0

    cdef void* add_buffer(self, size_t size) except NULL:
        self.list_buffer(self.add_allocation(size))
        return self.shared.buffers[self.shared.buffer_count - 1]

    cdef int adopt_buffer(self, void* memory) except -1:
        """Takes memory from malloc, unless it raises."""
        free(self.add_buffer(0))
        self.shared.allocations[self.shared.allocation_count - 1] = memory
        self.shared.buffers[self.shared.buffer_count - 1] = memory
        return 0

    cdef void* resize_last_buffer(self, size_t size) except NULL:
        cdef void** allocation = self.shared.allocations + self.shared.allocation_count - 1
        allocation[0] = resize(allocation[0], size)
        self.shared.buffers[self.shared.buffer_count - 1] = allocation[0]
        return allocation[0]

    cdef int mark_nulls(self, int64_t row, const int64_t* sizes, int64_t count) except -1 nogil:
        """Locks, because neighbouring slabs may share a byte."""
        cdef Shared* shared = self.shared
        cdef size_t size = (shared.length + 7) // 8
        cdef int64_t i
        PyThread_acquire_lock(shared.lock, WAIT_LOCK)
        cdef uint8_t* bitmap = <uint8_t*>shared.buffers[0]
        if bitmap == NULL:
            bitmap = shared.buffers[0] = <uint8_t*>malloc(size)
            if bitmap == NULL:
                PyThread_release_lock(shared.lock)
                return out_of_memory()
            memset(bitmap, 0xFF, size)
        for i in range(count):
            if sizes[i] == NULL_CELL:
                bitmap[(row + i) >> 3] &= ~(1 << ((row + i) & 7))
                shared.null_count += 1
        PyThread_release_lock(shared.lock)
        return 0


cdef class ArrowWriter(Writer):
    """Writes a column of the null type."""
    cdef object arrow_type
    cdef int64_t width
    cdef list chunks
    cdef int64_t current, rows_before_current

    def __cinit__(self, arrow_type):
        self.arrow_type, self.width, self.chunks = arrow_type, arrow_type.cells.width, []

    cdef int add_chunk(self, int64_t length, int64_t capacity) except -1:
        """`capacity` bounds the bytes of its tokens. Only OffsetsWriter uses it."""
        cdef OutputChunk chunk = OutputChunk(length)
        chunk.capacity = capacity
        self.open_chunk(chunk)
        self.chunks.append(chunk)
        return 0

    cdef int open_chunk(self, OutputChunk chunk) except -1:
        chunk.shared.buffer_count, chunk.shared.null_count = 0, chunk.shared.length
        return 0

    cdef int close_chunk(self, OutputChunk chunk) except -1:
        return 0

    cdef int reserve(self, Slab slab) except -1:
        cdef OutputChunk chunk = self.chunks[self.current]
        while slab.first_row >= self.rows_before_current + chunk.shared.length:
            self.rows_before_current += chunk.shared.length
            self.current += 1
            chunk = self.chunks[self.current]
        slab.chunk, slab.chunk_row = chunk, slab.first_row - self.rows_before_current
        return 0

    @cython.final
    cdef inline uint8_t* start_items(self, Slab slab, int64_t row, const Tokens* tokens) except NULL nogil:
        """Marks a block's nulls, and returns its first item."""
        if tokens.nulls:
            (<OutputChunk>slab.chunk).mark_nulls(slab.chunk_row + row, tokens.sizes, tokens.count)
        return <uint8_t*>(<OutputChunk>slab.chunk).shared.buffers[1] + (slab.chunk_row + row) * self.width

    cdef ArrowResult finish(self):
        for chunk in self.chunks:
            self.close_chunk(chunk)
        return ArrowResult(self.arrow_type, self.chunks)


@cython.final
cdef class FixedWriter(ArrowWriter):
    cdef int open_chunk(self, OutputChunk chunk) except -1:
        chunk.add_buffer(chunk.shared.length * self.width)
        return 0

    cdef int write(self, Slab slab, int64_t row, const Tokens* tokens) except -1 nogil:
        write_items(self.start_items(slab, row, tokens), self.width, tokens)
        return 0


ctypedef fused Offset:
    uint32_t  # unsigned, so that it may wrap until `settle` closes the gaps
    int64_t


cdef inline void write_ends(Offset* ends, int64_t position, const Tokens* tokens) noexcept nogil:
    cdef Offset end = <Offset>position, size = <Offset>tokens.common_size
    cdef int i, count = tokens.count
    if tokens.common_size >= 0:
        for i in range(count):
            end += size
            ends[i] = end
    else:
        for i in range(count):
            end += <Offset>max(tokens.sizes[i], 0)
            ends[i] = end


cdef inline void lower_ends(Offset* ends, int64_t count, int64_t gap) noexcept nogil:
    cdef int64_t i
    for i in range(count):
        ends[i] -= <Offset>gap


@cython.final
cdef class OffsetsWriter(ArrowWriter):
    """A slab gets room for the most that it can need. If it needs less, the next ones move down."""

    cdef int open_chunk(self, OutputChunk chunk) except -1:
        memset(chunk.add_buffer((chunk.shared.length + 1) * self.width), 0, self.width)
        chunk.add_buffer(chunk.capacity)
        return 0

    cdef int reserve(self, Slab slab) except -1:
        ArrowWriter.reserve(self, slab)
        cdef OutputChunk chunk = slab.chunk
        slab.position = chunk.used + chunk.reserved
        slab.capacity = min(slab.capacity, chunk.capacity - slab.position)  # binds only if offsets run backwards
        slab.data = <uint8_t*>chunk.shared.buffers[2] + slab.position
        chunk.reserved += slab.capacity
        return 0

    cdef Span room_in(self, Slab slab) noexcept nogil:
        return Span(slab.data + slab.used, slab.capacity - slab.used)

    cdef int write(self, Slab slab, int64_t row, const Tokens* tokens) except -1 nogil:
        cdef uint8_t* ends = self.start_items(slab, row, tokens) + self.width
        if tokens.data != slab.data + slab.used:
            memcpy(slab.data + slab.used, tokens.data, tokens.total)
        if self.width == 4:
            write_ends(<uint32_t*>ends, slab.position + slab.used, tokens)
        else:
            write_ends(<int64_t*>ends, slab.position + slab.used, tokens)
        return 0

    cdef int settle(self, Slab slab) except -1:
        cdef OutputChunk chunk = slab.chunk
        cdef uint8_t* ends = <uint8_t*>chunk.shared.buffers[1] + (slab.chunk_row + 1) * self.width
        cdef int64_t gap = slab.position - chunk.used
        if gap:
            memmove(slab.data - gap, slab.data, slab.used)
            if self.width == 4:
                lower_ends(<uint32_t*>ends, slab.count, gap)
            else:
                lower_ends(<int64_t*>ends, slab.count, gap)
        chunk.used += slab.used
        chunk.reserved -= slab.capacity
        return 0

    cdef int close_chunk(self, OutputChunk chunk) except -1:
        check_fits_offsets(chunk.used, self.width)
        if chunk.used < chunk.capacity:
            chunk.resize_last_buffer(chunk.used)
        return 0


@cython.final
cdef class ViewsWriter(ArrowWriter):
    """Each slab has a data buffer of its own, for the tokens that do not fit in their views.

    Many share one allocation, which is large enough for huge pages.
    """

    cdef int open_chunk(self, OutputChunk chunk) except -1:
        chunk.add_buffer(chunk.shared.length * VIEW_SIZE)
        chunk.capacity = 0
        return 0

    cdef int reserve(self, Slab slab) except -1:
        ArrowWriter.reserve(self, slab)
        cdef OutputChunk chunk = slab.chunk
        slab.buffer = chunk.shared.buffer_count - 2
        cdef int64_t slabs_left = (chunk.shared.length - slab.chunk_row + slab.count - 1) // slab.count
        if chunk.spare == NULL or slab.capacity > chunk.capacity:
            chunk.capacity = max(slab.capacity, min(slab.capacity * slabs_left, <int64_t>VIEW_ALLOCATION))
            chunk.spare = chunk.add_allocation(chunk.capacity)
        slab.data = chunk.spare
        chunk.list_buffer(slab.data)
        chunk.spare += slab.capacity
        chunk.capacity -= slab.capacity
        return 0

    cdef Span room_in(self, Slab slab) noexcept nogil:
        return Span(slab.data + slab.position, slab.capacity - slab.position)

    cdef int write(self, Slab slab, int64_t row, const Tokens* tokens) except -1 nogil:
        cdef int32_t* view = <int32_t*>self.start_items(slab, row, tokens)
        cdef const uint8_t* data = tokens.data
        cdef int64_t size, position = slab.position
        cdef bint all_outside = tokens.common_size > VIEW_INLINE
        cdef int i
        if not all_outside:
            memset(view, 0, tokens.count * VIEW_SIZE)
        elif data != slab.data + position:
            memcpy(slab.data + position, data, tokens.total)
        for i in range(tokens.count):
            size = max(tokens.sizes[i], 0)
            view[0] = <int32_t>size
            if size > VIEW_INLINE:
                memcpy(view + 1, data, 4)
                view[2], view[3] = <int32_t>slab.buffer, <int32_t>position
                if not all_outside:
                    memcpy(slab.data + position, data, size)
                position += size
            else:
                memcpy(view + 1, data, size)
            data += size
            view += 4
        slab.position = position
        return 0

    cdef int settle(self, Slab slab) except -1:
        (<OutputChunk>slab.chunk).data_sizes.append(slab.position)
        return 0

    cdef int close_chunk(self, OutputChunk chunk) except -1:
        cdef int64_t* sizes = <int64_t*>chunk.add_buffer(len(chunk.data_sizes) * sizeof(int64_t))
        cdef Py_ssize_t i
        for i in range(len(chunk.data_sizes)):
            sizes[i] = chunk.data_sizes[i]
        return 0


cdef ArrowWriter plain_arrow_writer(arrow_type):
    storage = arrow_type.cells.storage
    if storage is Storage.OFFSETS:
        return OffsetsWriter(arrow_type)
    if storage is Storage.VIEWS:
        return ViewsWriter(arrow_type)
    return ArrowWriter(arrow_type) if storage is Storage.NULLS else FixedWriter(arrow_type)
