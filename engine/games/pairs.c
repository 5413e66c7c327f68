#include "engine/games/pairs.h"

#include <stdlib.h>

static int second_players_colour(uint64_t game) {
    return game % 2 ? BLACK : WHITE;
}

bool pairs_begin(Pairs *pairs, int64_t count) {
    *pairs = (Pairs){.count = count, .results = calloc((size_t)count, 2)};
    return pairs->results != NULL;
}

void pairs_end(Pairs *pairs) {
    free(pairs->results);
}

bool pairs_upcoming(const Pairs *pairs, int64_t *pair) {
    *pair = pairs->started_games / 2;
    return *pair < pairs->count;
}

void pairs_start_game(Pairs *pairs, const Player *first, const Player *second, Pairing *pairing) {
    pairing->label = (uint64_t)pairs->started_games++;
    pairing->players[second_players_colour(pairing->label)] = *second;
    pairing->players[!second_players_colour(pairing->label)] = *first;
}

void pairs_note(Pairs *pairs, const FinishedGame *game) {
    bool white = second_players_colour(game->label) == WHITE;
    pairs->results[game->label] =
        (uint8_t)(1 + (white ? game->white_result : RESULT_WIN - game->white_result));
}

bool pairs_results(const Pairs *pairs, int64_t pair, GameResult results[2]) {
    const uint8_t *both = pairs->results + 2 * pair;
    if (!both[0] || !both[1]) return false;
    for (int i = 0; i < 2; i++) results[i] = (GameResult)(both[i] - 1);
    return true;
}

bool pairs_take(Pairs *pairs, int64_t *pair, GameResult results[2]) {
    if (pairs->given_out == pairs->count || !pairs_results(pairs, pairs->given_out, results))
        return false;
    *pair = pairs->given_out++;
    return true;
}
