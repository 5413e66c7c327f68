/* The static exchange test. */
#pragma once

#include "engine/board/move.h"
#include "engine/search/board.h"

SHARED int exchange_value(int type) {
    return pawns_worth(type) * 100;
}

/* If both sides capture on the move's target for as long as it pays, cheapest piece first, does the
 * mover gain at least `threshold`? Pins are ignored, and so is any reply to a promotion, castling
 * or en passant. */
WORKER bool exchange_at_least(const Board *board, Move move, int threshold) {
    int surplus = exchange_value(move_victim(move)) - threshold;
    if (surplus < 0) return false;
    if (move_is_special(move)) return true;
    int standing = piece_type(move_piece(move));
    /* What the side to capture next would have to spare after doing so. */
    surplus = exchange_value(standing) - surplus - 1;
    if (surplus < 0 || standing == KING) return true;

    int mover = piece_colour(move_piece(move)), side = !mover;
    Bitboard occupied = board_occupied(board) ^ square_bit(move_from(move));
    KEEP_LOOP
    for (;; side = !side) {
        int psq = board_least_attacker(board, side, move_to(move), occupied);
        if (!psq) return side != mover;
        surplus = exchange_value(psq_type(psq)) - surplus - 1;
        if (surplus < 0) return side == mover;
        occupied ^= square_bit(psq_square(psq));
    }
}
