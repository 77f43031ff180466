/* What GCC, Clang and MSVC spell differently. */
#ifndef FPE_COMPILER_H
#define FPE_COMPILER_H

#if defined(__GNUC__) || defined(__clang__)
#define FPE_INLINE static inline __attribute__((always_inline))
#define FPE_TARGET(features) __attribute__((target(features)))
#define FPE_PREFETCH(address) __builtin_prefetch((const void *)(address), 0, 3)
#else
#define FPE_INLINE static __forceinline
#define FPE_TARGET(features)
#define FPE_PREFETCH(address) (void)(address)
#endif

/* Before a loop of at most 16 steps whose arrays must become registers. */
#if defined(__clang__)
#define FPE_UNROLL _Pragma("clang loop unroll(full)")
#elif defined(__GNUC__)
#define FPE_UNROLL _Pragma("GCC unroll 16")
#else
#define FPE_UNROLL
#endif

/* Tells the optimiser that a vector is used and changed here, in a register. */
#if defined(__GNUC__) && defined(__x86_64__)
#define FPE_IN_REGISTER(vector) __asm__("" : "+v"(vector))
#else
#define FPE_IN_REGISTER(vector) (void)0
#endif

#endif
