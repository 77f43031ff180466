/* One Feistel round on many lanes: AES, reduction and addition, all in registers. Part of lanes.h. */

/* The arguments that pick a copy of the loop. They are constants wherever it is inlined. */
typedef struct {
    fpe_round_kind kind;
    int base_per_lane, subtract;
} round_variant;

typedef struct {
    vec first, second; /* what every block's two words take, in the byte order of AES */
    vec m, twice_m, m_high, largest, reciprocal, bits;
    vec top_residue, short_shift, short_reciprocal;
    vec residues[4], residues_high[4], fractions[4];
} round_constants;

/* (y + a) mod m, for a 64-bit y = y1 y0 and a < m <= 2**32.
 *
 * t = y1 * residue1 + y0 + a < 2**32 * m. With m = f * 2**bits and 1/2 < f <= 1, the estimate of
 * t / m loses less than 1/f to the shift of t, 2f to the rounding of the reciprocal and 1 to its
 * own: under 4 in all, so two corrections finish. At m = 2**32 the product q * m reads as zero,
 * which is harmless, since there t < 2m.
 */
FPE_INLINE TARGET vec add_y64(const round_constants *c, vec y, vec a)
{
    vec t = v_add64(v_add64(v_low32(y), a), v_multiply32(v_right64(y, 32), c->residues[1]));
    vec q = v_right64(v_multiply32(v_right64_by(t, c->bits), c->reciprocal), 31);
    vec r = v_sub64(t, v_multiply32(q, c->m));
    return v_sub64_if_fits(v_sub64_if_fits(r, c->twice_m), c->m);
}

/* The same in fewer steps, for 2**FPE_SHORT_FEWEST_BITS < m <= 2**FPE_SHORT_BITS, and y in the byte order of AES.
 *
 * t = (y's top 24 bits) * top_residue + (its other 40) + a. Shifted by `short_shift` it fits 32 bits, and loses at
 * most m / 4. The rounding of the reciprocal costs the estimate of t / m less than 1/2, so it is at most one short:
 * r < 2m fits 32 bits.
 */
FPE_INLINE TARGET vec add_y64_short(const round_constants *c, vec y, vec a)
{
    enum { Z = 0x80 };
    static const uint8_t top[16] = {2, 1, 0, Z, Z, Z, Z, Z, 10, 9, 8, Z, Z, Z, Z, Z};
    static const uint8_t rest[16] = {7, 6, 5, 4, 3, Z, Z, Z, 15, 14, 13, 12, 11, Z, Z, Z};
    vec t = v_add64(v_add64(v_pick(y, rest), a), v_multiply32(v_pick(y, top), c->top_residue));
    vec q = v_right64(v_multiply32(v_right64_by(t, c->short_shift), c->short_reciprocal), 33);
    vec r = v_sub64(t, v_multiply32(q, c->m));
    return v_min32(r, v_sub32(r, c->m));
}

/* (y + a) mod m, for y of three or four 32-bit digits and a < m <= 2**60. Only y[0] need be free of
 * higher bits, since a multiplication reads the low 32 alone.
 *
 * Each fraction is short by less than 2**-32, so the quotient of y[i] * residues[i] misses by less
 * than 2, and that of y[1] * residues[1] + y[0] by less than 3. Each fits 32 bits. With a, that leaves
 * r < 6m for three digits and r < 8m for four. That is below 2**63, so the products may wrap, and
 * three corrections finish.
 */
FPE_INLINE TARGET vec add_digits(const round_constants *c, const vec *y, int digits, vec a)
{
    vec low = v_add64(y[0], a), high = v_splat64(0), quotients = v_splat64(0);
    FPE_UNROLL
    for (int i = 1; i < digits; i++) {
        vec q = v_multiply32(y[i], c->fractions[i]);
        q = v_right64(i == 1 ? v_add64(q, v_multiply32(y[0], c->fractions[0])) : q, 32);
        low = v_add64(low, v_sub64(v_multiply32(y[i], c->residues[i]), v_multiply32(q, c->m)));
        high = v_add64(high, v_multiply32(y[i], c->residues_high[i]));
        quotients = v_add64(quotients, q);
    }
    vec r = v_add64(low, v_left64(v_sub64(high, v_multiply32(quotients, c->m_high)), 32));
    r = v_sub64_if_fits(r, digits == 3 ? c->twice_m : v_add64(c->twice_m, c->twice_m));
    return v_sub64_if_fits(v_sub64_if_fits(r, c->twice_m), c->m);
}

/* A 64-bit number congruent to four digits, for m <= 2**30: each of three products is below 2**62. */
FPE_INLINE TARGET vec fold_digits(const round_constants *c, const vec y[4])
{
    vec sum = y[0];
    FPE_UNROLL
    for (int i = 1; i < 4; i++) sum = v_add64(sum, v_multiply32(y[i], c->residues[i]));
    return sum;
}

FPE_INLINE int is_bps(round_variant variant) { return variant.kind == FPE_BPS_NARROW || variant.kind == FPE_BPS_WIDE; }

FPE_INLINE TARGET void start_blocks(const round_constants *c, const fpe_round *round, round_variant variant,
                                    const uint64_t *source, size_t lane, vec pair[2])
{
    vec first = c->first, second = c->second, half = v_load(source + lane);
    if (is_bps(variant)) {
        first = v_xor(first, half);
        if (variant.base_per_lane) second = v_xor(second, v_load(round->base_lo + lane));
    } else {
        if (variant.base_per_lane) {
            first = v_xor(first, v_swap64(v_load(round->base_hi + lane)));
            half = v_xor(half, v_load(round->base_lo + lane));
        }
        second = v_xor(second, v_swap64(half));
    }
    pair[0] = v_even64(first, second);
    pair[1] = v_odd64(first, second);
}

/* Sorts a pair of vectors of blocks by lane: the first words, and the second. */
FPE_INLINE TARGET void take_outputs(round_variant variant, const vec pair[2], vec words[2])
{
    static const uint8_t low_of_96[16] = {11, 10, 9, 8, 7, 6, 5, 4};
    words[0] = variant.kind == FPE_FF1_Y96_MASKED ? v_even64(v_pick(pair[0], low_of_96), v_pick(pair[1], low_of_96))
                                                  : v_even64(pair[0], pair[1]);
    words[1] = v_odd64(pair[0], pair[1]);
}

/* a - y is the mirror image of (mirror image of a) + y, where the mirror takes x to m - 1 - x. */
FPE_INLINE TARGET void finish_lanes(const round_constants *c, round_variant variant, uint64_t *target,
                                    const vec words[2])
{
    vec a = v_load(target), first = words[0], second = words[1];
    if (variant.kind == FPE_FF1_Y64_MASKED || variant.kind == FPE_FF1_Y96_MASKED) {
        vec y = variant.kind == FPE_FF1_Y64_MASKED ? v_swap64(first) : first;
        v_store(target, v_and(variant.subtract ? v_sub64(a, y) : v_add64(a, y), c->largest));
        return;
    }
    if (variant.subtract) a = v_sub64(c->largest, a);
    if (is_bps(variant)) {
        const vec y[4] = {v_low32(first), v_right64(first, 32), second, v_right64(second, 32)};
        a = variant.kind == FPE_BPS_NARROW ? add_y64(c, fold_digits(c, y), a) : add_digits(c, y, 4, a);
    } else if (variant.kind == FPE_FF1_Y96) {
        const vec y[3] = {v_right64(v_swap64(second), 32), v_swap64(first), v_right64(v_swap64(first), 32)};
        a = add_digits(c, y, 3, a);
    } else {
        a = variant.kind == FPE_FF1_Y64_SHORT ? add_y64_short(c, first, a) : add_y64(c, v_swap64(first), a);
    }
    if (variant.subtract) a = v_sub64(c->largest, a);
    v_store(target, a);
}

FPE_INLINE TARGET void round_loop(const fpe_aes_key *key, const fpe_round *round, round_variant variant,
                                  uint64_t *target, const uint64_t *source, size_t lanes)
{
    const fpe_lane_modulus *m = round->modulus;
    const vec whitening = aes_whitening(key);
    const uint64_t hi = round->marker_hi ^ (variant.base_per_lane ? 0 : *round->base_hi);
    const uint64_t lo = round->marker_lo ^ (variant.base_per_lane ? 0 : *round->base_lo);
    round_constants c = {
        .first = v_xor(v_splat64(is_bps(variant) ? 0 : fpe_swap64(hi)), v_even64(whitening, whitening)),
        .second = v_xor(v_splat64(is_bps(variant) ? lo : fpe_swap64(lo)), v_odd64(whitening, whitening)),
        .m = v_splat64(m->value),
        .twice_m = v_splat64(2 * m->value),
        .m_high = v_splat64(m->value >> 32),
        .largest = v_splat64(m->value - 1),
        .reciprocal = v_splat64(m->reciprocal),
        .bits = v_shift_count(m->bits),
        .top_residue = v_splat64(m->top_residue),
        .short_shift = v_shift_count(m->short_shift),
        .short_reciprocal = v_splat64(m->short_reciprocal),
    };
    FPE_UNROLL
    for (int i = 0; i < 4; i++) {
        c.residues[i] = v_splat64(m->residues[i]);
        c.residues_high[i] = v_splat64(m->residues[i] >> 32);
        c.fractions[i] = v_splat64(m->fractions[i]);
    }
    const size_t group = WAYS * LANES;
    vec blocks[2 * WAYS], waiting[2 * WAYS];
    size_t lane = 0;

    /* A group's arithmetic is spread through the next group's AES, so that both kinds of unit work. */
    for (; lane + group <= lanes; lane += group) {
        FPE_UNROLL
        for (int way = 0; way < WAYS; way++)
            start_blocks(&c, round, variant, source, lane + way * LANES, blocks + 2 * way);
        FPE_UNROLL
        for (int way = 0; way < WAYS; way++) {
            aes_rounds(key, blocks, 2 * WAYS, 9 * way / WAYS, 9 * (way + 1) / WAYS);
            if (lane) finish_lanes(&c, variant, target + lane - group + way * LANES, waiting + 2 * way);
        }
        aes_finish(key, blocks, 2 * WAYS);
        FPE_UNROLL
        for (int way = 0; way < WAYS; way++) take_outputs(variant, blocks + 2 * way, waiting + 2 * way);
    }
    if (lane) {
        FPE_UNROLL
        for (int way = 0; way < WAYS; way++)
            finish_lanes(&c, variant, target + lane - group + way * LANES, waiting + 2 * way);
    }
    for (; lane < lanes; lane += LANES) {
        start_blocks(&c, round, variant, source, lane, blocks);
        aes_rounds(key, blocks, 2, 0, 9);
        aes_finish(key, blocks, 2);
        take_outputs(variant, blocks, waiting);
        finish_lanes(&c, variant, target + lane, waiting);
    }
}

FPE_INLINE TARGET void round_of_kind(const fpe_aes_key *key, const fpe_round *round, fpe_round_kind kind,
                                     uint64_t *target, const uint64_t *source, size_t lanes)
{
    if (round->base_per_lane && round->subtract)
        round_loop(key, round, (round_variant){kind, 1, 1}, target, source, lanes);
    else if (round->base_per_lane)
        round_loop(key, round, (round_variant){kind, 1, 0}, target, source, lanes);
    else if (round->subtract)
        round_loop(key, round, (round_variant){kind, 0, 1}, target, source, lanes);
    else
        round_loop(key, round, (round_variant){kind, 0, 0}, target, source, lanes);
}

static TARGET void round_lanes(const fpe_aes_key *key, const fpe_round *round, uint64_t *target,
                               const uint64_t *source, size_t lanes)
{
    switch (round->kind) {
    case FPE_FF1_Y64: round_of_kind(key, round, FPE_FF1_Y64, target, source, lanes); break;
    case FPE_FF1_Y64_SHORT: round_of_kind(key, round, FPE_FF1_Y64_SHORT, target, source, lanes); break;
    case FPE_FF1_Y96: round_of_kind(key, round, FPE_FF1_Y96, target, source, lanes); break;
    case FPE_BPS_NARROW: round_of_kind(key, round, FPE_BPS_NARROW, target, source, lanes); break;
    case FPE_BPS_WIDE: round_of_kind(key, round, FPE_BPS_WIDE, target, source, lanes); break;
    case FPE_FF1_Y64_MASKED: round_of_kind(key, round, FPE_FF1_Y64_MASKED, target, source, lanes); break;
    case FPE_FF1_Y96_MASKED: round_of_kind(key, round, FPE_FF1_Y96_MASKED, target, source, lanes); break;
    }
}
