/* The warp's own source, run on the host. */
#include "engine/scheduler/dispatcher.h"
#include "engine/scheduler/flow.h"
#include "engine/search/params.h"
#include "gpu/testing/survey.cuh"
#include "gpu/warp_study.cuh"

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <utility>
#include <vector>

namespace {

constexpr int WORKERS = 16, SPLIT_POINTS = 4096, RING_BITS = 14, BUCKETS = 1 << 16,
              MIRROR_BUCKETS = 1 << 12;

struct Emulator : Backend {
    WarpGeometry geometry;
    WarpNetwork network;
    Histories own_histories;
    WarpMemory shared;
    Mailbox own_mailbox;
    Bucket buckets[BUCKETS], mirror_buckets[MIRROR_BUCKETS];
    SplitPoint split_points[SPLIT_POINTS];
    std::vector<Queue> scratch; /* for its alignment */
    SearchSetup setup;
    Flow flow;
    Philox random;
};

std::unique_ptr<Emulator> make_emulator(const Network *network) {
    auto e = std::make_unique<Emulator>();
    warp_geometry_build(&e->geometry);
    warp_network_build(network, &e->network);
    e->setup = {
        params_default(), {e->buckets, BUCKETS, 0}, &e->own_histories, &e->geometry, &e->network};
    return e;
}

/* Gives each lane a worker that is ready to search. */
void run_workers(Emulator *e, const std::function<void(Worker *)> &work) {
    run_warp([&] {
        LaneMemory own = {};
        Worker w = {};
        warp_search_begin(&w.search, &e->setup, &e->shared, &own);
        w.flow = &e->flow;
        w.delegate_depth = NO_DELEGATION;
        work(&w);
    });
}

bool emulator_begin(Backend *self, const SearchParams *params, uint32_t age, Error *) {
    auto *e = static_cast<Emulator *>(self);
    e->setup.params = *params;
    e->setup.table.age = age;
    e->scratch.assign(flow_scratch_size(&e->flow) / sizeof(Queue) + 1, Queue{});
    flow_place_scratch(&e->flow, e->scratch.data());
    e->active = true;
    return true;
}

/* Until the dispatcher acquires the mail, its next command is one that cancels nothing. */
void hold_back_command(Emulator *e) {
    DeviceCommand *place = &e->mailbox->commands[e->mailbox->commands_read % COMMAND_RING];
    on_acquiring_mail = [place, command = *place] { *place = command; };
    *place = DeviceCommand{};
}

void check_command_was_acquired(const Emulator *e, uint64_t number) {
    const DeviceCommand *command = &e->mailbox->commands[number % COMMAND_RING];
    if (e->mailbox->commands_read == number || command->subject) return;
    fputs("the dispatcher read a command without acquiring it\n", stderr);
    abort();
}

bool emulator_poll(Backend *self, Error *) {
    auto *e = static_cast<Emulator *>(self);
    uint32_t id = philox_below(&e->random, WORKERS);
    uint64_t ticket = e->flow.tickets[id], next_command = e->mailbox->commands_read;
    hold_back_command(e);
    run_workers(e, [&](Worker *w) {
        dispatcher_report(&e->flow);
        e->active = dispatcher_deliver(&e->flow, &e->setup.table);
        w->id = id;
        w->ticket = ticket;
        if (worker_take_task(w, &w->task)) {
            flow_run(w, course(FLOW_TAKE_UP));
            worker_account(w, 0);
        }
        e->flow.tickets[id] = w->ticket;
    });
    check_command_was_acquired(e, next_command);
    std::exchange(on_acquiring_mail, nullptr)();
    return true;
}

bool emulator_clear(Backend *self, Error *) {
    auto *e = static_cast<Emulator *>(self);
    std::fill_n(e->buckets, BUCKETS, Bucket{});
    std::fill_n(e->mirror_buckets, MIRROR_BUCKETS, Bucket{});
    memset(e->histories, 0, sizeof(Histories));
    e->active = false;
    return true;
}

bool emulator_run_batch(Backend *self, const SearchParams *params, const Job *jobs, int count,
                        JobOutcome *outcomes, double *seconds, Error *) {
    auto *e = static_cast<Emulator *>(self);
    uint32_t next = 0;
    Batch batch = {jobs, outcomes, &next, (uint32_t)count};
    e->setup.params = *params;
    run_workers(e, [&](Worker *w) { warp_run_batch(&w->search, &batch); });
    *seconds = 0;
    return true;
}

void emulator_destroy(Backend *self) {
    delete static_cast<Emulator *>(self);
}

struct EmulatedWarps : Warps {
    static constexpr int SEATS = 3;
    std::unique_ptr<Emulator> emulator;
    std::vector<Study> own_studies;
    std::vector<StudiedLine> own_lines;
    std::vector<Bucket> buckets;
    Histories histories[SEATS];
    uint32_t taken[SEATS];
    uint64_t cancel_word;
    Notebook notebook;
    StudySetup setup;
};

bool emulated_warps_run(Warps *self, int launch, int count, Error *) {
    auto *w = static_cast<EmulatedWarps *>(self);
    auto study = self->config.lines > 1 ? warp_study<true> : warp_study<false>;
    for (int i = 0; i < count; i++)
        run_warp([&] {
            LaneMemory own = {};
            study(&w->setup, i, w->studies[launch], w->lines[launch], &w->notebook,
                  &w->emulator->shared, &own);
        });
    return true;
}

} // namespace

bool emulator_survey(const Network *network, const Job *jobs, int count, Survey *surveys, Error *) {
    auto e = make_emulator(network);
    for (int i = 0; i < count; i++)
        run_workers(e.get(), [&](Worker *w) { survey_job(&w->search, &jobs[i], &surveys[i]); });
    return true;
}

Backend *emulator_open(const BackendConfig *config, Error *) {
    Emulator *e = make_emulator(config->network).release();
    e->flow.mailbox = e->mailbox = &e->own_mailbox;
    e->flow.mirror = e->mirror = Table{e->mirror_buckets, MIRROR_BUCKETS, 0};
    e->flow.worker_count = e->slots = WORKERS;
    e->histories = &e->own_histories;
    e->flow.split_points = e->split_points;
    e->flow.split_point_count = SPLIT_POINTS;
    e->flow.ring_bits = RING_BITS;
    e->flow.serial_depth = 1;
    e->random = philox_start(1, 0);
    e->begin = emulator_begin;
    e->poll = emulator_poll;
    e->clear = emulator_clear;
    e->run_batch = emulator_run_batch;
    e->destroy = emulator_destroy;
    return e;
}

Warps *emulator_warps_open(const WarpsConfig *config, Error *) {
    auto *w = new EmulatedWarps();
    w->config = *config;
    w->emulator = make_emulator(config->network);
    w->own_studies.resize(config->width);
    w->own_lines.resize((size_t)config->width * config->lines);
    w->buckets.resize((size_t)EmulatedWarps::SEATS * config->buckets);
    w->studies[0] = w->own_studies.data();
    w->lines[0] = w->own_lines.data();
    w->cancelled = &w->cancel_word;
    Seats seats = {w->buckets.data(), w->histories, config->buckets, &w->emulator->geometry,
                   &w->emulator->network};
    w->setup = {config->params, config->limits,       config->lines, seats,
                w->taken,       EmulatedWarps::SEATS, w->cancelled};
    w->run = emulated_warps_run;
    w->destroy = [](Warps *self) { delete static_cast<EmulatedWarps *>(self); };
    return w;
}
