/* Games in pairs: two players take each side of one opening. */
#pragma once

#include "engine/games/arena.h"

/* Short games end first, and are not typical. Pairs are therefore given out in the order that they
 * began, so that stopping at any moment leaves a fair sample. */
typedef struct Pairs {
    int64_t count, started_games, given_out;
    uint8_t *results; /* by game: one more than the second player's GameResult; zero until over */
} Pairs;

/* False without memory. */
bool pairs_begin(Pairs *pairs, int64_t count);
void pairs_end(Pairs *pairs);

/* The pair that the next game belongs to. False when all have started. */
bool pairs_upcoming(const Pairs *pairs, int64_t *pair);

/* Gives the players their colours in that game. */
void pairs_start_game(Pairs *pairs, const Player *first, const Player *second, Pairing *pairing);

void pairs_note(Pairs *pairs, const FinishedGame *game);

/* The second player's results, if both games of the pair are over. */
bool pairs_results(const Pairs *pairs, int64_t pair, GameResult results[2]);

/* The next pair in order, if both its games are over, with the second player's results. */
bool pairs_take(Pairs *pairs, int64_t *pair, GameResult results[2]);
