#include "perft/parallel.h"

#include "engine/support/memory.h"

#include <stdlib.h>
#include <string.h>

typedef struct TaskResult {
    PerftCount leaves;
    Stats stats;
    atomic_bool ready;
} TaskResult;

struct ParallelCount {
    CpuCounter counter;
    const Plan *plan;
    bool stats;
    TaskResult *results;
    Pool *pool;
    atomic_bool halt; /* every thread reads it all the time, so `next` is kept a cache line away */
    alignas(128) atomic_size_t next;
};

static void work(void *argument) {
    ParallelCount *count = argument;
    const Plan *plan = count->plan;
    for (size_t task; (task = atomic_fetch_add(&count->next, 1)) < plan->size;) {
        Stats stats = {{0}};
        PerftCount leaves = cpu_count(&count->counter, &plan->boards[task], plan->depth,
                                      count->stats ? &stats : NULL);
        if (atomic_load(&count->halt)) break;
        count->results[task].leaves = leaves;
        count->results[task].stats = stats;
        atomic_store(&count->results[task].ready, true);
    }
}

ParallelCount *parallel_count_start(Pool *pool, CpuCounter counter, const Plan *plan, size_t first,
                                    bool stats, int threads, Error *error) {
    if ((size_t)threads > plan->size - first) threads = (int)(plan->size - first);
    ParallelCount *count = allocate_zeroed(sizeof *count);
    TaskResult *results = calloc(plan->size, sizeof *results);
    if (!count || !results) {
        free(count);
        free(results);
        fail(error, "out of memory");
        return NULL;
    }
    counter.halt = &count->halt;
    *count = (ParallelCount){.counter = counter,
                             .plan = plan,
                             .stats = stats,
                             .results = results,
                             .pool = pool,
                             .next = first};
    for (int i = 0; i < threads; i++) {
        int problem = pool_start(pool, work, count);
        if (!problem) continue;
        fail(error, "cannot start %d threads: %s", threads, strerror(problem));
        parallel_count_end(count);
        return NULL;
    }
    return count;
}

void parallel_count_collect(ParallelCount *count, Tally *tally, int64_t wait_microseconds) {
    pool_wait_for(count->pool, wait_microseconds);
    while (tally->finished < count->plan->size) {
        const TaskResult *result = &count->results[tally->finished];
        if (!atomic_load(&result->ready)) break;
        add_stats(&tally->stats, &result->stats);
        tally_add(tally, count->plan, result->leaves);
    }
}

void parallel_count_end(ParallelCount *count) {
    atomic_store(&count->halt, true);
    pool_wait(count->pool);
    free(count->results);
    free(count);
}
