# A plan under one key: its workers, and its path for a single value.

cimport cython
from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free

from fpe_core.block_ciphers import AES
from fpe_core.plans.codecs import ItemCodec

# By a plan's `ranker`: the ranker, and its worker on a kernel that has lanes.
SLOT_RANKERS = {
    "fields": (FieldRanker, FieldWorker),
    "text": (TextRanker, AsciiWorker),
    "email": (EmailRanker, AsciiWorker),
}


cdef Engine open_format(const fpe_kernel* kernel, bytes key, plan, bytes tweak):
    cdef FormatEngine engine = RangeEngine() if plan.ranker == "range" else SlotEngine()
    set_key(&engine.key, kernel, AES, key)
    engine.set_domain(plan, tweak)
    engine.takes_bytes, engine.makes_ascii, engine.growth = True, True, 1
    engine.compile(plan)
    return engine


cdef class FormatEngine(Engine):
    cdef int compile(self, plan) except -1:
        raise NotImplementedError()


@cython.final
cdef class SlotEngine(FormatEngine):
    cdef Ranker ranker
    cdef object worker_type
    cdef int64_t longest_token

    cdef int compile(self, plan) except -1:
        ranker_type, lane_worker_type = SLOT_RANKERS[plan.ranker]
        self.ranker, self.longest_token = ranker_type(plan), plan.longest_token
        self.worker_type = SlotWorker if self.key.aes.kernel.round == NULL else lane_worker_type
        return 0

    cdef Worker new_worker(self, request):
        return self.worker_type(self, self.ranker)

    def crypt(self, value, tweak, bint decrypt, /):
        cdef bytes checked = checked_tweak(self, tweak)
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
        cdef Scratch texts, room
        cdef Divisor divisor
        cdef Form form
        cdef int64_t most = 4 * size if width else size
        divisor.value = 0
        open_scratch(&texts)
        open_scratch(&room)
        try:
            reserve(&texts, most + max(most, self.longest_token))
            if width:
                size, text = code_points_to_utf8(text, width, size, texts.data), texts.data
            if size > max_text_size:
                return None
            reserve(&room, form_room(size, len(tweak)))
            if not take_apart(self.ranker, &form, <const uint8_t*>text, <int>size, tweak, len(tweak), room.data):
                return None
            permute_one(
                &self.key.aes, form.number, form.largest, form.bits,
                0, form.shape - SHAPE_SIZE_BYTES, form.tweak_size, decrypt,
            )
            form.token = texts.data + most
            self.ranker.unrank(&form, &divisor)
            if width:
                return PyUnicode_DecodeUTF8(<const char*>form.token, form.size, NULL)
            return PyBytes_FromStringAndSize(<const char*>form.token, form.size)
        finally:
            close_scratch(&room)
            close_scratch(&texts)


@cython.final
cdef class RangeEngine(FormatEngine):
    cdef ObjectRanker ranker
    cdef int bits
    cdef uint64_t* largest
    cdef RangeTable table  # None if the range is too large for one

    cdef int compile(self, plan) except -1:
        self.ranker, self.bits = ObjectRanker(plan), (plan.size - 1).bit_length()
        self.largest = <uint64_t*>allocate(self.ranker.limbs * sizeof(uint64_t))
        integer_to_limbs(plan.size - 1, self.largest, self.ranker.limbs)
        if self.bits <= REMEMBERED_BITS:
            self.table = RangeTable(self, plan.size)
        return 0

    def __dealloc__(self):
        free(self.largest)

    cdef Worker new_worker(self, request):
        if request.parser.longest_token:
            return spelling_worker_for(request.parser)(self, request)
        return (ItemWorker if isinstance(request.parser.codec, ItemCodec) else RangeWorker)(self, request)

    cdef Reader read_list(self, list items, request):
        if request.parser.longest_token:
            return Engine.read_list(self, items, request)
        return RankReader(items, self.ranker)

    cdef Writer write_list(self, request):
        if request.parser.longest_token:
            return Engine.write_list(self, request)
        return RankWriter(request.target.store, self.ranker)

    def crypt(self, value, tweak, bint decrypt, /):
        cdef bytes checked = checked_tweak(self, tweak)
        cdef const uint32_t* entries = NULL
        cdef uint64_t* rank
        cdef Scratch room
        open_scratch(&room)
        try:
            rank = <uint64_t*>reserve(&room, self.ranker.limbs * sizeof(uint64_t))
            if self.ranker.read(value, rank) != IS_RANKED:
                explain_value(self, value)
            if self.table is not None and checked == self.tweak:
                self.table.ask(CALL_COST, decrypt, &entries)
            if entries != NULL:
                rank[0] = entries[rank[0]]
            else:
                permute_one(
                    &self.key.aes, rank, self.largest, self.bits, SHAPE_SIZE_BYTES, checked, len(checked), decrypt
                )
            return self.ranker.write(rank, value)
        finally:
            close_scratch(&room)
