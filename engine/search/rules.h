/* When the search may cut corners. Each rule is a function of a frame, with no side effect. */
#pragma once

#include "engine/search/frame.h"
#include "engine/search/knowledge.h"
#include "engine/search/params.h"

enum {
    NO_EXCHANGE_TEST = -SCORE_INFINITE,
    /* So close to a fifty-move draw, a stored score may rest on more plies than are left. */
    TABLE_FIFTY_LIMIT = 90,
    MAX_NULL_MOVE_EVAL_PLIES = 3,
    GAIN_WEIGHT_UNIT = 16,
    SINGULAR_TABLE_DEPTH_SLACK = 3,
    SINGULAR_MARGIN_UNIT = 16,
    MAX_DOUBLE_EXTENSIONS = 6,
    FADE_UNIT = 16384,
    MIN_REDUCED_DEPTH = 3, /* a reduced search keeps a ply, so below this there is none to take */
};

SHARED int whole_plies(int reduction) {
    return scaled_down(reduction, REDUCTION_UNIT);
}

/* A lead that makes no progress is worth less with every ply towards a fifty-move draw. */
SHARED int faded(const SearchParams *p, int score, int fifty) {
    return score - score * min_int(fifty, FIFTY_MOVE_PLIES) * p->fifty_move_fade / FADE_UNIT;
}

/* Does a score with this bound say on which side of `threshold` the true value lies? */
SHARED bool bound_decides(unsigned bound, int score, int threshold) {
    return (bound & (score >= threshold ? BOUND_LOWER : BOUND_UPPER)) != 0;
}

/* Not on the principal variation, which has to come back whole. */
SHARED bool table_cutoff_applies(const SearchParams *p, const Frame *f, int fifty) {
    return p->table_cutoffs && !f->pv && (int)f->table_depth >= f->depth &&
           fifty < TABLE_FIFTY_LIMIT && bound_decides(f->table_bound, f->table_score, f->beta);
}

/* A searched score knows more than the network does, where its bound allows. */
SHARED int best_estimate(const SearchParams *p, const Frame *f) {
    bool usable = p->selective && bound_decides(f->table_bound, f->table_score, f->eval) &&
                  !score_is_decided(f->table_score);
    return usable ? f->table_score : f->eval;
}

SHARED bool may_skip_node(const SearchParams *p, const Frame *f, int estimate) {
    return p->selective && !f->pv && estimate >= f->beta && !score_is_decided(f->beta);
}

/* The side to move is lost even if it holds beta. What is left to find out is whether it is mated,
 * and of that the evaluation knows nothing. */
SHARED bool is_hopeless(const SearchParams *p, const Frame *f) {
    return f->beta <= -p->hopeless_margin;
}

/* So far above beta, so near the horizon, that the opponent is unlikely to catch up. */
SHARED bool reverse_futility_applies(const SearchParams *p, const Frame *f, int estimate) {
    int per_ply = p->reverse_futility_margin + p->reverse_futility_growth * f->depth;
    int margin = per_ply * f->depth - (f->improving ? p->reverse_futility_improving : 0);
    return f->depth <= p->reverse_futility_depth && estimate - margin >= f->beta &&
           !is_hopeless(p, f);
}

/* If passing still holds beta, a real move very likely does. The caller rules out the zugzwang of
 * pawn endings. A lost side may be in zugzwang with any material, so it passes only near the
 * horizon. */
SHARED bool null_move_applies(const SearchParams *p, const Frame *f) {
    bool may_be_zugzwang = f->depth >= p->zugzwang_depth && is_hopeless(p, f);
    return f->depth >= p->null_move_depth && !f->after_null_move && !may_be_zugzwang;
}

/* One ply is always left, in which a threat of mate can be carried out. */
SHARED int null_move_depth(const SearchParams *p, const Frame *f, int estimate) {
    int for_score = min_int((estimate - f->beta) * p->null_move_per_score,
                            MAX_NULL_MOVE_EVAL_PLIES * REDUCTION_UNIT);
    int reduction = p->null_move_base + p->null_move_per_depth * f->depth;
    return max_int(f->depth - whole_plies(reduction) - whole_plies(for_score), 1);
}

/* Is the table's move trusted enough to ask whether any other comes close to it? */
SHARED bool singular_test_applies(const SearchParams *p, const Frame *f) {
    return f->depth >= p->singular_depth && p->selective && move_short(f->move) == f->table_move &&
           f->table_bound & BOUND_LOWER && f->ply > 0 && !f->is_singular_test &&
           (int)f->table_depth + SINGULAR_TABLE_DEPTH_SLACK >= f->depth &&
           !score_is_decided(f->table_score) && f->depth < MAX_DEPTH;
}

SHARED int singular_bar(const SearchParams *p, const Frame *f) {
    return f->table_score - 1 - scaled_down(p->singular_margin * f->depth, SINGULAR_MARGIN_UNIT);
}

/* The only good move deserves more depth; one of several that look good enough, less. */
SHARED int singular_extension(const SearchParams *p, const Frame *f, int others_score) {
    int bar = singular_bar(p, f);
    if (others_score >= bar) return f->table_score >= f->beta || f->cut ? -1 : 0;
    bool by_far = others_score < bar - p->double_extension_margin;
    return by_far && !f->pv && f->double_extensions < MAX_DOUBLE_EXTENSIONS ? 2 : 1;
}

/* Where a singular test is too dear: the table says that the first move gains far more than the
 * evaluation expects. */
SHARED bool first_move_is_surprising(const SearchParams *p, const Frame *f) {
    return f->tried == 1 && f->depth < p->singular_depth && f->table_bound == BOUND_LOWER &&
           f->eval < f->alpha - p->surprise_margin;
}

/* Forcing lines are narrow, so following them further costs little. */
SHARED bool extension_applies(const SearchParams *p, const Frame *f) {
    return f->depth > 0 && p->selective && f->depth < MAX_DEPTH &&
           (f->move & MOVE_GIVES_CHECK || first_move_is_surprising(p, f));
}

SHARED bool may_skip_moves(const SearchParams *p, const Frame *f) {
    return p->selective && f->has_escape && f->ply > 0;
}

/* In 1/1024 ply: the later the move and the deeper the node, the less it is likely to matter. */
SHARED int base_reduction(const SearchParams *p, int depth, int tried) {
    int product = p->logarithm[min_int(depth, LOG_TABLE_SIZE - 1)] *
                  p->logarithm[min_int(tried, LOG_TABLE_SIZE - 1)];
    return p->reduction_base + scaled_down(product * p->reduction_scale, LOG_UNIT * LOG_UNIT);
}

/* Quiet moves are hopeless once many have failed, or when no quiet gain could reach alpha. */
SHARED bool quiets_are_futile(const SearchParams *p, const Frame *f) {
    if (!may_skip_moves(p, f)) return false;
    if (f->depth <= 0) return true;
    if (f->in_check) return false;
    int enough = (p->late_move_base + f->depth * f->depth) >> !f->improving;
    if ((int)f->tried >= enough) return true;
    int depth = max_int(f->depth - whole_plies(base_reduction(p, f->depth, (int)f->tried)), 0);
    return depth <= p->futility_depth &&
           f->eval + p->futility_base + p->futility_margin * depth <= f->alpha;
}

/* The most that quiescence expects of a move that wins this much material. */
SHARED int delta_ceiling(const SearchParams *p, const Frame *f, int gain) {
    return f->eval + scaled_down(gain * p->delta_gain_weight, GAIN_WEIGHT_UNIT) + p->delta_margin;
}

/* A capture that gains less waits until the quiet moves are done. */
SHARED int sound_capture_threshold(const SearchParams *p, int history) {
    return scaled_down(-history * p->capture_history_margin, HISTORY_LIMIT);
}

/* The least that a move must gain in the exchange on its target to be searched at all. */
SHARED int exchange_threshold(const SearchParams *p, const Frame *f) {
    if (!may_skip_moves(p, f)) return NO_EXCHANGE_TEST;
    int margin = f->stage == STAGE_DEFERRED ? p->noisy_exchange_margin : p->quiet_exchange_margin;
    return -margin * f->depth;
}

/* May a move that fails that test be searched all the same, should it give check? */
SHARED bool sacrifice_applies(const SearchParams *p, const Frame *f, Move move) {
    return f->depth >= p->sacrifice_depth && !move_promotion(move);
}

/* The score of the move, a reply, and then mate. */
SHARED int soonest_mate_without_check(const Frame *f) {
    return mate_in((int)f->ply + 3);
}

/* When only a mate in one would beat alpha, a move that gives no check cannot. This is safe. */
SHARED bool only_checks_matter(const Frame *f) {
    return soonest_mate_without_check(f) <= f->alpha;
}

/* The depth that `f->move` gets when it is not reduced. */
SHARED int full_child_depth(const Frame *f) {
    return max_int(f->depth - 1 + f->extension, 0);
}

SHARED bool reduction_applies(const SearchParams *p, const Frame *f) {
    return p->selective && f->depth >= MIN_REDUCED_DEPTH && f->tried > 1U + f->pv;
}

/* `history` is the move's quiet or capture score. */
SHARED int reduced_child_depth(const SearchParams *p, const Frame *f, int history) {
    int reduction = base_reduction(p, f->depth, (int)f->tried);
    if (!move_is_quiet(f->move)) reduction -= p->reduction_noisy;
    if (f->move & MOVE_GIVES_CHECK) reduction -= p->reduction_check;
    if (f->pv) reduction -= p->reduction_pv;
    if (f->cut) reduction += p->reduction_cut;
    if (!f->improving) reduction += p->reduction_worsening;
    int trust = move_is_quiet(f->move) ? p->reduction_history : p->capture_history_reduction;
    reduction -= scaled_down(history * trust, REDUCTION_UNIT);
    return clamp_int(full_child_depth(f) - whole_plies(reduction), 1, full_child_depth(f));
}
