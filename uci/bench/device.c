/* `rookery bench --device gpu`: the kernel on independent jobs, then the whole hybrid search. */
#include "engine/board/fen.h"
#include "engine/search/board.h"
#include "engine/support/clock.h"
#include "uci/bench/bench.h"
#include "uci/support/messages.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    KERNEL_JOBS = 1 << 18,
    SIMULATED_JOBS = 1 << 10,
    KERNEL_DEPTH = 4,
    SCATTER_PLIES = 6, /* random moves, so that no two jobs share much */
    HYBRID_POSITIONS = 5,
};

void bench_count_launch(void *context, const LaunchReport *launch) {
    LaunchTotals *totals = context;
    totals->launches++;
    totals->jobs += launch->jobs;
    totals->tasks += launch->tasks;
    totals->device_seconds += launch->device_seconds;
    totals->busy_seconds += launch->device_seconds * launch->busy_fraction;
    totals->latency_seconds += launch->latency_seconds * (double)launch->jobs;
    totals->longest_job_seconds = fmax(totals->longest_job_seconds, launch->longest_job_seconds);
}

static Position bench_position(int index) {
    Position position;
    Error unused;
    fen_parse(BENCH_FENS[index % BENCH_FEN_COUNT], true, &position, &unused);
    return position;
}

static void make_job(int index, Philox *random, Job *job) {
    Situation situation = {.position = bench_position(index)};
    Position *position = &situation.position;
    for (int ply = 0; ply < SCATTER_PLIES; ply++) {
        MoveList list;
        legal_moves(position, &list);
        if (list.count)
            position_play(position, list.moves[philox_below(random, (uint32_t)list.count)],
                          position);
    }
    Frame frame;
    frame_open(&frame, -SCORE_INFINITE, SCORE_INFINITE, KERNEL_DEPTH, 0, position->checkers != 0);
    situation_to_job(&situation, &frame, job);
}

static bool time_jobs(Engine *engine, Job *jobs, JobOutcome *outcomes, int count, Error *error) {
    Philox random = philox_start(1, 0);
    for (int i = 0; i < count; i++) make_job(i, &random, &jobs[i]);
    double seconds = 0;
    /* The first run loads the kernel and brings the clocks up; the second is the one reported. */
    for (int run = 0; run < 2; run++) {
        engine_clear(engine);
        if (!engine_run_jobs(engine, jobs, count, outcomes, &seconds, error)) return false;
    }
    uint64_t nodes = 0;
    for (int i = 0; i < count; i++) nodes += outcomes[i].nodes;
    printf("kernel: %d independent jobs of depth %d, %" PRIu64 " nodes in %.3f s, %.1f M nodes/s\n",
           count, KERNEL_DEPTH, nodes, seconds, (double)nodes_per_second(nodes, seconds) * 1e-6);
    return true;
}

static bool bench_kernel(Engine *engine, Error *error) {
    int count = engine_device(engine) == DEVICE_GPU ? KERNEL_JOBS : SIMULATED_JOBS;
    Job *jobs = aligned_alloc(alignof(Job), sizeof *jobs * (size_t)count);
    JobOutcome *outcomes = calloc((size_t)count, sizeof *outcomes);
    bool timed = jobs && outcomes ? time_jobs(engine, jobs, outcomes, count, error)
                                  : fail(error, "there is no memory for the jobs");
    free(jobs);
    free(outcomes);
    return timed;
}

static Report search_position(Engine *engine, int index, int movetime_ms) {
    Game game;
    Position position = bench_position(index * BENCH_FEN_COUNT / HYBRID_POSITIONS);
    game_start(&game, &position);
    engine_clear(engine);
    Signals signals = {0};
    Limits limits = limits_none();
    limits.movetime_ms = movetime_ms;
    return engine_search(engine, &game, &limits, &signals);
}

static void print_launches(const LaunchTotals *totals) {
    if (!totals->jobs) return;
    printf("launches: %" PRIu64 ", each with %.0f jobs and %.0f tasks; slots %.0f%% busy\n",
           totals->launches, (double)totals->jobs / (double)totals->launches,
           (double)totals->tasks / (double)totals->launches,
           100 * totals->busy_seconds / totals->device_seconds);
    printf("job latency: mean %.0f us, longest %.1f ms\n",
           1e6 * totals->latency_seconds / (double)totals->jobs, 1e3 * totals->longest_job_seconds);
}

static void bench_hybrid(Engine *engine, int movetime_ms, const LaunchTotals *totals) {
    uint64_t nodes = 0, device_nodes = 0;
    double seconds = 0, depths = 0;
    for (int i = 0; i < HYBRID_POSITIONS; i++) {
        Report report = search_position(engine, i, movetime_ms);
        nodes += report.nodes;
        device_nodes += report.device_nodes;
        seconds += (double)report.microseconds * 1e-6;
        depths += report.depth;
    }
    printf("hybrid: %d positions at %d ms, mean depth %.1f, %.1f%% of nodes on the device\n",
           HYBRID_POSITIONS, movetime_ms, depths / HYBRID_POSITIONS,
           100 * (double)device_nodes / (double)nodes);
    print_launches(totals);
    printf(BENCH_FORMAT "\n", nodes, nodes_per_second(nodes, seconds));
}

ExitStatus bench_device(Engine *engine, int movetime_ms, const LaunchTotals *totals) {
    Error error;
    if (!bench_kernel(engine, &error)) {
        complain("%s", error.text);
        return STATUS_NO_DEVICE;
    }
    bench_hybrid(engine, movetime_ms, totals);
    return engine_device(engine) == DEVICE_CPU ? STATUS_NO_DEVICE : STATUS_DONE;
}
