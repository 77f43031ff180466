# The worker of a plan of fields: runs the rows of each common layout together, in vector registers.

cimport cython
from libc.stdint cimport int16_t, int64_t, uint8_t, uint16_t, uint64_t
from libc.string cimport memmove

cdef enum:
    FEWEST_LAYOUT_ROWS = 16  # that repay a layout's set-up
    # For the rows of one size. They bound the time spent on rows that share no layout.
    MOST_LAYOUTS = 24
    MOST_VAIN_LAYOUTS = 3
    PITCH_PADDING = 40  # words, so that a lane's words do not compete for one set of the cache


@cython.final
@cython.no_gc
cdef class FieldWorker(SlotWorker):
    cdef Layout layout
    cdef Scratch lane_room
    # For each lane:
    cdef int lane_rows[BLOCK_ROWS]
    cdef uint64_t* words    # numerals; word k is at k * pitch + lane
    cdef uint64_t* misfits  # not zero if the row is invalid, or has another layout
    cdef uint64_t* sums
    cdef uint64_t* parts    # the number in one piece
    cdef uint64_t* numbers  # the rank
    cdef int64_t pitch

    def __cinit__(self, *_):
        open_scratch(&self.lane_room)

    def __dealloc__(self):
        close_scratch(&self.lane_room)

    cdef int crypt_layouts(self, int count) except -1 nogil:
        cdef int rest, stop, first = 0, left = 0
        cdef int64_t size
        while first < count:
            size = self.values.sizes[self.rows[first]]
            stop = count if self.values.is_even else first
            while stop < count and self.values.sizes[self.rows[stop]] == size:
                stop += 1
            rest = self.crypt_size(self.rows + first, stop - first) if 0 < size <= LAYOUT_SIZE else stop - first
            memmove(self.rows + left, self.rows + first, rest * sizeof(int))
            first, left = stop, left + rest
        return left

    cdef int crypt_size(self, int* rows, int count) except -1 nogil:
        """Tries the layout of one row after another. Leaves in `rows` those that it did not take, and counts them."""
        cdef int _, left, passed = 0, in_vain = 0
        for _ in range(MOST_LAYOUTS):
            if count - passed < FEWEST_LAYOUT_ROWS or in_vain == MOST_VAIN_LAYOUTS:
                break
            if self.take_layout(rows[passed]):
                left = passed + self.crypt_layout(rows + passed, count - passed)
                in_vain += count - left < FEWEST_LAYOUT_ROWS // 2
                count = left
            else:
                passed += 1
        return count

    cdef bint take_layout(self, int row) except -1 nogil:
        cdef int size = <int>self.values.sizes[row]
        cdef uint8_t* room = <uint8_t*>reserve(&self.part_room, form_room(size, 0))
        cdef Form form
        if not take_apart(self.ranker, &form, self.values.data[row], size, NULL, 0, room):
            return False
        return set_layout(&self.layout, <FieldRanker>self.ranker, &form)

    cdef int crypt_layout(self, int* rows, int count) except -1 nogil:
        """Leaves in `rows` those that do not fit, and counts them."""
        cdef Layout* layout = &self.layout
        cdef const int* own_rows = rows
        cdef Walks walks
        self.open_lanes(count)
        self.load(rows, count)
        walks.count, walks.bits, walks.numbers = count, layout.bits, self.numbers
        walks.largest, walks.largest_per_lane = &layout.largest[0], False
        if self.rank(count):
            walks.count, own_rows = self.drop_misfits(rows, count), self.lane_rows
        if walks.count:
            self.open_macs(&walks.bases, walks.count if layout.move_count or self.task.tweak_per_row else 1)
            self.mac_tweaks_of_lanes(&walks.bases, self.tweaks_of(own_rows, walks.count))
            self.memo.permute(self.aes, &self.space, &walks, self.task.decrypt)
            self.unrank(walks.count)
            self.store(own_rows, walks.count)
        return count - walks.count

    cdef int open_lanes(self, int count) except -1 nogil:
        cdef int64_t pitch = whole_groups(count) + PITCH_PADDING
        cdef int arrays = self.layout.word_count + 3 + limbs_of(self.layout.bits)
        self.pitch, self.words = pitch, <uint64_t*>reserve(&self.lane_room, arrays * pitch * sizeof(uint64_t))
        self.misfits = self.words + self.layout.word_count * pitch
        self.sums, self.parts, self.numbers = self.misfits + pitch, self.misfits + 2 * pitch, self.misfits + 3 * pitch
        return 0

    cdef void load(self, const int* rows, int count) noexcept nogil:
        """The lanes that pad the last group repeat the first."""
        cdef const uint8_t** data = self.values.data
        cdef uint64_t* words
        cdef int k, lane, size = self.layout.size
        for k in range(self.layout.word_count):
            words = self.words + k * self.pitch
            for lane in range(count):
                words[lane] = load_word(data[rows[lane]], size, k)
            for lane in range(count, whole_groups(count)):
                words[lane] = words[0]

    cdef void store(self, const int* rows, int count) noexcept nogil:
        cdef uint8_t** places = self.places
        cdef const uint64_t* words
        cdef uint64_t firsts
        cdef int k, lane, size = self.layout.size
        for k in range(self.layout.word_count - 1, -1, -1):
            words, firsts = self.words + k * self.pitch, self.layout.words[k].firsts
            for lane in range(count):
                store_word(places[rows[lane]], size, k, words[lane] + firsts)

    cdef inline void join(self, const LayoutPiece* piece, uint64_t* numbers, int count) noexcept nogil:
        self.aes.kernel.join(&piece.lanes, self.words + piece.at // 8 * self.pitch, self.pitch, numbers, count)

    cdef inline void split(self, const LayoutPiece* piece, const uint64_t* numbers, int count) noexcept nogil:
        self.aes.kernel.split(&piece.lanes, numbers, self.words + piece.at // 8 * self.pitch, self.pitch, count)

    cdef inline void weigh(self, int count) noexcept nogil:
        cdef Layout* layout = &self.layout
        self.aes.kernel.weigh(
            layout.words, layout.word_count, self.words, self.pitch, layout.modulus, layout.magic, self.sums, count
        )

    cdef bint rank(self, int count) noexcept nogil:
        """Says whether there is a misfit."""
        cdef Layout* layout = &self.layout
        cdef uint64_t* misfits = self.misfits
        cdef uint64_t* numbers = self.numbers
        cdef uint64_t* parts
        cdef const uint64_t* sums = self.sums
        cdef const LayoutPiece* piece
        cdef uint64_t size, wrong
        cdef int k, lane, limbs = limbs_of(layout.bits)
        cdef uint64_t any_wrong = self.aes.kernel.match(
            layout.words, layout.word_count, self.words, self.pitch, misfits, count
        )
        if layout.modulus:
            parts = self.parts
            self.weigh(count)
            self.join(&layout.solved, parts, count)
            for lane in range(count):
                wrong = parts[lane] ^ layout.solutions[sums[lane]]
                misfits[lane] |= wrong
                any_wrong |= wrong
        if limbs > 1:
            clear_limbs(numbers, count * limbs)
        for k in range(layout.piece_count):
            piece, parts = &layout.pieces[k], numbers if k == 0 and limbs == 1 else self.parts
            size = piece.size.value
            self.join(piece, parts, count)
            if piece.field != NULL:
                any_wrong |= numbers_to_numerals(piece.field, parts, misfits, count)
            if limbs > 1:
                for lane in range(count):
                    multiply_limbs(numbers + lane * limbs, piece.limbs, size, parts[lane])
            elif k:
                for lane in range(count):
                    numbers[lane] = numbers[lane] * size + parts[lane]
        return any_wrong != 0

    cdef void unrank(self, int count) noexcept nogil:
        cdef Layout* layout = &self.layout
        cdef uint64_t* numbers = self.numbers
        cdef uint64_t* parts
        cdef const LayoutPiece* piece
        cdef const uint16_t* table
        cdef int k, lane, limbs = limbs_of(layout.bits)
        for k in range(layout.piece_count - 1, -1, -1):
            piece, parts = &layout.pieces[k], numbers if k == 0 and limbs == 1 else self.parts
            if piece.limbs > 1:
                for lane in range(count):
                    divide_out_chunks(&piece.size, numbers + lane * limbs, piece.limbs, parts + lane, 1)
            elif parts != numbers:
                divide_lanes(piece.size.value, piece.size.reciprocal, numbers, limbs, parts, count)
            if piece.field != NULL:
                table = piece.field.numbers
                for lane in range(count):
                    parts[lane] = table[parts[lane]]
            self.split(piece, parts, count)
        if layout.modulus:
            self.weigh(count)
            parts = self.sums
            for lane in range(count):
                parts[lane] = layout.solutions[parts[lane]]
            self.split(&layout.solved, parts, count)

    cdef int drop_misfits(self, int* rows, int count) noexcept nogil:
        """Moves the lanes that fit to the front, and counts them. `rows` is left with the others."""
        cdef int* lanes = <int*>self.sums
        cdef uint64_t* words
        cdef int k, lane, row, left = 0, fitting = 0, limbs = limbs_of(self.layout.bits)
        for lane in range(count):
            row = rows[lane]
            rows[left], self.lane_rows[fitting], lanes[fitting] = row, row, lane
            left += self.misfits[lane] != 0
            fitting += self.misfits[lane] == 0
        for k in range(self.layout.word_count):
            words = self.words + k * self.pitch
            for lane in range(fitting):
                words[lane] = words[lanes[lane]]
        for k in range(limbs):
            for lane in range(fitting):
                self.numbers[lane * limbs + k] = self.numbers[lanes[lane] * limbs + k]
        return fitting

    cdef void mac_tweaks_of_lanes(self, Macs* bases, Tweaks tweaks) noexcept nogil:
        cdef Layout* layout = &self.layout
        cdef const Move* move = &layout.moves[0]
        cdef const Move* end = move + layout.move_count
        cdef uint64_t* kept = self.parts
        cdef uint64_t* state
        cdef uint64_t constant
        cdef int k, lane, count = bases.count
        start_ff1_macs(self.aes, bases, 2, ff1_length(layout.bits), layout.prefix_size, &tweaks)
        for k in range((layout.prefix_size + 7) // 8):
            state, constant = bases.lo if k % 2 else bases.hi, fpe_load64(layout.prefix + 8 * k)
            if move < end and move.target == k:
                clear_limbs(kept, count)
                while move < end and move.target == k:
                    move_numerals(move[0], self.words + move.source * self.pitch, kept, count)
                    move += 1
                for lane in range(count):
                    state[lane] ^= fpe_swap64(constant + kept[lane])
            else:
                xor_words(state, fpe_swap64(constant), count)
            if k % 2 and 8 * (k + 1) <= layout.prefix_size:
                encrypt_blocks(self.aes, bases.hi, bases.lo, count)
        absorb_messages(self.aes, bases, &tweaks, layout.prefix_size % 16, ff1_reach(layout.bits))


cdef inline void move_numerals(Move move, const uint64_t* words, uint64_t* kept, int count) noexcept nogil:
    cdef int lane
    for lane in range(count):
        kept[lane] |= (words[lane] & move.mask) << move.left >> move.right


cdef inline uint64_t numbers_to_numerals(
    const Field* field, uint64_t* numbers, uint64_t* misfits, int count
) noexcept nogil:
    """Says whether any is not among the field's."""
    cdef const int16_t* numerals = field.numerals
    cdef uint64_t any_wrong = 0
    cdef int lane
    for lane in range(count):
        numbers[lane] = <int64_t>numerals[numbers[lane]]
        misfits[lane] |= numbers[lane] >> 63
        any_wrong |= numbers[lane] >> 63
    return any_wrong
