/* Tuning by SPSA: each pair of games is played between two opposite random changes of all the
 * tuned parameters at once, and moves them toward the winner. */
#pragma once

#include "engine/games/openings.h"
#include "engine/games/pairs.h"
#include "engine/search/params.h"

typedef struct Spsa {
    SearchParams base;
    uint64_t seed;
    int64_t planned_pairs, pairs;
    bool tuned[PARAM_COUNT];
    double values[PARAM_COUNT];
} Spsa;

/* Set `tuned` afterwards. */
Spsa spsa_start(const SearchParams *base, uint64_t seed, int64_t planned_pairs);

/* The parameters of one side of a pair, with `sign` 1 or -1; with 0, the present estimate. */
SearchParams spsa_params(const Spsa *spsa, uint64_t pair, int sign);

/* `lead` is the wins less the losses of the side with sign 1. */
void spsa_learn(Spsa *spsa, uint64_t pair, int lead);

/* A run of SPSA: the pairs of games that it asks for, and what it learns from each. */
typedef struct Tuning {
    Player start;
    Openings *openings;
    Spsa spsa;
    Pairs pairs;
    Player sides[2]; /* of the pair that is starting */
} Tuning;

/* Set `start` first, and `spsa.tuned` afterwards. The openings are not used until the first game.
 * False without memory. */
bool tuning_begin(Tuning *tuning, Openings *openings, uint64_t seed, int64_t games);
void tuning_end(Tuning *tuning);

/* These two are for ArenaCallbacks. */
bool tuning_next_game(Tuning *tuning, Pairing *pairing);
Verdict tuning_game_over(Tuning *tuning, const FinishedGame *game);
