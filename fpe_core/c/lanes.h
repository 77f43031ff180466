/* The vector kernels, written once. A file that includes this has defined, for its instruction set:
 *
 *   vec, LANES        the vector type, and how many 64-bit lanes it has
 *   TARGET            the attribute that enables the instructions in a function
 *   KERNEL, NAME      the fpe_kernel to define, and its name
 *   SUB_WORD, ENCRYPT_ONE, and the aes_ and v_ operations that vector_x86.h describes
 */
#include "compiler.h"
#include "kernel.h"
#include "words.h"

#include "lanes_aes.h"
#include "lanes_fields.h"
#include "lanes_ascii.h"
#include "lanes_round.h"
#include "lanes_text.h"

const fpe_kernel KERNEL = {
    .name = NAME,
    .sub_word = SUB_WORD,
    .encrypt_one = ENCRYPT_ONE,
    .encrypt = encrypt_lanes,
    .round = round_lanes,
    .parse = parse_lanes,
    .print = print_lanes,
    .parse_rows = parse_rows,
    .print_rows = print_rows,
    .shift = shift_lanes,
    .match = match_lanes,
    .weigh = weigh_lanes,
    .join = join_lanes,
    .split = split_lanes,
    .classify = classify_lanes,
    .spell = spell_lanes,
    .mark_address = mark_address_lanes,
    .spin = spin,
};
