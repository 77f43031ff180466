# A worker turns one block of cells into its tokens, on one thread.

cimport cython
from libc.stdint cimport int64_t, uint8_t
from libc.string cimport memmove

cdef enum:
    INVALID_CELL = -3  # in place of a token's size: on_invalid decides

    # What crypt_block can say:
    DONE = 0
    FAULT = 1

cdef enum Policy:
    RAISE
    MAKE_NULL
    KEEP

cdef struct Task:
    bint decrypt
    Policy policy
    bint tweak_per_row
    TweakSizes tweak_sizes
    const uint8_t* tweak
    int64_t tweak_size


@cython.no_gc
cdef class Worker:
    cdef const Task* task
    cdef Cells values, tweaks
    cdef Scratch value_room, tweak_room, output
    cdef Workspace space
    cdef uint8_t* places[BLOCK_ROWS]  # where each token goes, in `output` and in row order
    cdef int64_t sizes[BLOCK_ROWS]    # of each token
    cdef bint needs_packing

    def __cinit__(self):
        open_scratch(&self.value_room)
        open_scratch(&self.tweak_room)
        open_scratch(&self.output)
        open_workspace(&self.space)

    def __dealloc__(self):
        close_scratch(&self.value_room)
        close_scratch(&self.tweak_room)
        close_scratch(&self.output)
        close_workspace(&self.space)

    @cython.final
    cdef int crypt_block(self, int count, Tokens* tokens) except -1 nogil:
        """Takes the cells in `values` and `tweaks`."""
        tokens.sizes, tokens.count, tokens.nulls, tokens.common_size = self.sizes, count, 0, -1
        self.needs_packing = False
        cdef int status = self.make_tokens(count, tokens)
        if status == DONE and self.needs_packing:
            self.pack(tokens)
        return status

    cdef int make_tokens(self, int count, Tokens* tokens) except -1 nogil:
        return FAULT

    @cython.final
    cdef inline bint is_faulty(self, int row) noexcept nogil:
        """For a row that is not null."""
        if self.values.sizes[row] < 0:
            return True
        return self.task.tweak_per_row and not tweak_fits(&self.task.tweak_sizes, self.tweaks.sizes[row])

    @cython.final
    cdef inline int reject(self, int row) noexcept nogil:
        self.sizes[row], self.needs_packing = INVALID_CELL, True
        return FAULT if self.task.policy == RAISE else DONE

    @cython.final
    cdef void pack(self, Tokens* tokens) noexcept nogil:
        """Applies on_invalid, and moves the tokens down until they lie end to end."""
        cdef uint8_t* end = self.output.data
        cdef const uint8_t* token
        cdef int row
        for row in range(tokens.count):
            token = self.places[row]
            if self.sizes[row] == INVALID_CELL and self.task.policy == KEEP:
                token, self.sizes[row] = self.values.data[row], self.values.sizes[row]
            elif self.sizes[row] == INVALID_CELL:
                self.sizes[row] = NULL_CELL
                tokens.nulls += 1
            if self.sizes[row] > 0:
                if token != end:
                    memmove(end, token, self.sizes[row])
                end += self.sizes[row]
        tokens.total, tokens.common_size = end - self.output.data, -1
