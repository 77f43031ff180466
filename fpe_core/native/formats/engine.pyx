# A format under one key: rank, encrypt_int, unrank, for one value or a block of them.

cimport cython
from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.string cimport memcpy

from fpe_core.block_ciphers import AES
from fpe_core.formats.ranges import Range, RangeOfItems

cdef enum:
    GROUP_BYTES = 1 << 19  # of working memory for the rows that are encrypted together, unless one needs more
    SHAPE_SIZE_BYTES = 4

_RANKERS = {
    "card": CardRanker,
    "ssn": SsnRanker,
    "iban": IbanRanker,
    "digits": DigitsRanker,
    "mask": MaskRanker,
    "text": TextRanker,
    "email": EmailRanker,
    "integer": CellRanker,
    "date": CellRanker,
}


cdef inline int64_t room_for(Ranker ranker, int64_t size, int64_t tweak_size) noexcept nogil:
    """For two numbers, the slots and FF1's tweak; in whole words."""
    cdef int64_t tweak_room = MEMO_KEY_ROOM + SHAPE_SIZE_BYTES + size + tweak_size
    return (2 * ranker.limbs(size) * sizeof(uint64_t) + size * sizeof(Slot) + tweak_room + 7) & -8


cdef inline bint take_apart(
    Ranker ranker, uint8_t* token, int size, const uint8_t* tweak, int64_t tweak_size,
    uint8_t* room, Form* form, Walk* walk,
) noexcept nogil:
    """Says whether the value, which lies in its token's place, is valid."""
    cdef int64_t k, limbs = ranker.limbs(size)
    walk.number = <uint64_t*>room
    for k in range(2 * limbs):
        walk.number[k] = 0
    walk.largest = walk.number + limbs
    form.token, form.size, form.slots, form.slot_count = token, size, <Slot*>(walk.number + 2 * limbs), 0
    walk.tweak = <uint8_t*>(form.slots + size) + MEMO_KEY_ROOM
    form.shape, form.shape_size = walk.tweak + SHAPE_SIZE_BYTES, 0
    if not ranker.rank(form, walk, walk.number + limbs):
        return False
    fpe_store_part(walk.tweak, fpe_swap32(form.shape_size), SHAPE_SIZE_BYTES)
    if tweak_size:
        copy_token(form.shape + form.shape_size, tweak, tweak_size)
    walk.tweak_size = SHAPE_SIZE_BYTES + form.shape_size + tweak_size
    return True


@cython.final
@cython.no_gc
cdef class FormatWorker(Worker):
    cdef Ranker ranker
    cdef const Aes* aes
    cdef Memo memo
    cdef Scratch room
    cdef Divisor divisor
    cdef Form forms[BLOCK_ROWS]
    cdef Walk walks[BLOCK_ROWS]

    def __cinit__(self):
        open_scratch(&self.room)
        self.memo = Memo()

    def __dealloc__(self):
        close_scratch(&self.room)

    cdef int make_tokens(self, int count, Tokens* tokens) except -1 nogil:
        """A token has its value's size, so it starts as a copy."""
        cdef int row = 0
        cdef int64_t total = 0
        for row in range(count):
            self.sizes[row] = self.values.sizes[row]
            if self.sizes[row] == NULL_CELL:
                tokens.nulls += 1
            elif self.is_faulty(row):
                return FAULT
            else:
                total += self.sizes[row]
        cdef uint8_t* place = <uint8_t*>reserve(&self.output, total)
        tokens.data, tokens.total = place, total
        if has_one_size(&self.values, count):
            tokens.common_size = self.sizes[0]
        for row in range(count):
            self.places[row] = place
            if self.sizes[row] > 0:
                copy_token(place, self.values.data[row], self.sizes[row])
                place += self.sizes[row]
        row = 0
        while row < count:
            if self.crypt_group(&row, count) == FAULT:
                return FAULT
        return DONE

    cdef int crypt_group(self, int* next_row, int stop) except -1 nogil:
        """Takes as many rows as fit the working memory."""
        cdef const uint8_t* tweak = self.task.tweak
        cdef int64_t size, needed, used = 0, tweak_size = self.task.tweak_size
        cdef int i, row, count = 0
        for row in range(next_row[0], stop):
            size = self.sizes[row]
            if 0 <= size <= max_text_size:
                if self.task.tweak_per_row:
                    tweak, tweak_size = self.tweaks.data[row], self.tweaks.sizes[row]
                needed = room_for(self.ranker, size, tweak_size)
                if not used:
                    reserve(&self.room, max(needed, min(needed * (stop - row), <int64_t>GROUP_BYTES)))
                elif used + needed > <int64_t>self.room.capacity:
                    break
                self.room.used = max(self.room.used, <size_t>(used + needed))
                if take_apart(
                    self.ranker, self.places[row], <int>size, tweak, tweak_size,
                    self.room.data + used, &self.forms[count], &self.walks[count],
                ):
                    count += 1
                elif self.reject(row) == FAULT:
                    return FAULT
                used += needed
            elif size != NULL_CELL and self.reject(row) == FAULT:
                return FAULT
            next_row[0] = row + 1
        crypt_integers(self.aes, &self.space, self.walks, count, self.task.decrypt, self.memo)
        for i in range(count):
            self.ranker.unrank(&self.forms[i], &self.walks[i], &self.divisor)
        count_work(&self.space.watch, used)
        return DONE


@cython.final
cdef class FormatEngine(Engine):
    cdef Ranker ranker

    cdef int set_up(self, const fpe_kernel* kernel, bytes key, format, bytes tweak) except -1:
        set_key(&self.key, kernel, AES, key)
        self.set_domain(format, tweak)
        self.ranker = _RANKERS[format.name](format)
        self.takes_bytes, self.makes_ascii, self.growth = True, True, 1
        self.converts_objects = isinstance(format, Range)
        return 0

    cdef Worker new_worker(self, request):
        cdef FormatWorker worker = FormatWorker()
        worker.aes = &self.key.aes
        worker.ranker = ItemRanker(request.parser) if isinstance(request.parser, RangeOfItems) else self.ranker
        return worker

    def crypt(self, value, tweak, bint decrypt, /):
        cdef bytes checked = checked_tweak(self, tweak)
        if self.converts_objects:
            ranked = self.domain.parse(value)
            rank = crypt_integer(&self.key.aes, ranked.rank, ranked.size, ranked.tweak_with(checked), decrypt)
            return ranked.unrank(rank)
        token = None
        if isinstance(value, bytes):
            token = self.crypt_text(bytes_data(value), 0, bytes_size(value), checked, decrypt)
        elif isinstance(value, str):
            str_ready(value)
            token = self.crypt_text(str_data(value), str_width(value), str_length(value), checked, decrypt)
        if token is None:
            explain_value(self, value)
        return token

    cdef object crypt_text(self, const void* text, int width, int64_t size, bytes tweak, bint decrypt):
        """Takes code points of that width, or for zero bytes. Gives the same kind, or None if it is invalid."""
        if size > max_text_size:
            return None
        cdef Workspace space
        cdef Scratch output, room
        cdef Divisor divisor
        cdef Form form
        cdef Walk walk
        cdef uint8_t* token
        divisor.value = 0
        open_workspace(&space)
        open_scratch(&output)
        open_scratch(&room)
        try:
            token = <uint8_t*>reserve(&output, 4 * size)
            if width:
                size = code_points_to_utf8(text, width, size, token)
            else:
                memcpy(token, text, size)
            if size > max_text_size:
                return None
            reserve(&room, room_for(self.ranker, size, len(tweak)))
            if not take_apart(self.ranker, token, <int>size, tweak, len(tweak), room.data, &form, &walk):
                return None
            if walk.tweak_size < LONG_CALL:
                crypt_integers(&self.key.aes, &space, &walk, 1, decrypt, None)
            else:
                with nogil:
                    crypt_integers(&self.key.aes, &space, &walk, 1, decrypt, None)
            self.ranker.unrank(&form, &walk, &divisor)
            if width:
                return PyUnicode_DecodeUTF8(<const char*>token, size, NULL)
            return PyBytes_FromStringAndSize(<const char*>token, size)
        finally:
            close_scratch(&room)
            close_scratch(&output)
            close_workspace(&space)
