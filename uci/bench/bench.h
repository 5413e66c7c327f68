/* The benchmark: a fixed search of fixed positions, whose node count signs the search. */
#pragma once

#include "engine/engine.h"
#include "uci/support/process.h"

#include <inttypes.h>

enum { BENCH_DEPTH = 12 };

/* The last line of every benchmark: nodes, then nodes per second. */
#define BENCH_FORMAT "%" PRIu64 " nodes %" PRIu64 " nps"

extern const char *const BENCH_FENS[];
extern const int BENCH_FEN_COUNT;

typedef struct BenchResult {
    uint64_t nodes, nodes_per_second;
} BenchResult;

/* One CPU thread, whatever the hardware. */
EngineConfig bench_config(void);

/* Searches each position from a clear table. Fails only when stopped. */
bool bench_cpu(Engine *engine, int depth, Signals *signals, BenchResult *result, Error *error);

typedef struct LaunchTotals {
    uint64_t launches, jobs, tasks;
    double device_seconds, busy_seconds, latency_seconds, longest_job_seconds;
} LaunchTotals;

/* A listener's `on_launch`, for a LaunchTotals as the context. */
void bench_count_launch(void *context, const LaunchReport *launch);

/* Measures the GPU, or its simulation, of a prepared engine whose launches are counted in
 * `totals`. Prints what it finds. */
ExitStatus bench_device(Engine *engine, int movetime_ms, const LaunchTotals *totals);
