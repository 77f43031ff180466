# Arrow dictionaries. The result is numbered afresh, since the old codes show the plaintext's order and
# the old entries may be unused.

cimport cython
from libc.stdint cimport int8_t, int16_t, int32_t, int64_t, uint8_t, uint64_t
from libc.stdlib cimport free

from fpe_core.columns.chunk import ArrowType


@cython.final
cdef class FirstUses:
    """Under one tweak, only the first row that uses an entry needs encrypting."""
    cdef object dictionary
    cdef int64_t* rows  # one more than that row, counted over the column; zero if there is none yet

    def __cinit__(self, dictionary):
        self.dictionary = dictionary
        self.rows = <int64_t*>allocate_zeros(dictionary.length, sizeof(int64_t))

    def __dealloc__(self):
        free(self.rows)


@cython.final
cdef class DictionaryReader(IntegerReader):
    cdef ChunkReader entries
    cdef FirstUses first_uses  # if set, a repeat reads as null
    cdef int64_t first_row

    def __cinit__(self, chunk, ChunkReader entries):
        self.entries = entries
        self.room_per_cell = entries.room_per_cell

    cdef int skip_repeats(self, int64_t first_row, FirstUses earlier) except -1:
        """Chunks often share their dictionary, and then they share the record of it."""
        cdef int64_t row, entry
        dictionary = self.source.dictionary
        self.first_row = first_row
        self.first_uses = earlier if earlier is not None and earlier.dictionary == dictionary else FirstUses(dictionary)
        with nogil:
            for row in range(self.length):
                entry = self.entry(row)
                if entry >= 0 and self.first_uses.rows[entry] == 0:
                    self.first_uses.rows[entry] = first_row + row + 1
        return 0

    cdef inline int64_t entry(self, int64_t row) noexcept nogil:
        if self.is_null(row):
            return NULL_CELL
        cdef uint64_t index = self.integer(row)
        return <int64_t>index if index < <uint64_t>self.entries.length else FAULTY_CELL

    cdef inline int64_t repeated_row(self, int64_t row) noexcept nogil:
        """The earlier row of the column whose token this row shares, or -1."""
        cdef int64_t entry = self.entry(row)
        if entry < 0 or self.first_uses is None or self.first_uses.rows[entry] > self.first_row + row:
            return -1
        return self.first_uses.rows[entry] - 1

    cdef int64_t measure(self, int64_t start, int64_t stop) noexcept nogil:
        cdef uint8_t room[DECIMAL_SIZE]
        cdef int64_t row, total = 0
        for row in range(start, stop):
            total += max(self.cell(row, room).size, 0)
        return total

    cdef Span cell(self, int64_t row, uint8_t* room) noexcept nogil:
        cdef int64_t entry = self.entry(row)
        if entry < 0:
            return Span(NULL, entry)
        return Span(NULL, NULL_CELL) if self.repeated_row(row) >= 0 else self.entries.cell(entry, room)


cdef inline void store_integer(uint8_t* item, int64_t width, int64_t number) noexcept nogil:
    if width == 8:
        (<int64_t*>item)[0] = number
    elif width == 4:
        (<int32_t*>item)[0] = <int32_t>number
    elif width == 2:
        (<int16_t*>item)[0] = <int16_t>number
    else:
        (<int8_t*>item)[0] = <int8_t>number


@cython.final
cdef class DictionaryWriter(HoldingWriter):
    cdef object arrow_type
    cdef OutputChunk indices
    cdef int64_t width  # of an index
    cdef ByteSet tokens

    def __cinit__(self, arrow_type, int64_t length):
        self.arrow_type, self.indices, self.tokens = arrow_type, OutputChunk(length), ByteSet()
        self.width = arrow_type.indices.width
        self.indices.add_buffer(length * self.width)

    cdef int settle(self, Slab slab) except -1:
        cdef DictionaryReader reader = <DictionaryReader?>slab.values
        cdef const uint8_t* data = slab.data
        cdef int64_t* codes = slab.sizes  # each replaces its size
        cdef int64_t i, earlier, size
        cdef bint has_nulls = False
        with nogil:
            for i in range(slab.count):
                size, earlier = slab.sizes[i], reader.repeated_row(slab.values_start + i)
                if size != NULL_CELL:
                    codes[i] = self.tokens.number(data, size)
                    data += size
                elif earlier >= 0:
                    codes[i] = codes[earlier - slab.first_row] if earlier >= slab.first_row else self.code(earlier)
                has_nulls |= codes[i] == NULL_CELL
        self.widen(self.arrow_type.with_room_for(self.tokens.count), slab.first_row)
        cdef uint8_t* items = <uint8_t*>self.indices.shared.buffers[1] + slab.first_row * self.width
        for i in range(slab.count):
            store_integer(items + i * self.width, self.width, max(codes[i], 0))
        if has_nulls:
            self.indices.mark_nulls(slab.first_row, codes, slab.count)
        return 0

    cdef inline int64_t code(self, int64_t row) noexcept nogil:
        """Of a settled row."""
        cdef const uint8_t* bitmap = <const uint8_t*>self.indices.shared.buffers[0]
        if bitmap != NULL and not bitmap[row >> 3] >> (row & 7) & 1:
            return NULL_CELL
        return load_unsigned(<const uint8_t*>self.indices.shared.buffers[1] + row * self.width, self.width)

    cdef int widen(self, arrow_type, int64_t settled_rows) except -1:
        cdef int64_t row, width = arrow_type.indices.width
        cdef uint8_t* items
        if width > self.width:
            items = <uint8_t*>self.indices.resize_last_buffer(self.indices.shared.length * width)
            for row in range(settled_rows - 1, -1, -1):
                store_integer(items + row * width, width, load_unsigned(items + row * self.width, self.width))
        self.arrow_type, self.width = arrow_type, width
        return 0

    cdef ArrowResult finish(self):
        """Passes the distinct tokens through the writer for their storage."""
        cdef ArrowWriter writer = plain_arrow_writer(ArrowType(self.arrow_type.format))
        cdef const int64_t* starts = self.tokens.starts
        cdef int64_t sizes[BLOCK_ROWS]
        cdef int64_t first = 0
        cdef Slab slab
        cdef Tokens block
        block.sizes, block.nulls, block.common_size = &sizes[0], 0, -1
        writer.add_chunk(self.tokens.count, starts[self.tokens.count])
        while first < self.tokens.count:
            block.data, block.count, block.total = self.tokens.data + starts[first], 0, 0
            while block.count < min(<int64_t>BLOCK_ROWS, self.tokens.count - first) and block.total < SLAB_BYTES:
                sizes[block.count] = starts[first + block.count + 1] - starts[first + block.count]
                block.total += sizes[block.count]
                block.count += 1
            slab = Slab()
            slab.first_row, slab.count, slab.capacity = first, block.count, block.total
            writer.reserve(slab)
            writer.write(slab, 0, &block)
            slab.used = block.total
            writer.settle(slab)
            first += block.count
        self.indices.shared.dictionary = share((<OutputChunk>writer.finish().chunks[0]).shared)
        return ArrowResult(self.arrow_type, [self.indices])
