# Allocation that raises MemoryError, and needs no GIL until it does.

from cpython.pythread cimport PyThread_allocate_lock, PyThread_type_lock
from libc.stdlib cimport calloc, malloc, realloc


cdef extern from "pythread.h" nogil:
    void free_lock "PyThread_free_lock"(PyThread_type_lock lock)


cdef int out_of_memory() except -1 with gil:
    raise MemoryError()


cdef inline void* checked(void* memory) except NULL nogil:
    if memory == NULL:
        out_of_memory()
    return memory


cdef void* allocate(size_t size) except NULL nogil:
    cdef void* memory = checked(malloc(max(size, <size_t>1)))
    fpe_prefer_huge_pages(memory, size)
    return memory


cdef void* allocate_zeros(size_t count, size_t size) except NULL nogil:
    return checked(calloc(max(count, <size_t>1), size))


cdef void* resize(void* memory, size_t size) except NULL nogil:
    """On failure, the memory stays as it was."""
    return checked(realloc(memory, max(size, <size_t>1)))


cdef PyThread_type_lock allocate_lock() except NULL:
    return <PyThread_type_lock>checked(PyThread_allocate_lock())
