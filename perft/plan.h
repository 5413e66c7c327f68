/* Cuts a count into tasks: the boards a few plies below the root. The cut depends on the request
 * alone, so shards and checkpoints mean the same on every device and machine. */
#pragma once

#include "perft/perft.h"
#include "perft/rules/board.h"

typedef struct Plan {
    MoveList root_moves;
    size_t size;
    int depth; /* that is left below each board */
    Board *boards;
    uint16_t *roots; /* which root move leads to each board */
} Plan;

/* The tasks before `finished` are done, and these are their sums. */
typedef struct Tally {
    size_t finished;
    PerftCount by_move[MAX_MOVES];
    Stats stats;
} Tally;

/* For a depth of at least 1. False without memory. Free the plan either way. */
bool plan_make(Plan *plan, const Attacks *a, const PerftRequest *request);
void plan_free(Plan *plan);

/* Differs between any two plans whose tasks do. */
uint64_t plan_fingerprint(const Plan *plan);

/* Takes in the count of the first task that is not finished. */
void tally_add(Tally *tally, const Plan *plan, PerftCount leaves);
