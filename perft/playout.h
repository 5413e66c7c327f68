/* Plays random games from a position, on the CPU or the GPU. It stands beside perft because it
 * uses the same boards and tables. */
#pragma once

#include "engine/board/movegen.h"
#include "engine/support/error.h"
#include "engine/support/pool.h"
#include "perft/perft.h"
#include "perft/rules/random_game.h"

typedef struct PlayoutRequest {
    Position position;
    uint64_t games, seed;

    /* None of these changes the games. PERFT_AUTO is the GPU for as long as it works. */
    PerftDevice device;
    int gpu_index;
    int threads; /* at least one */

    const atomic_bool *stop; /* may be NULL; once set, no further batch of games begins */

    /* Both may be NULL, and both are called on the thread that called `playout_run`. */
    void (*on_fallback)(void *context, const char *reason);
    void (*on_progress)(void *context, uint64_t games_played);
    void *context;
} PlayoutRequest;

typedef struct PlayoutResult {
    MoveList moves; /* by the tally's rows; none if the game is over, and then row 0 has it all */
    PlayoutTally tally;
    uint64_t games;     /* that were played */
    double seconds;     /* the games alone, without start-up */
    PerftDevice device; /* the one that played last: never PERFT_AUTO */
} PlayoutResult;

/* Needs `tables_init`. After PERFT_STOPPED the result is that of the first games, at least one. */
PerftStatus playout_run(const PlayoutRequest *request, PlayoutResult *result, Error *error);

Playout playout_from_position(const Position *position);

/* The engine's form of a move on the position's board, or MOVE_NONE if it is not legal. */
Move playout_engine_move(const Position *position, unsigned move);

/* Plays one batch on CPU threads. Overwrites `tally`. Needs `tables_init` and an idle pool. */
bool cpu_playout_run(Pool *pool, int threads, const PlayoutBatch *batch, PlayoutTally *tally,
                     Error *error);

void playout_tally_add(PlayoutTally *sum, const PlayoutTally *part);
