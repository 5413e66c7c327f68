/* Learning which moves refute, and ordering by it. */
#pragma once

#include "engine/search/frame.h"
#include "engine/search/knowledge.h"
#include "engine/search/params.h"
#include "engine/search/team.h"

enum { CONTINUATION_UNIT = 64 };

WORKER int16_t *quiet_history(Histories *histories, Move move) {
    return &histories->quiet[0][0] +
           (unsigned)(piece_colour(move_piece(move)) << 12 | move_squares(move));
}

WORKER int16_t *continuation_history(Histories *histories, unsigned piece_to, Move move) {
    return &histories->continuation[0][0] + (piece_to * PSQ_CODES + (unsigned)move_piece_to(move));
}

WORKER int16_t *capture_history(Histories *histories, Move move) {
    return &histories->capture[0][0] + (unsigned)(move_piece_to(move) * 8 + move_victim(move));
}

/* Higher is more promising; fits in 16 bits. */
WORKER int quiet_score(Histories *histories, const Frame *f, Move move) {
    return history_load(quiet_history(histories, move)) +
           history_load(continuation_history(histories, f->last_piece_to, move)) +
           history_load(continuation_history(histories, f->earlier_piece_to, move));
}

WORKER int capture_score(Histories *histories, Move move) {
    return history_load(capture_history(histories, move));
}

/* The nearer a value is to the limit, the less it gains, so old results fade. */
WORKER int nudged(int old, int bonus) {
    return old + bonus - scaled_down(old * abs_int(bonus), HISTORY_LIMIT);
}

WORKER void history_nudge(int16_t *value, int bonus) {
    history_store(value, nudged(history_load_fresh(value), bonus));
}

/* All three are read before any is written, so that a warp waits for memory once. */
WORKER void quiet_nudge(Histories *histories, const SearchParams *params, const Frame *f, Move move,
                        int bonus) {
    int16_t *plain = quiet_history(histories, move);
    int16_t *reply = continuation_history(histories, f->last_piece_to, move);
    int16_t *follow_up = continuation_history(histories, f->earlier_piece_to, move);
    int old_plain = history_load_fresh(plain), old_reply = history_load_fresh(reply);
    int old_follow_up = history_load_fresh(follow_up);
    int weighted = scaled_down(bonus * params->continuation_weight, CONTINUATION_UNIT);
    history_store(plain, nudged(old_plain, bonus));
    history_store(reply, nudged(old_reply, weighted));
    history_store(follow_up, nudged(old_follow_up, weighted));
}

/* Rewards the move that cut off, and blames those tried before it. Quiet moves are not blamed for
 * losing to a capture. */
WORKER void history_learn(Histories *histories, const SearchParams *params, const Frame *f,
                          TeamWords *tried) {
    int bonus = min_int(params->history_per_depth * f->depth, params->history_max_bonus);
    int count = min_int((int)f->tried, TEAM_WORDS);
    team_sync();
    FOR_TEAM (i, count) {
        Move move = i == count - 1 ? f->move : *team_word(tried, i);
        int change = i == count - 1 ? bonus : -bonus;
        if (!move_is_quiet(move))
            history_nudge(capture_history(histories, move), change);
        else if (move_is_quiet(f->move))
            quiet_nudge(histories, params, f, move, change);
    }
    team_sync();
}

WORKER int16_t *correction_history(Histories *histories, int part, Key structure, int side) {
    unsigned key = (unsigned)(structure >> STRUCTURE_STRIDE * part) % (1U << STRUCTURE_BITS);
    return &histories->correction[0][0][0] +
           (((unsigned)part << STRUCTURE_BITS | key) * 2 + (unsigned)side);
}

/* What to add to the evaluation of a position with this structure. */
WORKER int correction(Histories *histories, const SearchParams *params, Key structure, int side) {
    int sum = 0;
    for (int part = 0; part < STRUCTURE_PARTS; part++)
        sum += history_load(correction_history(histories, part, structure, side));
    return scaled_down(sum * params->correction_weight + HISTORY_LIMIT / 2, HISTORY_LIMIT);
}

/* `error` is the searched score less the corrected evaluation. */
WORKER void correction_learn(Histories *histories, Key structure, int side, int error, int depth) {
    int bonus = clamp_int(error * depth, -HISTORY_LIMIT / 4, HISTORY_LIMIT / 4);
    team_sync();
    FOR_TEAM (part, STRUCTURE_PARTS)
        history_nudge(correction_history(histories, part, structure, side), bonus);
    team_sync();
}
