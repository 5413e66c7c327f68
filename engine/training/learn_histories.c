/* Writes engine/search/starting_histories.bin to standard output. One searcher plays games against
 * itself and never clears its histories, which are averaged as it goes. */
#include "engine/games/openings.h"
#include "engine/search/starting_histories.h"
#include "engine/state.h"

#include <math.h>
#include <stdio.h>

enum { SEED = 1, GAMES = 1200, OPENING_PLIES = 8, MOST_PLIES = 120, NODES = 4000 };
enum { PLIES_BETWEEN_SAMPLES = 16, WINNING_SCORE = 800 };

typedef struct Means {
    int64_t sums[MOVE_HISTORY_VALUES];
    int64_t samples;
} Means;

static void take_sample(Means *means, const Histories *histories) {
    for (int i = 0; i < MOVE_HISTORY_VALUES; i++) means->sums[i] += ((const int16_t *)histories)[i];
    means->samples++;
}

static void play(Engine *engine, Game game, Means *means) {
    Signals signals = {0};
    Limits limits = limits_none();
    limits.nodes = NODES;
    for (int ply = 0; ply < MOST_PLIES && game_outcome(&game) == OUTCOME_OPEN; ply++) {
        const ScoredLine *best = engine_search(engine, &game, &limits, &signals).lines;
        if (abs_int(best->score) >= WINNING_SCORE) return;
        game_play(&game, best->line.moves[0]);
        if (ply % PLIES_BETWEEN_SAMPLES == 0) take_sample(means, &engine->searcher.histories);
    }
}

static bool write_means(const Means *means) {
    for (int i = 0; i < MOVE_HISTORY_VALUES; i++) {
        double units = (double)means->sums[i] / (double)means->samples / STARTING_HISTORY_UNIT;
        putchar(clamp_int((int)lround(units), INT8_MIN, INT8_MAX));
    }
    return fflush(stdout) == 0 && !ferror(stdout);
}

int main(void) {
    static Means means;
    Error error = {"there is no memory"};
    Openings openings;
    tables_init(philox_fill);
    Engine *engine = engine_create(NULL, (Listener){0}, &error);
    if (!engine || !openings_begin(&openings, engine->network, SEED, OPENING_PLIES)) {
        fprintf(stderr, "learn_histories: %s\n", error.text);
        return 1;
    }
    memset(&engine->searcher.histories, 0, sizeof(Histories));
    for (uint64_t i = 0; i < GAMES; i++) play(engine, opening_at(&openings, i), &means);
    openings_end(&openings);
    engine_destroy(engine);
    if (write_means(&means)) return 0;
    perror("learn_histories");
    return 1;
}
