#include "perft/cpu.h"

#include "engine/support/memory.h"
#include "perft/rules/movegen.h"
#include "perft/rules/two_plies.h"

#include <stdlib.h>
#include <string.h>

enum { KERNEL_PLIES = 3 };

COUNTING uint64_t count_two_plies(const Attacks *a, const Board *board) {
    BoardMove moves[MAX_MOVES];
    MoveWindow unsure = {moves, MAX_MOVES, 0};
    int leaves = settle_moves(a, board, WHITE, &unsure);
    for (int i = 0; i < unsure.count; i++) leaves += count_replies(a, board, WHITE, moves[i]);
    return (uint64_t)leaves;
}

COUNTING uint64_t count_last_plies(const Attacks *a, const Board *board, int depth) {
    if (depth == 1) return (uint64_t)count_moves(a, board, WHITE);
    if (depth == 2) return count_two_plies(a, board);
    BoardMove moves[MAX_MOVES];
    MoveWindow list = {moves, MAX_MOVES, 0};
    list_moves(a, board, WHITE, &list);
    uint64_t leaves = 0;
    for (int i = 0; i < list.count; i++) {
        Board child = board_child(board, moves[i]);
        leaves += count_two_plies(a, &child);
    }
    return leaves;
}

COUNTING uint64_t classify_last_ply(const Attacks *a, const Board *board, Stats *stats) {
    BoardMove moves[MAX_MOVES];
    MoveWindow list = {moves, MAX_MOVES, 0};
    list_moves(a, board, WHITE, &list);
    for (int i = 0; i < list.count; i++)
        for (uint64_t kinds = classify_move(a, board, moves[i]); kinds;)
            stats->counts[pop_lowest_bit(&kinds)]++;
    return (uint64_t)list.count;
}

static uint64_t count_portably(const Attacks *a, const Board *board, int depth) {
    return count_last_plies(a, board, depth);
}

static uint64_t classify_portably(const Attacks *a, const Board *board, Stats *stats) {
    return classify_last_ply(a, board, stats);
}

const CpuKernels CPU_KERNELS_PORTABLE = {count_portably, classify_portably};

#ifdef __x86_64__
#define WITH_BMI __attribute__((target("popcnt,bmi,bmi2")))

WITH_BMI static uint64_t count_with_bmi(const Attacks *a, const Board *board, int depth) {
    return count_last_plies(a, board, depth);
}

WITH_BMI static uint64_t classify_with_bmi(const Attacks *a, const Board *board, Stats *stats) {
    return classify_last_ply(a, board, stats);
}
#endif

const CpuKernels *cpu_fastest_kernels(void) {
#ifdef __x86_64__
    static const CpuKernels bmi = {count_with_bmi, classify_with_bmi};
    if (__builtin_cpu_supports("popcnt") && __builtin_cpu_supports("bmi") &&
        __builtin_cpu_supports("bmi2"))
        return &bmi;
#endif
    return &CPU_KERNELS_PORTABLE;
}

static bool halted(const CpuCounter *counter) {
    return atomic_load_explicit(counter->halt, memory_order_relaxed);
}

static PerftCount count_afresh(const CpuCounter *counter, const Board *board, int depth,
                               Stats *stats) {
    const Attacks *a = counter->attacks;
    if (stats && depth == 1) return counter->kernels->classify(a, board, stats);
    if (!stats && depth <= KERNEL_PLIES) return counter->kernels->count(a, board, depth);
    BoardMove moves[MAX_MOVES];
    MoveWindow list = {moves, MAX_MOVES, 0};
    list_moves(a, board, WHITE, &list);
    PerftCount leaves = 0;
    for (int i = 0; i < list.count && !halted(counter); i++) {
        Board child = board_child(board, moves[i]);
        leaves += cpu_count(counter, &child, depth - 1, stats);
    }
    return capped(leaves);
}

PerftCount cpu_count(const CpuCounter *counter, const Board *board, int depth, Stats *stats) {
    if (depth == 0) return 1;
    if (!counter->table.buckets || stats || depth < MIN_HASHED_DEPTH)
        return count_afresh(counter, board, depth, stats);
    HashKey key = board_key(board, depth);
    PerftCount leaves = 0;
    if (hash_find(counter->table, key, depth, &leaves)) return leaves;
    leaves = count_afresh(counter, board, depth, NULL);
    if (!halted(counter)) hash_store(counter->table, key, depth, leaves);
    return leaves;
}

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
