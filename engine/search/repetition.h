/* Repetitions: one that has happened, and one that the side to move can force. */
#pragma once

#include "engine/search/board.h"

WORKER bool position_repeats(const Board *board) {
    uint32_t found = 0, tag = repetition_tag(board_key(board));
    int count = remembered_plies(board_fifty(board)) / 2 - 1;
    if (count <= 0) return false;
    FOR_TEAM (i, count) found |= board_tag(board, 4 + 2 * i) == tag;
    return team_or(found);
}

/* Does some move lead to a position that has stood before? */
WORKER bool repetition_is_coming(const Board *board) {
    uint32_t found = 0, tag = repetition_tag(board_key(board));
    int count = (remembered_plies(board_fifty(board)) + 1) / 2 - 1;
    if (count <= 0) return false;
    FOR_TEAM (i, count)
        found |= cuckoo_has_move(board_cuckoo_table(board), board_side(board),
                                 tag ^ board_tag(board, 3 + 2 * i), board_occupied(board));
    return team_or(found);
}
