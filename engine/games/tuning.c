#include "engine/games/tuning.h"

#include "engine/support/philox.h"

#include <math.h>

/* Of a parameter's starting value: enough to show in games. */
#define PERTURBATION 0.25
/* Over a whole run, noise alone moves a parameter by about this many perturbations. */
#define WANDER 0.5
#define FIRST_RATE_FACTOR 1.6 /* the rate falls steadily from this to 0.4 of its mean */

Spsa spsa_start(const SearchParams *base, uint64_t seed, int64_t planned_pairs) {
    Spsa spsa = {.base = *base, .seed = seed, .planned_pairs = planned_pairs};
    for (int i = 0; i < PARAM_COUNT; i++)
        spsa.values[i] = *param_value(&spsa.base, &PARAM_SPECS[i]);
    return spsa;
}

/* The pair's signed step for each parameter; zero for those that are not tuned. */
static void draw_steps(const Spsa *spsa, uint64_t pair, double steps[PARAM_COUNT]) {
    Philox random = philox_start(~spsa->seed, pair);
    SearchParams base = spsa->base;
    for (int i = 0; i < PARAM_COUNT; i++) {
        double size = fmax(PERTURBATION * *param_value(&base, &PARAM_SPECS[i]), 1);
        steps[i] = (philox_below(&random, 2) ? size : -size) * spsa->tuned[i];
    }
}

static double within_range(double value, const ParamSpec *spec) {
    return fmin(fmax(value, spec->low), spec->high);
}

SearchParams spsa_params(const Spsa *spsa, uint64_t pair, int sign) {
    SearchParams params = spsa->base;
    double steps[PARAM_COUNT];
    draw_steps(spsa, pair, steps);
    for (int i = 0; i < PARAM_COUNT; i++)
        *param_value(&params, &PARAM_SPECS[i]) =
            (int)lround(within_range(spsa->values[i] + sign * steps[i], &PARAM_SPECS[i]));
    return params;
}

void spsa_learn(Spsa *spsa, uint64_t pair, int lead) {
    double steps[PARAM_COUNT], planned = (double)spsa->planned_pairs;
    double progress = (double)spsa->pairs++ / planned;
    double rate =
        WANDER / sqrt(planned) * (FIRST_RATE_FACTOR - 2 * (FIRST_RATE_FACTOR - 1) * progress);
    draw_steps(spsa, pair, steps);
    for (int i = 0; i < PARAM_COUNT; i++)
        spsa->values[i] = within_range(spsa->values[i] + rate * lead * steps[i], &PARAM_SPECS[i]);
}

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
