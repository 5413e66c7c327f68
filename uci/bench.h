/* The benchmark: a fixed search of fixed positions, whose node count signs the search. */
#pragma once

#include "engine/engine.h"
#include "uci/support/process.h"

#include <inttypes.h>

enum { BENCH_DEPTH = 12 };

/* The last line of every benchmark: nodes, then nodes per second. */
#define BENCH_FORMAT "%" PRIu64 " nodes %" PRIu64 " nps"

typedef struct BenchResult {
    uint64_t nodes, nodes_per_second;
} BenchResult;

/* One CPU thread, whatever the hardware. */
EngineConfig bench_config(void);

/* Searches each position from a clear table. Fails only when stopped. */
bool bench_cpu(Engine *engine, int depth, Signals *signals, BenchResult *result, Error *error);
