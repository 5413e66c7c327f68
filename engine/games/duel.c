#include "engine/games/duel.h"

#include "engine/support/philox.h"

#include <math.h>

/* Bit i says which player of the pair has challenger i's changes. */
static uint64_t deal_changes(const Duel *duel, int64_t pair) {
    Philox random = philox_start(~duel->seed, (uint64_t)pair);
    uint64_t deal = 0;
    for (int i = 0; i < duel->challenger_count; i++)
        deal |= (uint64_t)philox_below(&random, 2) << i;
    return deal;
}

bool player_take_changes(Player *player, Player base, Player challenger) {
    bool clash = challenger.network != base.network && player->network != base.network;
    if (challenger.network != base.network) player->network = challenger.network;
    for (const ParamSpec *spec = PARAM_SPECS; spec < PARAM_SPECS + PARAM_COUNT; spec++) {
        int usual = *param_value(&base.params, spec), *own = param_value(&player->params, spec);
        int changed = *param_value(&challenger.params, spec);
        if (changed == usual) continue;
        clash |= *own != usual;
        *own = changed;
    }
    return !clash;
}

static int pairs_per_opening(const Duel *duel) {
    return duel->together ? 1 : duel->challenger_count;
}

bool duel_begin(Duel *duel, Openings *openings, uint64_t seed, int64_t games) {
    duel->openings = openings;
    duel->seed = seed;
    return pairs_begin(&duel->pairs, (games + 1) / 2 * pairs_per_opening(duel));
}

void duel_end(Duel *duel) {
    pairs_end(&duel->pairs);
}

bool duel_next_game(Duel *duel, Pairing *pairing) {
    int64_t pair = 0;
    if (!pairs_upcoming(&duel->pairs, &pair)) return false;
    pairing->opening = opening_at(duel->openings, (uint64_t)(pair / pairs_per_opening(duel)));
    Player players[2] = {duel->base, duel->base};
    if (duel->together) {
        uint64_t deal = deal_changes(duel, pair);
        for (int i = 0; i < duel->challenger_count; i++)
            player_take_changes(&players[deal >> i & 1], duel->base, duel->challengers[i].player);
    } else {
        players[1] = duel->challengers[pair % duel->challenger_count].player;
    }
    pairs_start_game(&duel->pairs, &players[0], &players[1], pairing);
    return true;
}

double duel_llr(const Duel *duel, const Challenger *challenger) {
    return tally_llr(&challenger->tally, duel->sprt_low, duel->sprt_high);
}

bool duel_is_decided(const Duel *duel, const Challenger *challenger) {
    return duel->has_sprt && fabs(duel_llr(duel, challenger)) >= SPRT_BOUND;
}

static void credit(const Duel *duel, Challenger *challenger, GameResult first, GameResult second) {
    if (duel_is_decided(duel, challenger)) return;
    challenger->tally.games[first]++;
    challenger->tally.games[second]++;
    challenger->tally.pairs[first + second]++;
}

static void count_pair(Duel *duel, int64_t pair, const GameResult results[2]) {
    if (!duel->together) {
        credit(duel, &duel->challengers[pair % duel->challenger_count], results[0], results[1]);
        return;
    }
    uint64_t deal = deal_changes(duel, pair);
    for (int i = 0; i < duel->challenger_count; i++) {
        if (deal >> i & 1)
            credit(duel, &duel->challengers[i], results[0], results[1]);
        else
            credit(duel, &duel->challengers[i], RESULT_WIN - results[0], RESULT_WIN - results[1]);
    }
}

void duel_count_stragglers(Duel *duel) {
    GameResult results[2];
    for (int64_t pair = duel->pairs.given_out; pair < duel->pairs.started_games / 2; pair++)
        if (pairs_results(&duel->pairs, pair, results)) count_pair(duel, pair, results);
}

Verdict duel_game_over(Duel *duel, const FinishedGame *game) {
    pairs_note(&duel->pairs, game);
    GameResult results[2];
    for (int64_t pair; pairs_take(&duel->pairs, &pair, results);) count_pair(duel, pair, results);
    for (int i = 0; i < duel->challenger_count; i++)
        if (!duel_is_decided(duel, &duel->challengers[i])) return ARENA_GO_ON;
    return ARENA_STOP;
}
