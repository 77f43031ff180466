# Working memory that grows, and is wiped before it is given back.

from libc.stdint cimport uint8_t, uintptr_t
from libc.stdlib cimport free

cdef enum:
    CACHE_LINE = 64
    LOCAL_SCRATCH = 1024  # enough that a short value needs no allocation

cdef struct Scratch:
    uint8_t* data
    size_t capacity
    size_t used
    void* heap
    uint8_t local[LOCAL_SCRATCH + CACHE_LINE]


cdef inline uint8_t* align_to_line(void* memory) noexcept nogil:
    return <uint8_t*>memory + (0 - <uintptr_t>memory) % CACHE_LINE


cdef inline void open_scratch(Scratch* scratch) noexcept nogil:
    scratch.data = align_to_line(scratch.local)
    scratch.capacity = LOCAL_SCRATCH
    scratch.used = 0
    scratch.heap = NULL


cdef inline void close_scratch(Scratch* scratch) noexcept nogil:
    if scratch.used:
        fpe_wipe(scratch.data, scratch.used)
    if scratch.heap:
        free(scratch.heap)
    open_scratch(scratch)


cdef inline void* reserve(Scratch* scratch, size_t size) except NULL nogil:
    """Room for `size` bytes. What the scratch held may be lost."""
    if size > scratch.capacity:
        close_scratch(scratch)
        scratch.heap = allocate(size + size // 4 + CACHE_LINE)
        scratch.data = align_to_line(scratch.heap)
        scratch.capacity = size + size // 4
    scratch.used = max(scratch.used, size)
    return scratch.data
