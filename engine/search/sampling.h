/* Keeping some of the positions that a search evaluates, to train a network on. */
#pragma once

#include "engine/search/board.h"
#include "engine/search/exchange.h"
#include "engine/search/moves.h"
#include "engine/search/search.h"

/* The picker generates the node's moves afresh, so they may be used up here. */
WORKER bool has_winning_capture(Board *board) {
    moves_generate(board, false);
    for (Move move; (move = moves_take_noisy(board));)
        if (exchange_at_least(board, move, 1) && moves_verify(board, move)) return true;
    return false;
}

/* The key picks the record, so a position that comes again is kept once, and later iterations
 * replace earlier ones. The root has the first, from which the teacher reaches the others. */
WORKER void sample_node(Search *s, const Frame *f) {
    if (has_winning_capture(&s->board)) return;
    uint32_t other = 1 + high_product((uint32_t)board_key(&s->board), SAMPLES_PER_SEARCH - 1);
    board_record(&s->board, &s->samples[f->ply == 0 ? 0 : other]);
}
