#include "engine/games/tuning.h"

bool tuning_begin(Tuning *tuning, Openings *openings, uint64_t seed, int64_t games) {
    int64_t pairs = (games + 1) / 2;
    tuning->openings = openings;
    tuning->spsa = spsa_start(&tuning->start.params, seed, pairs);
    return pairs_begin(&tuning->pairs, pairs);
}

void tuning_end(Tuning *tuning) {
    pairs_end(&tuning->pairs);
}

bool tuning_next_game(Tuning *tuning, Pairing *pairing) {
    int64_t pair = 0;
    if (!pairs_upcoming(&tuning->pairs, &pair)) return false;
    for (int i = 0; i < 2 && tuning->pairs.started_games % 2 == 0; i++)
        tuning->sides[i] =
            (Player){spsa_params(&tuning->spsa, (uint64_t)pair, 2 * i - 1), tuning->start.network};
    pairing->opening = opening_at(tuning->openings, (uint64_t)pair);
    pairs_start_game(&tuning->pairs, &tuning->sides[0], &tuning->sides[1], pairing);
    return true;
}

Verdict tuning_game_over(Tuning *tuning, const FinishedGame *game) {
    pairs_note(&tuning->pairs, game);
    GameResult results[2];
    /* Not in order: waiting for the longest game would leave most pairs on stale values. */
    int64_t pair = (int64_t)game->label / 2;
    if (pairs_results(&tuning->pairs, pair, results))
        spsa_learn(&tuning->spsa, (uint64_t)pair, (int)(results[0] + results[1]) - 2 * RESULT_DRAW);
    return ARENA_GO_ON;
}
