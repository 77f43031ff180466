/* The ARMv8 cryptography extension with NEON. vector_x86.h says what each operation means. */
#include "kernel.h"

#ifdef FPE_ARM64
#if defined(__clang__) && __clang_major__ < 16 && !defined(__ARM_FEATURE_AES)
/* These versions declare the AES intrinsics only where a flag promises the extension. */
#define __ARM_FEATURE_AES 1
#define __ARM_FEATURE_CRYPTO 1
#endif
#include <arm_neon.h>

#include "compiler.h"

#define KERNEL fpe_kernel_armv8
#define NAME "armv8"
#ifdef __clang__
#define TARGET FPE_TARGET("aes")
#else
#define TARGET FPE_TARGET("+crypto")
#endif
#define LANES 2
typedef uint8x16_t vec;

/* A vec as wider elements, and back. */
#define AS(width, x) vreinterpretq_u##width##_u8(x)
#define FROM(width, x) vreinterpretq_u8_u##width(x)
#define BINARY(name, width, x, y) FROM(width, name##_u##width(AS(width, x), AS(width, y)))

#define v_load(words) FROM(64, vld1q_u64(words))
#define v_store(words, x) vst1q_u64(words, AS(64, x))
#define v_load_row vld1q_u8
#define v_load_rows(bytes, n) v_load_row(bytes)
#define v_splat8(x) vdupq_n_u8((uint8_t)(x))
#define v_splat16(x) FROM(16, vdupq_n_u16((uint16_t)(x)))
#define v_splat32(x) FROM(32, vdupq_n_u32(x))
#define v_splat64(x) FROM(64, vdupq_n_u64(x))
#define v_xor veorq_u8
#define v_or vorrq_u8
#define v_and vandq_u8
#define v_low32(x) vandq_u8(x, v_splat64(0xffffffff))
#define v_add64(x, y) BINARY(vaddq, 64, x, y)
#define v_sub64(x, y) BINARY(vsubq, 64, x, y)
#define v_sub32(x, y) BINARY(vsubq, 32, x, y)
#define v_sub16(x, y) BINARY(vsubq, 16, x, y)
#define v_sub8 vsubq_u8
#define v_sub8_or_zero vqsubq_u8
#define v_min32(x, y) BINARY(vminq, 32, x, y)
#define v_min8 vminq_u8
#define v_left64(x, bits) FROM(64, vshlq_n_u64(AS(64, x), bits))
#define v_left32(x, bits) FROM(32, vshlq_n_u32(AS(32, x), bits))
#define v_left16(x, bits) FROM(16, vshlq_n_u16(AS(16, x), bits))
#define v_right64(x, bits) FROM(64, vshrq_n_u64(AS(64, x), bits))
#define v_shift_count(bits) v_splat64(0 - (uint64_t)(bits))
#define v_right64_by(x, count) FROM(64, vshlq_u64(AS(64, x), vreinterpretq_s64_u8(count)))
#define v_left64_by(x, count) FROM(64, vshlq_u64(AS(64, x), vnegq_s64(vreinterpretq_s64_u8(count))))
#define v_right16_by(x, bits) FROM(16, vshlq_u16(AS(16, x), vdupq_n_s16((int16_t)-(bits))))
#define v_multiply16(x, y) BINARY(vmulq, 16, x, y)
#define v_multiply32(x, y) FROM(64, vmull_u32(vmovn_u64(AS(64, x)), vmovn_u64(AS(64, y))))
#define v_divide24(x, y) FROM(32, vcvtq_u32_f32(vdivq_f32(vcvtq_f32_u32(AS(32, x)), vcvtq_f32_u32(AS(32, y)))))
#define v_even64(x, y) BINARY(vzip1q, 64, x, y)
#define v_odd64(x, y) BINARY(vzip2q, 64, x, y)
#define v_look_up16 vqtbl1q_u8
#define v_shuffle vqtbl1q_u8
#define v_pick(x, order) v_shuffle(x, v_load_row(order))
#define v_swap64 vrev64q_u8

FPE_INLINE vec v_sub64_if_fits(vec x, vec y) { return v_sub64(x, vandq_u8(y, BINARY(vcgeq, 64, x, y))); }

FPE_INLINE vec v_multiply16_high(vec x, vec y)
{
    uint32x4_t first = vmull_u16(vget_low_u16(AS(16, x)), vget_low_u16(AS(16, y)));
    uint32x4_t second = vmull_high_u16(AS(16, x), AS(16, y));
    return FROM(16, vuzp2q_u16(vreinterpretq_u16_u32(first), vreinterpretq_u16_u32(second)));
}

FPE_INLINE vec v_dot8(vec x, vec factors)
{
    return FROM(16, vpaddq_u16(vmull_u8(vget_low_u8(x), vget_low_u8(factors)), vmull_high_u8(x, factors)));
}

FPE_INLINE vec v_dot16(vec x, vec factors)
{
    uint32x4_t first = vmull_u16(vget_low_u16(AS(16, x)), vget_low_u16(AS(16, factors)));
    return FROM(32, vpaddq_u32(first, vmull_high_u16(AS(16, x), AS(16, factors))));
}

#define AES_KEYS_BEFORE_ROUNDS 0
#define aes_round(x, round_key) vaesmcq_u8(vaeseq_u8(x, round_key))
#define aes_last_round(x, last_key) v_xor(vaeseq_u8(x, v_load_row((last_key)[-1])), v_load_row(*(last_key)))

/* With four equal columns, ShiftRows changes nothing. */
static TARGET uint32_t sub_word(uint32_t word)
{
    return vgetq_lane_u32(AS(32, vaeseq_u8(v_splat32(word), v_splat8(0))), 0);
}

static TARGET fpe_block encrypt_one(const fpe_aes_key *key, uint64_t hi, uint64_t lo);
#define SUB_WORD sub_word
#define ENCRYPT_ONE encrypt_one

#include "lanes.h"

static TARGET fpe_block encrypt_one(const fpe_aes_key *key, uint64_t hi, uint64_t lo)
{
    vec block = v_swap64(v_even64(v_splat64(hi), v_splat64(lo)));
    aes_rounds(key, &block, 1, 0, 9);
    aes_finish(key, &block, 1);
    block = v_swap64(block);
    return (fpe_block){vgetq_lane_u64(AS(64, block), 0), vgetq_lane_u64(AS(64, block), 1)};
}
#endif
