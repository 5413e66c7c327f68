/* A move, with what the search wants to know about it. */
#pragma once

#include "engine/board/chess.h"

/* Bits 0-5 from, 6-11 to, 12-14 promotion type, 15 null move: the short form, which names a move
 * within its position. Bits 16-19 moving piece, 20-22 captured type, then flags. */
typedef uint32_t Move;

enum {
    MOVE_NONE = 0,
    MOVE_NULL = 1 << 15,
    MOVE_CASTLING = 1 << 23, /* `to` is the rook's square */
    MOVE_EN_PASSANT = 1 << 24,
    /* The search alone sets the rest, and those of attacks only for quiet moves. */
    MOVE_GIVES_CHECK = 1 << 25,
    MOVE_FROM_ATTACKED = 1 << 26,
    MOVE_TO_ATTACKED = 1 << 27,
    MOVE_BITS = 28,
};

/* As the move generator gives it, without the search's flags. */
SHARED Move move_plain(Move move) {
    return move & (MOVE_GIVES_CHECK - 1);
}

SHARED Move make_move(int piece, int from, int to, int victim_type) {
    return (Move)(from | to << 6 | piece << 16 | victim_type << 20);
}

SHARED Move move_with_promotion(Move move, int type) {
    return (move & ~(7U << 12)) | (Move)type << 12;
}

SHARED Move move_short(Move move) {
    return move & 0xffff;
}

SHARED int move_from(Move move) {
    return (int)(move & 63);
}

SHARED int move_to(Move move) {
    return (int)(move >> 6 & 63);
}

/* From and to as one number below 4096. */
SHARED int move_squares(Move move) {
    return (int)(move & 4095);
}

SHARED int move_promotion(Move move) {
    return (int)(move >> 12 & 7);
}

SHARED int move_piece(Move move) {
    return (int)(move >> 16 & 15);
}

SHARED int move_victim(Move move) {
    return (int)(move >> 20 & 7);
}

/* The mover on its target square, as the histories know a move. */
SHARED int move_piece_to(Move move) {
    return (int)((move >> 10 & 15 << 6) | (move >> 6 & 63));
}

/* Neither a capture nor a promotion. */
SHARED bool move_is_quiet(Move move) {
    return !(move & (7U << 12 | 7U << 20));
}

/* Castling, en passant or a promotion. */
SHARED bool move_is_special(Move move) {
    return (move & (MOVE_CASTLING | MOVE_EN_PASSANT | 7U << 12)) != 0;
}

SHARED bool move_resets_fifty(Move move) {
    return move_victim(move) || piece_type(move_piece(move)) == PAWN;
}

SHARED bool move_is_double_step(Move move) {
    return piece_type(move_piece(move)) == PAWN && (move_from(move) ^ move_to(move)) == 16;
}

/* The pieces that a move takes off the board and puts on it; zero where there is none. */
typedef struct MoveEffect {
    int lifted, placed; /* the mover, before and after */
    int removed;        /* the victim, or the castling rook before */
    int added;          /* the castling rook after */
} MoveEffect;

SHARED MoveEffect move_effect(Move move) {
    int piece = move_piece(move), colour = piece_colour(piece);
    int from = move_from(move), to = move_to(move);
    MoveEffect effect = {move_piece_to(move) ^ to ^ from, move_piece_to(move), 0, 0};
    if (move_victim(move)) effect.removed = make_psq(make_piece(!colour, move_victim(move)), to);
    if (!move_is_special(move)) return effect;

    if (move & MOVE_CASTLING) {
        effect.placed = make_psq(piece, castling_king_target(from, to));
        effect.removed = make_psq(make_piece(colour, ROOK), to);
        effect.added = make_psq(make_piece(colour, ROOK), castling_rook_target(from, to));
    } else if (move & MOVE_EN_PASSANT) {
        effect.removed = behind_pawn(effect.removed);
    } else {
        effect.placed = make_psq(make_piece(colour, move_promotion(move)), to);
    }
    return effect;
}

/* The home squares whose rooks can no longer castle after this move. */
SHARED Bitboard move_spoils_castling(Move move) {
    int piece = move_piece(move);
    Bitboard touched = square_bit(move_from(move)) | square_bit(move_to(move));
    return piece_type(piece) == KING ? touched | home_rank(piece_colour(piece)) : touched;
}
