/* A position and a move, cut down to what counting needs. */
#pragma once

#include "perft/rules/attacks.h"

/* Whose move it is is no part of a board: functions take it as a constant. A stored board always
 * has White to move, because it is mirrored after each move. */
typedef struct Board {
    alignas(16) Bitboard by_colour[2];
    Bitboard pawns, knights, diagonal, straight; /* a queen is in both of the last two */
    Bitboard rights; /* the rooks that may castle, and the en-passant square */
    uint32_t king[2];
} Board;

/* The low four kinds name the sets that the moving piece ends up in, which covers promotion. */
enum {
    AS_KING = 0,
    AS_PAWN = 1,
    AS_KNIGHT = 2,
    AS_BISHOP = 4,
    AS_ROOK = 8,
    AS_QUEEN = AS_BISHOP | AS_ROOK,
    AS_DOUBLE_STEP = 13,
    AS_EN_PASSANT = 14,
    AS_CASTLING = 15, /* `to` is the rook's square */
};

typedef uint16_t BoardMove; /* bits 0-5 from, 6-11 to, 12-15 kind */

COUNTING unsigned board_move(unsigned from, unsigned to, unsigned kind) {
    return from + (to << 6) + (kind << 12);
}

COUNTING unsigned board_move_from(unsigned move) {
    return move & 63;
}

COUNTING unsigned board_move_to(unsigned move) {
    return move >> 6 & 63;
}

COUNTING unsigned board_move_kind(unsigned move) {
    return move >> 12;
}

COUNTING Bitboard board_occupied(const Board *board) {
    return board->by_colour[WHITE] | board->by_colour[BLACK];
}

COUNTING Bitboard bit_at(unsigned square) {
    return square_bit((int)square);
}

COUNTING void board_clear(Board *board, Bitboard squares) {
    board->by_colour[WHITE] &= ~squares;
    board->by_colour[BLACK] &= ~squares;
    board->pawns &= ~squares;
    board->knights &= ~squares;
    board->diagonal &= ~squares;
    board->straight &= ~squares;
}

COUNTING void board_put(Board *board, int us, unsigned kind, unsigned square) {
    Bitboard bit = bit_at(square);
    board->by_colour[us] |= bit;
    if (kind & AS_PAWN) board->pawns |= bit;
    if (kind & AS_KNIGHT) board->knights |= bit;
    if (kind & AS_BISHOP) board->diagonal |= bit;
    if (kind & AS_ROOK) board->straight |= bit;
    if (kind == AS_KING) {
        board->king[us] = square;
        board->rights &= ~home_rank(us);
    }
}

COUNTING Board board_after(const Board *before, int us, unsigned move) {
    unsigned from = board_move_from(move), to = board_move_to(move), kind = board_move_kind(move);
    Bitboard touched = bit_at(from) | bit_at(to);
    Board board = *before;
    board_clear(&board, touched);
    board.rights &= BACK_RANK_SQUARES & ~touched;
    if (kind == AS_CASTLING) {
        board_put(&board, us, AS_ROOK, (unsigned)castling_rook_target((int)from, (int)to));
        to = (unsigned)castling_king_target((int)from, (int)to);
        kind = AS_KING;
    } else if (kind > AS_QUEEN) {
        Bitboard behind = shift(bit_at(to), -forward(us));
        board_clear(&board, behind);
        /* A square that no pawn attacks would only tell equal boards apart. */
        if (kind == AS_DOUBLE_STEP)
            board.rights |= behind & pawn_attacks(board.pawns & board.by_colour[!us], !us);
        kind = AS_PAWN;
    }
    board_put(&board, us, kind, to);
    return board;
}

COUNTING Bitboard flip_vertically(Bitboard squares) {
#ifdef __CUDA_ARCH__
    const unsigned reversed = 0x0123;
    return (Bitboard)__byte_perm((unsigned)squares, 0, reversed) << 32 |
           __byte_perm((unsigned)(squares >> 32), 0, reversed);
#else
    return __builtin_bswap64(squares);
#endif
}

COUNTING Board board_mirrored(const Board *board) {
    Board mirrored = {
        {flip_vertically(board->by_colour[BLACK]), flip_vertically(board->by_colour[WHITE])},
        flip_vertically(board->pawns),
        flip_vertically(board->knights),
        flip_vertically(board->diagonal),
        flip_vertically(board->straight),
        flip_vertically(board->rights),
        {board->king[BLACK] ^ 56, board->king[WHITE] ^ 56},
    };
    return mirrored;
}

/* From one stored board to the next. */
COUNTING Board board_child(const Board *board, unsigned move) {
    Board after = board_after(board, WHITE, move);
    return board_mirrored(&after);
}

COUNTING bool boards_equal(const Board *a, const Board *b) {
    return a->by_colour[WHITE] == b->by_colour[WHITE] &&
           a->by_colour[BLACK] == b->by_colour[BLACK] && a->pawns == b->pawns &&
           a->knights == b->knights && a->diagonal == b->diagonal && a->straight == b->straight &&
           a->rights == b->rights;
}

/* The pieces of `colour` that would attack `square` if only `occupied` held pieces. */
COUNTING Bitboard board_attackers(const Attacks *a, const Board *board, int colour, unsigned square,
                                  Bitboard occupied) {
    return board->by_colour[colour] & occupied &
           ((a->pawn[!colour][square] & board->pawns) | (a->knight[square] & board->knights) |
            (a->king[square] & bit_at(board->king[colour])) |
            (diagonal_attacks(a, square, occupied) & board->diagonal) |
            (straight_attacks(a, square, occupied) & board->straight));
}
