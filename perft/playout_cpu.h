/* Plays a batch of random games on CPU threads. */
#pragma once

#include "engine/support/error.h"
#include "engine/support/pool.h"
#include "perft/rules/random_game.h"

/* Overwrites `tally`. Needs `tables_init` and an idle pool. */
bool cpu_playout_run(Pool *pool, int threads, const PlayoutBatch *batch, PlayoutTally *tally,
                     Error *error);

void playout_tally_add(PlayoutTally *sum, const PlayoutTally *part);
