# Runs a checksum's automaton, from fpe_core/plans/checks.py.

cimport cython
from libc.stdint cimport uint8_t, uint16_t, uint32_t
from libc.stdlib cimport free

cdef enum:
    CHECK_VALUES = 36

# How a symbol moves the state of an automaton that is a weighted sum.
cdef struct Term:
    uint8_t factor, constant, weight, jump


cdef inline uint8_t value_of(uint8_t symbol) noexcept nogil:
    return symbol - c"0" if symbol <= c"9" else (symbol | 0x20) - c"a" + 10


@cython.final
cdef class Check:
    cdef uint16_t* transitions  # each state is times CHECK_VALUES, so that a step is one load
    cdef int states, phases, start, accept, rotation
    cdef bytes sums  # or None

    def __cinit__(self, check):
        cdef bytes transitions = check.transitions
        cdef Py_ssize_t i
        self.states, self.phases, self.rotation = check.states, check.phases, check.rotation
        self.start, self.accept, self.sums = check.start, check.accept, check.sums
        self.transitions = <uint16_t*>allocate(len(transitions) * sizeof(uint16_t))
        for i in range(len(transitions)):
            self.transitions[i] = bytes_data(transitions)[i] * CHECK_VALUES

    def __dealloc__(self):
        free(self.transitions)

    cdef inline int turn_of(self, int symbol, int count) noexcept nogil:
        """When it is read, among `count`."""
        return symbol - self.rotation if symbol >= self.rotation else symbol - self.rotation + count

    cdef inline int phase_at(self, int turn, int count) noexcept nogil:
        return (count - 1 - turn) % self.phases

    cdef inline int run(self, int state, const uint8_t* values, int count, int phase) noexcept nogil:
        """From the phase of the first."""
        cdef uint32_t at = state * CHECK_VALUES
        cdef int i
        for i in range(count):
            at = (self.transitions + phase * self.states * CHECK_VALUES + values[i])[at]
            phase = phase - 1 if phase else self.phases - 1
        return at // CHECK_VALUES

    cdef inline const Term* term(self, int phase, bint is_letter) noexcept nogil:
        return <const Term*>bytes_data(self.sums) + 2 * phase + is_letter
