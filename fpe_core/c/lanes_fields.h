/* Values of one layout, eight bytes in each lane: their numerals, checksums and numbers. Part of lanes.h. */

static TARGET int match_lanes(const fpe_lane_word *layout, int count, uint64_t *words, size_t pitch,
                              uint64_t *misfits, size_t lanes)
{
    vec all = v_splat64(0);
    uint64_t seen[LANES], any = 0;
    for (size_t lane = 0; lane < lanes; lane += LANES) {
        vec excess = v_splat64(0);
        for (int k = 0; k < count; k++) {
            const vec largest = v_splat64(layout[k].largest);
            vec numerals = v_sub8(v_load(words + k * pitch + lane), v_splat64(layout[k].firsts));
            excess = v_or(excess, v_sub8_or_zero(numerals, largest));
            v_store(words + k * pitch + lane, v_min8(numerals, largest));
        }
        v_store(misfits + lane, excess);
        all = v_or(all, excess);
    }
    v_store(seen, all);
    for (int lane = 0; lane < LANES; lane++) any |= seen[lane];
    return any != 0;
}

/* A sum is below 2**19, so the quotient by ceil(2**32 / modulus) is exact. */
static TARGET void weigh_lanes(const fpe_lane_word *layout, int count, const uint64_t *words, size_t pitch,
                               uint64_t modulus, uint64_t magic, uint64_t *sums, size_t lanes)
{
    for (size_t lane = 0; lane < lanes; lane += LANES) {
        vec halves = v_splat64(0);
        for (int k = 0; k < count; k++) {
            vec numerals = v_load(words + k * pitch + lane);
            vec jumped = v_min8(v_sub8_or_zero(numerals, v_splat8(FPE_JUMP_FROM - 1)), v_splat8(1));
            vec pairs = v_dot8(numerals, v_splat64(layout[k].weights));
            pairs = v_add64(pairs, v_dot8(jumped, v_splat64(layout[k].jumps)));
            halves = v_add64(halves, v_dot16(pairs, v_splat16(1)));
        }
        vec sum = v_add64(v_low32(halves), v_right64(halves, 32));
        vec quotient = v_right64(v_multiply32(sum, v_splat64(magic)), 32);
        v_store(sums + lane, v_sub64(sum, v_multiply32(quotient, v_splat64(modulus))));
    }
}

FPE_INLINE int reaches_next_word(const fpe_lane_piece *piece) { return piece->mask >> 1 >> (63 - piece->shift) != 0; }

static TARGET void join_lanes(const fpe_lane_piece *piece, const uint64_t *words, size_t pitch, uint64_t *numbers,
                              size_t lanes)
{
    const vec down = v_shift_count(piece->shift), up = v_shift_count(64 - piece->shift);
    const vec mask = v_splat64(piece->mask), last_four = v_splat64(piece->last_four);
    const vec pair_factors = v_splat64(piece->pair_factors), four_factors = v_splat64(piece->four_factors);
    const int has_two_words = reaches_next_word(piece);
    for (size_t lane = 0; lane < lanes; lane += LANES) {
        vec numerals = v_right64_by(v_load(words + lane), down);
        if (has_two_words) numerals = v_or(numerals, v_left64_by(v_load(words + pitch + lane), up));
        vec fours = v_dot16(v_dot8(v_and(numerals, mask), pair_factors), four_factors);
        v_store(numbers + lane, v_add64(v_multiply32(fours, last_four), v_right64(fours, 32)));
    }
}

/* The numerals of two numbers of four, given their quotients by the sizes of their second pairs. */
FPE_INLINE TARGET vec split_fours(vec fours, vec heads, vec pair_sizes, vec radixes, vec radix_magics)
{
    /* Each difference fits 16 bits, so the bits above them may wrap and be shifted out. */
    vec pairs = v_or(heads, v_left32(v_sub16(fours, v_multiply16(heads, pair_sizes)), 16));
    vec firsts = v_multiply16_high(v_left16(pairs, 1), radix_magics);
    return v_or(firsts, v_left16(v_sub16(pairs, v_multiply16(firsts, radixes)), 8));
}

/* Three divisions, as in lanes_text.h, but each element has a divisor of its own.
 * - By `last_four`, whose quotient is below 2**20. Dropping `four_shift` bits costs the estimate at most 1/4 and
 *   rounding the magic less than 2**-7, so it is at most one short, and is corrected.
 * - By a pair's size and by a radix. A dividend times the magic's rounding error is below 2**30 and 2**15: exact.
 */
static TARGET void split_lanes(const fpe_lane_piece *shared, const uint64_t *numbers, uint64_t *words, size_t pitch,
                               size_t lanes)
{
    const fpe_lane_piece piece = *shared; /* a store cannot change a copy, so it stays in registers */
    const vec up = v_shift_count(piece.shift), down = v_shift_count(64 - piece.shift);
    const vec others = v_splat64(~(piece.mask << piece.shift));
    const vec next_others = v_splat64(~(piece.mask >> 1 >> (63 - piece.shift)));
    const vec last_four = v_splat64(piece.last_four), four_shift = v_shift_count(piece.four_shift);
    const vec radixes = v_splat64(piece.pair_factors & 0x00ff00ff00ff00ff);
    const int has_two_words = reaches_next_word(&piece);

    for (size_t lane = 0; lane < lanes; lane += LANES) {
        vec x = v_load(numbers + lane);
        vec head = v_right64(v_multiply32(v_right64_by(x, four_shift), v_splat64(piece.four_magic)), 30);
        vec tail = v_sub64(x, v_multiply32(head, last_four));
        head = v_add64(head, v_right64(v_sub64(v_splat64(piece.last_four - 1), tail), 63));
        tail = v_sub64_if_fits(tail, last_four);

        vec heads = v_or(v_right64(v_multiply32(head, v_splat64(piece.pair_magics[0])), 31),
                         v_left64(v_right64(v_multiply32(tail, v_splat64(piece.pair_magics[1])), 31), 32));
        vec numerals = split_fours(v_or(head, v_left64(tail, 32)), heads, v_splat64(piece.four_factors), radixes,
                                   v_splat64(piece.radix_magics));

        v_store(words + lane, v_or(v_and(v_load(words + lane), others), v_left64_by(numerals, up)));
        if (has_two_words) {
            uint64_t *next = words + pitch + lane;
            v_store(next, v_or(v_and(v_load(next), next_others), v_right64_by(numerals, down)));
        }
    }
}
