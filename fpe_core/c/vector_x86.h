/* The operations that lanes.h needs, for any x86 vector width.
 *
 * The including file defines vec, LANES, TARGET, V(name), WHOLE(name) and AES(name), which spell an
 * intrinsic on elements, on the whole register and on blocks, and these:
 *   v_splat64(x)            x in every lane
 *   v_load_row(bytes)       16 bytes, in every 128 bits
 *   v_load_rows(bytes, n)   16 bytes from every n, in each 128 bits in turn
 *   v_sub64_if_fits(x, y)   x - y if x >= y, else x; both below 2**63
 *   v_shift_count(bits)     the second argument of these, from 0 to 64:
 *   v_right64_by(x, count), v_left64_by(x, count)
 * A number in a name is the width of an element. All elements are unsigned.
 */
#include "compiler.h"
#include "kernel.h"

#define v_load(words) WHOLE(loadu)((const vec *)(words))
#define v_store(words, x) WHOLE(storeu)((vec *)(words), x)
#define v_splat8(x) V(set1_epi8)((char)(x))
#define v_splat16(x) V(set1_epi16)((short)(x))
#define v_splat32(x) V(set1_epi32)((int)(x))
#define v_xor WHOLE(xor)
#define v_or WHOLE(or)
#define v_and WHOLE(and)
#define v_low32(x) v_and(x, v_splat64(0xffffffff))
#define v_add64 V(add_epi64)
#define v_sub64 V(sub_epi64)
#define v_sub32 V(sub_epi32)
#define v_sub16 V(sub_epi16)
#define v_sub8 V(sub_epi8)
#define v_sub8_or_zero V(subs_epu8)
#define v_min32 V(min_epu32)
#define v_min8 V(min_epu8)
#define v_left64 V(slli_epi64)
#define v_left32 V(slli_epi32)
#define v_left16 V(slli_epi16)
#define v_right64 V(srli_epi64)
#define v_right16_by(x, bits) V(srl_epi16)(x, _mm_cvtsi32_si128(bits))
#define v_multiply16 V(mullo_epi16)
#define v_multiply16_high V(mulhi_epu16)

/* The 64-bit product of each lane's low 32 bits. */
#define v_multiply32 V(mul_epu32)

/* The quotients of 32-bit elements below 2**24, which a float holds so exactly that none rounds up to an integer. */
#define v_divide24(x, y) V(cvttps_epi32)(V(div_ps)(V(cvtepi32_ps)(x), V(cvtepi32_ps)(y)))

/* In every 128 bits: the first word of x and of y; the second word of x and of y. */
#define v_even64 V(unpacklo_epi64)
#define v_odd64 V(unpackhi_epi64)

/* The sum of the products of neighbouring elements, at twice their width. Those of x are at most 127, or 16,383;
 * the factors at most 128, or 16,384. */
#define v_dot8(x, factors) V(maddubs_epi16)(factors, x)
#define v_dot16 V(madd_epi16)

/* In every 128 bits, the bytes at the 16 places of `order`. A place of 0x80 gives zero. */
#define v_shuffle V(shuffle_epi8)
#define v_pick(x, order) v_shuffle(x, v_load_row(order))

/* row[index] in each byte, or zero if index > 15. */
#define v_look_up16(row, index) V(shuffle_epi8)(row, V(adds_epu8)(index, v_splat8(0x70)))

/* Reverses the bytes of each lane. */
FPE_INLINE TARGET vec v_swap64(vec x)
{
    static const uint8_t order[16] = {7, 6, 5, 4, 3, 2, 1, 0, 15, 14, 13, 12, 11, 10, 9, 8};
    return v_pick(x, order);
}

/* x86 adds a round's key last, so the first key comes before any round. ARM adds it first. */
#define AES_KEYS_BEFORE_ROUNDS 1
#define aes_round AES(aesenc)
#define aes_last_round(x, last_key) AES(aesenclast)(x, v_load_row(*(last_key)))

/* One block gains nothing from a wider register, so every width shares these. */
uint32_t fpe_aesni_sub_word(uint32_t word);
fpe_block fpe_aesni_encrypt_one(const fpe_aes_key *key, uint64_t hi, uint64_t lo);
#define SUB_WORD fpe_aesni_sub_word
#define ENCRYPT_ONE fpe_aesni_encrypt_one
