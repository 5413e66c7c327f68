/* `rookery bench`: the speed of one CPU thread, or of the hybrid search. */
#include "uci/bench/bench.h"
#include "uci/commands.h"
#include "uci/support/engine_setup.h"
#include "uci/support/messages.h"

#include <stdio.h>

static ExitStatus run_on_cpu(Engine *engine, int depth) {
    Signals signals = {0};
    BenchResult result;
    Error error;
    if (!bench_cpu(engine, depth, &signals, &result, &error)) {
        complain("%s", error.text);
        return STATUS_REJECTED;
    }
    printf("%d positions to depth %d\n", BENCH_FEN_COUNT, depth);
    printf(BENCH_FORMAT "\n", result.nodes, result.nodes_per_second);
    return STATUS_DONE;
}

ExitStatus command_bench(int argc, char **argv) {
    EngineSetup setup = {.config = bench_config()};
    int depth = BENCH_DEPTH, movetime_ms = 1000;
    CommandLine line = {
        .name = "bench",
        .about =
            "Searches a fixed set of positions. On one CPU thread the node count is the same\n"
            "on every machine. With --device gpu it measures the kernel and the hybrid search."};
    flag_int(&line, "depth", "N", "of the CPU's searches", &depth, 1, MAX_DEPTH);
    flag_int(&line, "movetime", "MS", "of the hybrid searches", &movetime_ms, 1, 3600000);
    flags_engine(&line, &setup);
    parse_command_line(&line, argc, argv);

    Engine *engine = NULL;
    LaunchTotals totals = {0};
    Listener listener = {.context = &totals, .on_launch = bench_count_launch};
    ExitStatus status = start_engine(&setup, listener, &engine);
    if (status != STATUS_DONE) return status;
    status = engine_device(engine) == DEVICE_CPU ? run_on_cpu(engine, depth)
                                                 : bench_device(engine, movetime_ms, &totals);
    engine_destroy(engine);
    return status;
}
