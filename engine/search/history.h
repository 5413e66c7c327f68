/* Learning which moves refute, and ordering by it. */
#pragma once

#include "engine/search/frame.h"
#include "engine/search/history_tables.h"
#include "engine/search/params.h"
#include "engine/search/rules.h"
#include "engine/search/team.h"

WORKER int16_t *quiet_history(Histories *histories, Move move) {
    return histories->quiet + quiet_index(move);
}

WORKER int16_t *continuation_history(Histories *histories, unsigned earlier, unsigned piece_to) {
    return &histories->continuation[0][0] + (earlier * PSQ_CODES + piece_to);
}

WORKER int16_t *capture_history(Histories *histories, Move move) {
    return &histories->capture[0][0] + (unsigned)(move_piece_to(move) * 8 + move_victim(move));
}

/* Higher is more promising. The move must have its attack flags. */
WORKER int quiet_score(Histories *histories, const Frame *f, Move move) {
    unsigned piece_to = (unsigned)move_piece_to(move);
    return history_load(quiet_history(histories, move)) +
           history_load(continuation_history(histories, f->piece_to_1, piece_to)) +
           history_load(continuation_history(histories, f->piece_to_2, piece_to));
}

WORKER int capture_score(Histories *histories, Move move) {
    return history_load(capture_history(histories, move));
}

/* The squares that the opponent attacks, and those where it would take the moving piece with a
 * cheaper one. */
typedef struct Threats {
    alignas(16) Bitboard attacked;
    Bitboard by_cheaper;
} Threats;

WORKER Move attack_flags(Move move, Bitboard attacked) {
    return (Move)(attacked >> move_from(move) & 1) * MOVE_FROM_ATTACKED |
           (Move)(attacked >> move_to(move) & 1) * MOVE_TO_ATTACKED;
}

/* A quiet move's rank among the others, within 16 bits: by history, and by whether
 * it escapes from a cheaper piece or runs into one. */
WORKER uint32_t quiet_rank(Histories *histories, const SearchParams *p, const Frame *f, Move move,
                           Threats threats) {
    int escapes = (int)(threats.by_cheaper >> move_from(move) & 1) -
                  (int)(threats.by_cheaper >> move_to(move) & 1);
    int score = quiet_score(histories, f, move | attack_flags(move, threats.attacked));
    return (uint32_t)(score + escapes * p->threat_bonus - INT16_MIN);
}

/* The nearer a value is to the limit, the less it gains, so old results fade. */
WORKER int nudged(int old, int bonus) {
    return old + bonus - scaled_down(old * abs_int(bonus), HISTORY_LIMIT);
}

WORKER void history_nudge(int16_t *value, int bonus) {
    history_store(value, nudged(history_load_fresh(value), bonus));
}

/* All three are read before any is written, so that a warp waits for memory once. */
WORKER void quiet_nudge(Histories *histories, const SearchParams *p, const Frame *f, Move move,
                        int bonus) {
    unsigned piece_to = (unsigned)move_piece_to(move);
    int16_t *plain = quiet_history(histories, move);
    int16_t *reply = continuation_history(histories, f->piece_to_1, piece_to);
    int16_t *follow_up = continuation_history(histories, f->piece_to_2, piece_to);
    int old_plain = history_load_fresh(plain), old_reply = history_load_fresh(reply);
    int old_follow_up = history_load_fresh(follow_up);
    history_store(plain, nudged(old_plain, bonus));
    history_store(reply, nudged(old_reply, weighted(bonus, p->continuation_weight)));
    history_store(follow_up, nudged(old_follow_up, weighted(bonus, p->continuation_weight)));
}

WORKER int history_bonus(const SearchParams *p, int depth) {
    return min_int(p->history_per_depth * depth - p->history_offset, p->history_max_bonus);
}

WORKER int history_malus(const SearchParams *p, int depth) {
    return min_int(p->history_malus_per_depth * depth - p->history_offset, p->history_max_malus);
}

/* A quiet move that comes first and cuts off in a shallow search teaches nothing new. */
WORKER bool is_easy_cutoff(const SearchParams *p, const Frame *f) {
    return f->tried == 1 && f->depth <= p->easy_cutoff_depth && move_is_quiet(f->move);
}

/* Rewards `f->move`, the more if the evaluation did not expect it to do so well, and blames those
 * tried before it. Quiet moves are not blamed for losing to a capture. */
WORKER void history_learn(Histories *histories, const SearchParams *p, const Frame *f,
                          TeamWords *tried) {
    int bonus = history_bonus(p, f->depth + (f->eval <= f->beta));
    int count = min_int((int)f->tried, TEAM_WORDS);
    team_sync();
    FOR_TEAM (i, count) {
        Move move = i == count - 1 ? f->move : *team_word(tried, i);
        int change = i == count - 1 ? bonus : -history_malus(p, f->depth);
        if (!move_is_quiet(move))
            history_nudge(capture_history(histories, move), change);
        else if (move_is_quiet(f->move))
            quiet_nudge(histories, p, f, move, change);
    }
    team_sync();
}

/* The quiet move that led here is rewarded or blamed by how it changed the evaluation. */
WORKER void history_learn_from_evaluation(Histories *histories, const SearchParams *p,
                                          const Frame *f) {
    int bonus = clamp_int(-last_move_loss(f) * p->eval_history_weight, -p->eval_history_limit / 2,
                          p->eval_history_limit);
    team_sync();
    if (team_leads()) history_nudge(histories->quiet + f->last_quiet, bonus);
    team_sync();
}

/* The quiet move that led here is rewarded because this node failed low: doubly if that was far
 * below the evaluation. */
WORKER void history_learn_from_fail_low(Histories *histories, const SearchParams *p,
                                        const Frame *f) {
    bool by_far = !f->in_check && f->best < f->eval - p->fail_low_margin;
    int bonus = weighted(history_bonus(p, f->depth), p->fail_low_history_weight << by_far);
    team_sync();
    FOR_TEAM (i, 2)
        history_nudge(i ? continuation_history(histories, f->piece_to_2, f->piece_to_1)
                        : histories->quiet + f->last_quiet,
                      bonus);
    team_sync();
}

/* A quiet move that beats alpha though it was reduced has earned a place after the last two moves.
 */
WORKER void history_learn_from_research(Histories *histories, const SearchParams *p,
                                        const Frame *f) {
    if (!move_is_quiet(f->move)) return;
    unsigned piece_to = (unsigned)move_piece_to(f->move);
    team_sync();
    FOR_TEAM (i, 2)
        history_nudge(continuation_history(histories, i ? f->piece_to_2 : f->piece_to_1, piece_to),
                      p->research_bonus);
    team_sync();
}
