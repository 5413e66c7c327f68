/* CPU threads that work through the tasks of a plan, in order. */
#pragma once

#include "perft/cpu.h"
#include "perft/plan.h"

typedef struct Crew Crew;

/* Starts at task `first`. The crew supplies the counter's `halt`. NULL on failure. */
Crew *crew_start(CpuCounter counter, const Plan *plan, size_t first, bool stats, int threads,
                 Error *error);

/* Waits until all is done or the time is up, then moves the finished tasks into the tally. */
void crew_collect(Crew *crew, Tally *tally, int64_t wait_microseconds);

/* Drops the tasks that were not collected. */
void crew_end(Crew *crew);
