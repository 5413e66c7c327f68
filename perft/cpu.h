/* Perft on the CPU: one board on the calling thread, or a plan's tasks on many threads. */
#pragma once

#include "engine/support/pool.h"
#include "perft/perft.h"
#include "perft/plan.h"
#include "perft/rules/hash.h"

/* The last plies, compiled for one level of instruction set. */
typedef struct CpuKernels {
    uint64_t (*count)(const Attacks *a, const Board *board, int depth);       /* depth 1 to 3 */
    uint64_t (*classify)(const Attacks *a, const Board *board, Stats *stats); /* the last ply */
} CpuKernels;

extern const CpuKernels CPU_KERNELS_PORTABLE;
const CpuKernels *cpu_fastest_kernels(void);

/* Many threads may share one counter. */
typedef struct CpuCounter {
    const Attacks *attacks;
    const CpuKernels *kernels;
    HashTable table;
    const atomic_bool *halt; /* once it is set, counts return soon and mean nothing */
} CpuCounter;

/* Adds to `stats`, if it is not NULL. */
PerftCount cpu_count(const CpuCounter *counter, const Board *board, int depth, Stats *stats);

/* Threads that work through the tasks of a plan, in order. */
typedef struct ParallelCount ParallelCount;

/* Starts at task `first`, and supplies the counter's `halt`. The pool must be idle, and is in use
 * until the count is ended. NULL on failure. */
ParallelCount *parallel_count_start(Pool *pool, CpuCounter counter, const Plan *plan, size_t first,
                                    bool stats, int threads, Error *error);

/* Waits until all is done or the time is up, then moves the finished tasks into the tally. */
void parallel_count_collect(ParallelCount *count, Tally *tally, int64_t wait_microseconds);

/* Drops the tasks that were not collected. */
void parallel_count_end(ParallelCount *count);
