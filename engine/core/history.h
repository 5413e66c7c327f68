/* Learning which moves refute, and ordering by it. Include a team first. */
#pragma once

#include "engine/core/frame.h"
#include "engine/core/knowledge.h"
#include "engine/core/params.h"

WORKER int16_t *quiet_history(Histories *histories, Move move) {
    return &histories->quiet[piece_colour(move_piece(move))][move_squares(move)];
}

/* Higher is more promising; fits in 16 bits. */
WORKER int quiet_score(Histories *histories, const Frame *f, Move move) {
    (void)f;
    return history_load(quiet_history(histories, move));
}

/* The nearer a value is to the limit, the less it gains, so old lessons fade. */
WORKER void history_nudge(int16_t *value, int bonus) {
    int old = history_load_fresh(value);
    history_store(value, old + bonus - old * abs_int(bonus) / HISTORY_LIMIT);
}

/* Rewards the quiet move that cut off, and blames the quiet moves tried before it. */
WORKER void history_learn(Histories *histories, const SearchParams *params, const Frame *f,
                          TeamWords *tried) {
    int bonus = min_int(params->history_per_depth * f->depth, params->history_max_bonus);
    int count = min_int((int)f->tried, TEAM_WORDS);
    team_sync();
    FOR_TEAM (i, count) {
        Move move = i == count - 1 ? f->move : *team_word(tried, i);
        if (move_is_quiet(move))
            history_nudge(quiet_history(histories, move), i == count - 1 ? bonus : -bonus);
    }
    team_sync();
}
