# A text format's worker: ranks a block's rows one by one, and permutes those of each width together.

cimport cython
from libc.stdint cimport int64_t, uint8_t, uint64_t

cdef enum:
    GROUP_BYTES = 1 << 18  # of working memory for the rows that are encrypted together, unless one needs more
    GROUP_ROWS = 1024


@cython.no_gc
cdef class SlotWorker(FormatWorker):
    cdef Ranker ranker
    cdef Scratch form_room, part_room
    cdef Divisor divisor
    cdef Form* forms
    cdef int form_rows[GROUP_ROWS]

    def __cinit__(self, engine, Ranker ranker not None):
        self.ranker = ranker
        open_scratch(&self.form_room)
        open_scratch(&self.part_room)

    def __dealloc__(self):
        close_scratch(&self.form_room)
        close_scratch(&self.part_room)

    cdef int make_tokens(self, int count, Tokens* tokens) except -1 nogil:
        cdef int done = 0
        if self.place_tokens(count, tokens) == FAULT:
            return FAULT
        # In order of size, so that the loops over a value's bytes end where the CPU expects.
        count = self.crypt_layouts(sort_by_key(self.values.sizes, count, self.rows))
        while done < count:
            if self.crypt_group(&done, count) == FAULT:
                return FAULT
        return DONE

    cdef int crypt_layouts(self, int count) except -1 nogil:
        """Takes out of `rows` those that it can encrypt in a quicker way. Returns how many are left."""
        return count

    @cython.final
    cdef int crypt_group(self, int* done, int stop) except -1 nogil:
        """Takes as many rows as fit the working memory."""
        cdef const uint8_t* tweak = self.task.tweak
        cdef int64_t size, needed, used = 0, tweak_size = self.task.tweak_size
        cdef int i, row, count = 0
        cdef Form* form
        stop = min(stop, done[0] + GROUP_ROWS)
        self.forms = <Form*>reserve(&self.form_room, (stop - done[0]) * sizeof(Form))
        for i in range(done[0], stop):
            row, form = self.rows[i], self.forms + count
            size = self.values.sizes[row]
            if self.task.tweak_per_row:
                tweak, tweak_size = self.tweaks.data[row], self.tweaks.sizes[row]
            needed = form_room(min(size, max_text_size), tweak_size)
            if not used:
                reserve(&self.part_room, max(needed, min(needed * (stop - i), <int64_t>GROUP_BYTES)))
            elif used + needed > <int64_t>self.part_room.used:
                break
            done[0] = i + 1
            if size <= max_text_size and take_apart(
                self.ranker, form, self.values.data[row], <int>size, tweak, tweak_size, self.part_room.data + used
            ):
                form.token, self.form_rows[count], used = self.places[row], row, form.end - self.part_room.data
                count += 1
            elif self.reject(row) == FAULT:
                return FAULT
        if count:
            self.permute_forms(count)
        for i in range(count):
            self.ranker.unrank(self.forms + i, &self.divisor)
            self.set_size(self.form_rows[i], self.forms[i].size)
        count_work(&self.space.watch, used)
        return DONE

    @cython.final
    cdef int permute_forms(self, int count) except -1 nogil:
        cdef int64_t widths[GROUP_ROWS]
        cdef int order[GROUP_ROWS]
        cdef int i, first = 0
        cdef Macs bases
        for i in range(count):
            widths[i] = self.forms[i].bits
        sort_by_key(widths, count, order)
        self.open_macs(&bases, count)
        self.mac_tweaks(&bases, order)
        for i in range(1, count + 1):
            if i == count or widths[order[i]] != widths[order[first]]:
                self.permute_width(order + first, Macs(bases.hi + first, bases.lo + first, i - first))
                first = i
        return 0

    @cython.final
    cdef void mac_tweaks(self, Macs* bases, const int* order) noexcept nogil:
        """Each tweak's padding stands for the rest of its last block, whose place depends on its width."""
        cdef Tweaks tweaks = Tweaks(&self.lane_tweaks.data[0], &self.lane_tweaks.sizes[0], True)
        cdef const Form* form
        cdef fpe_block p
        cdef int lane
        for lane in range(bases.count):
            form = self.forms + order[lane]
            p = block_p(2, ff1_length(form.bits), form.tweak_size)
            bases.hi[lane], bases.lo[lane] = p.hi, p.lo
            self.lane_tweaks.data[lane] = form.shape - SHAPE_SIZE_BYTES
            self.lane_tweaks.sizes[lane] = (form.tweak_size + ff1_reach(form.bits) | 15) + 1
        encrypt_blocks(self.aes, bases.hi, bases.lo, bases.count)
        absorb_messages(self.aes, bases, &tweaks, 0, -1)

    @cython.final
    cdef int permute_width(self, const int* order, Macs bases) except -1 nogil:
        cdef int k, lane, count = bases.count, bits = self.forms[order[0]].bits, limbs = limbs_of(bits)
        cdef uint64_t* numbers = <uint64_t*>reserve(&self.number_room, 2 * count * limbs * sizeof(uint64_t))
        cdef uint64_t* largest = numbers + count * limbs
        cdef Walks walks = Walks(count, bits, numbers, largest, True, bases)
        for k in range(limbs):
            for lane in range(count):
                numbers[lane * limbs + k] = self.forms[order[lane]].number[k]
                largest[lane * limbs + k] = self.forms[order[lane]].largest[k]
        self.memo.permute(self.aes, &self.space, &walks, self.task.decrypt)
        for k in range(limbs):
            for lane in range(count):
                self.forms[order[lane]].number[k] = numbers[lane * limbs + k]
        return 0
