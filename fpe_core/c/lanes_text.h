/* Eight ASCII symbols to their number and back, in each lane. Part of lanes.h.
 *
 * The radix is at most 128, so a pair of numerals fits 14 bits and four fit 28. `bits` is the least
 * with divisor <= 2**bits.
 */

/* table[index] in each byte, or zero past the table. Every row is read, whatever the index. */
FPE_INLINE TARGET vec look_up(const uint8_t *table, int rows, vec index)
{
    vec found = v_look_up16(v_load_row(table), index);
    for (int row = 1; row < rows; row++) {
        index = v_sub8(index, v_splat8(16));
        found = v_or(found, v_look_up16(v_load_row(table + 16 * row), index));
    }
    return found;
}

/* `least` starts as ones, and takes the minimum with each numeral plus one. */
FPE_INLINE TARGET int any_missing(vec least)
{
    uint64_t seen[LANES], all = 0x0101010101010101;
    v_store(seen, least);
    for (int lane = 0; lane < LANES; lane++) all &= seen[lane];
    return all != 0x0101010101010101;
}

/* `rows` is the alphabet's numeral_rows. */
FPE_INLINE TARGET vec parse_words(const fpe_lane_alphabet *alphabet, int rows, vec words, vec *least)
{
    vec found = look_up(alphabet->numerals, rows, v_sub8(words, v_splat8(alphabet->lowest)));
    vec pairs = v_dot8(v_sub8_or_zero(found, v_splat8(1)), v_splat16(1 << 8 | alphabet->radix));
    vec fours = v_dot16(pairs, v_splat32(1 << 16 | alphabet->square));
    *least = v_min8(*least, found);
    return v_add64(v_multiply32(fours, v_splat64(alphabet->fourth)), v_right64(fours, 32));
}

static TARGET int parse_lanes(const fpe_lane_alphabet *shared, uint64_t *words, size_t lanes)
{
    const fpe_lane_alphabet alphabet = *shared; /* a store cannot change a copy, so it stays in registers */
    vec least = v_splat8(1);
    for (size_t lane = 0; lane < lanes; lane += LANES)
        v_store(words + lane, parse_words(&alphabet, alphabet.numeral_rows, v_load(words + lane), &least));
    return any_missing(least);
}

/* The even rows go in one vector and the odd rows in another, so that their halves come out in order. */
FPE_INLINE TARGET int parse_rows_of(const fpe_lane_alphabet *shared, int table_rows, const uint8_t *order,
                                    const uint8_t *rows, size_t size, uint64_t *a, uint64_t *b, size_t lanes)
{
    const fpe_lane_alphabet alphabet = *shared;
    const vec zero = v_splat8(alphabet.symbols[0]), places = v_load_row(order);
    const vec leading_zeros = v_xor(zero, v_shuffle(zero, places));
    vec least = v_splat8(1), numbers[2];
    for (size_t lane = 0; lane < lanes; lane += LANES, rows += LANES * size) {
        FPE_UNROLL
        for (int i = 0; i < 2; i++) {
            vec words = v_or(v_shuffle(v_load_rows(rows + i * size, 2 * size), places), leading_zeros);
            numbers[i] = parse_words(&alphabet, table_rows, words, &least);
        }
        v_store(a + lane, v_even64(numbers[0], numbers[1]));
        v_store(b + lane, v_odd64(numbers[0], numbers[1]));
    }
    return any_missing(least);
}

static TARGET int parse_rows(const fpe_lane_alphabet *alphabet, const uint8_t *order, const uint8_t *rows, size_t size,
                             uint64_t *const halves[2], size_t lanes)
{
    if (alphabet->numeral_rows == 1) return parse_rows_of(alphabet, 1, order, rows, size, halves[0], halves[1], lanes);
    return parse_rows_of(alphabet, alphabet->numeral_rows, order, rows, size, halves[0], halves[1], lanes);
}

FPE_INLINE TARGET vec split_pairs(const fpe_lane_alphabet *alphabet, vec pairs)
{
    vec firsts = v_multiply16_high(pairs, v_splat16(alphabet->radix_magic));
    firsts = v_right16_by(firsts, (int)alphabet->radix_bits - 1);
    return v_or(firsts, v_left16(v_sub16(pairs, v_multiply16(firsts, v_splat16(alphabet->radix))), 8));
}

/* Three divisions, each halving the numerals of a piece:
 * - by `fourth`, with magic floor(2**(bits + 30) / fourth). Dropping bits - 3 bits and rounding the
 *   magic each cost the estimate less than 1/4, so it is at most one short, and is corrected.
 * - by `square` and by `radix`, with magic ceil(2**(width + bits) / divisor) for widths of 28 and 15.
 *   That is exact for a dividend below 2**width (Granlund and Montgomery, 1994).
 */
FPE_INLINE TARGET vec split_numerals(const fpe_lane_alphabet *alphabet, vec x)
{
    const vec fourth = v_splat64(alphabet->fourth), fourth_magic = v_splat64(alphabet->fourth_magic);
    const vec fourth_shift = v_shift_count((int)alphabet->fourth_bits - 3);
    const vec square = v_splat32(alphabet->square), square_magic = v_splat64(alphabet->square_magic);
    const vec square_shift = v_shift_count(28 + (int)alphabet->square_bits);

    vec head = v_right64(v_multiply32(v_right64_by(x, fourth_shift), fourth_magic), 33);
    vec tail = v_sub64(x, v_multiply32(head, fourth));
    vec short_by_one = v_right64(v_sub64(v_splat64(alphabet->fourth - 1), tail), 63);
    head = v_add64(head, short_by_one);
    tail = v_sub64_if_fits(tail, fourth);

    vec fours = v_or(head, v_left64(tail, 32));
    vec heads = v_or(v_right64_by(v_multiply32(head, square_magic), square_shift),
                     v_left64(v_right64_by(v_multiply32(tail, square_magic), square_shift), 32));
    /* Each difference fits 16 bits, so the bits above them may wrap and be shifted out. */
    return split_pairs(alphabet, v_or(heads, v_left32(v_sub16(fours, v_multiply16(heads, square)), 16)));
}

/* The same in fewer steps, where four numerals fit 15 bits. Then the widths are 31 and 15, and both are exact. */
FPE_INLINE TARGET vec split_narrow_numerals(const fpe_lane_alphabet *alphabet, vec x)
{
    vec head = v_multiply32(x, v_splat64(alphabet->narrow_fourth_magic));
    head = v_right64_by(head, v_shift_count(31 + (int)alphabet->fourth_bits));
    vec fours = v_or(head, v_left64(v_sub64(x, v_multiply32(head, v_splat64(alphabet->fourth))), 32));
    vec heads = v_multiply16_high(fours, v_splat16(alphabet->narrow_square_magic));
    heads = v_right16_by(heads, (int)alphabet->square_bits - 1);
    vec rests = v_sub16(fours, v_multiply16(heads, v_splat16(alphabet->square)));
    return split_pairs(alphabet, v_or(heads, v_left32(rests, 16)));
}

FPE_INLINE TARGET vec print_words(const fpe_lane_alphabet *alphabet, int is_narrow, vec x)
{
    if (is_narrow) return v_shuffle(v_load_row(alphabet->symbols), split_narrow_numerals(alphabet, x));
    return look_up(alphabet->symbols, alphabet->symbol_rows, split_numerals(alphabet, x));
}

static TARGET void print_lanes(const fpe_lane_alphabet *shared, uint64_t *words, size_t lanes)
{
    const fpe_lane_alphabet alphabet = *shared;
    for (size_t lane = 0; lane < lanes; lane += LANES)
        v_store(words + lane, print_words(&alphabet, alphabet.narrow_fourth_magic != 0, v_load(words + lane)));
}

/* The rows go out in order, since each spoils the start of the next. */
FPE_INLINE TARGET void print_rows_of(const fpe_lane_alphabet *shared, int is_narrow, const uint8_t *order,
                                     uint8_t *rows, size_t size, const uint64_t *a, const uint64_t *b, size_t lanes)
{
    const fpe_lane_alphabet alphabet = *shared;
    const vec places = v_load_row(order);
    uint64_t texts[2][LANES];
    for (size_t lane = 0; lane < lanes; lane += LANES) {
        vec first = print_words(&alphabet, is_narrow, v_load(a + lane));
        vec second = print_words(&alphabet, is_narrow, v_load(b + lane));
        v_store(texts[0], v_shuffle(v_even64(first, second), places));
        v_store(texts[1], v_shuffle(v_odd64(first, second), places));
        FPE_UNROLL
        for (int i = 0; i < LANES; i++, rows += size) memcpy(rows, texts[i % 2] + i / 2 * 2, 16);
    }
}

static TARGET void print_rows(const fpe_lane_alphabet *alphabet, const uint8_t *order, uint8_t *rows, size_t size,
                              uint64_t *const halves[2], size_t lanes)
{
    if (alphabet->narrow_fourth_magic)
        print_rows_of(alphabet, 1, order, rows, size, halves[0], halves[1], lanes);
    else
        print_rows_of(alphabet, 0, order, rows, size, halves[0], halves[1], lanes);
}

static TARGET int shift_lanes(const fpe_lane_alphabet *shared, uint64_t *words, const uint64_t *numbers,
                              int subtract, size_t lanes)
{
    const fpe_lane_alphabet alphabet = *shared;
    const vec lowest = v_splat8(alphabet.lowest), one = v_splat8(1), radix = v_splat8(alphabet.radix);
    vec least = one;

    for (size_t lane = 0; lane < lanes; lane += LANES) {
        vec found = look_up(shared->numerals, alphabet.numeral_rows, v_sub8(v_load(words + lane), lowest));
        vec by = v_swap64(split_numerals(&alphabet, v_load(numbers + lane)));
        /* The sum is at most 127 + 128, so no byte carries. Below the radix, the difference wraps high. */
        vec sum = v_add64(v_sub8_or_zero(found, one), subtract ? v_sub8(radix, by) : by);
        least = v_min8(least, found);
        v_store(words + lane, look_up(shared->symbols, alphabet.symbol_rows, v_min8(sum, v_sub8(sum, radix))));
    }
    return any_missing(least);
}
