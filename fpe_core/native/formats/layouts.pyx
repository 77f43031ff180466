# A layout is what the values of a plan of fields share when they have one size, the same separators, and the same
# class at each place. Their offsets, weights and tweak are worked out here once, from one of them.

from libc.stdint cimport UINT64_MAX, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memset

cdef enum:
    LAYOUT_WORDS = 8
    LAYOUT_SIZE = 8 * LAYOUT_WORDS
    LAYOUT_LIMBS = 7  # for 5 bits a byte
    MOST_PIECES = 16

# Slots within eight bytes, or one field that spells a number.
cdef struct LayoutPiece:
    int at  # of its first byte
    uint8_t radixes[8]  # 1 at a byte that is not its own
    const Field* field  # if it spells a number
    fpe_lane_piece lanes
    Divisor size
    int limbs  # of the rank of the pieces up to this one

# Takes kept numerals from a word of the value to a word of FF1's tweak.
cdef struct Move:
    int source, target
    unsigned int turn  # to the left, in bits
    uint64_t mask

cdef struct Layout:
    int size, word_count
    fpe_lane_word words[LAYOUT_WORDS]
    int piece_count
    LayoutPiece pieces[MOST_PIECES]  # most significant first
    int bits
    uint64_t largest[LAYOUT_LIMBS]
    # The start of FF1's tweak, with each symbol at its first choice.
    int prefix_size
    uint8_t prefix[LAYOUT_SIZE + 8]
    int move_count
    Move moves[LAYOUT_SIZE + 1]  # and then zeros
    # The check, if the modulus is not zero:
    uint64_t modulus, magic
    LayoutPiece solved
    uint16_t solutions[FPE_MOST_MODULUS]  # at the weighted sum of the other symbols


cdef bint set_layout(Layout* layout, FieldRanker ranker, const Form* form) noexcept nogil:
    """From a valid value of at most LAYOUT_SIZE bytes. Says whether the kernels can run it."""
    cdef const Field* field
    cdef const SymbolClass* members
    cdef int i, k, at, first = 0
    memset(layout, 0, sizeof(Layout))
    layout.size, layout.word_count, layout.bits = form.size, (form.size + 7) // 8, form.bits
    layout.prefix_size = SHAPE_SIZE_BYTES + form.shape_size
    layout.prefix[SHAPE_SIZE_BYTES - 1] = <uint8_t>form.shape_size
    if not form.bits or form.bits > 5 * LAYOUT_SIZE:
        return False
    for k in range(limbs_of(form.bits)):
        layout.largest[k] = form.largest[k]
    for k in range(layout.word_count):
        layout.words[k].firsts = fpe_swap64(padded_word(form.value, form.size, 8 * k))
    for k in range(ranker.field_count):
        field = ranker.fields + k
        for i in range(first, first + ranker.length_of(field, form)):
            at = places_in(form)[i]
            members = class_in(field, form.value[at])
            if members.size > FPE_MOST_PIECE_RADIX or not add_symbol(layout, field, at, members.size, i == first):
                return False
            layout.words[at // 8].firsts -= <uint64_t>(form.value[at] - members.first) << 8 * (at % 8)
            layout.words[at // 8].largest |= <uint64_t>(members.size - 1) << 8 * (at % 8)
            if ranker.binds_shape:
                layout.prefix[SHAPE_SIZE_BYTES + i] = upper_case(members.first)
                if field.role == KEPT:
                    add_move(layout, at, SHAPE_SIZE_BYTES + i)
        first += ranker.length_of(field, form)
    finish_pieces(layout)
    return ranker.check is None or set_sum(layout, ranker.check, form)


cdef bint add_symbol(Layout* layout, const Field* field, int at, uint8_t radix, bint starts_field) noexcept nogil:
    """Puts it in a piece, unless it is kept. Says whether the kernels can take it."""
    cdef LayoutPiece* piece = &layout.solved if field.role == SOLVED else layout.pieces + max(layout.piece_count - 1, 0)
    cdef bint starts_piece = starts_field
    if field.role == KEPT:
        return not field.number_count  # only a piece's number is checked
    if not field.number_count:
        starts_piece = not layout.piece_count or piece.field != NULL or at - piece.at >= 8
    if starts_piece:
        if field.role == CHANGED:
            if layout.piece_count == MOST_PIECES:
                return False
            piece = layout.pieces + layout.piece_count
            layout.piece_count += 1
        piece.at, piece.field = at, field if field.number_count else NULL
        memset(piece.radixes, 1, 8)
    if at - piece.at >= 8:
        return False
    piece.radixes[at - piece.at] = radix
    return True


cdef void add_move(Layout* layout, int source, int target) noexcept nogil:
    cdef Move move = Move(source // 8, target // 8, 8 * (target - source) & 63, <uint64_t>0xFF << 8 * (source % 8))
    cdef Move* last = layout.moves + max(layout.move_count - 1, 0)
    if last.mask and last.source == move.source and last.target == move.target and last.turn == move.turn:
        last.mask |= move.mask
    else:
        layout.moves[layout.move_count] = move
        layout.move_count += 1


cdef void finish_pieces(Layout* layout) noexcept nogil:
    cdef int k, bits = 0
    cdef LayoutPiece* piece
    for k in range(layout.piece_count):
        piece = layout.pieces + k
        set_divisor(&piece.size, set_lane_piece(&piece.lanes, piece.radixes, piece.at))
        if piece.field != NULL:
            set_divisor(&piece.size, piece.field.number_count)
        bits += piece.size.bits
        piece.limbs = max((min(bits, layout.bits) + 63) // 64, 1)


cdef uint64_t set_lane_piece(fpe_lane_piece* lanes, const uint8_t* radixes, int at) noexcept nogil:
    """Returns the product of the radixes."""
    cdef uint64_t pairs[4]
    cdef uint64_t radix
    cdef int k
    memset(lanes, 0, sizeof(fpe_lane_piece))
    lanes.shift = 8 * (at % 8)
    for k in range(8):
        lanes.mask |= <uint64_t>(0xFF if radixes[k] > 1 else 0) << 8 * k
    for k in range(4):
        radix = radixes[2 * k + 1]
        pairs[k] = radixes[2 * k] * radix
        lanes.pair_factors |= (1 << 8 | radix) << 16 * k
        lanes.radix_magics |= ((1 << 15) + radix - 1) // radix << 16 * k
    for k in range(2):
        lanes.four_factors |= (1 << 16 | pairs[2 * k + 1]) << 32 * k
        lanes.pair_magics[k] = ((<uint64_t>1 << 31) + pairs[2 * k + 1] - 1) // pairs[2 * k + 1]
    lanes.last_four = pairs[2] * pairs[3]
    lanes.four_shift = max(fpe_bit_length(lanes.last_four) - 3, 0)
    lanes.four_magic = (<uint64_t>1 << (30 + lanes.four_shift)) // lanes.last_four
    return pairs[0] * pairs[1] * lanes.last_four


cdef bint set_sum(Layout* layout, Check check, const Form* form) noexcept nogil:
    """A symbol's term counts once for each factor that is applied after it."""
    cdef Term solved[8]
    cdef LayoutPiece* piece = &layout.solved
    cdef const Term* term
    cdef uint32_t modulus = check.states, scale = 1, constant = 0, total, number, digit
    cdef int i, k, at, turn, digits = 0, count = form.symbol_count
    cdef uint8_t weight, jump
    if check.sums is None or modulus > FPE_MOST_MODULUS:
        return False
    for turn in range(count - 1, -1, -1):
        at = places_in(form)[(turn + check.rotation) % count]
        term = check.term(check.phase_at(turn, count), form.value[at] > c"9")
        weight, jump = term.weight * scale % modulus, term.jump * scale % modulus
        if 0 <= at - piece.at < 8 and piece.radixes[at - piece.at] > 1:
            solved[digits].weight, solved[digits].jump = weight, jump  # the last digit first
            digits += 1
        else:
            layout.words[at // 8].weights |= <uint64_t>weight << 8 * (at % 8)
            layout.words[at // 8].jumps |= <uint64_t>jump << 8 * (at % 8)
        constant += term.constant * scale
        scale = scale * term.factor % modulus
    constant += check.start * scale
    for k in range(piece.field.number_count):
        total, number = constant, piece.field.numbers[k]
        for i in range(digits):
            digit, number = number % 10, number // 10
            total += solved[i].weight * digit + solved[i].jump * (digit >= FPE_JUMP_FROM)
        layout.solutions[(check.accept + modulus - total % modulus) % modulus] = piece.field.numbers[k]
    layout.modulus, layout.magic = modulus, (UINT64_MAX >> 32) // modulus + 1
    set_lane_piece(&piece.lanes, piece.radixes, piece.at)
    return True
