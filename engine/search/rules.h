/* When the search may cut corners. Each rule is a function of a frame, with no side effect.
 *
 * Some well-known rules are missing because they gained nothing in duels at 50,000 nodes a move, to
 * within 5 Elo: killer moves, history pruning, futility for captures, a limit on the moves of
 * quiescence, deeper or shallower re-searches, triple extensions, pawn and four-ply continuation
 * histories, ordering checks first, ProbCut by the table, less depth after the root fails high, and
 * more reduction after a noisy table move. Neither did counting the children's cutoffs, histories
 * in futility and exchange margins, extending recaptures or ageing the table, to within 10 Elo. */
#pragma once

#include "engine/search/frame.h"
#include "engine/search/history_tables.h"
#include "engine/search/params.h"

enum {
    NO_EXCHANGE_TEST = -SCORE_INFINITE,
    /* So close to a fifty-move draw, a stored score may rest on more plies than are left. */
    TABLE_FIFTY_LIMIT = 90,
    MAX_NULL_MOVE_EVAL_PLIES = 3,
    GAIN_WEIGHT_UNIT = 16,
    SINGULAR_TABLE_DEPTH_SLACK = 3,
    SINGULAR_MARGIN_UNIT = 16,
    MAX_DOUBLE_EXTENSIONS = 10,
    NEGATIVE_EXTENSION = -2,
    PROBCUT_REDUCTION = 3,
    MAX_UNEXPECTED_DEPTH = 5,
    MAX_ALPHA_GAP = 128, /* beyond this, a shortfall of the evaluation adds no more reduction */
    FADE_UNIT = 16384,
    MIN_REDUCED_DEPTH = 3, /* a reduced search keeps a ply, so below this there is none to take */
};

SHARED int whole_plies(int reduction) {
    return scaled_down(reduction, REDUCTION_UNIT);
}

/* `value` over one more than the node's depth. A warp has no instruction that divides. */
SHARED int over_depth(const SearchParams *p, const Frame *f, int value) {
    return scaled_down(value * p->inverse[min_int(f->depth + 1, LOG_TABLE_SIZE - 1)], INVERSE_UNIT);
}

/* A lead that makes no progress is worth less with every ply towards a fifty-move draw. */
SHARED int faded(const SearchParams *p, int score, int fifty) {
    return score - score * min_int(fifty, FIFTY_MOVE_PLIES) * p->fifty_move_fade / FADE_UNIT;
}

/* Does a score with this bound say on which side of `threshold` the true value lies? */
SHARED bool bound_decides(unsigned bound, int score, int threshold) {
    return (bound & (score >= threshold ? BOUND_LOWER : BOUND_UPPER)) != 0;
}

/* Not on the principal variation, which has to come back whole. A shallow result that goes against
 * what the node was expected to do is cheap enough to search again. */
SHARED bool table_cutoff_applies(const SearchParams *p, const Frame *f, int fifty) {
    bool unexpected = p->selective && f->depth > 0 && f->depth <= MAX_UNEXPECTED_DEPTH &&
                      f->cut != (f->table_score >= f->beta);
    return p->table_cutoffs && !f->pv && !unexpected && (int)f->table_depth >= f->depth &&
           fifty < TABLE_FIFTY_LIMIT && bound_decides(f->table_bound, f->table_score, f->beta);
}

/* A searched score knows more than the network does, where its bound allows. */
SHARED int best_estimate(const SearchParams *p, const Frame *f) {
    bool usable = p->selective && bound_decides(f->table_bound, f->table_score, f->eval) &&
                  !score_is_decided(f->table_score);
    return usable ? f->table_score : f->eval;
}

/* Only a share of a stand pat's lead over beta is claimed, as no move has confirmed it. */
SHARED int stand_pat_score(const SearchParams *p, const Frame *f, int estimate) {
    if (!p->selective || score_is_decided(f->beta)) return estimate;
    return f->beta + weighted(estimate - f->beta, p->stand_pat_share);
}

/* The shallower the search that cut off, the less of its lead over beta is claimed. */
SHARED int cutoff_score(const SearchParams *p, const Frame *f) {
    if (!p->selective || score_is_decided(f->best) || score_is_decided(f->beta)) return f->best;
    return f->best - over_depth(p, f, weighted(f->best - f->beta, p->cutoff_doubt));
}

SHARED bool may_skip_node(const SearchParams *p, const Frame *f) {
    return p->selective && !f->pv && !score_is_decided(f->beta);
}

/* What the last move cost its player by the evaluation, or zero if that is not known. */
SHARED int last_move_loss(const Frame *f) {
    return f->parent_eval == SCORE_NONE ? 0 : f->eval + f->parent_eval;
}

/* The parent reduced this node before it knew the evaluation. If the move lost much, another ply
 * goes. If it gained and was reduced by much, one comes back. */
SHARED int hindsight_plies(const SearchParams *p, const Frame *f) {
    int loss = last_move_loss(f);
    if (f->reduction == MOST_NOTED_REDUCTION && loss < -p->hindsight_extension_margin) return 1;
    return f->reduction && f->depth >= 2 && loss > p->hindsight_margin ? -1 : 0;
}

/* Such a node's moves are pruned and reduced as though its evaluation were rising. */
SHARED bool is_clearly_ahead(const SearchParams *p, const Frame *f) {
    return f->eval >= f->beta + p->improving_margin;
}

/* A node that should have a good move, and has none in the table from nearly this depth, cannot
 * have mattered much. */
SHARED bool internal_reduction_applies(const SearchParams *p, const Frame *f) {
    bool is_new = !f->table_move || (int)f->table_depth + p->internal_reduction_gap <= f->depth;
    return p->selective && f->depth >= p->internal_reduction_depth && (f->pv || f->cut) && is_new &&
           f->ply > 0;
}

/* The side to move is lost even if it holds beta. What is left to find out is whether it is mated,
 * and of that the evaluation knows nothing. */
SHARED bool is_hopeless(const SearchParams *p, const Frame *f) {
    return f->beta <= -p->hopeless_margin;
}

SHARED bool opponent_is_hopeless(const SearchParams *p, const Frame *f) {
    return f->alpha >= p->hopeless_margin;
}

/* So far below alpha that only a capture could help. A side that is winning even so may be looking
 * for a mate. */
SHARED bool razoring_applies(const SearchParams *p, const Frame *f, int estimate) {
    return estimate + p->razor_base + p->razor_margin * f->depth * f->depth < f->alpha &&
           !opponent_is_hopeless(p, f);
}

/* So far above beta, so near the horizon, that the opponent is unlikely to catch up. A
 * large correction leaves more doubt, and a node of an earlier principal variation is searched. */
SHARED bool reverse_futility_applies(const SearchParams *p, const Frame *f, int estimate,
                                     int for_threats) {
    int per_ply = p->reverse_futility_margin + p->reverse_futility_growth * f->depth;
    int margin = per_ply * f->depth - (f->improving ? p->reverse_futility_improving : 0);
    margin += weighted((int)f->correction_size, p->reverse_futility_correction) + for_threats;
    return f->depth <= p->reverse_futility_depth && !f->table_pv &&
           estimate - max_int(margin, 0) >= f->beta && !is_hopeless(p, f);
}

/* If passing still holds beta, a real move very likely does. The caller rules out the zugzwang of
 * pawn endings. A lost side may be in zugzwang with any material, so it passes only near the
 * horizon. */
SHARED bool null_move_applies(const SearchParams *p, const Frame *f, int estimate) {
    bool may_be_zugzwang = f->depth >= p->zugzwang_depth && is_hopeless(p, f);
    int margin = p->null_move_margin - p->null_move_relief * f->depth;
    return f->cut && f->depth >= p->null_move_depth && estimate >= f->beta &&
           f->eval - margin >= f->beta && !f->after_null_move && !f->no_null_plies &&
           !may_be_zugzwang;
}

/* At a deep node a missed zugzwang would cost too much, so a real move has to confirm the null
 * move. */
SHARED bool verification_applies(const SearchParams *p, const Frame *f) {
    return f->depth >= p->verification_depth;
}

/* One ply is always left, in which a threat of mate can be carried out. */
SHARED int null_move_depth(const SearchParams *p, const Frame *f, int estimate) {
    int for_score = min_int((estimate - f->beta) * p->null_move_per_score,
                            MAX_NULL_MOVE_EVAL_PLIES * REDUCTION_UNIT);
    int reduction = p->null_move_base + p->null_move_per_depth * f->depth;
    return max_int(f->depth - whole_plies(reduction) - whole_plies(for_score), 1);
}

SHARED int probcut_bar(const SearchParams *p, const Frame *f) {
    return f->beta + p->probcut_margin - (f->improving ? p->probcut_improving : 0);
}

/* A capture that beats beta by far in a shallow search would very likely beat it in a deep one. */
SHARED bool probcut_applies(const SearchParams *p, const Frame *f) {
    int bar = probcut_bar(p, f);
    return f->depth >= p->probcut_depth && !is_hopeless(p, f) && !score_is_decided(bar) &&
           !(f->table_bound && f->table_score < bar);
}

/* Is the table's move trusted enough to ask whether any other comes close to it? */
SHARED bool singular_test_applies(const SearchParams *p, const Frame *f) {
    return f->depth >= p->singular_depth && p->selective && move_short(f->move) == f->table_move &&
           f->table_bound & BOUND_LOWER && f->ply > 0 && !f->test &&
           (int)f->table_depth + SINGULAR_TABLE_DEPTH_SLACK >= f->depth &&
           !score_is_decided(f->table_score) && f->depth < MAX_DEPTH;
}

/* A node that has dropped out of the principal variation must show a wider lead. */
SHARED int singular_bar(const SearchParams *p, const Frame *f) {
    int margin = p->singular_margin + (f->table_pv && !f->pv ? p->singular_table_pv_margin : 0);
    return f->table_score - 1 - scaled_down(margin * f->depth, SINGULAR_MARGIN_UNIT);
}

/* The score that the planned test has to reach. */
SHARED int test_bar(const SearchParams *p, const Frame *f) {
    if (f->child_test == TEST_SINGULAR) return singular_bar(p, f);
    return f->child_test == TEST_PROBCUT ? probcut_bar(p, f) : f->beta;
}

/* If even the other moves beat beta, the node is settled. Their score is a lower bound only once it
 * reaches the bar. */
SHARED bool multi_cut_applies(const Frame *f, int others_score, int bar) {
    return others_score >= max_int(bar, f->beta) && !f->pv;
}

/* Their search was shallow, so only a mate counts in full. To pass that off as beta would make a
 * real score of the edge of any window. */
SHARED int multi_cut_score(const Frame *f, int others_score, int bar) {
    return score_is_decided(others_score) ? others_score : max_int(bar, f->beta);
}

/* The only good move deserves more depth; one of several that look good enough, less. */
SHARED int singular_extension(const SearchParams *p, const Frame *f, int others_score) {
    int lead = singular_bar(p, f) - others_score;
    if (lead <= 0) return f->table_score >= f->beta || f->cut ? NEGATIVE_EXTENSION : 0;
    bool by_far = lead > p->double_extension_margin + (f->pv ? p->pv_extension_margin : 0);
    return by_far && f->double_extensions < MAX_DOUBLE_EXTENSIONS ? 2 : 1;
}

/* Where a singular test is too dear: the table says that the first move gains far more than the
 * evaluation expects. */
SHARED bool first_move_is_surprising(const SearchParams *p, const Frame *f) {
    return f->tried == 1 && f->depth < p->singular_depth && f->table_bound == BOUND_LOWER &&
           f->eval < f->alpha - p->surprise_margin;
}

/* Forcing lines are narrow, so following them past the horizon costs little. */
SHARED bool extension_applies(const SearchParams *p, const Frame *f) {
    return f->depth > 0 && p->selective && f->depth < MAX_DEPTH &&
           ((f->move & MOVE_GIVES_CHECK && f->depth <= p->check_extension_depth) ||
            first_move_is_surprising(p, f));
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

/* About the depth that the next move would get after its reduction. */
SHARED int late_move_depth(const SearchParams *p, const Frame *f) {
    return max_int(f->depth - whole_plies(base_reduction(p, f->depth, (int)f->tried)), 0);
}

/* Quiet moves are hopeless once many have failed, or when no quiet gain could reach alpha. */
SHARED bool quiets_are_futile(const SearchParams *p, const Frame *f) {
    if (!may_skip_moves(p, f)) return false;
    if (f->depth <= 0) return true;
    if (f->in_check) return false;
    int enough =
        (p->late_move_base + weighted(f->depth * f->depth, p->late_move_growth)) >> !f->improving;
    if ((int)f->tried >= enough) return true;
    int depth = late_move_depth(p, f);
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

/* The least that a move must gain in the exchange on its target to be searched at all. `history` is
 * a capture's score. Far below alpha, quiescence has no use for an even exchange. */
SHARED int exchange_threshold(const SearchParams *p, const Frame *f, int history) {
    if (f->test == TEST_PROBCUT) return weighted(f->beta - f->eval, p->probcut_exchange_weight);
    if (!may_skip_moves(p, f)) return NO_EXCHANGE_TEST;
    if (f->depth <= 0) {
        bool must_gain = !f->in_check && f->eval + p->even_exchange_margin <= f->alpha;
        return must_gain ? 1 : -p->quiescence_exchange_margin;
    }
    if (f->stage == STAGE_DEFERRED)
        return -p->noisy_exchange_margin * f->depth -
               scaled_down(history * p->noisy_exchange_history, HISTORY_LIMIT);
    int depth = late_move_depth(p, f);
    return -p->quiet_exchange_margin * depth * depth;
}

/* May a move that fails that test be searched all the same, should it give check? */
SHARED bool sacrifice_applies(const SearchParams *p, const Frame *f, Move move) {
    return f->depth >= p->sacrifice_depth && !move_promotion(move) && f->test != TEST_PROBCUT;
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

/* A move that has raised alpha is seldom beaten, so the node's other moves get a ply less. */
SHARED bool raised_alpha_reduction_applies(const SearchParams *p, const Frame *f) {
    return p->selective && f->depth >= MIN_REDUCED_DEPTH && f->depth <= p->raised_alpha_depth &&
           f->ply > 0 && !score_is_decided(f->best);
}

/* The part of a reduction that all of a node's moves share. A large correction shows that the
 * evaluation does not understand the position. Where either side is hopeless all corrections are
 * large, and tell nothing. */
SHARED int node_reduction(const SearchParams *p, const Frame *f) {
    bool is_lopsided = is_hopeless(p, f) || opponent_is_hopeless(p, f);
    int reduction = is_lopsided ? 0 : -(int)f->correction_size * p->reduction_correction;
    if (f->pv) reduction -= p->reduction_pv;
    if (f->table_pv) reduction -= p->reduction_table_pv;
    if (f->table_pv && f->table_bound && f->table_score > f->alpha)
        reduction -= p->reduction_table_score;
    if (f->cut) reduction += p->reduction_cut;
    if (f->cut && !f->table_move) reduction += p->reduction_no_table_move;
    if (!f->improving) reduction += p->reduction_worsening;
    if (!f->in_check)
        reduction += clamp_int(f->alpha - f->eval, -MAX_ALPHA_GAP / 2, MAX_ALPHA_GAP) *
                     p->reduction_alpha_gap;
    return reduction;
}

/* `history` is the move's quiet or capture score. A very promising move may even gain a ply. Near
 * the horizon, a node that is expected to fail low seldom does otherwise. */
SHARED int reduced_child_depth(const SearchParams *p, const Frame *f, int history) {
    int reduction = base_reduction(p, f->depth, (int)f->tried) + node_reduction(p, f);
    if (!move_is_quiet(f->move)) reduction -= p->reduction_noisy;
    if (f->move & MOVE_GIVES_CHECK) reduction -= p->reduction_check;
    int trust = move_is_quiet(f->move) ? p->reduction_history : p->capture_history_reduction;
    reduction -= scaled_down(history * trust, REDUCTION_UNIT);
    if (!f->pv && !f->cut) reduction += over_depth(p, f, weighted(reduction, p->reduction_all));
    bool may_extend = (f->pv || f->cut) && !f->extension && f->depth < MAX_DEPTH;
    return clamp_int(full_child_depth(f) - whole_plies(reduction), 1,
                     full_child_depth(f) + may_extend);
}
