/* The seam between the modes and the CPU: AES, and arithmetic on many values at once.
 *
 * A block is two words, `hi` and `lo`: its first and last eight bytes, each read big-endian.
 * A lane is one value of a tile. Arrays of lanes are read and written in whole groups of
 * FPE_LANE_GROUP, so the caller pads them with initialised words.
 *
 * No function here branches on, or indexes memory by, a key or a lane's content.
 */
#ifndef FPE_KERNEL_H
#define FPE_KERNEL_H

#include <stddef.h>
#include <stdint.h>

#if defined(__x86_64__) || defined(_M_X64)
#define FPE_X86 1
#elif defined(__AARCH64EL__) || defined(_M_ARM64)
#define FPE_ARM64 1
#endif

#define FPE_LANE_GROUP 8
#define FPE_MAX_KERNELS 4
#define FPE_LANE_MODULUS_BITS 60
#define FPE_BPS_NARROW_BITS 30
#define FPE_SHORT_FEWEST_BITS 11
#define FPE_SHORT_BITS 31
#define FPE_MOST_PIECE_RADIX 32
#define FPE_MOST_MODULUS 128
#define FPE_JUMP_FROM 5
#define FPE_DIGIT_KIND 1
#define FPE_LETTER_KIND 9 /* so that the sum of eight kinds tells how many there are of each */

typedef struct {
    uint64_t hi, lo;
} fpe_block;

typedef struct {
    uint8_t round_keys[15][16];
    uint64_t planes[15][8]; /* the round keys bitsliced; only the portable kernel fills them */
    int rounds;
} fpe_aes_key;

/* A modulus m, 2 <= m <= 2**FPE_LANE_MODULUS_BITS, with the constants that reduce by it.
 * A power of two needs only its value, and may be as large as 2**64, which is written as zero. */
typedef struct {
    uint64_t value;
    uint64_t residues[4];  /* 2**(32 * i) mod m */
    uint64_t fractions[4]; /* floor(residues[i] * 2**32 / m) */
    uint64_t reciprocal;   /* floor(2**(31 + bits) / m); only for m <= 2**32 */
    int bits;              /* the least with m <= 2**bits */
    /* Only for FPE_FF1_Y64_SHORT: */
    uint64_t top_residue;      /* 2**40 mod m */
    int short_shift;           /* max(bits, 16) - 7 */
    uint64_t short_reciprocal; /* floor(2**(33 + short_shift) / m) */
} fpe_lane_modulus;

/* How a round makes its block, and reads y from that block's AES. */
typedef enum {
    /* The block is base xor marker xor source, and y is its first 8 or 12 bytes. */
    FPE_FF1_Y64, /* for m <= 2**32 */
    FPE_FF1_Y96,
    /* The block is source and then base_lo xor marker_lo, and y is all of it, each little-endian. */
    FPE_BPS_NARROW, /* for m <= 2**FPE_BPS_NARROW_BITS */
    FPE_BPS_WIDE,
    /* The first two again, for a power of two. */
    FPE_FF1_Y64_MASKED,
    FPE_FF1_Y96_MASKED,
    /* The first again, for 2**FPE_SHORT_FEWEST_BITS < m <= 2**FPE_SHORT_BITS. */
    FPE_FF1_Y64_SHORT
} fpe_round_kind;

/* One Feistel round. In each lane, target becomes (target + y) mod m, or (target - y) mod m. */
typedef struct {
    fpe_round_kind kind;
    const uint64_t *base_hi, *base_lo; /* one block, or one for each lane */
    int base_per_lane;
    uint64_t marker_hi, marker_lo;
    int subtract;
    const fpe_lane_modulus *modulus;
} fpe_round;

/* An ASCII alphabet, for converting between eight symbols in a word (the most significant in the
 * lowest byte) and their number. Each `magic` goes with the divisor above it: see lanes_text.h.
 */
typedef struct {
    uint8_t numerals[128]; /* at (symbol - lowest): the numeral plus one, or zero */
    uint8_t symbols[128];
    uint8_t lowest;
    int numeral_rows, symbol_rows; /* how many 16-byte rows of each table are in use */
    uint32_t radix, radix_magic, radix_bits;
    uint32_t square, square_magic, square_bits;
    uint32_t fourth, fourth_magic, fourth_bits;
    uint32_t narrow_square_magic, narrow_fourth_magic; /* zero unless fourth <= 2**15 */
} fpe_lane_alphabet;

/* Eight bytes of a layout, one in each byte of these, the first lowest. A symbol's numeral is its distance from
 * `firsts`. It adds weight * numeral + jump * (numeral >= FPE_JUMP_FROM) to a sum; both are below FPE_MOST_MODULUS.
 */
typedef struct {
    uint64_t firsts, largest, weights, jumps;
} fpe_lane_word;

/* Up to eight numerals that make one number, the first most significant. They start `shift` bits into a word, and
 * may reach into the next. Their radixes r0 to r7 are at most FPE_MOST_PIECE_RADIX, and 1 outside the mask.
 */
typedef struct {
    int shift;
    uint64_t mask;
    uint64_t pair_factors;   /* the bytes r1, 1, r3, 1, r5, 1, r7, 1 */
    uint64_t radix_magics;   /* ceil(2**15 / r) for those four, in 16 bits each */
    uint64_t four_factors;   /* r2 * r3, 1, r6 * r7, 1, in 16 bits each */
    uint64_t pair_magics[2]; /* ceil(2**31 / p) for those two products */
    uint64_t last_four;      /* r4 * r5 * r6 * r7 */
    int four_shift;          /* three less than its length in bits, or zero */
    uint64_t four_magic;     /* floor(2**(30 + four_shift) / last_four) */
} fpe_lane_piece;

typedef struct {
    const char *name;
    uint32_t (*sub_word)(uint32_t word);
    void (*finish_key)(fpe_aes_key *key); /* may be NULL */
    /* The quickest way through one block: it comes and goes in registers. */
    fpe_block (*encrypt_one)(const fpe_aes_key *key, uint64_t hi, uint64_t lo);
    void (*encrypt)(const fpe_aes_key *key, uint64_t *hi, uint64_t *lo, size_t lanes);

    /* NULL where the kernel has no vector unit; the modes then use their own arithmetic. */
    void (*round)(const fpe_aes_key *key, const fpe_round *round, uint64_t *target,
                  const uint64_t *source, size_t lanes);
    /* Both work in place. `parse` returns non-zero if any symbol is outside the alphabet. */
    int (*parse)(const fpe_lane_alphabet *alphabet, uint64_t *words, size_t lanes);
    void (*print)(const fpe_lane_alphabet *alphabet, uint64_t *words, size_t lanes);
    /* The same for rows of `size` <= 16 symbols that lie end to end, and their two halves. They read or write 16
     * bytes at the start of each row. `order` takes those to the two words of `parse`, or from them: each of its
     * bytes is the place of a byte to take, or 0x80 for none. */
    int (*parse_rows)(const fpe_lane_alphabet *alphabet, const uint8_t *order, const uint8_t *rows, size_t size,
                      uint64_t *const halves[2], size_t lanes);
    void (*print_rows)(const fpe_lane_alphabet *alphabet, const uint8_t *order, uint8_t *rows, size_t size,
                       uint64_t *const halves[2], size_t lanes);
    /* Adds to each of eight symbols, or subtracts, a numeral of the lane's number: the least
     * significant to the lowest byte, with no carry. Returns as `parse` does. */
    int (*shift)(const fpe_lane_alphabet *alphabet, uint64_t *words, const uint64_t *numbers, int subtract,
                 size_t lanes);

    /* For values of one layout, of `count` words each. Word k of a lane is at words[k * pitch + lane].
     * `match` turns symbols into numerals, in place. Where one is out of range, it takes the largest, makes the
     * lane's misfit non-zero, and returns non-zero. */
    int (*match)(const fpe_lane_word *layout, int count, uint64_t *words, size_t pitch, uint64_t *misfits,
                 size_t lanes);
    /* Each lane's sum, modulo `modulus`. `magic` is ceil(2**32 / modulus). */
    void (*weigh)(const fpe_lane_word *layout, int count, const uint64_t *words, size_t pitch, uint64_t modulus,
                  uint64_t magic, uint64_t *sums, size_t lanes);
    /* From a piece's numerals to its number, and back. `words` is the one in which it starts. */
    void (*join)(const fpe_lane_piece *piece, const uint64_t *words, size_t pitch, uint64_t *numbers, size_t lanes);
    void (*split)(const fpe_lane_piece *piece, const uint64_t *numbers, uint64_t *words, size_t pitch, size_t lanes);

    /* For ASCII text whose digits and letters are slots. `kinds` comes with 1 in each byte that may be one, and is
     * left with its kind, or zero. Each slot goes to its first choice, and `numbers` gets their number. */
    void (*classify)(uint64_t *words, uint64_t *kinds, uint64_t *numbers, size_t lanes);
    /* The reverse, from the number of the first four bytes and, 32 bits up, that of the last four. */
    void (*spell)(uint64_t *words, const uint64_t *kinds, const uint64_t *fours, size_t lanes);
    /* Four arrays of `marks`, `pitch` apart, get a bit for each byte of a lane's text: if it is an @; a dot;
     * printable ASCII but a space; fit for a domain name. */
    void (*mark_address)(const uint64_t *words, int count, size_t pitch, uint64_t *marks, size_t lanes);

    /* Runs AES-128's instructions on `blocks` blocks and does nothing else: the benchmarks' floor.
     * `blocks` is a multiple of 96. NULL where the kernel has no AES instruction. */
    uint64_t (*spin)(const fpe_aes_key *key, size_t blocks);
} fpe_kernel;

extern const fpe_kernel fpe_kernel_portable;
#ifdef FPE_X86
extern const fpe_kernel fpe_kernel_aesni, fpe_kernel_vaes256, fpe_kernel_vaes512;
#endif
#ifdef FPE_ARM64
extern const fpe_kernel fpe_kernel_armv8;
#endif

/* Lists the kernels that this CPU and its OS run correctly, fastest first, and returns how many. */
int fpe_usable_kernels(const fpe_kernel *kernels[FPE_MAX_KERNELS]);

/* Fills `total` bytes with Rijndael's schedule for a key of 16, 24 or 32 bytes. */
void fpe_expand_words(uint32_t (*sub_word)(uint32_t), uint8_t *schedule, size_t total, const uint8_t *bytes,
                      size_t size);

/* `size` is 16, 24 or 32. The result serves this kernel alone. */
void fpe_expand_key(const fpe_kernel *kernel, fpe_aes_key *key, const uint8_t *bytes, size_t size);

#endif
