/* What kind of move each leaf was reached by. */
#pragma once

#include "perft/rules/counts.h"
#include "perft/rules/moves.h"

/* Bit `stat` is set for each Stat that White's move counts towards. */
COUNTING unsigned classify_move(const Attacks *a, const Board *board, unsigned move) {
    unsigned kind = board_move_kind(move);
    Bitboard from = bit_at(board_move_from(move)), to = bit_at(board_move_to(move));
    Board after = board_after(board, WHITE, move);
    bool check = board_attackers(a, &after, WHITE, after.king[BLACK], board_occupied(&after)) != 0;
    return (unsigned)(after.by_colour[BLACK] != board->by_colour[BLACK]) << STAT_CAPTURES |
           (unsigned)(kind == AS_EN_PASSANT) << STAT_EN_PASSANT |
           (unsigned)(kind == AS_CASTLING) << STAT_CASTLES |
           (unsigned)(from & board->pawns && to & home_rank(BLACK)) << STAT_PROMOTIONS |
           (unsigned)check << STAT_CHECKS |
           (unsigned)(check && count_moves(a, &after, BLACK) == 0) << STAT_MATES;
}
