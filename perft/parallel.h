/* CPU threads that work through the tasks of a plan, in order. */
#pragma once

#include "engine/support/pool.h"
#include "perft/cpu.h"
#include "perft/plan.h"

typedef struct ParallelCount ParallelCount;

/* Starts at task `first`, and supplies the counter's `halt`. The pool must be idle, and is in use
 * until the count is ended. NULL on failure. */
ParallelCount *parallel_count_start(Pool *pool, CpuCounter counter, const Plan *plan, size_t first,
                                    bool stats, int threads, Error *error);

/* Waits until all is done or the time is up, then moves the finished tasks into the tally. */
void parallel_count_collect(ParallelCount *count, Tally *tally, int64_t wait_microseconds);

/* Drops the tasks that were not collected. */
void parallel_count_end(ParallelCount *count);
