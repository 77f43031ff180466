# The twin of fpe_core/csv.py.

cimport cython
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from cpython.list cimport PyList_New, PyList_SET_ITEM
from cpython.ref cimport Py_INCREF, PyObject
from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memchr, memcpy

cdef enum CsvFlaw:
    NO_FLAW
    WRONG_WIDTH
    UNCLOSED_QUOTE
    TEXT_AFTER_QUOTE

cdef struct CsvCell:
    int64_t start, end
    bint is_quoted, has_tail

cdef struct Scanner:
    const uint8_t* data
    int64_t size, at, lines
    uint8_t delimiter
    bint has_quotes
    CsvFlaw flaw


cdef inline uint64_t bytes_equal_to(uint64_t word, uint8_t byte) noexcept nogil:
    """The lowest bit that is set, if any, is the top one of the first such byte."""
    cdef uint64_t ones = 0x0101010101010101U
    word ^= byte * ones
    return (word - ones) & ~word & ones << 7


cdef inline int64_t end_of_cell(const Scanner* scanner, int64_t at) noexcept nogil:
    cdef uint64_t word, hits
    cdef const uint8_t* data = scanner.data
    while at + 8 <= scanner.size:
        word = fpe_load64(data + at)
        hits = bytes_equal_to(word, scanner.delimiter) | bytes_equal_to(word, c"\n") | bytes_equal_to(word, c"\r")
        if hits:
            return at + (fpe_lowest_bit(hits) >> 3)
        at += 8
    while at < scanner.size and data[at] != scanner.delimiter and data[at] != c"\n" and data[at] != c"\r":
        at += 1
    return at


cdef inline void trim_cell(const uint8_t* data, CsvCell* cell) noexcept nogil:
    while cell.start < cell.end:
        if data[cell.start] == c" " or data[cell.start] == c"\t":
            cell.start += 1
        elif data[cell.end - 1] == c" " or data[cell.end - 1] == c"\t":
            cell.end -= 1
        elif cell.end - cell.start < 2:
            return
        elif data[cell.start] == 0xC2 and data[cell.start + 1] == 0xA0:
            cell.start += 2
        elif data[cell.end - 2] == 0xC2 and data[cell.end - 1] == 0xA0:
            cell.end -= 2
        else:
            return


cdef inline void scan_cell(Scanner* scanner, CsvCell* cell) noexcept nogil:
    """Leaves it untrimmed, and the scanner on its delimiter or line end."""
    cdef const uint8_t* data = scanner.data  # a zero byte follows it
    cdef int64_t at = scanner.at, lines = 0
    cdef CsvCell tail
    while data[at] == c" ":
        at += 1
    cell.is_quoted, cell.has_tail = scanner.has_quotes and data[at] == c'"', False
    if not cell.is_quoted:
        cell.start = at
        cell.end = scanner.at = end_of_cell(scanner, at)
        return
    cell.start = at = at + 1
    while at < scanner.size and (data[at] != c'"' or data[at + 1] == c'"'):
        if data[at] <= c'"':
            lines += data[at] == c"\n" or data[at] == c"\r" and data[at + 1] != c"\n"
            at += data[at] == c'"'
        at += 1
    cell.end = scanner.at = at
    scanner.lines += lines
    if at == scanner.size:
        scanner.flaw = scanner.flaw if scanner.flaw != NO_FLAW else UNCLOSED_QUOTE
        return
    tail.start = at + 1
    tail.end = scanner.at = end_of_cell(scanner, at + 1)
    trim_cell(data, &tail)
    cell.has_tail = tail.start < tail.end
    if cell.has_tail and lines and scanner.flaw == NO_FLAW:
        scanner.flaw = TEXT_AFTER_QUOTE


@cython.final
cdef class CsvRows:
    cdef bytes data
    cdef int64_t* positions  # and then -1
    cdef int64_t chosen
    cdef CsvCell* cells      # the chosen ones, row by row
    cdef readonly int64_t used, count, lines
    cdef readonly str flaw
    cdef readonly list columns

    def __cinit__(self, bytes data not None, grid, bint at_end):
        cdef Scanner scanner
        cdef int64_t k, width = grid.width
        self.data, self.chosen = data, len(grid.positions)
        self.positions = <int64_t*>allocate((self.chosen + 1) * sizeof(int64_t))
        for k in range(self.chosen + 1):
            self.positions[k] = grid.positions[k] if k < self.chosen else -1
        scanner.data, scanner.size, scanner.at, scanner.lines = data, len(data), 0, 0
        scanner.has_quotes, scanner.delimiter = bool(grid.delimiter), (grid.delimiter or b"\n")[0]
        with nogil:
            self.scan(&scanner, width, at_end)
        self.flaw = ("", "width", "unclosed quote", "text after quote")[<int>scanner.flaw]
        self.columns = [self.read_column(k) for k in range(self.chosen)]

    def __dealloc__(self):
        free(self.positions)
        free(self.cells)

    cdef int scan(self, Scanner* scanner, int64_t width, bint at_end) except -1 nogil:
        cdef const uint8_t* data = scanner.data
        cdef int64_t k, position, room = 0
        cdef CsvCell* row
        cdef CsvCell cell
        cdef bint is_blank, has_tail
        scanner.flaw = NO_FLAW
        while scanner.at < scanner.size:
            if self.count == room:
                room = 2 * room + 1024
                self.cells = <CsvCell*>resize(self.cells, room * self.chosen * sizeof(CsvCell))
            row, k, position, is_blank, has_tail = self.cells + self.count * self.chosen, 0, 0, True, False
            while True:
                scan_cell(scanner, &cell)
                if is_blank or position == self.positions[k]:
                    trim_cell(data, &cell)
                    is_blank = is_blank and cell.start == cell.end and not cell.has_tail
                if position == self.positions[k]:
                    row[k], has_tail = cell, has_tail or cell.has_tail
                    k += 1
                position += 1
                if not scanner.has_quotes or data[scanner.at] != scanner.delimiter:
                    break
                scanner.at += 1
            if not at_end and scanner.at + (data[scanner.at] == c"\r") == scanner.size:
                scanner.flaw = NO_FLAW
                break
            if scanner.flaw == NO_FLAW and (has_tail or width and position != width and not is_blank):
                scanner.flaw = TEXT_AFTER_QUOTE if has_tail else WRONG_WIDTH
            if scanner.flaw != NO_FLAW:
                break
            for k in range(k, self.chosen):
                row[k] = CsvCell(0, 0, False, False)
            if scanner.at < scanner.size:
                scanner.at += 1 + (data[scanner.at] == c"\r" and data[scanner.at + 1] == c"\n")
                scanner.lines += 1
            self.count, self.used, self.lines = self.count + (not is_blank), scanner.at, scanner.lines
        return 0

    cdef list read_column(self, int64_t k):
        cdef list column = PyList_New(self.count)
        cdef const CsvCell* cell
        cdef const uint8_t* text
        cdef int64_t row, size
        for row in range(self.count):
            cell = self.cells + row * self.chosen + k
            text, size = bytes_data(self.data) + cell.start, cell.end - cell.start
            value = PyUnicode_DecodeUTF8(<const char*>text, size, "surrogateescape") if size else None
            if cell.is_quoted and memchr(text, c'"', size) != NULL:
                value = value.replace('""', '"')
            Py_INCREF(value)
            PyList_SET_ITEM(column, row, value)
        return column

    def offset(self, int64_t row, int64_t column):
        if not (0 <= row < self.count and 0 <= column < self.chosen):
            raise IndexError("no such cell")
        return self.cells[row * self.chosen + column].start

    def join(self, tokens):
        cdef list columns = [None if column is None else list(column) for column in tokens]
        if len(columns) != self.chosen or any([c is not None and len(c) != self.count for c in columns]):
            raise ValueError("the tokens do not match the cells")
        output = PyBytes_FromStringAndSize(NULL, self.encode(columns))
        cdef uint8_t* place = <uint8_t*>PyBytes_AS_STRING(output)
        cdef const uint8_t* data = bytes_data(self.data)
        cdef const CsvCell* cell
        cdef Span token
        cdef int64_t row, k, done = 0
        for row in range(self.count):
            for k in range(self.chosen):
                cell = self.cells + row * self.chosen + k
                if columns[k] is not None and cell.start < cell.end:
                    token = span_of((<list>columns[k])[row])
                    memcpy(place, data + done, cell.start - done)
                    place += cell.start - done
                    copy_token(place, token.data, token.size)
                    place, done = place + token.size, cell.end
        memcpy(place, data + done, self.used - done)
        return output

    cdef int64_t encode(self, list columns) except -1:
        """Makes bytes of each token that cannot be copied as it is. Returns the size of the output."""
        cdef int64_t row, k, size = self.used
        cdef const CsvCell* cell
        cdef list column
        for k in range(self.chosen):
            column = columns[k]
            for row in range(0 if column is None else self.count):
                cell, token = self.cells + row * self.chosen + k, column[row]
                if cell.start == cell.end:
                    continue
                if not is_plain_ascii(<PyObject*>token) or (
                    cell.is_quoted and memchr(str_data(token), c'"', str_length(token)) != NULL
                ):
                    token = str.encode(token or "", "utf-8", "surrogateescape")
                    column[row] = token = token.replace(b'"', b'""') if cell.is_quoted else token
                size += span_of(token).size - (cell.end - cell.start)
        return size


cdef inline Span span_of(token) noexcept:
    """Of bytes, or of an ASCII str."""
    if type(token) is bytes:
        return Span(bytes_data(token), bytes_size(token))
    return Span(<const uint8_t*>str_data(token), str_length(token))
