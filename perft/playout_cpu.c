#include "perft/playout_cpu.h"

#include "engine/support/philox.h"
#include "perft/setup.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

typedef struct Worker {
    const PlayoutBatch *batch;
    atomic_uint *games_taken;
    PlayoutTally tally;
} Worker;

COUNTING void play_games(Worker *worker) {
    const Attacks *a = perft_attacks();
    const PlayoutBatch *batch = worker->batch;
    Key keys[TRAIL_KEYS] = {0};
    Trail trail = {keys, 0};
    for (unsigned taken; (taken = atomic_fetch_add(worker->games_taken, 1)) < batch->games;) {
        Philox random = philox_start(batch->seed, batch->first_game + taken);
        Playout game = batch->start;
        Ending ending = ENDING_NONE;
        while (ending == ENDING_NONE) ending = playout_step(a, &game, &trail, philox_next(&random));
        worker->tally.games[game.first_choice][ending]++;
        worker->tally.plies += (unsigned)game.plies;
    }
}

#ifdef __x86_64__
__attribute__((target("popcnt"))) static void play_games_with_popcnt(Worker *worker) {
    play_games(worker);
}
#endif

static void work(void *worker) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("popcnt")) {
        play_games_with_popcnt(worker);
        return;
    }
#endif
    play_games(worker);
}

void playout_tally_add(PlayoutTally *sum, const PlayoutTally *part) {
    for (int move = 0; move < MAX_MOVES; move++)
        for (int ending = 0; ending < ENDING_COUNT; ending++)
            sum->games[move][ending] += part->games[move][ending];
    sum->plies += part->plies;
}

bool cpu_playout_run(Pool *pool, int threads, const PlayoutBatch *batch, PlayoutTally *tally,
                     Error *error) {
    Worker *workers = calloc((size_t)threads, sizeof *workers);
    if (!workers) return fail(error, "there is no memory for %d threads", threads);
    atomic_uint games_taken = 0;
    int failure = 0;
    for (int i = 0; i < threads && !failure; i++) {
        workers[i].batch = batch;
        workers[i].games_taken = &games_taken;
        failure = pool_start(pool, work, &workers[i]);
    }
    pool_wait(pool);
    *tally = (PlayoutTally){0};
    for (int i = 0; i < threads; i++) playout_tally_add(tally, &workers[i].tally);
    free(workers);
    return !failure || fail(error, "could not start %d threads: %s", threads, strerror(failure));
}
