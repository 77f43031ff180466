/* VAES with AVX2: 256-bit vectors. */
#include "kernel.h"

#ifdef FPE_X86
#include <immintrin.h>

#define KERNEL fpe_kernel_vaes256
#define NAME "vaes256"
#define TARGET FPE_TARGET("aes,vaes,avx2")
#define LANES 4
#define V(name) _mm256_##name
#define WHOLE(name) _mm256_##name##_si256
#define AES(name) _mm256_##name##_epi128
typedef __m256i vec;

#define v_splat64(x) _mm256_set1_epi64x((long long)(x))
#define v_load_row(bytes) _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)(bytes)))
#define v_load_rows(bytes, n) \
    _mm256_inserti128_si256(v_load_row(bytes), _mm_loadu_si128((const __m128i *)((bytes) + (n))), 1)
#define v_shift_count v_splat64
#define v_right64_by _mm256_srlv_epi64
#define v_left64_by _mm256_sllv_epi64

#include "vector_x86.h"

FPE_INLINE TARGET vec v_sub64_if_fits(vec x, vec y)
{
    __m256d difference = _mm256_castsi256_pd(v_sub64(x, y));
    return _mm256_castpd_si256(_mm256_blendv_pd(difference, _mm256_castsi256_pd(x), difference));
}

#include "lanes.h"
#endif
