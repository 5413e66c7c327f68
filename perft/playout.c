#include "perft/playout.h"

#include "engine/support/clock.h"
#include "engine/support/philox.h"
#include "gpu/playout/playout.h"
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
    Key keys[HISTORY_KEYS] = {0};
    KeyHistory history = {keys, 0};
    for (unsigned taken; (taken = atomic_fetch_add(worker->games_taken, 1)) < batch->games;) {
        Philox random = philox_start(batch->seed, batch->first_game + taken);
        Playout game = batch->start;
        Ending ending = ENDING_NONE;
        while (ending == ENDING_NONE)
            ending = playout_step(a, &game, &history, philox_next(&random));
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

/* In a batch on the CPU: enough to hide waking the threads and waiting for the last. */
enum { GAMES_PER_CPU_THREAD = 1 << 13 };

typedef struct Run {
    const PlayoutRequest *request;
    PlayoutResult *result;
    Pool pool;
} Run;

Playout playout_from_position(const Position *position) {
    return (Playout){.board = board_from_position(position), .fifty = position->fifty};
}

static int type_of_kind(unsigned kind) {
    switch (kind) {
    case AS_KNIGHT: return KNIGHT;
    case AS_BISHOP: return BISHOP;
    case AS_ROOK: return ROOK;
    case AS_QUEEN: return QUEEN;
    default: return NO_TYPE;
    }
}

Move playout_engine_move(const Position *position, unsigned move) {
    int mirror = position->side == WHITE ? 0 : square_at(FILE_A, 7);
    int from = (int)board_move_from(move) ^ mirror, to = (int)board_move_to(move) ^ mirror;
    Move named = make_move(NO_PIECE, from, to, NO_TYPE);
    if (piece_type(position->board[from]) == PAWN)
        named = move_with_promotion(named, type_of_kind(board_move_kind(move)));
    return find_legal_move(position, named);
}

static void list_first_moves(const Position *position, MoveList *list) {
    Playout start = playout_from_position(position);
    Choices choices = find_choices(perft_attacks(), &start.board);
    list->count = playout_ending(&start, &choices, 0) == ENDING_NONE ? choices.count : 0;
    for (int i = 0; i < list->count; i++)
        list->moves[i] = playout_engine_move(
            position, numbered_move(perft_attacks(), &start.board, &choices, i));
}

/* Plays the games that are left, on the CPU if `gpu` is NULL. A batch that fails adds nothing. */
static bool play_batches(Run *run, GpuPlayout *gpu, uint32_t batch_games, Error *error) {
    const PlayoutRequest *request = run->request;
    PlayoutBatch batch = {.start = playout_from_position(&request->position),
                          .seed = request->seed};
    run->result->device = gpu ? PERFT_GPU : PERFT_CPU;
    while (run->result->games < request->games) {
        uint64_t left = request->games - run->result->games;
        batch.first_game = run->result->games;
        batch.games = left < batch_games ? (uint32_t)left : batch_games;
        PlayoutTally tally = {0};
        int64_t start = clock_microseconds();
        if (gpu ? !gpu_playout_run(gpu, &batch, &tally, error)
                : !cpu_playout_run(&run->pool, request->threads, &batch, &tally, error))
            return false;
        run->result->seconds += seconds_since(start);
        playout_tally_add(&run->result->tally, &tally);
        run->result->games += batch.games;
        if (request->on_progress) request->on_progress(request->context, run->result->games);
        if (request->stop && *request->stop) break;
    }
    return true;
}

static bool play_on_gpu(Run *run, Error *error) {
    uint32_t batch_games = 0;
    GpuPlayout *gpu =
        gpu_playout_open(run->request->gpu_index, perft_attacks(), &batch_games, error);
    bool done = gpu && play_batches(run, gpu, batch_games, error);
    gpu_playout_close(gpu);
    return done;
}

static PerftStatus status_of(const Run *run) {
    return run->result->games < run->request->games ? PERFT_STOPPED : PERFT_DONE;
}

PerftStatus playout_run(const PlayoutRequest *request, PlayoutResult *result, Error *error) {
    *result = (PlayoutResult){0};
    list_first_moves(&request->position, &result->moves);
    Run run = {.request = request, .result = result};
    if (request->device != PERFT_CPU) {
        if (play_on_gpu(&run, error)) return status_of(&run);
        if (request->device == PERFT_GPU) return PERFT_DEVICE_FAILED;
        if (request->on_fallback) request->on_fallback(request->context, error->text);
    }
    uint32_t batch_games = (uint32_t)request->threads * GAMES_PER_CPU_THREAD;
    bool played = play_batches(&run, NULL, batch_games, error);
    pool_release(&run.pool);
    return played ? status_of(&run) : PERFT_FAILED;
}
