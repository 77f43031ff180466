/* Operations on machine words that C has no operator for. None branches on a word's content. */
#ifndef FPE_WORDS_H
#define FPE_WORDS_H

#include <stdint.h>
#include <string.h>

#include "compiler.h"

#if defined(__SIZEOF_INT128__) && !defined(FPE_NO_INT128)
/* Returns the low word of a * b + c, which cannot overflow two words. */
FPE_INLINE uint64_t fpe_multiply_add(uint64_t a, uint64_t b, uint64_t c, uint64_t *high)
{
    uint64_t low, top;
#if defined(__x86_64__) && !defined(__clang__) /* GCC would pass the product through the stack */
    __asm__("mulq %3" : "=a"(low), "=d"(top) : "%a"(a), "rm"(b) : "cc");
#else
    unsigned __int128 product = (unsigned __int128)a * b;
    low = (uint64_t)product;
    top = (uint64_t)(product >> 64);
#endif
    low += c;
    *high = top + (low < c);
    return low;
}
#else
FPE_INLINE uint64_t fpe_multiply_add(uint64_t a, uint64_t b, uint64_t c, uint64_t *high)
{
    uint64_t a0 = (uint32_t)a, a1 = a >> 32, b0 = (uint32_t)b, b1 = b >> 32;
    uint64_t bottom = a0 * b0 + (uint32_t)c;
    uint64_t left = a1 * b0 + (bottom >> 32) + (c >> 32);
    uint64_t right = a0 * b1 + (uint32_t)left;
    *high = a1 * b1 + (left >> 32) + (right >> 32);
    return right << 32 | (uint32_t)bottom;
}
#endif

/* All ones if a < b, else zero. */
FPE_INLINE uint64_t fpe_mask_below(uint64_t a, uint64_t b)
{
    uint64_t mask = 0 - (uint64_t)(a < b);
#if defined(__GNUC__) || defined(__clang__)
    __asm__("" : "+r"(mask)); /* or the optimiser may turn the mask back into a branch */
#endif
    return mask;
}

/* For public numbers only. */
FPE_INLINE int fpe_bit_length(uint64_t x)
{
#if defined(__GNUC__) || defined(__clang__)
    return x ? 64 - __builtin_clzll(x) : 0;
#else
    int bits = 0;
    for (; x; x >>= 1) bits++;
    return bits;
#endif
}

/* The place of the lowest bit that is set, for x != 0. For public numbers only. */
FPE_INLINE int fpe_lowest_bit(uint64_t x)
{
#if defined(__GNUC__) || defined(__clang__)
    return __builtin_ctzll(x);
#else
    return fpe_bit_length(x & (0 - x)) - 1;
#endif
}

/* How many bits are set. */
FPE_INLINE int fpe_count_bits(uint64_t x)
{
    x -= x >> 1 & 0x5555555555555555;
    x = (x & 0x3333333333333333) + (x >> 2 & 0x3333333333333333);
    return (int)(((x + (x >> 4)) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101 >> 56);
}

/* floor((high * 2**64 + low) / divisor), for high < divisor. For public numbers only. */
FPE_INLINE uint64_t fpe_divide_public(uint64_t high, uint64_t low, uint64_t divisor)
{
#if defined(__SIZEOF_INT128__) && !defined(FPE_NO_INT128)
    return (uint64_t)(((unsigned __int128)high << 64 | low) / divisor);
#else
    for (int bit = 0; bit < 64; bit++) {
        uint64_t carry = high >> 63;
        high = high << 1 | low >> 63;
        low <<= 1;
        if (carry || high >= divisor) {
            high -= divisor;
            low |= 1;
        }
    }
    return low;
#endif
}

/* Compilers turn each of these into one instruction. */
FPE_INLINE uint32_t fpe_swap32(uint32_t x)
{
    return x << 24 | (x & 0xff00) << 8 | (x >> 8 & 0xff00) | x >> 24;
}

FPE_INLINE uint64_t fpe_swap64(uint64_t x)
{
    return (uint64_t)fpe_swap32((uint32_t)x) << 32 | fpe_swap32((uint32_t)(x >> 32));
}

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
#define FPE_LITTLE32(x) fpe_swap32(x)
#define FPE_LITTLE64(x) fpe_swap64(x)
#else
#define FPE_LITTLE32(x) (x)
#define FPE_LITTLE64(x) (x)
#endif

/* Loads and stores are little-endian and need no alignment. */
FPE_INLINE uint32_t fpe_load32(const uint8_t *bytes)
{
    uint32_t x;
    memcpy(&x, bytes, 4);
    return FPE_LITTLE32(x);
}

FPE_INLINE uint64_t fpe_load64(const uint8_t *bytes)
{
    uint64_t x;
    memcpy(&x, bytes, 8);
    return FPE_LITTLE64(x);
}

FPE_INLINE void fpe_store32(uint8_t *bytes, uint32_t x)
{
    x = FPE_LITTLE32(x);
    memcpy(bytes, &x, 4);
}

FPE_INLINE void fpe_store64(uint8_t *bytes, uint64_t x)
{
    x = FPE_LITTLE64(x);
    memcpy(bytes, &x, 8);
}

/* The same for 1 to 8 bytes, touching no other: the short accesses overlap. */
FPE_INLINE uint64_t fpe_load_part(const uint8_t *bytes, size_t size)
{
    if (size == 8) return fpe_load64(bytes);
    if (size >= 4) return fpe_load32(bytes) | (uint64_t)fpe_load32(bytes + size - 4) << 8 * (size - 4);
    return bytes[0] | (uint64_t)bytes[size / 2] << 8 * (size / 2)
           | (uint64_t)bytes[size - 1] << 8 * (size - 1);
}

/* Eight bytes of a message that goes on with zeros, big-endian. */
FPE_INLINE uint64_t fpe_padded_word(const uint8_t *bytes, int64_t size, int64_t at)
{
    if (at + 8 <= size) return fpe_swap64(fpe_load64(bytes + at));
    return at < size ? fpe_swap64(fpe_load_part(bytes + at, (size_t)(size - at))) : 0;
}

FPE_INLINE void fpe_store_part(uint8_t *bytes, uint64_t x, size_t size)
{
    if (size == 8) {
        fpe_store64(bytes, x);
    } else if (size >= 4) {
        fpe_store32(bytes, (uint32_t)x);
        fpe_store32(bytes + size - 4, (uint32_t)(x >> 8 * (size - 4)));
    } else {
        bytes[0] = (uint8_t)x;
        bytes[size / 2] = (uint8_t)(x >> 8 * (size / 2));
        bytes[size - 1] = (uint8_t)(x >> 8 * (size - 1));
    }
}

#endif
