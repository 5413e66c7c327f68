/* Plays a batch of random games on CPU threads. */
#pragma once

#include "engine/support/error.h"
#include "perft/rules/random_game.h"

/* Overwrites `tally`. Needs `tables_init`. */
bool cpu_playout_run(int threads, const PlayoutBatch *batch, PlayoutTally *tally, Error *error);

void playout_tally_add(PlayoutTally *sum, const PlayoutTally *part);
