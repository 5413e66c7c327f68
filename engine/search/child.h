/* The frame that a planned search begins with. */
#pragma once

#include "engine/search/rules.h"

SHARED void open_after_move(const Frame *__restrict f, Frame *__restrict child) {
    int beta = f->scouting ? f->alpha + 1 : f->beta;
    frame_open(child, -beta, -f->alpha, (int)f->child_depth, (int)f->ply + 1,
               (f->move & MOVE_GIVES_CHECK) != 0);
    child->pv = f->pv & !f->scouting;
    child->cut = f->child_cut;
    child->after_null_move = f->move == MOVE_NULL;
    child->double_extensions = f->double_extensions + (f->extension > 1);
    child->parent_eval = f->eval;
    child->grandparent_eval = f->parent_eval;
    child->last_piece_to = (unsigned)move_piece_to(f->move);
    child->earlier_piece_to = f->last_piece_to;
}

/* The same position again, with what is already known of it, for all moves but the table's. */
SHARED void open_singular_test(const SearchParams *p, const Frame *__restrict f,
                               Frame *__restrict child) {
    int bar = singular_bar(p, f);
    *child = *f;
    child->alpha = bar - 1;
    child->beta = bar;
    child->best = -SCORE_INFINITE;
    child->depth = (int)f->child_depth;
    child->move = MOVE_NONE;
    child->is_singular_test = true;
    child->child_is_singular_test = false;
    child->stage = STAGE_TABLE_MOVE;
    child->table_bound = BOUND_NONE;
    child->best_move = child->tried = child->promotions_left = 0;
    child->pv = child->has_escape = child->raised_alpha = false;
    child->cut = false;
}

SHARED void frame_open_child(const SearchParams *p, const Frame *__restrict f,
                             Frame *__restrict child) {
    if (f->child_is_singular_test)
        open_singular_test(p, f, child);
    else
        open_after_move(f, child);
}
