#include "engine/hybrid/sim.h"

#include "engine/hybrid/host_scheduler.h"
#include "engine/search/cpu/host_table.h"
#include "engine/search/cpu/searcher.h"
#include "engine/search/starting_histories.h"
#include "engine/support/clock.h"
#include "engine/support/memory.h"
#include "engine/support/pool.h"

#include <sched.h>
#include <stdlib.h>

enum {
    MAX_WORKERS = 64, /* more would only spend the threads' time on looking for tasks */
    MAX_TABLE_MB = 64,
    MIRROR_MB = 1,
    TURNS_PER_DISPATCHER_VISIT = 4,
    TURNS_PER_POLL = 8,
};

typedef struct Sim Sim;

/* One thread, which plays every worker whose id leaves its `index` over. The first is also the
 * dispatcher. */
typedef struct SimThread {
    Worker worker;
    Sim *sim;
    int index;
    Philox random;
} SimThread;

struct Sim {
    Backend backend;
    SimConfig config;
    const Network *network;
    SearchParams params;
    Scheduler scheduler;
    Table table;
    Histories histories;
    SimThread *threads;
    int thread_count;
    Pool pool;
    int turns; /* of the present launch */
    uint32_t launch, polled_launch;
    uint32_t stopped;
    int64_t launch_start;
};

SimConfig sim_default_config(int threads) {
    return (SimConfig){.threads = threads,
                       .seed = 1,
                       .split_point_count = 8192,
                       .ring_bits = 15,
                       .serial_depth = 3,
                       .turns_per_launch = 4096};
}

static void play_dispatcher(Sim *sim, Philox *random) {
    if (++sim->turns == sim->config.turns_per_launch) {
        sim->turns = 0;
        dispatcher_end_launch(&sim->scheduler, sim->launch);
        word_add(&sim->launch, 1);
    }
    if (philox_below(random, TURNS_PER_DISPATCHER_VISIT) != 0) return;
    dispatcher_report(&sim->scheduler);
    if (dispatcher_deliver(&sim->scheduler, &sim->table)) return;
    dispatcher_end_launch(&sim->scheduler, sim->launch);
    word_store(&sim->stopped, true);
}

/* Lets one worker, chosen at random, run a task if it has one. */
static bool play_turn(SimThread *thread) {
    Sim *sim = thread->sim;
    Worker *w = &thread->worker;
    /* Read before the dispatcher's turn, so that even one thread sees launches end under it. */
    w->launch = word_load(&sim->launch);
    if (thread->index == 0) play_dispatcher(sim, &thread->random);

    int share = (sim->scheduler.worker_count - thread->index - 1) / sim->thread_count + 1;
    w->id = (uint32_t)thread->index +
            philox_below(&thread->random, (uint32_t)share) * (uint32_t)sim->thread_count;
    w->ticket = sim->scheduler.tickets[w->id];
    bool taken = worker_take_task(w, &w->task);
    sim->scheduler.tickets[w->id] = w->ticket;
    if (!taken) return false;
    int64_t start = clock_microseconds();
    host_worker_run(w, next_step(STEP_START_TASK));
    worker_account(w, (uint32_t)(clock_microseconds() - start) * 1000);
    return true;
}

static void play(void *argument) {
    SimThread *thread = argument;
    for (int misses = 0; !word_load(&thread->sim->stopped);) {
        misses = play_turn(thread) ? 0 : misses + 1;
        if (misses % MAX_WORKERS == MAX_WORKERS - 1) sched_yield();
    }
}

static void stop_threads(Sim *sim) {
    word_store(&sim->stopped, true);
    pool_wait(&sim->pool);
    sim->backend.active = false;
}

static bool sim_begin(Backend *self, const SearchParams *params, uint32_t age, Error *error) {
    Sim *sim = (Sim *)self;
    sim->params = *params;
    sim->table.age = age;
    sim->stopped = sim->launch = sim->polled_launch = 0;
    sim->launch_start = clock_microseconds();
    self->active = true;
    host_scheduler_reset(&sim->scheduler);
    for (int i = 0; i < sim->thread_count; i++) {
        SimThread *thread = &sim->threads[i];
        host_worker_begin(&thread->worker, &sim->scheduler, sim->network, &sim->params, &sim->table,
                          &sim->histories);
        if (sim->config.threads && pool_start(&sim->pool, play, thread) != 0)
            return fail(error, "cannot start a thread for the simulated device");
    }
    return true;
}

/* Launches here are short, so one report covers all of the last few milliseconds. */
static void count_launch(Sim *sim, bool last) {
    const double report_seconds = 0.04;
    double seconds = seconds_since(sim->launch_start);
    uint32_t launch = word_load(&sim->launch);
    if (!last && (launch == sim->polled_launch || seconds < report_seconds)) return;
    sim->polled_launch = launch;
    sim->backend.launches++;
    sim->backend.launch_seconds = seconds;
    sim->launch_start = clock_microseconds();
}

static bool sim_poll(Backend *self, Error *error) {
    (void)error;
    Sim *sim = (Sim *)self;
    if (!self->active) return true;
    if (sim->config.threads) {
        sched_yield();
    } else {
        uint32_t turns = philox_below(&sim->threads->random, 2 * TURNS_PER_POLL);
        while (turns-- && !sim->stopped) play_turn(sim->threads);
    }
    bool stopped = word_load(&sim->stopped);
    if (stopped) {
        stop_threads(sim);
        dispatcher_report(&sim->scheduler);
    }
    count_launch(sim, stopped);
    return true;
}

static bool sim_clear(Backend *self, Error *error) {
    (void)error;
    Sim *sim = (Sim *)self;
    table_clear(&sim->table);
    table_clear(&self->mirror);
    histories_reset(&sim->histories);
    return true;
}

static bool sim_read_table(Backend *self, const TableSlice *slice, Error *error) {
    (void)error;
    memcpy(slice->buckets, ((Sim *)self)->table.buckets + slice->range.first, slice_bytes(slice));
    return true;
}

static bool sim_write_table(Backend *self, const TableSlice *slice, Error *error) {
    (void)error;
    memcpy(((Sim *)self)->table.buckets + slice->range.first, slice->buckets, slice_bytes(slice));
    return true;
}

static bool sim_run_jobs(Backend *self, const SearchParams *params, const Job *jobs, int count,
                         JobOutcome *outcomes, double *seconds, Error *error) {
    Sim *sim = (Sim *)self;
    Searcher *searcher = searcher_create();
    if (!searcher) return fail(error, "there is no memory for a searcher");
    int64_t start = clock_microseconds();
    searcher_begin(searcher, sim->network, params, &sim->table);
    for (int i = 0; i < count; i++) outcomes[i] = searcher_run_job(searcher, &jobs[i]);
    *seconds = seconds_since(start);
    free(searcher);
    return true;
}

static void sim_destroy(Backend *self) {
    Sim *sim = (Sim *)self;
    stop_threads(sim);
    pool_release(&sim->pool);
    host_scheduler_release(&sim->scheduler);
    table_release(&sim->table);
    table_release(&self->mirror);
    free(sim->threads);
    free(sim);
}

static bool allocate_sim(Sim *sim, const BackendConfig *config, Error *error) {
    sim->threads = allocate_zeroed(sizeof(SimThread) * (size_t)sim->thread_count);
    if (!sim->threads || !host_scheduler_allocate(&sim->scheduler))
        return fail(error, "there is no memory for the simulated device");
    for (int i = 0; i < sim->thread_count; i++) {
        sim->threads[i].sim = sim;
        sim->threads[i].index = i;
        sim->threads[i].random = philox_start(sim->config.seed, (uint64_t)i);
    }
    return table_resize(&sim->table, min_int(config->hash_mb, MAX_TABLE_MB), error) &&
           table_resize(&sim->backend.mirror, MIRROR_MB, error);
}

Backend *sim_open(const BackendConfig *config, const SimConfig *sim_config, Error *error) {
    Sim *sim = allocate_zeroed(sizeof *sim);
    if (!sim) {
        fail(error, "there is no memory for the simulated device");
        return NULL;
    }
    int workers = clamp_int(config->slots, QUEUE_COUNT, MAX_WORKERS);
    sim->backend = (Backend){.slots = workers,
                             .begin = sim_begin,
                             .poll = sim_poll,
                             .clear = sim_clear,
                             .read_table = sim_read_table,
                             .write_table = sim_write_table,
                             .run_jobs = sim_run_jobs,
                             .destroy = sim_destroy};
    sim->config = *sim_config;
    sim->network = config->network;
    sim->thread_count = clamp_int(sim_config->threads, 1, workers);
    sim->scheduler = (Scheduler){.ring_bits = sim_config->ring_bits,
                                 .split_point_count = sim_config->split_point_count,
                                 .worker_count = workers,
                                 .serial_depth = sim_config->serial_depth};
    if (!allocate_sim(sim, config, error)) {
        sim_destroy(&sim->backend);
        return NULL;
    }
    sim->scheduler.mirror = sim->backend.mirror;
    sim->backend.table_buckets = sim->table.bucket_count;
    histories_reset(&sim->histories);
    sim->backend.histories = &sim->histories;
    sim->backend.mailbox = sim->scheduler.mailbox;
    return &sim->backend;
}

Backend *sim_default_open(const BackendConfig *config, Error *error) {
    SimConfig sim_config = sim_default_config(config->threads);
    return sim_open(config, &sim_config, error);
}
