/* A position on bitboards. A move makes a new one; nothing is ever unmade. */
#pragma once

#include "engine/board/move.h"
#include "engine/board/tables.h"

C_LINKAGE_BEGIN

typedef struct Position {
    Bitboard by_type[TYPE_COUNT]; /* [NO_TYPE] holds every piece */
    Bitboard by_colour[2];
    Bitboard castling; /* the rooks that may still castle */
    Bitboard checkers;
    Key key;
    uint8_t board[64];
    int side;
    int en_passant; /* set only when the capture is legal */
    int fifty;      /* plies since a capture or pawn move */
    int move_number;
} Position;

static inline Bitboard position_occupied(const Position *position) {
    return position->by_type[NO_TYPE];
}

static inline Bitboard position_pieces(const Position *position, int colour, int type) {
    return position->by_colour[colour] & position->by_type[type];
}

static inline int position_king(const Position *position, int colour) {
    return lowest_bit(position_pieces(position, colour, KING));
}

static inline Bitboard position_diagonal_sliders(const Position *position) {
    return position->by_type[BISHOP] | position->by_type[QUEEN];
}

static inline Bitboard position_straight_sliders(const Position *position) {
    return position->by_type[ROOK] | position->by_type[QUEEN];
}

/* Those with a pawn of either colour straight in front of them. */
static inline Bitboard position_locked_pawns(const Position *position) {
    Bitboard pawns = position->by_type[PAWN];
    return (position_pieces(position, WHITE, PAWN) & pawns >> 8) |
           (position_pieces(position, BLACK, PAWN) & pawns << 8);
}

/* The pieces of `colour` that would attack `square` if only `occupied` held pieces. */
static inline Bitboard position_attackers(const Position *position, int colour, int square,
                                          Bitboard occupied) {
    return position->by_colour[colour] & occupied &
           ((tables.pawn[!colour][square] & position->by_type[PAWN]) |
            (tables.knight[square] & position->by_type[KNIGHT]) |
            (tables.king[square] & position->by_type[KING]) |
            (bishop_attacks(square, occupied) & position_diagonal_sliders(position)) |
            (rook_attacks(square, occupied) & position_straight_sliders(position)));
}

/* Could the side to move take the other king? No legal position allows that. */
static inline bool position_king_is_exposed(const Position *position) {
    int us = position->side;
    return position_attackers(position, us, position_king(position, !us),
                              position_occupied(position)) != 0;
}

/* To set a position up: zero it, place the pieces, fill in side, castling, en_passant and the
 * counters, then finish. Finishing drops an en-passant square that allows no legal capture. */
void position_place(Position *position, int psq);
void position_finish_setup(Position *position);

/* Plays a legal move, or MOVE_NULL when not in check. `after` may be `before`. */
void position_play(const Position *before, Move move, Position *after);

bool position_gives_check(const Position *position, Move move);

/* The pawns of the side to move that can legally capture en passant. */
Bitboard position_en_passant_capturers(const Position *position);

bool position_has_insufficient_material(const Position *position);

C_LINKAGE_END
