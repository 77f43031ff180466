# The two sources of JSON values: a file's records, and a column's cells.

cimport cython
from libc.stdint cimport int64_t, uint8_t

from fpe_core.files.escapes import JSON


@cython.final
cdef class JsonRecords(JsonValues):
    cdef readonly int state

    def __init__(self, bytes data not None, root, int state, bint at_end):
        self.open(data, bytes_data(data), len(data), JSON)
        self.end, self.state = len(data), state
        self.number_of(root)
        with nogil:
            self.scan(at_end)
        if self.kind == CUT_SHORT and not at_end:
            self.kind = NO_KIND

    cdef int scan(self, bint at_end) except -1 nogil:
        cdef int64_t at
        cdef bint waits
        while True:
            at = self.skip_space(self.used)
            if at == self.end:
                break
            self.used, self.lines = at, self.lines_passed
            at = self.step(at)
            if at == STOPPED:
                return 0
            self.used, self.lines = at, self.lines_passed
        waits = not at_end and at > self.used and self.data[at - 1] == c"\r"
        self.used, self.lines = at - waits, self.lines_passed - waits
        if at_end and self.state != OUTSIDE:
            self.stop(CUT_SHORT, at)
        return 0

    cdef inline int64_t step(self, int64_t at) except -1 nogil:
        cdef uint8_t byte = self.data[at]
        if byte == c"[" and self.state == OUTSIDE:
            self.state = ARRAY_START
        elif byte == c"]" and (self.state == ARRAY_START or self.state == AFTER_RECORD):
            self.state = OUTSIDE
        elif byte == c"," and self.state == AFTER_RECORD:
            self.state = AFTER_COMMA
        elif self.state == AFTER_RECORD or byte == c"," or byte == c"]":
            return self.stop(BAD_SYNTAX, at)
        elif byte != c"{":
            return self.stop(NOT_A_RECORD, at)
        else:
            at = self.scan_container(at, 0, -1, 0)
            if at != STOPPED:
                self.count, self.state = self.count + 1, AFTER_RECORD if self.state != OUTSIDE else OUTSIDE
            return at
        return at + 1


@cython.final
cdef class JsonCells(JsonValues):
    cdef Texts texts

    def __init__(self, Texts texts not None, node, bint takes_any_text):
        self.open(texts, texts.data, texts.offsets[texts.length], JSON)
        self.texts = texts
        self.number_of(node)
        with nogil:
            while self.count < texts.length and self.scan_cell(takes_any_text) != STOPPED:
                self.count += 1

    cdef inline int64_t scan_cell(self, bint takes_any_text) except -1 nogil:
        cdef Span text = self.texts.cell(self.count)
        cdef int64_t at = self.texts.offsets[self.count]
        self.end = at + max(text.size, 0)
        if self.skip_space(at) == self.end:
            return 0
        if takes_any_text and not opens_json(text.data, text.size):
            return 0 if self.node(0).is_met else self.meet(0, at)
        at = self.scan_value(at, 0, -1, 0)
        if at == STOPPED:
            return STOPPED
        at = self.skip_space(at)
        return self.stop(BAD_SYNTAX, at) if at < self.end else 0

    def join_cells(self, tokens):
        cdef Texts result = start_texts(self.texts.length, 0)
        self.join_pieces(list(tokens), self.texts.offsets, self.texts.length, &result.text, self.texts, result)
        return result.finish()
