/* ASCII text in which each digit and letter is a slot, eight bytes in each lane. Part of lanes.h. */

/* 1 in each byte that is one of `count` from `first`. */
FPE_INLINE TARGET vec bytes_among(vec x, int first, int count)
{
    return v_min8(v_sub8_or_zero(v_splat8(count), v_sub8(x, v_splat8(first))), v_splat8(1));
}

/* In each 16 bits: the radix of the second byte, and its product with that of the first. */
FPE_INLINE TARGET vec pair_sizes(vec kinds, vec *seconds)
{
    static const uint8_t radix_of[16] = {[0] = 1, [FPE_DIGIT_KIND] = 10, [FPE_LETTER_KIND] = 26};
    vec radixes = v_look_up16(v_load_row(radix_of), kinds), low_bytes = v_splat16(0xff);
    *seconds = v_and(v_right64(radixes, 8), low_bytes);
    return v_multiply16(v_and(radixes, low_bytes), *seconds);
}

static TARGET void classify_lanes(uint64_t *words, uint64_t *kinds, uint64_t *numbers, size_t lanes)
{
    for (size_t lane = 0; lane < lanes; lane += LANES) {
        vec x = v_load(words + lane), changing = v_load(kinds + lane), zero = v_splat8(0), seconds;
        vec letters = v_and(bytes_among(v_or(x, v_splat8(0x20)), 'a', 26), changing);
        vec digits = v_and(bytes_among(x, '0', 10), changing);
        vec low_bits = v_or(v_and(v_sub8(zero, letters), v_splat8(0x1f)), v_and(v_sub8(zero, digits), v_splat8(0x0f)));
        vec numerals = v_sub8(v_and(x, low_bits), letters);
        vec own_kinds = v_or(v_multiply16(letters, v_splat16(FPE_LETTER_KIND)), digits);
        vec sizes = pair_sizes(own_kinds, &seconds), second_sizes = v_and(v_right64(sizes, 16), v_splat32(0xffff));
        vec pairs = v_dot8(numerals, v_or(seconds, v_splat16(1 << 8)));
        vec fours = v_dot16(pairs, v_or(second_sizes, v_splat32(1 << 16)));
        vec last_four = v_right64(v_dot16(sizes, second_sizes), 32);
        v_store(words + lane, v_sub8(x, numerals));
        v_store(kinds + lane, own_kinds);
        v_store(numbers + lane, v_add64(v_multiply32(fours, last_four), v_right64(fours, 32)));
    }
}

static TARGET void spell_lanes(uint64_t *words, const uint64_t *kinds, const uint64_t *fours, size_t lanes)
{
    /* ceil(2**15 / radix) for each kind: its low byte at the kind, and its high byte two places on. */
    static const uint8_t magic_of[16] = {
        [2] = 32768 >> 8,
        [FPE_DIGIT_KIND] = 3277 & 0xff, [FPE_DIGIT_KIND + 2] = 3277 >> 8,
        [FPE_LETTER_KIND] = 1261 & 0xff, [FPE_LETTER_KIND + 2] = 1261 >> 8,
    };
    for (size_t lane = 0; lane < lanes; lane += LANES) {
        vec x = v_load(fours + lane), own_kinds = v_load(kinds + lane), seconds;
        vec second_sizes = v_and(v_right64(pair_sizes(own_kinds, &seconds), 16), v_splat32(0xffff));
        vec second_kinds = v_multiply16(v_and(v_right64(own_kinds, 8), v_splat16(0xff)), v_splat16(0x0101));
        vec magics = v_look_up16(v_load_row(magic_of), v_add64(second_kinds, v_splat16(2 << 8)));
        vec numerals = split_fours(x, v_divide24(x, second_sizes), second_sizes, seconds, magics);
        v_store(words + lane, v_add64(v_load(words + lane), numerals));
    }
}

/* Shifts a set of places up by a word, and adds the bytes that hold 1. */
FPE_INLINE TARGET vec add_places(vec places, vec bytes)
{
    vec halves = v_dot16(v_dot8(bytes, v_splat64(0x8040201008040201)), v_splat16(1));
    return v_or(v_left64(places, 8), v_add64(v_low32(halves), v_right64(halves, 32)));
}

static TARGET void mark_address_lanes(const uint64_t *words, int count, size_t pitch, uint64_t *marks, size_t lanes)
{
    for (size_t lane = 0; lane < lanes; lane += LANES) {
        vec signs = v_splat64(0), dots = signs, printable = signs, in_labels = signs;
        for (int k = count - 1; k >= 0; k--) {
            vec x = v_load(words + k * pitch + lane);
            vec alphanumeric = v_or(bytes_among(v_or(x, v_splat8(0x20)), 'a', 26), bytes_among(x, '0', 10));
            signs = add_places(signs, bytes_among(x, '@', 1));
            dots = add_places(dots, bytes_among(x, '.', 1));
            printable = add_places(printable, bytes_among(x, '!', 94));
            in_labels = add_places(in_labels, v_or(alphanumeric, v_or(bytes_among(x, '-', 2), bytes_among(x, '_', 1))));
        }
        v_store(marks + lane, signs);
        v_store(marks + pitch + lane, dots);
        v_store(marks + 2 * pitch + lane, printable);
        v_store(marks + 3 * pitch + lane, in_labels);
    }
}
