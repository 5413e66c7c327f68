/* The frame that a planned search begins with. */
#pragma once

#include "engine/core/rules.h"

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
    child->last_landing = (unsigned)move_landing(f->move);
    child->earlier_landing = f->last_landing;
}

/* The same position again, with what is already known of it, for some of its moves. */
SHARED void open_in_place(const SearchParams *p, const Frame *__restrict f,
                          Frame *__restrict child) {
    int bar = f->child_scope == SCOPE_OTHERS ? singular_bar(p, f) : probcut_bar(p, f);
    *child = *f;
    child->alpha = bar - 1;
    child->beta = bar;
    child->best = -SCORE_INFINITE;
    child->depth = (int)f->child_depth;
    child->move = MOVE_NONE;
    child->scope = f->child_scope;
    child->child_scope = SCOPE_ALL;
    child->stage = STAGE_TABLE_MOVE;
    child->table_bound = BOUND_NONE;
    child->best_move = child->tried = child->promotions_left = 0;
    child->pv = child->has_escape = child->raised_alpha = false;
    child->cut = false;
}

SHARED void frame_open_child(const SearchParams *p, const Frame *__restrict f,
                             Frame *__restrict child) {
    if (f->child_scope == SCOPE_ALL)
        open_after_move(f, child);
    else
        open_in_place(p, f, child);
}
