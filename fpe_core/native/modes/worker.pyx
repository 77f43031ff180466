# A cipher's worker: sorts a block's rows by length, and runs each length in tiles.

cimport cython
from libc.stdint cimport int64_t, uint8_t, uint16_t, uintptr_t
from libc.string cimport memcpy, memset

cdef enum:
    ROW_BYTES = 16  # the longest value that the kernel parses whole
    TILE_NUMERALS = 1 << 14  # of values that stay numerals, unless one has more

# The entries from `first` to `stop` of these arrays are rows of one length.
cdef struct Run:
    int length, first, stop
    Cells* values
    Cells* tweaks
    uint8_t** places
    const int* rows  # in the block; NULL if entry and row are the same


@cython.final
@cython.no_gc
cdef class CipherWorker(Worker):
    cdef const Cipher* cipher
    cdef const Key* key
    cdef int64_t lengths[BLOCK_ROWS]  # negative for a row that is not to be encrypted
    cdef int64_t offsets[BLOCK_ROWS]
    cdef int order[BLOCK_ROWS]
    cdef Cells sorted_values, sorted_tweaks
    cdef uint8_t* sorted_places[BLOCK_ROWS]

    cdef bint crypt_packed(self, int count, Tokens* tokens) except -1 nogil:
        """Goes from the column's memory to the result's, with no list of rows, unless a symbol is bad."""
        cdef const Cipher* cipher = self.cipher
        cdef const fpe_kernel* kernel = cipher.symbols.kernel
        cdef int64_t size = self.values.sizes[0]
        if kernel == NULL or size > min(<int>ROW_BYTES, cipher.max_halved) or not self.is_uniform(count):
            return False
        cdef uint8_t orders[2][ROW_BYTES]
        cdef uint8_t* text = <uint8_t*>self.values.data[0]
        cdef uint8_t* places = self.place_packed(count, tokens)
        cdef uint8_t* padded = <uint8_t*>reserve(&self.space.numerals, (TILE_LANES + 1) * ROW_BYTES)
        cdef Run run = Run(<int>size, 0, count, &self.values, &self.tweaks, NULL, NULL)
        cdef int first = 0
        cdef bint overruns
        cdef Split split
        cdef Tile tile
        self.open_run(&run, &split, &tile)
        set_row_orders(&split, orders[0], orders[1])
        while first < count:
            self.start_tile(&run, &split, &tile, first)
            tile.ahead, tile.ahead_of_tokens = <uintptr_t>text + tile.count * size, <uintptr_t>places
            overruns = (whole_groups(tile.count) - 1) * size + ROW_BYTES > (count - first) * size
            if overruns:
                memcpy(padded, text, tile.count * size)
                memset(padded + tile.count * size, text[0], (TILE_LANES + 1) * ROW_BYTES - tile.count * size)
            if kernel.parse_rows(
                &cipher.symbols.lanes, orders[0], padded if overruns else text, size, tile.halves, tile.count
            ):
                return False
            cipher.mode.run_tile(self.key, &tile, &split, self.task.decrypt)
            kernel.print_rows(
                &cipher.symbols.lanes, orders[1], padded if overruns else places, size, tile.halves, tile.count
            )
            if overruns:
                memcpy(places, padded, tile.count * size)
            first, text, places = first + tile.count, text + tile.count * size, places + tile.count * size
        return True

    cdef int make_tokens(self, int count, Tokens* tokens) except -1 nogil:
        return self.crypt_uniform(count, tokens) if self.is_uniform(count) else self.crypt_mixed(count, tokens)

    cdef inline bint is_uniform(self, int count) noexcept nogil:
        cdef const Cipher* cipher = self.cipher
        cdef bint fits = cipher.alphabet.is_ascii and cipher.min_length <= self.values.sizes[0] <= cipher.max_length
        return fits and self.is_even(count)

    cdef int crypt_uniform(self, int count, Tokens* tokens) except -1 nogil:
        cdef Run run = Run(<int>self.values.sizes[0], 0, count, &self.values, &self.tweaks, &self.places[0], NULL)
        self.place_evenly(count, tokens)
        return self.crypt_run(&run)

    cdef int crypt_mixed(self, int count, Tokens* tokens) except -1 nogil:
        cdef int status = self.place_rows(count, tokens)
        cdef int sorted_count = self.sort_rows(count) if status == DONE else 0
        cdef Run run
        run.values, run.tweaks = &self.sorted_values, &self.sorted_tweaks
        run.places, run.rows, run.stop = &self.sorted_places[0], &self.order[0], 0
        while run.stop < sorted_count and status == DONE:
            run.first, run.length = run.stop, <int>self.lengths[self.order[run.stop]]
            while run.stop < sorted_count and self.lengths[self.order[run.stop]] == run.length:
                run.stop += 1
            status = self.crypt_run(&run)
        return status

    cdef int place_rows(self, int count, Tokens* tokens) except -1 nogil:
        """Finds each row's length, and gives it room for its widest token, or for itself if it may be kept."""
        cdef const Cipher* cipher = self.cipher
        cdef bint is_ascii = cipher.alphabet.is_ascii
        cdef int64_t size, length, room, total = 0
        cdef int row
        for row in range(count):
            size = self.values.sizes[row]
            self.lengths[row], self.sizes[row] = -1, NULL_CELL
            self.offsets[row] = total
            if size == NULL_CELL:
                tokens.nulls += 1
                continue
            if self.is_faulty(row):
                return FAULT
            prefetch(<uintptr_t>self.values.data[row])  # they will be read out of order
            length = size
            if not is_ascii and size <= 4 * cipher.max_length:
                length = count_code_points(self.values.data[row], size)
            room = 0
            if cipher.min_length <= length <= cipher.max_length:
                room = length * cipher.alphabet.widest
                self.lengths[row], self.sizes[row] = length, room
            elif self.reject(row) == FAULT:
                return FAULT
            if self.task.policy == KEEP and size > room:
                room, self.needs_packing = size, True
            total += room
        tokens.data, tokens.total = <uint8_t*>reserve(&self.output, total), total
        for row in range(count):
            self.places[row] = self.output.data + self.offsets[row]
        return DONE

    cdef int sort_rows(self, int count) noexcept nogil:
        """Lists the rows to be encrypted by their lengths, and counts them."""
        cdef int row, at
        count = sort_by_key(self.lengths, count, self.order)
        for at in range(count):
            row = self.order[at]
            self.sorted_places[at] = self.places[row]
            self.sorted_values.data[at], self.sorted_values.sizes[at] = self.values.data[row], self.values.sizes[row]
            if self.task.tweak_per_row:
                self.sorted_tweaks.data[at] = self.tweaks.data[row]
                self.sorted_tweaks.sizes[at] = self.tweaks.sizes[row]
        return count

    cdef int open_run(self, const Run* run, Split* split, Tile* tile) except -1 nogil:
        self.cipher.mode.split(split, self.cipher, self.key, run.length, True, &self.space.moduli)
        open_tile(tile, split, min(run.stop - run.first, split.most_lanes), &self.space)
        if run.rows == NULL:  # a tenth of a tile's text
            tile.lines_a_round = tile.count * run.length // (10 * CACHE_LINE) + 1
        return count_work(&self.space.watch, self.task.tweak_size)

    cdef inline int start_tile(self, const Run* run, const Split* split, Tile* tile, int first) except -1 nogil:
        cdef Tweaks tweaks
        tile.count = min(run.stop - first, split.most_lanes)
        if self.task.tweak_per_row or first == run.first:
            tweaks = tweaks_in(self.task, run.tweaks, first)
            self.cipher.mode.set_tweaks(self.cipher, self.key, tile, split, &tweaks)
        return count_work(&self.space.watch, tile.count * run.length)

    cdef int crypt_run(self, const Run* run) except -1 nogil:
        cdef const Mode* mode = self.cipher.mode
        if mode.run_text != NULL and self.cipher.symbols.kernel != NULL and self.key.kind == AES_KEY:
            if run.stop - run.first >= FPE_LANE_GROUP:
                return self.crypt_text(run)
        if run.length > self.cipher.max_halved:
            return self.crypt_numerals(run)
        cdef uint16_t* numerals = <uint16_t*>reserve(&self.space.numerals, run.length * sizeof(uint16_t))
        cdef Split split
        cdef Tile tile
        cdef int first = run.first
        self.open_run(run, &split, &tile)
        while first < run.stop:
            self.start_tile(run, &split, &tile, first)
            tile.ahead = <uintptr_t>run.values.data[first + tile.count - 1]
            tile.ahead_of_tokens = <uintptr_t>run.places[first]
            if self.load(&tile, &split, run, first, numerals) == FAULT:
                return FAULT
            mode.run_tile(self.key, &tile, &split, self.task.decrypt)
            self.store(&tile, &split, run, first, numerals)
            first += tile.count
        return DONE

    cdef int crypt_text(self, const Run* run) except -1 nogil:
        cdef const Cipher* cipher = self.cipher
        cdef uint16_t* numerals = <uint16_t*>reserve(&self.space.numerals, run.length * sizeof(uint16_t))
        cdef int at, count, first = run.first
        cdef Tweaks tweaks
        while first < run.stop:
            count, tweaks = min(run.stop - first, <int>TILE_LANES), tweaks_in(self.task, run.tweaks, first)
            if cipher.mode.run_text(
                cipher, &self.key.aes, &self.space,
                &run.values.data[first], run.places + first, run.length, count, &tweaks, self.task.decrypt,
            ):
                for at in range(first, first + count):
                    if self.parse(run, at, numerals) == FAULT:
                        return FAULT
            count_work(&self.space.watch, count * run.length)
            first += count
        return DONE

    cdef int crypt_numerals(self, const Run* run) except -1 nogil:
        """For values that are not one pair of halves."""
        cdef const Cipher* cipher = self.cipher
        cdef int lane, count, first = run.first, n = run.length
        cdef int most = max(1, min(<int>TILE_LANES, TILE_NUMERALS // n))
        cdef uint16_t* numerals = <uint16_t*>reserve(&self.space.numerals, most * n * sizeof(uint16_t))
        cdef Tweaks tweaks
        while first < run.stop:
            count, tweaks = min(run.stop - first, most), tweaks_in(self.task, run.tweaks, first)
            for lane in range(count):
                if self.parse(run, first + lane, numerals + lane * n) == FAULT:
                    return FAULT
            cipher.mode.run_numerals(cipher, self.key, &self.space, numerals, n, count, &tweaks, self.task.decrypt)
            for lane in range(count):
                self.spell(run, first + lane, numerals + lane * n)
            first += count
        return DONE

    cdef inline int load(
        self, Tile* tile, const Split* split, const Run* run, int first, uint16_t* numerals
    ) except -1 nogil:
        cdef const Cipher* cipher = self.cipher
        cdef bint by_groups = cipher.symbols.kernel != NULL and not split.is_long
        cdef int lane
        if by_groups and not load_symbols(tile, split, &cipher.symbols, &run.values.data[first]):
            return DONE
        for lane in range(tile.count):
            if self.parse(run, first + lane, numerals) == FAULT:
                return FAULT
            load_numerals(tile, split, &cipher.radix, lane, numerals)
        return DONE

    cdef inline int store(
        self, Tile* tile, const Split* split, const Run* run, int first, uint16_t* numerals
    ) except -1 nogil:
        cdef const Cipher* cipher = self.cipher
        cdef int lane
        if cipher.symbols.kernel != NULL and not split.is_long:
            store_symbols(tile, split, &cipher.symbols, run.places + first)
            return DONE
        for lane in range(tile.count):
            store_numerals(tile, split, &cipher.radix, lane, numerals)
            self.spell(run, first + lane, numerals)
        return DONE

    cdef inline int parse(self, const Run* run, int at, uint16_t* numerals) noexcept nogil:
        """An invalid row still runs, on numerals that are in range; `pack` drops its token."""
        if utf8_to_numerals(&self.cipher.alphabet, run.values.data[at], run.values.sizes[at], run.length, numerals):
            return DONE
        memset(numerals, 0, run.length * sizeof(uint16_t))
        return self.reject(run.rows[at] if run.rows else at)

    cdef inline void spell(self, const Run* run, int at, const uint16_t* numerals) noexcept nogil:
        cdef int row = run.rows[at] if run.rows else at
        cdef int64_t size = numerals_to_utf8(&self.cipher.alphabet, numerals, run.length, run.places[at])
        if self.sizes[row] != INVALID_CELL:
            self.set_size(row, size)
