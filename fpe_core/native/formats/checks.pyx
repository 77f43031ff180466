# Runs a checksum's automaton, from fpe_core/plans/checks.py, on digits and ASCII letters in the order of reading.

cimport cython
from libc.stdint cimport uint8_t, uint16_t, uint32_t
from libc.stdlib cimport free

from fpe_core.plans.checks import VALUES

cdef enum:
    FIRST_CHECKED = 48  # "0"
    CHECKED_SYMBOLS = 75  # from there to "z"

# How a symbol moves the state of an automaton that is a weighted sum.
cdef struct Term:
    uint8_t factor, constant, weight, jump


@cython.final
cdef class Check:
    # At [phase][state][symbol]. A state is times CHECKED_SYMBOLS here, so that a step is one load.
    cdef uint16_t* forwards
    cdef uint16_t* backwards
    cdef uint16_t* solutions  # at [phase][state before the solved field][state after it]
    cdef int states, phases, start, accept, rotation, solved_length
    cdef bytes sums  # or None

    def __cinit__(self, check, solved):
        """The plan has made sure that each symbol permutes the states, and that the field has one solution."""
        cdef const uint8_t* transitions = bytes_data(check.transitions)
        cdef int phase, state, at, after, value, values = VALUES
        self.states, self.phases, self.rotation = check.states, check.phases, check.rotation
        self.start, self.accept, self.sums, self.solved_length = check.start, check.accept, check.sums, solved.length
        self.forwards = <uint16_t*>allocate_zeros(self.phases * self.states * CHECKED_SYMBOLS, sizeof(uint16_t))
        self.backwards = <uint16_t*>allocate_zeros(self.phases * self.states * CHECKED_SYMBOLS, sizeof(uint16_t))
        self.solutions = <uint16_t*>allocate_zeros(self.phases * self.states * self.states, sizeof(uint16_t))
        for at in range(CHECKED_SYMBOLS):
            symbol = chr(FIRST_CHECKED + at)
            value = int(symbol, VALUES) if symbol.isalnum() else 0
            for phase in range(self.phases):
                for state in range(self.states):
                    after = transitions[(phase * self.states + state) * values + value]
                    self.forwards[(phase * self.states + state) * CHECKED_SYMBOLS + at] = after * CHECKED_SYMBOLS
                    self.backwards[(phase * self.states + after) * CHECKED_SYMBOLS + at] = state * CHECKED_SYMBOLS
        for value in solved.numbers:
            digits = b"%0*d" % (solved.length, value)
            for phase in range(self.phases):
                for state in range(self.states):
                    after = self.run(state, bytes_data(digits), self.solved_length, phase)
                    self.solutions[(phase * self.states + state) * self.states + after] = value

    def __dealloc__(self):
        free(self.forwards)
        free(self.backwards)
        free(self.solutions)

    cdef inline int turn_of(self, int symbol, int count) noexcept nogil:
        """When it is read, among `count`."""
        return symbol - self.rotation if symbol >= self.rotation else symbol - self.rotation + count

    cdef inline int phase_at(self, int turn, int count) noexcept nogil:
        return <uint32_t>(count - 1 - turn) % <uint32_t>self.phases

    cdef inline bint passes(self, const uint8_t* symbols, int count) noexcept nogil:
        return self.run(self.start, symbols, count, self.phase_at(0, count)) == self.accept

    cdef inline int solve(self, const uint8_t* symbols, int count, int turn) noexcept nogil:
        """The number for the solved field, which is read at that turn."""
        cdef uint32_t after = self.accept * CHECKED_SYMBOLS
        cdef int i, phase = 0, before = self.run(self.start, symbols, turn, self.phase_at(0, count))
        for i in range(count - 1, turn + self.solved_length - 1, -1):
            after = (self.backwards + phase * self.states * CHECKED_SYMBOLS + (symbols[i] - FIRST_CHECKED))[after]
            phase = phase + 1 if phase + 1 < self.phases else 0
        phase = self.phase_at(turn, count)
        return self.solutions[(phase * self.states + before) * self.states + after // CHECKED_SYMBOLS]

    cdef inline int run(self, int state, const uint8_t* symbols, int count, int phase) noexcept nogil:
        """From the phase of the first."""
        cdef size_t at = state * CHECKED_SYMBOLS, size = self.states * CHECKED_SYMBOLS, table = phase * size
        cdef int i
        for i in range(count):
            at = (self.forwards + table + (symbols[i] - FIRST_CHECKED))[at]
            table = (table or self.phases * size) - size
        return <int>(at // CHECKED_SYMBOLS)

    cdef inline const Term* term(self, int phase, bint is_letter) noexcept nogil:
        return <const Term*>bytes_data(self.sums) + 2 * phase + is_letter
