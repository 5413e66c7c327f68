/* `rookery bench`: the speed of one CPU thread, or of the hybrid search. */
#include "uci/bench.h"
#include "uci/engine_setup.h"
#include "uci/text.h"

#include <stdio.h>

static int run_on_cpu(Engine *engine, int depth) {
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

/* Until bench_device(engine, BENCH_FENS, BENCH_FEN_COUNT) exists. */
static int refuse_device(void) {
    complain("this build cannot benchmark that device");
    return STATUS_NO_DEVICE;
}

int command_bench(int argc, char **argv) {
    EngineSetup setup = {.config = bench_config()};
    int depth = BENCH_DEPTH;
    CommandLine line = {
        .name = "bench",
        .about =
            "Searches a fixed set of positions. On one CPU thread the node count is the same\n"
            "on every machine. With --device gpu it measures the kernel and the hybrid search."};
    flag_int(&line, "depth", "N", "of the CPU's searches", &depth, 1, MAX_DEPTH);
    flags_engine(&line, &setup);
    parse_command_line(&line, argc, argv);

    Engine *engine = NULL;
    int status = start_engine(&setup, (Listener){0}, &engine);
    if (status != STATUS_DONE) return status;
    status = engine_device(engine) == DEVICE_CPU ? run_on_cpu(engine, depth) : refuse_device();
    engine_destroy(engine);
    return status;
}
