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

static TARGET int parse_lanes(const fpe_lane_alphabet *alphabet, uint64_t *words, size_t lanes)
{
    const vec lowest = v_splat8(alphabet->lowest), one = v_splat8(1), fourth = v_splat64(alphabet->fourth);
    const vec radix = v_splat16(1 << 8 | alphabet->radix), square = v_splat32(1 << 16 | alphabet->square);
    const int rows = alphabet->numeral_rows;
    vec least = one;

    for (size_t lane = 0; lane < lanes; lane += LANES) {
        vec found = look_up(alphabet->numerals, rows, v_sub8(v_load(words + lane), lowest));
        vec fours = v_dot16(v_dot8(v_sub8_or_zero(found, one), radix), square);
        least = v_min8(least, found);
        v_store(words + lane, v_add64(v_multiply32(fours, fourth), v_right64(fours, 32)));
    }
    return any_missing(least);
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
    const vec radix = v_splat16(alphabet->radix), radix_magic = v_splat16(alphabet->radix_magic);

    vec head = v_right64(v_multiply32(v_right64_by(x, fourth_shift), fourth_magic), 33);
    vec tail = v_sub64(x, v_multiply32(head, fourth));
    vec short_by_one = v_right64(v_sub64(v_splat64(alphabet->fourth - 1), tail), 63);
    head = v_add64(head, short_by_one);
    tail = v_sub64_if_fits(tail, fourth);

    vec fours = v_or(head, v_left64(tail, 32));
    vec heads = v_or(v_right64_by(v_multiply32(head, square_magic), square_shift),
                     v_left64(v_right64_by(v_multiply32(tail, square_magic), square_shift), 32));
    /* Each difference fits 16 bits, so the bits above them may wrap and be shifted out. */
    vec pairs = v_or(heads, v_left32(v_sub16(fours, v_multiply16(heads, square)), 16));

    vec firsts = v_right16_by(v_multiply16_high(pairs, radix_magic), (int)alphabet->radix_bits - 1);
    return v_or(firsts, v_left16(v_sub16(pairs, v_multiply16(firsts, radix)), 8));
}

static TARGET void print_lanes(const fpe_lane_alphabet *shared, uint64_t *words, size_t lanes)
{
    const fpe_lane_alphabet alphabet = *shared; /* a store cannot change a copy, so it stays in registers */
    for (size_t lane = 0; lane < lanes; lane += LANES) {
        vec numerals = split_numerals(&alphabet, v_load(words + lane));
        v_store(words + lane, look_up(shared->symbols, alphabet.symbol_rows, numerals));
    }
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
