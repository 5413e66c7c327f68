/* Negamax on an explicit stack, for CPU threads and warps alike. A step does a little work on the
 * top frame and names the next phase; only `step_descend` and `step_return` move the stack. */
#pragma once

#include "engine/search/board.h"
#include "engine/search/child.h"
#include "engine/search/correction.h"
#include "engine/search/endings.h"
#include "engine/search/flights.h"
#include "engine/search/history.h"
#include "engine/search/picker.h"
#include "engine/search/repetition.h"
#include "engine/search/sampling.h"
#include "engine/search/table.h"

WORKER Phase finish(Search *s, int score) {
    s->score = score;
    return PHASE_RETURN;
}

WORKER Histories *corrections_of(const Search *s) {
    return s->shared_corrections ? s->shared_corrections : s->histories;
}

WORKER Phase step_descend(Search *s, const Frame *f) {
    Move move = frame_board_move(f);
    int reduction = clamp_int(full_child_depth(f) - (int)f->child_depth, 0, MOST_NOTED_REDUCTION);
    board_push(&s->board, move, s->params, s->table);
    if (!s->costly_rules || move == MOVE_NONE || move == MOVE_NULL) return PHASE_ENTER;
    Frame *child = board_frame(&s->board);
    child->reduction = (unsigned)reduction;
    child->last_quiet = move_is_quiet(move) ? quiet_index(move) : 0;
    return PHASE_ENTER;
}

/* The exact search takes the network's word alone. */
WORKER bool endings_apply(const Search *s) {
    return is_small_ending(&s->board) && s->params->selective;
}

/* The score that the rules of chess give this node without a search, or SCORE_NONE. */
WORKER int score_by_rule(Search *s, Frame *f) {
    int ply = (int)f->ply;
    if (position_repeats(&s->board) || board_lacks_material(&s->board)) return SCORE_DRAW;
    if (endings_apply(s) && king_holds_corner(&s->board)) return SCORE_DRAW;
    if (board_fifty(&s->board) >= FIFTY_MOVE_PLIES) {
        if (!f->in_check) return SCORE_DRAW;
        f->drawn_unless_mated = true;
    }
    if (ply >= MAX_PLY - 1) return SCORE_DRAW;
    bool draw_is_enough = f->beta <= SCORE_DRAW && may_skip_node(s->params, f);
    if (s->costly_rules && draw_is_enough && repetition_is_coming(&s->board)) return SCORE_DRAW;
    /* No mate from here can be as short as one already found. */
    if (mated_in(ply) >= f->beta) return mated_in(ply);
    if (mate_in(ply + 1) <= f->alpha) return mate_in(ply + 1);
    return board_tablebase_score(&s->board);
}

/* Reads the node's entry into its frame. True when that settles the node. */
WORKER bool consult_table(Search *s, Frame *f) {
    Entry entry = board_second_opinion(&s->board, table_probe(s->table, board_key(&s->board)));
    if (!entry) return false;
    int fifty = board_fifty(&s->board);
    if (!f->table_move) f->table_move = entry_move(entry);
    f->table_pv |= (entry & ENTRY_WAS_PV) != 0;
    f->table_bound = entry_bound_at(entry, fifty);
    f->table_score = entry_score(entry, (int)f->ply);
    f->table_depth = (unsigned)entry_depth(entry);
    return table_cutoff_applies(s->params, f, fifty);
}

WORKER Phase stand_pat(Search *s, Frame *f, int estimate) {
    if (estimate >= f->beta) return finish(s, stand_pat_score(s->params, f, estimate));
    f->best = estimate;
    f->alpha = max_int(f->alpha, estimate);
    f->has_escape = true;
    return PHASE_BRANCH;
}

/* False if ProbCut does not apply. */
WORKER bool plan_probcut(const Search *s, Frame *f) {
    if (!s->costly_rules || !probcut_applies(s->params, f)) return false;
    f->move = MOVE_NULL;
    f->child_test = TEST_PROBCUT;
    f->child_depth = (unsigned)(f->depth - PROBCUT_REDUCTION);
    return true;
}

/* The margin is wider while a piece is attacked by a cheaper one, and narrower otherwise. That is
 * looked into only where it decides. */
WORKER bool is_far_ahead(Search *s, const Frame *f, int estimate) {
    const SearchParams *p = s->params;
    int half = s->costly_rules ? p->reverse_futility_threat / 2 : 0;
    if (!reverse_futility_applies(p, f, estimate, -half)) return false;
    return reverse_futility_applies(p, f, estimate, half) || !moves_face_threat(&s->board);
}

/* A node that is not pruned outright may first try for a cheap cutoff, by a null move and then by
 * ProbCut. Together they count as one move, MOVE_NULL in `f->move`. */
WORKER Phase prune_node(Search *s, Frame *f, int estimate) {
    const SearchParams *p = s->params;
    if (is_far_ahead(s, f, estimate)) return finish(s, (estimate + f->beta) / 2);
    /* With only pawns, passing might be better than any move. */
    if (null_move_applies(p, f, estimate) && board_has_pieces(&s->board)) {
        f->move = MOVE_NULL;
        f->child_depth = (unsigned)null_move_depth(p, f, estimate);
    } else {
        plan_probcut(s, f);
    }
    return PHASE_BRANCH;
}

WORKER void evaluate_node(Search *s, Frame *f) {
    Board *board = &s->board;
    int share = correction_share(corrections_of(s), s->params, f, correction_key(board));
    int score = board_evaluate(board), shift = correction_total(share);
    int by_rule = endings_apply(s) ? ending_score(board, score) : (int)SCORE_NONE;
    score = faded(s->params, score, board_fifty(board)) + shift;
    if (is_great_lead(s->params, score)) score = great_lead_score(board, s->params, score);
    f->eval = by_rule != SCORE_NONE ? by_rule : score;
    f->correction_size = (unsigned)min_int(abs_int(shift), MOST_CORRECTION_SIZE);
}

/* What the evaluation says about the move that led here, and about the depth that this node
 * deserves. */
WORKER void reconsider_depth(Search *s, Frame *f, int estimate) {
    const SearchParams *p = s->params;
    if (s->costly_rules) {
        if (f->last_quiet) history_learn_from_evaluation(s->histories, p, f);
        f->depth += hindsight_plies(p, f);
    }
    if (may_skip_node(p, f) && razoring_applies(p, f, estimate)) f->depth = 0;
}

WORKER Phase step_enter(Search *s, Frame *f) {
    const SearchParams *p = s->params;
    if (f->test) return PHASE_BRANCH; /* it was entered before */
    s->until_pause--;
    correction_prefetch(corrections_of(s), f, &s->board);
    int by_rule = f->ply > 0 ? score_by_rule(s, f) : (int)SCORE_NONE;
    if (by_rule != SCORE_NONE) return finish(s, by_rule);
    if (consult_table(s, f)) return finish(s, f->table_score);
    if (f->in_check) return PHASE_BRANCH;

    evaluate_node(s, f);
    if (s->samples) sample_node(s, f);
    int estimate = best_estimate(p, f);
    if (f->depth > 0) reconsider_depth(s, f, estimate);
    if (f->depth <= 0) return stand_pat(s, f, estimate);
    f->improving = f->grandparent_eval == SCORE_NONE || f->eval > f->grandparent_eval;
    Phase phase = may_skip_node(p, f) ? prune_node(s, f, estimate) : PHASE_BRANCH;
    f->improving |= is_clearly_ahead(p, f);
    f->depth -= internal_reduction_applies(p, f);
    return phase;
}

WORKER Phase step_branch(const Frame *f) {
    return f->move == MOVE_NULL ? PHASE_PLAN_MOVE : PHASE_NEXT_MOVE;
}

WORKER Phase step_next_move(Search *s, Frame *f) {
    if (!pick_move(s, f)) return PHASE_CLOSE;
    if (f->drawn_unless_mated) return finish(s, SCORE_DRAW);
    count_move(s, f);
    return PHASE_PLAN_MOVE;
}

WORKER void plan_real_move(Search *s, Frame *f) {
    f->extension = extension_applies(s->params, f);
    f->child_depth = (unsigned)full_child_depth(f);
    f->scouting = f->tried > 1 && f->depth > 0;
    f->child_cut = f->scouting || (!f->pv && !f->cut);
    if (f->test == TEST_PROBCUT) {
        f->child_depth = 0; /* most captures fail even in quiescence */
    } else if (reduction_applies(s->params, f)) {
        int history = move_is_quiet(f->move) ? quiet_score(s->histories, f, f->move)
                                             : capture_score(s->histories, f->move);
        f->child_depth = (unsigned)reduced_child_depth(s->params, f, history);
    }
}

/* Decides the depth and window of the first search for `f->move`. */
WORKER Phase step_plan_move(Search *s, Frame *f) {
    f->extension = 0;
    if (f->move == MOVE_NULL) {
        f->child_cut = false;
    } else if (f->tried == 1 && singular_test_applies(s->params, f)) {
        f->child_test = TEST_SINGULAR;
        f->child_depth = (unsigned)(f->depth - 1) / 2;
    } else {
        f->child_test = TEST_NONE;
        plan_real_move(s, f);
    }
    return PHASE_DESCEND;
}

WORKER Phase step_return(Search *s) {
    board_pop(&s->board);
    s->score = -s->score;
    return PHASE_AFTER_CHILD;
}

/* True if the move's search was reduced, and is now planned at full depth. */
WORKER bool plan_full_depth(Frame *f) {
    if ((int)f->child_depth >= full_child_depth(f)) return false;
    f->child_depth = (unsigned)full_child_depth(f);
    f->child_cut = !f->cut && !f->pv;
    return true;
}

WORKER void plan_full_window(Frame *f) {
    f->scouting = false;
    f->child_cut = false;
}

/* After the null move itself, its verification or ProbCut. One that fails proves nothing. A mate
 * after a pass proves no more than beta, but the tests play real moves, so theirs stands. */
WORKER Phase after_null_move(Search *s, Frame *f) {
    int score = f->child_test ? -s->score : s->score, bar = test_bar(s->params, f);
    if (score < bar) {
        if (!f->child_test && plan_probcut(s, f)) return PHASE_DESCEND;
        s->score = -SCORE_INFINITE;
    } else if (!f->child_test && verification_applies(s->params, f)) {
        f->child_test = TEST_VERIFICATION;
        return PHASE_DESCEND;
    } else if (score_is_decided(score)) {
        s->score = f->child_test ? score : f->beta;
    } else {
        s->score = f->beta + score - bar;
    }
    return PHASE_MERGE;
}

WORKER void plan_after_singular_test(Frame *f, int extension) {
    f->extension = extension;
    f->child_test = TEST_NONE;
    f->child_depth = (unsigned)full_child_depth(f);
    f->scouting = false;
    f->child_cut = !f->pv && !f->cut;
}

WORKER Phase after_singular_test(Search *s, Frame *f) {
    int others = -s->score, bar = singular_bar(s->params, f);
    if (multi_cut_applies(f, others, bar)) {
        s->score = multi_cut_score(f, others, bar);
        return PHASE_MERGE;
    }
    plan_after_singular_test(f, singular_extension(s->params, f, others));
    return PHASE_DESCEND;
}

/* A move that beats alpha must do so again at full depth, and then with the full window. */
WORKER Phase step_after_child(Search *s, Frame *f) {
    if (f->move == MOVE_NULL) return after_null_move(s, f);
    if (f->child_test) return after_singular_test(s, f);
    if (s->score <= f->alpha) return PHASE_MERGE;
    if (plan_full_depth(f)) {
        if (s->costly_rules) history_learn_from_research(s->histories, s->params, f);
        return PHASE_DESCEND;
    }
    if (!f->scouting || s->score >= f->beta) return PHASE_MERGE;
    plan_full_window(f);
    return PHASE_DESCEND;
}

/* Takes the final score of `f->move` into the frame. True when it beats alpha. */
WORKER bool merge_score(Frame *f, int score) {
    if (score <= f->best) return false;
    f->best = score;
    f->has_escape = !score_is_loss(score);
    if (score <= f->alpha) return false;
    f->alpha = score;
    f->raised_alpha = true;
    if (f->move != MOVE_NULL) f->best_move = move_short(f->move);
    return true;
}

WORKER Phase step_merge(Search *s, Frame *f) {
    bool raises_alpha = merge_score(f, s->score);
    if (raises_alpha && f->pv) board_extend_line(&s->board);
    if (f->best >= f->beta) return PHASE_CLOSE;
    if (s->costly_rules && raises_alpha && f->depth > 0) {
        history_learn(s->histories, s->params, f, board_tried(&s->board));
        f->depth -= raised_alpha_reduction_applies(s->params, f);
    }
    return PHASE_NEXT_MOVE;
}

WORKER Bound bound_of_best(const Frame *f) {
    return f->best >= f->beta ? BOUND_LOWER : f->raised_alpha ? BOUND_EXACT : BOUND_UPPER;
}

WORKER Entry entry_of_result(const Frame *f, Key key, int score, Bound bound, const Table *table) {
    Move move = f->best_move ? f->best_move : f->table_move;
    return make_entry(key, move | f->table_pv * ENTRY_WAS_PV, score, bound, f->depth, (int)f->ply,
                      table->age);
}

WORKER void learn(Search *s, const Frame *f) {
    Board *board = &s->board;
    if (f->best >= f->beta) {
        if (f->move == MOVE_NULL) return;
        if (!is_easy_cutoff(s->params, f))
            history_learn(s->histories, s->params, f, board_tried(board));
    } else if (s->costly_rules && f->last_quiet && !f->raised_alpha && !f->test) {
        history_learn_from_fail_low(s->histories, s->params, f);
    }
    if (teaches_correction(s->params, f))
        correction_learn(corrections_of(s), s->params, f, correction_key(board));
}

/* Did the node look at all its moves? The root may have been kept from some. */
WORKER bool speaks_for_position(const Frame *f) {
    return f->ply > 0 && !f->test;
}

WORKER int score_without_moves(const Frame *f) {
    if (f->test) return f->alpha;
    return f->in_check ? mated_in((int)f->ply) : (int)SCORE_DRAW;
}

WORKER void conclude(Search *s, Frame *f) {
    if (f->best == -SCORE_INFINITE) f->best = score_without_moves(f);
    if (f->depth > 0 && f->test != TEST_PROBCUT) learn(s, f);
}

WORKER void store_result(Search *s, const Frame *f, int score, Bound bound) {
    if (!speaks_for_position(f)) return;
    Key key = board_key(&s->board);
    Entry entry = entry_of_result(f, key, score, bound, s->table);
    table_store(s->table, key, entry);
    board_announce(&s->board, entry);
}

WORKER bool is_searched_cutoff(const Frame *f) {
    return f->best >= f->beta && f->move != MOVE_NULL && f->depth > 0 && f->ply > 0;
}

WORKER Phase step_close(Search *s, Frame *f) {
    conclude(s, f);
    if (s->costly_rules && is_searched_cutoff(f)) f->best = cutoff_score(s->params, f);
    store_result(s, f, f->best, bound_of_best(f));
    return finish(s, f->best);
}

WORKER bool must_pause(const Search *s) {
    return s->until_pause <= 0 || board_is_full(&s->board);
}

WORKER bool may_split(const Search *s, const Frame *f) {
    return f->depth > s->serial_depth && board_height(&s->board) == FIRST_HEIGHT &&
           !f->drawn_unless_mated;
}

/* The first test lets a searcher that never shares compile without the second. */
WORKER bool top_is_shared(const Search *s) {
    return s->floor == SHARED_HEIGHT && board_height(&s->board) == SHARED_HEIGHT;
}

/* Steps until the caller is needed, and returns the phase that has not run yet:
 *   PHASE_RETURN  the node at `floor` is finished, with `s->score`;
 *   PHASE_ENTER   a pause, to look at the clock or because the stack is full;
 *   PHASE_BRANCH  this node is deep enough to share with other searchers;
 *   PHASE_MERGE   `s->score` belongs to a move of the shared node;
 *   PHASE_PLAN_MOVE or PHASE_CLOSE: the shared node has picked a move, or has none left.
 * The phases stand in their usual order, so that the compiler turns most tests into plain jumps. */
WORKER Phase search_run(Search *s, Phase phase) {
    Board *board = &s->board;
    for (;;) {
        if (phase == PHASE_DESCEND) phase = step_descend(s, board_frame(board));
        if (phase == PHASE_ENTER) {
            if (must_pause(s)) return phase;
            phase = step_enter(s, board_frame(board));
        }
        if (phase == PHASE_BRANCH) {
            if (may_split(s, board_frame(board))) return phase;
            phase = step_branch(board_frame(board));
        }
        if (phase == PHASE_CLOSE) phase = step_close(s, board_frame(board));
        if (phase == PHASE_RETURN) {
            if (board_height(board) <= s->floor) return phase;
            phase = step_return(s);
        }
        if (phase == PHASE_AFTER_CHILD) phase = step_after_child(s, board_frame(board));
        if (phase == PHASE_MERGE) {
            if (top_is_shared(s)) return phase;
            phase = step_merge(s, board_frame(board));
        }
        if (phase == PHASE_NEXT_MOVE) {
            phase = step_next_move(s, board_frame(board));
            if (top_is_shared(s)) return phase;
        }
        if (phase == PHASE_PLAN_MOVE) phase = step_plan_move(s, board_frame(board));
    }
}
