/* Steering a won game towards mate. The network goes on counting material there, which a mate
 * seldom needs and often gives away. */
#pragma once

#include "engine/search/endings.h"
#include "engine/search/moves.h"
#include "engine/search/params.h"

enum {
    KING_SQUARES = 8,
    MOST_STAKED_LEAD = 800, /* the part of a lead whose worth depends on the king */
};

WORKER Bitboard king_ring(Bitboard king) {
    Bitboard row = king | files_beside(king);
    return (row | row << 8 | row >> 8) ^ king;
}

/* In 1/64. It grows as the king loses flight squares, and as more of its ring is attacked. */
WORKER int confinement(const Board *board, const SearchParams *p, int weak) {
    Bitboard ring = king_ring(pieces_of(board, weak, KING));
    Bitboard attacked = ring & moves_attacks(board, !weak);
    int flights = count_bits(ring & ~attacked & ~board_colour(board, weak));
    return p->open_king_weight + (KING_SQUARES - flights) * p->flight_weight +
           count_bits(attacked) * p->king_attack_weight;
}

WORKER bool is_great_lead(const SearchParams *p, int score) {
    return abs_int(score) > p->great_lead;
}

/* What a great lead is worth. It always grows with the lead, so that material is not thrown away
 * for nothing. */
WORKER int great_lead_score(const Board *board, const SearchParams *p, int score) {
    int surplus = abs_int(score) - p->great_lead, staked = min_int(surplus, MOST_STAKED_LEAD);
    int lead = p->great_lead + (surplus - staked) / 2 +
               weighted(staked, confinement(board, p, board_side(board) ^ (score > 0)));
    return score > 0 ? lead : -lead;
}
