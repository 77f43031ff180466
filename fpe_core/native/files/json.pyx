# The twin of fpe_core/files/json.py. A node is asked about each key once in a batch, and has a number from then on.

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memchr, memcmp, memcpy

from fpe_core.files.json import DEEPEST

JSON_FLAWS = ("", "syntax", "cut short", "too deep", "not a record", "container", "boolean", "number")

cdef enum JsonKind:  # of a flaw, or of a value: a string has none
    NO_KIND
    BAD_SYNTAX
    CUT_SHORT
    TOO_DEEP
    NOT_A_RECORD
    CONTAINER
    BOOLEAN
    NUMBER

cdef enum:
    OUTSIDE = 0
    ARRAY_START = 1
    AFTER_RECORD = 2
    AFTER_COMMA = 3
    NO_NODE = -1
    STOPPED = -2  # in place of an offset

cdef struct JsonNode:
    bint goes_on, is_item, is_blanked, is_read, holds_json, takes_numbers, is_met
    int32_t column, item  # negative until they are known


cdef inline uint64_t string_stops(uint64_t word) noexcept nogil:
    cdef uint64_t ones = 0x0101010101010101U
    return bytes_equal_to(word, c'"') | bytes_equal_to(word, c"\\") | (word - 14 * ones) & ~word & ones << 7


cdef inline bint is_json_space(uint8_t byte) noexcept nogil:
    return byte == c" " or byte == c"\n" or byte == c"\r" or byte == c"\t"


cdef inline bint opens_json(const uint8_t* text, int64_t size) noexcept nogil:
    cdef int64_t at = 0
    while at < size and is_json_space(text[at]):
        at += 1
    at += at < size and text[at] == c'"'
    if at + 1 < size and text[at] == c"[" and c"a" <= (text[at + 1] | 0x20) <= c"z":
        return at + 5 <= size and memcmp(text + at, b"[null", 5) == 0
    return at < size and (text[at] == c"{" or text[at] == c"[")


cdef inline bint is_word(Span text, const char* word, int64_t size) noexcept nogil:
    return text.size == size and memcmp(text.data, word, size) == 0


cdef inline int64_t end_of_digits(Span text, int64_t at) noexcept nogil:
    """Or past the text's end, if there is none."""
    cdef int64_t start = at
    while at < text.size and c"0" <= text.data[at] <= c"9":
        at += 1
    return at if at > start else text.size + 1


cdef inline bint is_number(Span text) noexcept nogil:
    cdef int64_t at = text.size > 0 and text.data[0] == c"-"
    if is_word(text, "NaN", 3) or is_word(Span(text.data + at, text.size - at), "Infinity", 8):
        return True
    at = at + 1 if at < text.size and text.data[at] == c"0" else end_of_digits(text, at)
    if at < text.size and text.data[at] == c".":
        at = end_of_digits(text, at + 1)
    if at < text.size and text.data[at] | 0x20 == c"e":
        at += 1 + (at + 1 < text.size and (text.data[at + 1] == c"-" or text.data[at + 1] == c"+"))
        at = end_of_digits(text, at)
    return at == text.size


cdef class JsonValues(Spans):
    cdef int64_t end, deepest
    cdef int32_t items
    cdef int64_t lines_passed
    cdef list known
    cdef dict numbers
    cdef Buffer node_room, key_room
    cdef ByteSet keys  # each is a node's number and a key's text
    cdef Numbers children  # for each of those
    cdef JsonKind kind
    cdef readonly list nodes
    cdef readonly dict met
    cdef readonly int64_t flaw_offset
    cdef readonly object flaw_node

    def __cinit__(self):
        self.known, self.numbers, self.nodes, self.met = [], {}, [], {}
        self.keys, self.children, self.deepest = ByteSet(), Numbers(), DEEPEST

    def __dealloc__(self):
        free(self.node_room.data)
        free(self.key_room.data)

    @property
    def flaw(self):
        return JSON_FLAWS[<int>self.kind]

    @cython.final
    cdef inline JsonNode* node(self, int32_t number) noexcept nogil:
        """It moves when another is added."""
        return <JsonNode*>self.node_room.data + number

    @cython.final
    cdef int32_t number_of(self, node) except -1:
        if node not in self.numbers:
            (<JsonNode*>make_room(&self.node_room, sizeof(JsonNode)))[0] = JsonNode(
                node.goes_on, node.is_item, node.is_blanked, node.is_chosen or node.is_tweak, node.holds_json,
                node.takes_numbers, False, -1, -1,
            )
            self.node_room.size += sizeof(JsonNode)
            self.numbers[node] = len(self.known)
            self.known.append(node)
        return self.numbers[node]

    @cython.final
    cdef inline int32_t field_of(self, int32_t number, int64_t start, int64_t end) except -1 nogil:
        cdef uint8_t* key = make_room(&self.key_room, 4 + end - start)
        cdef Spelling how
        cdef int64_t size
        memcpy(key, &number, 4)
        copy_token(key + 4, self.data + start, end - start)
        cdef int64_t index = self.keys.number(key, 4 + end - start)
        if 8 * index == self.children.buffer.size:
            size = unescape(&self.syntax, Span(self.data + start, end - start), True, key, &how)
            with gil:
                self.children.add(self.number_of(self.known[number].field(decode_cell(key, size))))
        return <int32_t>(<const int64_t*>self.children.buffer.data)[index]

    @cython.final
    cdef inline int32_t item_of(self, int32_t number) except -1 nogil:
        cdef int32_t item
        if self.node(number).item < 0:
            with gil:
                item = self.number_of(self.known[number].item())
            self.node(number).item = item
        return self.node(number).item

    @cython.final
    cdef int64_t stop(self, JsonKind kind, int64_t at) noexcept nogil:
        self.kind, self.flaw_offset = kind, at
        while self.spans.size and (<ValueSpan*>self.spans.data)[self.span_count() - 1].row == self.count:
            self.spans.size -= sizeof(ValueSpan)
        return STOPPED

    @cython.final
    cdef inline int64_t skip_space(self, int64_t at) noexcept nogil:
        while at < self.end and self.data[at] <= c" " and is_json_space(self.data[at]):
            if self.data[at] == c"\n" or self.data[at] == c"\r" and (at + 1 == self.end or self.data[at + 1] != c"\n"):
                self.lines_passed += 1
            at += 1
        return at

    @cython.final
    cdef inline int64_t find_next(self, int64_t at) noexcept nogil:
        at = self.skip_space(at)
        return at if at < self.end else self.stop(CUT_SHORT, at)

    @cython.final
    cdef inline int64_t scan_string(self, int64_t at, bint* has_escapes) noexcept nogil:
        """Returns the offset of its closing quote."""
        cdef const uint8_t* data = self.data
        cdef int64_t i, size, end = self.end
        cdef uint64_t hits = 0
        if data[at] != c'"':
            return self.stop(BAD_SYNTAX, at)
        at += 1
        while True:
            while at + 8 <= end:
                hits = string_stops(fpe_load64(data + at))
                if hits:
                    at += fpe_lowest_bit(hits) >> 3
                    break
                at += 8
            if at == end:
                return self.stop(CUT_SHORT, end)
            if data[at] == c'"':
                return at
            if data[at] == c"\n" or data[at] == c"\r":
                return self.stop(BAD_SYNTAX, at)
            if data[at] == c"\\":
                has_escapes[0], size = True, 6 if at + 1 < end and data[at + 1] == c"u" else 2
                if size == 2 and at + 1 < end and memchr(b'"\\/bfnrt', data[at + 1], 8) == NULL:
                    return self.stop(BAD_SYNTAX, at)
                for i in range(at + 2, min(at + size, end)):
                    if hex_value(data[i]) < 0:
                        return self.stop(BAD_SYNTAX, at)
                if at + size > end:
                    return self.stop(CUT_SHORT, end)
                at += size - 1
            at += 1

    @cython.final
    cdef inline int64_t scan_value(self, int64_t at, int32_t node, int32_t item, int depth) except -1 nogil:
        """Returns its end."""
        cdef bint has_escapes = False
        cdef int64_t end
        at = self.find_next(at)
        if at == STOPPED:
            return STOPPED
        if node != NO_NODE and self.node(node).is_item and depth:
            item, self.items = self.items, self.items + 1
        if self.data[at] == c"{" or self.data[at] == c"[":
            return self.scan_container(at, node, item, depth)
        if self.data[at] != c'"':
            return self.scan_word(at, node, item, depth)
        end = self.scan_string(at, &has_escapes)
        if end == STOPPED or self.take(node, NO_KIND, at + 1, end, item, has_escapes) == STOPPED:
            return STOPPED
        return end + 1

    @cython.final
    cdef int64_t scan_container(self, int64_t start, int32_t node, int32_t item, int depth) except -1 nogil:
        cdef bint has_escapes, goes_on = node != NO_NODE and self.node(node).goes_on
        cdef uint8_t closing = self.data[start] + 2
        cdef int32_t child = NO_NODE
        cdef int64_t end
        if depth == self.deepest:
            return self.stop(TOO_DEEP, start)
        cdef int64_t at = self.find_next(start + 1)
        cdef bint has_more = at != STOPPED and self.data[at] != closing
        while has_more:
            if closing == c"]":
                child = self.item_of(node) if goes_on else NO_NODE
            else:
                end = self.scan_string(at, &has_escapes)
                if end == STOPPED:
                    return STOPPED
                child = self.field_of(node, at + 1, end) if goes_on else NO_NODE
                at = self.find_next(end + 1)
                if at == STOPPED or self.data[at] != c":":
                    return STOPPED if at == STOPPED else self.stop(BAD_SYNTAX, at)
                at += 1
            at = self.scan_value(at, child, item, depth + 1)
            at = STOPPED if at == STOPPED else self.find_next(at)
            if at == STOPPED or self.data[at] == closing:
                break
            at = self.find_next(at + 1) if self.data[at] == c"," else self.stop(BAD_SYNTAX, at)
            has_more = at != STOPPED
        if at == STOPPED or not goes_on and self.take(node, CONTAINER, start, at + 1, item, False) == STOPPED:
            return STOPPED
        return at + 1

    @cython.final
    cdef inline int64_t scan_word(self, int64_t at, int32_t node, int32_t item, int depth) except -1 nogil:
        cdef Span word = Span(self.data + at, 0)
        cdef JsonKind kind = NUMBER
        cdef uint8_t byte
        while at + word.size < self.end:
            byte = word.data[word.size]
            if not (is_alphanumeric(byte) or byte == c"." or byte == c"-" or byte == c"+"):
                break
            word.size += 1
        if depth and at + word.size == self.end:
            return self.stop(CUT_SHORT, self.end)
        if is_word(word, "null", 4):
            kind = NO_KIND
        elif is_word(word, "true", 4) or is_word(word, "false", 5):
            kind = BOOLEAN
        elif not is_number(word):
            return self.stop(BAD_SYNTAX, at)
        if self.take(node, kind, at, at + (word.size if kind != NO_KIND else 0), item, False) == STOPPED:
            return STOPPED
        return at + word.size

    @cython.final
    cdef inline int64_t take(
        self, int32_t number, JsonKind kind, int64_t start, int64_t end, int32_t item, bint has_escapes
    ) except -1 nogil:
        if number == NO_NODE:
            return 0
        cdef JsonNode* node = self.node(number)
        cdef Span text = Span(self.data + start, end - start)
        cdef Spelling how
        cdef bint is_opened = node.holds_json and kind == NO_KIND
        if start == end and node.goes_on and not node.is_read:
            return 0
        if kind != NO_KIND and node.is_read and not node.is_blanked and not (kind == NUMBER and node.takes_numbers):
            with gil:
                self.flaw_node = self.known[number]
            return self.stop(kind, start)
        if is_opened and has_escapes:
            text.size = unescape(&self.syntax, text, True, make_room(&self.key_room, text.size), &how)
            text.data = self.key_room.data
        is_opened = is_opened and opens_json(text.data, text.size)
        if not (is_opened or node.is_met):
            self.meet(number, start)
        if start == end or not (node.is_read or is_opened):
            return 0
        if node.column < 0:
            node.column, self.width = <int32_t>self.width, self.width + 1
            with gil:
                self.nodes.append(self.known[number])
        return self.add_span(
            ValueSpan(
                <int32_t>start, <int32_t>end, node.column, <int32_t>self.count, item, kind == NO_KIND, has_escapes
            )
        )

    @cython.final
    cdef int meet(self, int32_t number, int64_t at) except -1 with gil:
        self.met.setdefault(self.known[number], (self.count, at))
        self.node(number).is_met = True
        return 0
