/* A duel: pairs of games between a base and each of its challengers, and their tallies. */
#pragma once

#include "engine/games/elo.h"
#include "engine/games/openings.h"
#include "engine/games/pairs.h"

enum { MAX_CHALLENGERS = 64 };

typedef struct Challenger {
    const char *name;
    Player player;
    Tally tally;
} Challenger;

typedef struct Duel {
    Player base;
    Challenger challengers[MAX_CHALLENGERS]; /* they take turns, on the same openings */
    int challenger_count;
    bool together; /* every pair of games tests every challenger's changes */
    bool has_sprt;
    double sprt_low, sprt_high;

    Openings *openings;
    uint64_t seed;
    Pairs pairs;
} Duel;

/* Set the players and the kind of test first. `games` is for each challenger, and the openings are
 * not used until the first game. False without memory. */
bool duel_begin(Duel *duel, Openings *openings, uint64_t seed, int64_t games);
void duel_end(Duel *duel);

/* These two are for ArenaCallbacks. The duel stops once every challenger's test is decided. */
bool duel_next_game(Duel *duel, Pairing *pairing);
Verdict duel_game_over(Duel *duel, const FinishedGame *game);

/* For after the last game. In a duel that was cut short, thousands of finished pairs may lie behind
 * one long game. */
void duel_count_stragglers(Duel *duel);

double duel_llr(const Duel *duel, const Challenger *challenger);
bool duel_is_decided(const Duel *duel, const Challenger *challenger);

/* False if `player` already differs from the base in something that the challenger changes. */
bool player_take_changes(Player *player, Player base, Player challenger);
