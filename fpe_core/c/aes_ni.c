/* AES-NI with SSE4.1: 128-bit vectors. */
#include "kernel.h"

#ifdef FPE_X86
#include <immintrin.h>

#define KERNEL fpe_kernel_aesni
#define NAME "aesni"
#define TARGET FPE_TARGET("aes,ssse3,sse4.1")
#define LANES 2
#define V(name) _mm_##name
#define WHOLE(name) _mm_##name##_si128
#define AES(name) _mm_##name##_si128
typedef __m128i vec;

#define v_splat64(x) _mm_set1_epi64x((long long)(x))
#define v_load_row(bytes) _mm_loadu_si128((const __m128i *)(bytes))
#define v_load_rows(bytes, n) v_load_row(bytes)
#define v_shift_count _mm_cvtsi32_si128
#define v_right64_by _mm_srl_epi64
#define v_left64_by _mm_sll_epi64

#include "vector_x86.h"
#include "words.h"

FPE_INLINE TARGET vec v_sub64_if_fits(vec x, vec y)
{
    __m128d difference = _mm_castsi128_pd(v_sub64(x, y));
    return _mm_castpd_si128(_mm_blendv_pd(difference, _mm_castsi128_pd(x), difference));
}

#include "lanes.h"

/* With four equal columns, ShiftRows changes nothing. */
TARGET uint32_t fpe_aesni_sub_word(uint32_t word)
{
    return (uint32_t)_mm_cvtsi128_si32(_mm_aesenclast_si128(v_splat32(word), _mm_setzero_si128()));
}

TARGET fpe_block fpe_aesni_encrypt_one(const fpe_aes_key *key, uint64_t hi, uint64_t lo)
{
    vec block = v_xor(_mm_set_epi64x((long long)fpe_swap64(lo), (long long)fpe_swap64(hi)), aes_whitening(key));
    aes_rounds(key, &block, 1, 0, 9);
    aes_finish(key, &block, 1);
    hi = (uint64_t)_mm_cvtsi128_si64(block);
    lo = (uint64_t)_mm_extract_epi64(block, 1);
    return (fpe_block){fpe_swap64(hi), fpe_swap64(lo)};
}
#endif
