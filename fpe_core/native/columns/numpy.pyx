# Readers and writers for NumPy's own types.

cimport cython
from cpython.pycapsule cimport PyCapsule_GetPointer
from libc.stdint cimport int64_t, uint8_t, uint32_t, uintptr_t
from libc.string cimport memcpy, memset

import sys

from fpe_core.columns.chunk import Storage


@cython.final
cdef class PaddedReader(ChunkReader):
    """The S type."""

    cdef Span cell(self, int64_t row, uint8_t* room) noexcept nogil:
        cdef const uint8_t* item = self.items + row * self.stride
        cdef int64_t size = self.width
        while size and item[size - 1] == 0:
            size -= 1
        return Span(item, size)


@cython.final
cdef class Ucs4Reader(ChunkReader):
    """The U type, aligned."""
    cdef bint takes_surrogates

    def __cinit__(self, chunk, bint takes_surrogates):
        self.room_per_cell, self.takes_surrogates = self.width, takes_surrogates

    cdef Span cell(self, int64_t row, uint8_t* room) noexcept nogil:
        cdef const uint32_t* points = <const uint32_t*>(self.items + row * self.stride)
        cdef int64_t i, size, count = self.width // 4
        while count and points[count - 1] == 0:
            count -= 1
        size = code_points_to_utf8(points, 4, count, room)
        if size != count and not self.takes_surrogates:
            for i in range(count):
                if 0xD800 <= points[i] <= 0xDFFF:
                    size = -1
        return Span(room, size if size >= 0 else FAULTY_CELL)


# StringDType is opaque. NumPy 2 publishes these functions in a table, at places that its ABI fixes.
cdef struct NumpyString:
    size_t size
    const uint8_t* data

ctypedef int (*LoadString)(void* allocator, const void* item, NumpyString* string) noexcept nogil
ctypedef int (*PackString)(void* allocator, void* item, const uint8_t* data, size_t size) noexcept nogil
ctypedef int (*PackNull)(void* allocator, void* item) noexcept nogil
ctypedef void* (*LockAllocator)(void* dtype) noexcept nogil
ctypedef void (*UnlockAllocator)(void* allocator) noexcept nogil


@cython.final
cdef class StringFunctions:
    """Whoever holds an allocator's lock must not wait for the GIL."""
    cdef object dtype
    cdef LoadString load
    cdef PackString pack
    cdef PackNull pack_null
    cdef LockAllocator lock
    cdef UnlockAllocator unlock

    def __cinit__(self, array):
        capsule = sys.modules["numpy._core._multiarray_umath"]._ARRAY_API
        cdef void** table = <void**>PyCapsule_GetPointer(capsule, NULL)
        self.dtype = array.dtype
        self.load, self.pack, self.pack_null = <LoadString>table[313], <PackString>table[314], <PackNull>table[315]
        self.lock, self.unlock = <LockAllocator>table[316], <UnlockAllocator>table[318]


@cython.final
cdef class StringsReader(ChunkReader):
    cdef StringFunctions numpy

    def __cinit__(self, chunk):
        self.numpy = StringFunctions(chunk.owner)

    cdef int64_t measure(self, int64_t start, int64_t stop) noexcept nogil:
        cdef void* allocator = self.numpy.lock(<void*>self.numpy.dtype)
        cdef NumpyString string
        cdef int64_t row, total = 0
        for row in range(start, stop):
            if self.numpy.load(allocator, self.items + row * self.stride, &string) == 0:
                total += string.size
        self.numpy.unlock(allocator)
        return total

    cdef int fill(self, int64_t start, int count, Cells* cells, Scratch* scratch) except -1 nogil:
        """Copies the strings, which may move once the lock is gone."""
        cdef size_t left = self.measure(start, start + count)
        cdef uint8_t* room = <uint8_t*>reserve(scratch, left)
        cdef void* allocator = self.numpy.lock(<void*>self.numpy.dtype)
        cdef NumpyString string
        cdef int i, status
        for i in range(count):
            status = self.numpy.load(allocator, self.items + (start + i) * self.stride, &string)
            if status != 0 or string.size > left:
                cells.sizes[i] = NULL_CELL if status == 1 else FAULTY_CELL
                continue
            if string.size:
                memcpy(room, string.data, string.size)
            cells.data[i], cells.sizes[i] = room, string.size
            room += string.size
            left -= string.size
        self.numpy.unlock(allocator)
        return 0


cdef class NumpyWriter(Writer):
    """Fills a new array."""
    cdef object chunk
    cdef uint8_t* items
    cdef int64_t width

    def __cinit__(self, chunk, *_):
        self.chunk, self.items, self.width = chunk, <uint8_t*><uintptr_t>chunk.items, chunk.cells.width


@cython.final
cdef class NumberWriter(NumpyWriter):
    """Marks the nulls in an array of their own."""
    cdef uint8_t* nulls

    def __cinit__(self, chunk, nulls):
        self.nulls = <uint8_t*><uintptr_t>nulls.ctypes.data

    cdef int write(self, Slab slab, int64_t row, const Tokens* tokens) except -1 nogil:
        cdef int i
        write_items(self.items + (slab.first_row + row) * self.width, self.width, tokens)
        for i in range(tokens.count if tokens.nulls else 0):
            self.nulls[slab.first_row + row + i] = tokens.sizes[i] == NULL_CELL
        return 0


@cython.final
cdef class PaddedWriter(NumpyWriter):
    """The S and U types, which have no nulls. The array is wide enough for every token."""
    cdef bint is_ucs4

    def __cinit__(self, chunk):
        self.is_ucs4 = chunk.cells.storage is Storage.NUMPY_UCS4

    cdef int write(self, Slab slab, int64_t row, const Tokens* tokens) except -1 nogil:
        cdef uint8_t* item = self.items + (slab.first_row + row) * self.width
        cdef const uint8_t* data = tokens.data
        cdef int i
        memset(item, 0, tokens.count * self.width)
        for i in range(tokens.count):
            if self.is_ucs4:
                utf8_to_code_points(data, tokens.sizes[i], <uint32_t*>item, self.width // 4)
            else:
                memcpy(item, data, tokens.sizes[i])
            data += tokens.sizes[i]
            item += self.width
        return 0


@cython.final
cdef class StringsWriter(NumpyWriter):
    cdef StringFunctions numpy

    def __cinit__(self, chunk):
        self.numpy = StringFunctions(chunk.owner)

    cdef int write(self, Slab slab, int64_t row, const Tokens* tokens) except -1 nogil:
        cdef uint8_t* item = self.items + (slab.first_row + row) * self.width
        cdef const uint8_t* data = tokens.data
        cdef void* allocator = self.numpy.lock(<void*>self.numpy.dtype)
        cdef int i, status = 0
        for i in range(tokens.count):
            if tokens.sizes[i] == NULL_CELL:
                status |= self.numpy.pack_null(allocator, item + i * self.width)
            else:
                status |= self.numpy.pack(allocator, item + i * self.width, data, tokens.sizes[i])
                data += tokens.sizes[i]
        self.numpy.unlock(allocator)
        return out_of_memory() if status < 0 else 0
