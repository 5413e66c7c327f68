#include "uci/bench/bench.h"

#include "engine/board/fen.h"
#include "engine/support/clock.h"

EngineConfig bench_config(void) {
    EngineConfig config = engine_default_config();
    config.device = DEVICE_CPU;
    config.threads = 1;
    return config;
}

bool bench_cpu(Engine *engine, int depth, Signals *signals, BenchResult *result, Error *error) {
    uint64_t nodes = 0;
    double seconds = 0;
    signals->pondering = false;
    for (int i = 0; i < BENCH_FEN_COUNT; i++) {
        Position position;
        if (!fen_parse(BENCH_FENS[i], false, &position, error)) return false;
        Game game;
        game_start(&game, &position);
        engine_clear(engine);
        Limits limits = limits_none();
        limits.depth = depth;
        Report report = engine_search(engine, &game, &limits, signals);
        if (signals->stop) return fail(error, "the benchmark was stopped");
        nodes += report.nodes;
        seconds += (double)report.microseconds * 1e-6;
    }
    *result = (BenchResult){nodes, nodes_per_second(nodes, seconds)};
    return true;
}
