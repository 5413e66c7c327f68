/* The warp's own source, run on the host. */
#include "engine/scheduler/dispatcher.h"
#include "engine/scheduler/split.h"
#include "engine/search/params.h"
#include "engine/search/starting_histories.h"
#include "gpu/testing/emulated_launches.h"
#include "gpu/testing/survey.cuh"

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <utility>
#include <vector>

namespace {

constexpr int WORKERS = 16, SPLIT_POINTS = 4096, RING_BITS = 14, BUCKETS = 1 << 16,
              MIRROR_BUCKETS = 1 << 12;

constexpr uint32_t SLICED_WARPS = 3;
uint32_t slice_nanoseconds = 5 * EMULATED_TICK;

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
    Scheduler scheduler;
    Philox random;
};

std::unique_ptr<Emulator> make_emulator(const Network *network) {
    auto e = std::make_unique<Emulator>();
    warp_geometry_build(&e->geometry);
    warp_network_build(network, &e->network);
    e->setup = {params_default(),  {e->buckets, BUCKETS, 0},
                &e->own_histories, &e->geometry,
                &e->network,       {}};
    return e;
}

/* Gives each lane a worker that is ready to search. */
void run_workers(Emulator *e, const std::function<void(Worker *)> &work) {
    run_warp([&] {
        LaneMemory own = {};
        Worker w = {};
        warp_search_begin(&w.search, &e->setup, &e->shared, &own);
        w.scheduler = &e->scheduler;
        w.delegate_depth = NO_DELEGATION;
        work(&w);
    });
}

bool emulator_begin(Backend *self, const SearchParams *params, uint32_t age, Error *) {
    auto *e = static_cast<Emulator *>(self);
    e->setup.params = *params;
    e->setup.table.age = age;
    e->scratch.assign(scheduler_scratch_size(&e->scheduler) / sizeof(Queue) + 1, Queue{});
    scheduler_place_scratch(&e->scheduler, e->scratch.data());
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
    uint64_t ticket = e->scheduler.tickets[id], next_command = e->mailbox->commands_read;
    hold_back_command(e);
    run_workers(e, [&](Worker *w) {
        dispatcher_report(&e->scheduler);
        e->active = dispatcher_deliver(&e->scheduler, &e->setup.table);
        w->id = id;
        w->ticket = ticket;
        if (worker_take_task(w, &w->task)) {
            worker_run(w, next_step(STEP_START_TASK));
            worker_account(w, 0);
        }
        e->scheduler.tickets[id] = w->ticket;
    });
    check_command_was_acquired(e, next_command);
    std::exchange(on_acquiring_mail, nullptr)();
    return true;
}

bool emulator_clear(Backend *self, Error *) {
    auto *e = static_cast<Emulator *>(self);
    std::fill_n(e->buckets, BUCKETS, Bucket{});
    std::fill_n(e->mirror_buckets, MIRROR_BUCKETS, Bucket{});
    histories_reset(e->histories);
    e->active = false;
    return true;
}

bool emulator_run_jobs(Backend *self, const SearchParams *params, const Job *jobs, int count,
                       JobOutcome *outcomes, double *seconds, Error *) {
    auto *e = static_cast<Emulator *>(self);
    uint32_t next = 0, finished = 0;
    std::vector<SavedJob> saved(SLICED_WARPS);
    JobList list = {
        jobs, outcomes, &next, &finished, saved.data(), (uint32_t)count, slice_nanoseconds};
    e->setup.params = *params;
    while (finished < list.count) emulate_jobs_launch(&e->setup, &list, SLICED_WARPS);
    *seconds = 0;
    return true;
}

void emulator_destroy(Backend *self) {
    delete static_cast<Emulator *>(self);
}

struct EmulatedBatch : BatchDevice {
    WarpGeometry geometry;
    std::vector<WarpNetwork> networks;
    Histories starting_histories;
    std::vector<BatchRequest> own_requests;
    std::vector<BatchResult> own_results;
    std::vector<Bucket> buckets;
    std::vector<SideTables> side_tables;
    SavedWorker saved[SLICED_WARPS];
    BatchMail mail;
    BatchControl control;
    uint32_t tickets;
    BatchSetup setup;
};

/* The batch arrives at the worst moment, when half the lanes of a warp have just looked for it. */
bool emulated_submit(BatchDevice *self, int batch, int count, Error *) {
    auto *e = static_cast<EmulatedBatch *>(self);
    on_loading_mail = [=] {
        if (lane_index() == TEAM_SIZE / 2 && !e->mail.posted[batch])
            batch_post(&e->mail, batch, count, &e->tickets);
    };
    return true;
}

bool emulated_wait(BatchDevice *self, int batch, Error *) {
    auto *e = static_cast<EmulatedBatch *>(self);
    auto launch = e->config.kind == BATCH_MULTIPV    ? emulate_batch_launch<BATCH_MULTIPV>
                  : e->config.kind == BATCH_ANALYSIS ? emulate_batch_launch<BATCH_ANALYSIS>
                                                     : emulate_batch_launch<BATCH_GAMES>;
    while (!batch_collect(&e->mail, batch, e->setup.launch)) {
        e->setup.launch++;
        launch(&e->setup, SLICED_WARPS);
    }
    on_loading_mail = nullptr;
    return true;
}

} // namespace

void emulator_set_slice(uint32_t looks) {
    slice_nanoseconds = looks * EMULATED_TICK;
}

bool emulator_survey(const Network *network, const Job *jobs, int count, Survey *surveys, Error *) {
    auto e = make_emulator(network);
    for (int i = 0; i < count; i++)
        run_workers(e.get(), [&](Worker *w) { survey_job(&w->search, &jobs[i], &surveys[i]); });
    return true;
}

Backend *emulator_open(const BackendConfig *config, Error *) {
    Emulator *e = make_emulator(config->network).release();
    e->scheduler.mailbox = e->mailbox = &e->own_mailbox;
    e->scheduler.mirror = e->mirror = Table{e->mirror_buckets, MIRROR_BUCKETS, 0};
    e->scheduler.worker_count = e->slots = WORKERS;
    histories_reset(e->histories = &e->own_histories);
    e->scheduler.split_points = e->split_points;
    e->scheduler.split_point_count = SPLIT_POINTS;
    e->scheduler.ring_bits = RING_BITS;
    e->scheduler.serial_depth = 1;
    e->random = philox_start(1, 0);
    e->begin = emulator_begin;
    e->poll = emulator_poll;
    e->clear = emulator_clear;
    e->run_jobs = emulator_run_jobs;
    e->destroy = emulator_destroy;
    return e;
}

BatchDevice *emulator_batch_open(const BatchConfig *config, Error *) {
    auto *e = new EmulatedBatch();
    size_t sets = batch_table_sets(config, SLICED_WARPS);
    e->config = *config;
    warp_geometry_build(&e->geometry);
    e->networks.resize(config->network_count);
    for (int i = 0; i < config->network_count; i++)
        warp_network_build(config->networks[i], &e->networks[i]);
    histories_reset(&e->starting_histories);
    e->own_requests.resize(config->width);
    e->own_results.resize((size_t)config->width * config->lines);
    e->buckets.resize(sets * config->buckets);
    e->side_tables.resize(sets);
    e->requests[0] = e->own_requests.data();
    e->results[0] = e->own_results.data();
    e->cancelled = &e->mail.cancelled;
    e->setup = {config->params,
                config->stop,
                config->lines,
                &e->geometry,
                e->networks.data(),
                &e->starting_histories,
                e->buckets.data(),
                e->side_tables.data(),
                config->buckets,
                (uint32_t)config->width,
                e->requests[0],
                e->results[0],
                nullptr,
                &e->mail,
                &e->control,
                e->saved,
                0,
                slice_nanoseconds,
                {}};
    e->submit = emulated_submit;
    e->wait = emulated_wait;
    e->destroy = [](BatchDevice *self) { delete static_cast<EmulatedBatch *>(self); };
    return e;
}
