# The twin of fpe_core/files/csv.py.

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.string cimport memcmp

from fpe_core.files.csv import MOST_CELLS

cdef enum CsvFlaw:
    NO_FLAW
    WRONG_WIDTH
    UNCLOSED_QUOTE
    TEXT_AFTER_QUOTE
    TOO_WIDE

cdef struct CsvCell:
    int64_t start, end
    int64_t lines  # that end inside its quotes
    bint is_quoted, has_tail, has_escapes

cdef struct CsvScanner:
    const uint8_t* data  # a zero byte follows it
    int64_t size, at, lines
    Syntax syntax
    CsvFlaw flaw


cdef inline uint64_t bytes_equal_to(uint64_t word, uint8_t byte) noexcept nogil:
    """The lowest bit that is set, if any, is the top one of the first such byte."""
    cdef uint64_t ones = 0x0101010101010101U
    word ^= byte * ones
    return (word - ones) & ~word & ones << 7


cdef inline int64_t find_stop(const uint8_t* data, int64_t at, int64_t size, uint8_t one, uint8_t other) noexcept nogil:
    """The first of these two bytes or of a line end, or else the size."""
    cdef uint64_t word, hits
    while at + 8 <= size:
        word = fpe_load64(data + at)
        hits = bytes_equal_to(word, one) | bytes_equal_to(word, other)
        hits |= bytes_equal_to(word, c"\n") | bytes_equal_to(word, c"\r")
        if hits:
            return at + (fpe_lowest_bit(hits) >> 3)
        at += 8
    while at < size and data[at] != one and data[at] != other and data[at] != c"\n" and data[at] != c"\r":
        at += 1
    return at


cdef inline bint ends_line(const uint8_t* text) noexcept nogil:
    return text[0] == c"\n" or text[0] == c"\r" and text[1] != c"\n"


cdef inline int64_t end_of_cell(CsvScanner* scanner, int64_t at, CsvCell* cell) noexcept nogil:
    cdef const Syntax* syntax = &scanner.syntax
    cdef const uint8_t* data = scanner.data
    cdef uint8_t escape = <uint8_t>syntax.escape if syntax.escape >= 0 else c"\n"
    while True:
        at = find_stop(data, at, scanner.size, syntax.delimiter[0], escape)
        if at < scanner.size and data[at] == syntax.escape:
            cell.has_escapes, at = True, at + 1
            if at == scanner.size:
                return at
            scanner.lines += ends_line(data + at)
        elif data[at] < 0x80 or is_delimiter(syntax, data + at, scanner.size - at):
            return at
        at += 1


cdef inline int64_t end_of_quote(const CsvScanner* scanner, int64_t at, CsvCell* cell) noexcept nogil:
    cdef const uint8_t* data = scanner.data
    cdef uint8_t escape = <uint8_t>scanner.syntax.escape if scanner.syntax.escape >= 0 else c'"'
    while True:
        at = find_stop(data, at, scanner.size, c'"', escape)
        if at == scanner.size or data[at] == c'"' and data[at + 1] != c'"':
            return at
        if data[at] == c'"' or data[at] == escape:
            cell.has_escapes, at = True, at + 1
            if at == scanner.size:
                return at
        cell.lines += ends_line(data + at)
        at += 1


cdef bint is_wholly_quoted(const CsvScanner* scanner, int64_t at) noexcept nogil:
    """Takes the offset after its opening quote."""
    cdef const uint8_t* data = scanner.data
    while data[at] != c'"' or data[at + 1] == c'"':
        if data[at] == c"\t":
            return False
        at += data[at] == c'"' or data[at] == scanner.syntax.escape
        if at == scanner.size or data[at] == c"\r" or data[at] == c"\n":
            return False
        at += 1
    at += 1
    while data[at] == c" ":
        at += 1
    return at == scanner.size or data[at] == c"\t" or data[at] == c"\r" or data[at] == c"\n"


cdef inline void trim_cell(const uint8_t* data, CsvCell* cell, int escape) noexcept nogil:
    cdef int64_t at, whole = cell.end
    while cell.start < cell.end:
        if data[cell.start] == c" " or data[cell.start] == c"\t":
            cell.start += 1
        elif cell.end - cell.start >= 2 and data[cell.start] == 0xC2 and data[cell.start + 1] == 0xA0:
            cell.start += 2
        elif data[cell.end - 1] == c" " or data[cell.end - 1] == c"\t":
            cell.end -= 1
        elif cell.end - cell.start >= 2 and data[cell.end - 2] == 0xC2 and data[cell.end - 1] == 0xA0:
            cell.end -= 2
        else:
            break
    if cell.end < whole:
        at = cell.end
        while at > cell.start and data[at - 1] == escape:
            at -= 1
        cell.end += (cell.end - at) % 2 * (1 + (data[cell.end] >= 0x80))


cdef inline void scan_cell(CsvScanner* scanner, CsvCell* cell) noexcept nogil:
    """Leaves it untrimmed, and the scanner on its delimiter or line end."""
    cdef const uint8_t* data = scanner.data
    cdef const Syntax* syntax = &scanner.syntax
    cdef int64_t at = scanner.at
    cdef CsvCell tail
    while data[at] == c" " and syntax.delimiter[0] != c" ":
        at += 1
    cell.is_quoted, cell.has_tail, cell.has_escapes = data[at] == c'"' and syntax.delimiter_size, False, False
    cell.lines = 0
    if cell.is_quoted and syntax.escape >= 0 and syntax.delimiter[0] == c"\t":
        cell.is_quoted = is_wholly_quoted(scanner, at + 1)
    if not cell.is_quoted:
        cell.start = at
        cell.end = scanner.at = end_of_cell(scanner, at, cell)
        return
    cell.start = at + 1
    cell.end = scanner.at = end_of_quote(scanner, at + 1, cell)
    scanner.lines += cell.lines
    if cell.end == scanner.size:
        scanner.flaw = scanner.flaw if scanner.flaw != NO_FLAW else UNCLOSED_QUOTE
        return
    tail.start = cell.end + 1
    tail.end = scanner.at = end_of_cell(scanner, tail.start, &tail)
    trim_cell(data, &tail, -1)
    cell.has_tail = tail.start < tail.end
    if cell.has_tail and cell.lines and scanner.flaw == NO_FLAW:
        scanner.flaw = TEXT_AFTER_QUOTE


@cython.final
cdef class CsvRows(Spans):
    cdef Numbers positions  # and then -1
    cdef Numbers long_quotes
    cdef Texts nulls
    cdef int64_t header_width, most_cells
    cdef bint is_ragged
    cdef readonly int64_t flawed_width, widest
    cdef readonly str flaw
    cdef readonly list suspects

    def __init__(self, bytes data not None, grid, bint at_end):
        cdef CsvScanner scanner
        self.open(data, bytes_data(data), len(data), grid.syntax)
        self.positions, self.width = Numbers(array("q", [*grid.positions, -1])), len(grid.positions)
        self.nulls = open_texts([null.decode("utf-8", "surrogateescape") for null in grid.nulls])
        self.header_width, self.is_ragged, self.most_cells = grid.width, grid.is_ragged, MOST_CELLS
        self.long_quotes = Numbers()
        scanner.data, scanner.size, scanner.at, scanner.lines = self.data, len(data), 0, 0
        scanner.syntax, scanner.flaw = self.syntax, NO_FLAW
        with nogil:
            while scanner.at < scanner.size and self.scan_row(&scanner, at_end):
                pass
        self.flaw = ("", "width", "unclosed quote", "text after quote", "too wide")[<int>scanner.flaw]
        bounds = self.long_quotes.finish()
        self.suspects = [span for span in zip(bounds[::2], bounds[1::2]) if span[1] < self.used]

    cdef inline int scan_row(self, CsvScanner* scanner, bint at_end) except -1 nogil:
        """Says whether it took the row."""
        cdef const uint8_t* data = scanner.data
        cdef const int64_t* positions = self.positions.data
        cdef ValueSpan* row = <ValueSpan*>make_room(&self.spans, self.width * sizeof(ValueSpan))
        cdef int32_t k = 0, number = <int32_t>self.count
        cdef int64_t position = 0
        cdef CsvCell cell
        cdef bint is_blank = True, has_tail = False
        while True:
            scan_cell(scanner, &cell)
            if cell.lines:
                self.weigh_quote(&cell)
            if is_blank or position == positions[k]:
                trim_cell(data, &cell, scanner.syntax.escape)
                is_blank = is_blank and cell.start == cell.end and not cell.has_tail
            if position == positions[k]:
                if self.nulls.length and self.is_null(&cell):
                    cell.end = cell.start
                row[k] = ValueSpan(
                    <int32_t>cell.start, <int32_t>cell.end, k, number, -1, cell.is_quoted, cell.has_escapes
                )
                k, has_tail = k + 1, has_tail or cell.has_tail
            position += 1
            if not is_delimiter(&scanner.syntax, data + scanner.at, scanner.size - scanner.at):
                break
            if position == self.most_cells:
                scanner.flaw = TOO_WIDE
                return False
            scanner.at += scanner.syntax.delimiter_size
        if not at_end and scanner.at + (data[scanner.at] == c"\r") == scanner.size:
            scanner.flaw = NO_FLAW
            return False
        if scanner.flaw == NO_FLAW and has_tail:
            scanner.flaw = TEXT_AFTER_QUOTE
        if scanner.flaw == NO_FLAW and not (is_blank or self.is_ragged or position == self.header_width):
            scanner.flaw, self.flawed_width = WRONG_WIDTH, position
        if scanner.flaw != NO_FLAW:
            return False
        if not is_blank:
            for k in range(k, self.width):
                row[k] = ValueSpan(<int32_t>cell.end, <int32_t>cell.end, k, number, -1, False, False)
            self.spans.size += self.width * sizeof(ValueSpan)
            self.count, self.widest = self.count + 1, max(self.widest, position)
        if scanner.at < scanner.size:
            scanner.at += 1 + (data[scanner.at] == c"\r" and data[scanner.at + 1] == c"\n")
            scanner.lines += 1
        self.used, self.lines = scanner.at, scanner.lines
        return True

    cdef bint is_null(self, const CsvCell* cell) noexcept nogil:
        cdef Span null
        cdef int64_t k
        for k in range(self.nulls.length):
            null = self.nulls.cell(k)
            if null.size == cell.end - cell.start and memcmp(null.data, self.data + cell.start, null.size) == 0:
                return True
        return False

    cdef int weigh_quote(self, const CsvCell* cell) except -1 nogil:
        cdef int64_t at, delimiters = 0
        for at in range(cell.start, cell.end):
            delimiters += self.data[at] == self.syntax.delimiter[0]
        if delimiters >= self.header_width - 1 > 0:
            self.long_quotes.add(cell.start)
            self.long_quotes.add(cell.end)
        return 0
