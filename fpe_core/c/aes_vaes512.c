/* VAES with AVX-512 F and BW: 512-bit vectors. */
#include "kernel.h"

#ifdef FPE_X86
#include <immintrin.h>

#define KERNEL fpe_kernel_vaes512
#define NAME "vaes512"
#define TARGET FPE_TARGET("aes,vaes,avx512f,avx512bw")
#define LANES 8
#define V(name) _mm512_##name
#define WHOLE(name) _mm512_##name##_si512
#define AES(name) _mm512_##name##_epi128
typedef __m512i vec;

#define v_splat64(x) _mm512_set1_epi64((long long)(x))
#define v_load_row(bytes) _mm512_broadcast_i32x4(_mm_loadu_si128((const __m128i *)(bytes)))
#define v_shift_count v_splat64
#define v_right64_by _mm512_srlv_epi64
#define v_left64_by _mm512_sllv_epi64

#include "vector_x86.h"

FPE_INLINE TARGET vec v_sub64_if_fits(vec x, vec y) { return _mm512_min_epu64(x, v_sub64(x, y)); }

FPE_INLINE TARGET vec v_load_rows(const uint8_t *bytes, size_t n)
{
    vec rows = _mm512_inserti32x4(v_load_row(bytes), _mm_loadu_si128((const __m128i *)(bytes + n)), 1);
    rows = _mm512_inserti32x4(rows, _mm_loadu_si128((const __m128i *)(bytes + 2 * n)), 2);
    return _mm512_inserti32x4(rows, _mm_loadu_si128((const __m128i *)(bytes + 3 * n)), 3);
}

#include "lanes.h"
#endif
