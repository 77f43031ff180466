# A set of byte strings, numbered by first appearance. Its memory is indexed by its content.

cimport cython
from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memcmp, memcpy, memset

import os

cdef enum:
    TAG_BITS = 24  # of a hash, kept in a slot below the number, so that a miss seldom reads the bytes

# Secret, so that no one can prepare a column whose cells collide.
cdef uint64_t hash_seed = int.from_bytes(os.urandom(8))


cdef inline uint64_t hash_bytes(const uint8_t* data, int64_t size) noexcept nogil:
    cdef uint64_t high, mixed = hash_seed + size
    cdef int64_t at
    for at in range(0, size, 8):
        mixed = fpe_multiply_add(mixed ^ fpe_load_part(data + at, min(size - at, 8)), 0x9E3779B97F4A7C15U, 0, &high)
        mixed ^= high
    return mixed * <uint64_t>0x9E3779B97F4A7C15U


cdef inline void copy_token(uint8_t* place, const uint8_t* token, int64_t size) noexcept nogil:
    """Most tokens are so short that a call to memcpy would cost more than the copy."""
    if 8 <= size <= 16:
        memcpy(place, token, 8)
        memcpy(place + size - 8, token + size - 8, 8)
    else:
        memcpy(place, token, size)


@cython.final
cdef class ByteSet:
    cdef uint8_t* data
    cdef int64_t capacity
    cdef int64_t* starts   # one more than there are members
    cdef int64_t count
    cdef uint64_t* slots   # a number plus one, and a tag; or zero. At most half are used.
    cdef int slot_bits

    def __cinit__(self):
        self.starts = <int64_t*>allocate_zeros(1, sizeof(int64_t))
        self.data = <uint8_t*>allocate(0)
        self.grow_slots(4)

    def __dealloc__(self):
        if self.starts != NULL and self.data != NULL:
            fpe_wipe(self.data, self.starts[self.count])
        free(self.data)
        free(self.starts)
        free(self.slots)

    cdef inline int64_t number(self, const uint8_t* member, int64_t size) except -1 nogil:
        """Adds the member if it is new."""
        cdef uint64_t hashed = hash_bytes(member, size)
        cdef uint64_t* slot = self.find(member, size, hashed)
        cdef int64_t end = self.starts[self.count] + size
        if slot[0]:
            return (slot[0] >> TAG_BITS) - 1
        if end > self.capacity:
            self.grow_data(2 * end)
        copy_token(self.data + end - size, member, size)
        self.count += 1
        self.starts[self.count], slot[0] = end, slot_for(self.count, hashed)
        if 2 * self.count == <int64_t>1 << self.slot_bits:
            self.grow_slots(self.slot_bits + 1)
        return self.count - 1

    cdef void clear(self) noexcept nogil:
        fpe_wipe(self.data, self.starts[self.count])
        memset(self.slots, 0, sizeof(uint64_t) << self.slot_bits)
        self.count = 0

    cdef inline uint64_t* find(self, const uint8_t* member, int64_t size, uint64_t hashed) noexcept nogil:
        """The member's slot, or the empty one that it would take."""
        cdef uint64_t at = hashed >> (64 - self.slot_bits), mask = (<uint64_t>1 << self.slot_bits) - 1
        cdef const int64_t* ends
        while self.slots[at]:
            if (self.slots[at] ^ hashed) << (64 - TAG_BITS) == 0:
                ends = self.starts + (self.slots[at] >> TAG_BITS) - 1
                if ends[1] - ends[0] == size and memcmp(self.data + ends[0], member, size) == 0:
                    break
            at = (at + 1) & mask
        return self.slots + at

    cdef int grow_data(self, int64_t capacity) except -1 nogil:
        """Not by realloc, which would leave a copy unwiped."""
        cdef uint8_t* data = <uint8_t*>allocate(capacity)
        memcpy(data, self.data, self.starts[self.count])
        fpe_wipe(self.data, self.starts[self.count])
        free(self.data)
        self.data, self.capacity = data, capacity
        return 0

    cdef int grow_slots(self, int bits) except -1 nogil:
        cdef int64_t i, size
        cdef uint64_t hashed
        self.starts = <int64_t*>resize(self.starts, (((<size_t>1 << bits) >> 1) + 1) * sizeof(int64_t))
        free(self.slots)
        self.slots = NULL
        self.slots = <uint64_t*>allocate_zeros(<size_t>1 << bits, sizeof(uint64_t))
        fpe_prefer_huge_pages(self.slots, sizeof(uint64_t) << bits)
        self.slot_bits = bits
        for i in range(self.count):
            size = self.starts[i + 1] - self.starts[i]
            hashed = hash_bytes(self.data + self.starts[i], size)
            self.find(self.data + self.starts[i], size, hashed)[0] = slot_for(i + 1, hashed)
            if i % 0x100000 == 0xFFFFF:
                hear_signals()
        return 0


cdef inline uint64_t slot_for(uint64_t count, uint64_t hashed) noexcept nogil:
    return count << TAG_BITS | hashed & ((1 << TAG_BITS) - 1)
