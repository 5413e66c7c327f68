/* The frame that a planned search begins with. */
#pragma once

#include "engine/search/rules.h"

SHARED void open_after_move(const Frame *__restrict f, Frame *__restrict child) {
    int beta = f->scouting ? f->alpha + 1 : f->beta;
    frame_open(child, -beta, -f->alpha, (int)f->child_depth, (int)f->ply + 1,
               (f->move & MOVE_GIVES_CHECK) != 0);
    child->pv = child->table_pv = f->pv & !f->scouting;
    child->cut = f->child_cut;
    child->after_null_move = f->move == MOVE_NULL;
    child->no_null_plies = f->no_null_plies - (f->no_null_plies > 0);
    child->double_extensions = f->double_extensions + (f->extension > 1);
    child->parent_eval = f->eval;
    child->grandparent_eval = f->parent_eval;
    child->piece_to_1 = (unsigned)move_piece_to(f->move);
    child->piece_to_2 = f->piece_to_1;
    child->piece_to_3 = f->piece_to_2;
    child->piece_to_4 = f->piece_to_3;
}

/* The same position again, with what is already known of it. */
SHARED void open_test(const SearchParams *p, const Frame *__restrict f, Frame *__restrict child) {
    int bar = test_bar(p, f);
    *child = *f;
    child->alpha = bar - 1;
    child->beta = bar;
    child->best = -SCORE_INFINITE;
    child->depth = (int)f->child_depth;
    child->move = MOVE_NONE;
    child->test = f->child_test;
    child->child_test = TEST_NONE;
    child->stage = STAGE_TABLE_MOVE;
    child->table_bound = BOUND_NONE;
    child->best_move = child->tried = child->promotions_left = 0;
    child->pv = child->has_escape = child->raised_alpha = false;
    if (child->test == TEST_VERIFICATION)
        child->no_null_plies = (unsigned)min_int(child->depth, MOST_NO_NULL_PLIES);
}

SHARED void frame_open_child(const SearchParams *p, const Frame *__restrict f,
                             Frame *__restrict child) {
    if (f->child_test)
        open_test(p, f, child);
    else
        open_after_move(f, child);
}
