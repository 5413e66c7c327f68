/* A run of SPSA: the pairs of games that it asks for, and what it learns from each. */
#pragma once

#include "engine/games/openings.h"
#include "engine/games/pairs.h"
#include "engine/games/spsa.h"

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

/* These two serve an ArenaHost. */
bool tuning_next_game(Tuning *tuning, Pairing *pairing);
Verdict tuning_game_over(Tuning *tuning, const FinishedGame *game);
