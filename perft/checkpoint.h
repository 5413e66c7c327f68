/* The file that lets a count go on after it was ended. docs/guide/perft.md describes it. */
#pragma once

#include "perft/plan.h"

typedef struct Checkpoint {
    const PerftRequest *request; /* names the file */
    const Plan *plan;
    uint64_t fingerprint; /* of the plan */
} Checkpoint;

/* A missing or empty file leaves `tally` alone. One of another count is an error. */
bool checkpoint_load(const Checkpoint *checkpoint, Tally *tally, Error *error);

/* Replaces the file in one step, so a kill leaves either the old one or the new. */
bool checkpoint_save(const Checkpoint *checkpoint, const Tally *tally, Error *error);
