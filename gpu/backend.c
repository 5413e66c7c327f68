/* The GPU as a back end of the hybrid search. */
#include "engine/hybrid/contention.h"
#include "engine/hybrid/device_table.h"
#include "engine/search/cpu/host_table.h"
#include "engine/search/starting_histories.h"
#include "engine/support/clock.h"
#include "gpu/arguments.h"
#include "gpu/gpu.h"
#include "gpu/uploads.h"

#include <stdlib.h>

EMBED_FATBIN(backend);

enum {
    /* Short enough for a card that also drives a display. The next launch is already queued, and
     * the tasks stay where they are, so the change-over costs little. */
    LAUNCH_NANOSECONDS = 25000000,
    LAUNCHES_QUEUED = 2,
    QUERY_MICROSECONDS = 500, /* asking the driver costs as much as a few merges */

    SPLIT_POINTS_PER_WORKER = 12,
    MIN_SPLIT_POINTS = 2048,
    TASKS_PER_WORKER = 512,
    MIN_RING_BITS = 15,
    SERIAL_DEPTH = 2,
};
static_assert(JOB_SLOTS * (1 + SPLIT_POINTS_PER_WORKER) <= 1 << NODE_BITS,
              "a task can name any split point, even with a worker for every job slot");

typedef struct Gpu {
    Backend backend;
    int index;
    Card *card;
    Kernel kernel;
    Launch launch;
    uint64_t queued; /* launches in all, of which `backend.launches` have ended */
    int64_t last_query, last_progress;
    Contention contention;
    Stopwatch stopwatches[LAUNCHES_QUEUED];
} Gpu;

static bool is_stopping(const Backend *self) {
    return mail_load(&self->mailbox->posted) == MAIL_STOP;
}

static bool queue_launch(Gpu *gpu, Error *error) {
    const Stopwatch *stopwatch = &gpu->stopwatches[gpu->queued++ % LAUNCHES_QUEUED];
    if (!card_record(gpu->card, stopwatch->start, error) ||
        !card_launch(gpu->card, &gpu->kernel, (size_t)gpu->backend.slots + 1,
                     (void *[]){&gpu->launch}, error))
        return false;
    gpu->launch.number++;
    /* CPU threads may be reading these histories. That is safe, because a search accepts any value
     * in a history at any time. */
    return card_queue_copy(gpu->card, gpu->backend.histories, gpu->launch.setup.histories,
                           sizeof(Histories), error) &&
           card_record(gpu->card, stopwatch->stop, error) && card_flush(gpu->card, error);
}

static bool gpu_begin(Backend *self, const SearchParams *params, uint32_t age, Error *error) {
    Gpu *gpu = (Gpu *)self;
    const Scheduler *scheduler = &gpu->launch.scheduler;
    gpu->launch.setup.params = *params;
    gpu->launch.setup.table.age = age;
    gpu->launch.number = 0;
    gpu->last_query = gpu->last_progress = clock_microseconds();
    contention_begin(&gpu->contention, gpu->last_query);
    self->lost_time = gpu->contention.lost;
    self->silence = 0;
    self->active = true;
    return card_queue_fill(gpu->card, scheduler->control, 0, scheduler_scratch_size(scheduler),
                           error) &&
           queue_launch(gpu, error);
}

static bool collect_launch(Gpu *gpu, int64_t now, Error *error) {
    Backend *self = &gpu->backend;
    const Stopwatch *oldest = &gpu->stopwatches[self->launches % LAUNCHES_QUEUED];
    bool stopped = false;
    if (!card_has_reached(gpu->card, oldest->stop, &stopped, error)) return false;
    self->silence = stopped ? 0 : now - gpu->last_progress;
    if (!stopped) return true;
    self->launches++;
    gpu->last_progress = now;
    return card_read_stopwatch(gpu->card, oldest, &self->launch_seconds, error);
}

static void watch_contention(Gpu *gpu, int64_t now) {
    const Mailbox *mailbox = gpu->backend.mailbox;
    contention_look(&gpu->contention, mail_load(&mailbox->posted),
                    mail_load(&mailbox->commands_read), now);
    gpu->backend.lost_time = gpu->contention.lost;
}

/* All that have ended, so that one look tells whether the device can begin again. */
static bool collect_last_launches(Gpu *gpu, int64_t now, Error *error) {
    Backend *self = &gpu->backend;
    for (uint64_t next = self->launches; next == self->launches && next < gpu->queued; next++)
        if (!collect_launch(gpu, now, error)) return false;
    self->active = self->launches < gpu->queued;
    return true;
}

static bool gpu_poll(Backend *self, Error *error) {
    Gpu *gpu = (Gpu *)self;
    if (!self->active) return true;
    int64_t now = clock_microseconds();
    if (is_stopping(self)) return collect_last_launches(gpu, now, error);
    watch_contention(gpu, now);
    if (now - gpu->last_query < QUERY_MICROSECONDS) return true;
    gpu->last_query = now;
    if (!collect_launch(gpu, now, error)) return false;
    return gpu->queued - self->launches == LAUNCHES_QUEUED || queue_launch(gpu, error);
}

static bool wait_until_idle(Backend *self, int64_t timeout, Error *error) {
    return backend_settle(self, timeout, error) && (!self->active || fail(error, SILENT_DEVICE));
}

static bool reset_histories(Gpu *gpu, Error *error) {
    histories_reset(gpu->backend.histories);
    return card_copy(gpu->card, gpu->launch.setup.histories, gpu->backend.histories,
                     sizeof(Histories), error);
}

static bool gpu_clear(Backend *self, Error *error) {
    Gpu *gpu = (Gpu *)self;
    const SearchSetup *setup = &gpu->launch.setup;
    table_clear(&self->mirror);
    return card_queue_fill(gpu->card, setup->table.buckets, 0,
                           setup->table.bucket_count * sizeof(Bucket), error) &&
           reset_histories(gpu, error) && card_finish(gpu->card, error);
}

static Bucket *place_of_slice(const Gpu *gpu, const TableSlice *slice) {
    return gpu->launch.setup.table.buckets + slice->range.first;
}

static bool gpu_read_table(Backend *self, const TableSlice *slice, Error *error) {
    Gpu *gpu = (Gpu *)self;
    return card_copy(gpu->card, slice->buckets, place_of_slice(gpu, slice), slice_bytes(slice),
                     error);
}

static bool gpu_write_table(Backend *self, const TableSlice *slice, Error *error) {
    Gpu *gpu = (Gpu *)self;
    return card_copy(gpu->card, place_of_slice(gpu, slice), slice->buckets, slice_bytes(slice),
                     error);
}

static bool launch_until_finished(Card *card, Gpu *gpu, JobList *list, double *seconds,
                                  Error *error) {
    Kernel kernel;
    Stopwatch stopwatch;
    int resident = 0;
    if (!card_find_kernel(gpu->card, backend_fatbin, "jobs_kernel", WHOLE_WARP, &kernel, error) ||
        !card_resident_blocks(card, &kernel, &resident, error))
        return false;
    size_t warps = (size_t)min_int(gpu->backend.slots, resident);
    if (!card_allocate(card, &list->saved, warps * SAVED_WARP_BYTES, error) ||
        !card_create_stopwatch(card, &stopwatch, error) ||
        !card_record(card, stopwatch.start, error))
        return false;
    for (uint32_t finished = 0; finished < list->count;)
        if (!card_launch(card, &kernel, warps, (void *[]){&gpu->launch.setup, list}, error) ||
            !card_copy(card, &finished, list->finished, sizeof finished, error))
            return false;
    return card_record(card, stopwatch.stop, error) &&
           card_read_stopwatch(card, &stopwatch, seconds, error);
}

/* `card` holds what only these jobs need. */
static bool run_jobs_on(Card *card, Gpu *gpu, const Job *jobs, size_t count, JobOutcome *outcomes,
                        double *seconds, Error *error) {
    JobList list = {.count = (uint32_t)count, .nanoseconds = SLICE_NANOSECONDS};
    return card_upload(card, &list.jobs, jobs, count * sizeof *jobs, error) &&
           CARD_ARRAY(card, &list.outcomes, count, error) &&
           CARD_ARRAY(card, &list.next, 1, error) && CARD_ARRAY(card, &list.finished, 1, error) &&
           launch_until_finished(card, gpu, &list, seconds, error) &&
           card_copy(card, outcomes, list.outcomes, count * sizeof *outcomes, error);
}

static bool gpu_run_jobs(Backend *self, const SearchParams *params, const Job *jobs, int count,
                         JobOutcome *outcomes, double *seconds, Error *error) {
    Gpu *gpu = (Gpu *)self;
    if (!wait_until_idle(self, MAX_TIMEOUT, error)) return false;
    gpu->launch.setup.params = *params;
    Card *card = card_open(gpu->index, error);
    bool done = card && run_jobs_on(card, gpu, jobs, (size_t)count, outcomes, seconds, error);
    card_close(card);
    return done;
}

/* Freeing waits for the device, so the memory of one that does not answer is left to it. */
static void gpu_destroy(Backend *self) {
    Gpu *gpu = (Gpu *)self;
    Error ignored;
    if (self->mailbox && !wait_until_idle(self, CLOSING_TIMEOUT, &ignored)) return;
    card_close(gpu->card);
    free(gpu);
}

/* No more workers than fit beside the dispatcher: others would only wait for the launch to end. */
static bool size_scheduler(Gpu *gpu, int slots, Error *error) {
    int resident = 0;
    if (!card_find_kernel(gpu->card, backend_fatbin, "scheduler_kernel", WHOLE_WARP, &gpu->kernel,
                          error) ||
        !card_resident_blocks(gpu->card, &gpu->kernel, &resident, error))
        return false;
    int workers = max_int(min_int(slots, resident - 1), QUEUE_COUNT);
    Scheduler *scheduler = &gpu->launch.scheduler;
    scheduler->worker_count = gpu->backend.slots = workers;
    scheduler->split_point_count =
        max_int(workers * SPLIT_POINTS_PER_WORKER, MIN_SPLIT_POINTS) / TEAM_WORDS * TEAM_WORDS;
    scheduler->ring_bits =
        max_int(highest_bit32(workers * TASKS_PER_WORKER / QUEUE_COUNT - 1) + 1, MIN_RING_BITS);
    scheduler->serial_depth = SERIAL_DEPTH;
    return true;
}

/* Takes half as much, again and again, on a card that is short of memory. Windows would grant more
 * than is free, and keep the rest across the bus. */
static bool allocate_table(Gpu *gpu, int megabytes, size_t free_bytes, Error *error) {
    Table *table = &gpu->launch.setup.table;
    int granted = megabytes;
    while (granted > 1 && (size_t)granted << 20 > free_bytes) granted /= 2;
    while (!CARD_ARRAY(gpu->card, &table->buckets, buckets_in_megabytes(granted), error))
        if ((granted /= 2) == 0) return false;
    if (granted < megabytes)
        fail(&gpu->backend.notice, "the GPU is short of memory: its table has %d MB, not %d",
             granted, megabytes);
    gpu->backend.table_buckets = table->bucket_count = buckets_in_megabytes(granted);
    return true;
}

static bool allocate_mirror(Gpu *gpu, Error *error) {
    Table *mirror = &gpu->backend.mirror;
    int megabytes = mirror_mb_beside(megabytes_of_buckets(gpu->backend.table_buckets));
    mirror->bucket_count = buckets_in_megabytes(megabytes);
    if (!PINNED_ARRAY(gpu->card, &mirror->buckets, mirror->bucket_count, error)) return false;
    gpu->launch.scheduler.mirror = *mirror;
    return true;
}

/* Last of all, when the kernel has the memory that it needs. */
static bool allocate_tables(Gpu *gpu, const BackendConfig *config, Error *error) {
    size_t free_bytes = 0, card_bytes = 0;
    if (!card_measure_memory(gpu->card, &free_bytes, &card_bytes, error)) return false;
    int megabytes = config->hash_is_automatic
                        ? device_hash_mb_on_card(config->hash_mb, free_bytes, card_bytes)
                        : config->hash_mb;
    return allocate_table(gpu, megabytes, free_bytes, error) && allocate_mirror(gpu, error);
}

static bool allocate_workspace(Gpu *gpu, const Network *network, Error *error) {
    Card *card = gpu->card;
    Backend *self = &gpu->backend;
    SearchSetup *setup = &gpu->launch.setup;
    Scheduler *scheduler = &gpu->launch.scheduler;
    void *scratch = NULL;
    setup->lockstep = lockstep_for(card, self->slots);
    for (int i = 0; i < LAUNCHES_QUEUED; i++)
        if (!card_create_stopwatch(card, &gpu->stopwatches[i], error)) return false;
    if (!upload_geometry(card, &setup->geometry, error) ||
        !upload_networks(card, &network, 1, &setup->network, error) ||
        !CARD_ARRAY(card, &setup->histories, 1, error) ||
        !card_allocate(card, &scheduler->split_points,
                       (size_t)scheduler->split_point_count * WARP_SPLIT_POINT_BYTES, error) ||
        !card_allocate(card, &scratch, scheduler_scratch_size(scheduler), error) ||
        !PINNED_ARRAY(card, &self->histories, 1, error) ||
        !PINNED_ARRAY(card, &self->mailbox, 1, error))
        return false;
    scheduler_place_scratch(scheduler, scratch);
    scheduler->mailbox = self->mailbox;
    gpu->launch.nanoseconds = LAUNCH_NANOSECONDS;
    return reset_histories(gpu, error);
}

/* An empty launch makes the driver reserve the kernel's local memory now, and not on the clock of
 * the first move. */
static bool warm_up(Backend *self, Error *error) {
    SearchParams unused = {0};
    self->mailbox->posted = MAIL_STOP;
    return gpu_begin(self, &unused, 0, error) && wait_until_idle(self, MAX_TIMEOUT, error);
}

Backend *gpu_open(const BackendConfig *config, Error *error) {
    Gpu *gpu = calloc(1, sizeof *gpu);
    if (!gpu) {
        fail(error, "out of memory");
        return NULL;
    }
    Backend *self = &gpu->backend;
    *self = (Backend){.begin = gpu_begin,
                      .poll = gpu_poll,
                      .clear = gpu_clear,
                      .read_table = gpu_read_table,
                      .write_table = gpu_write_table,
                      .run_jobs = gpu_run_jobs,
                      .destroy = gpu_destroy};
    gpu->index = config->gpu_index;
    gpu->card = card_open(config->gpu_index, error);
    if (gpu->card && size_scheduler(gpu, config->slots, error) &&
        allocate_workspace(gpu, config->network, error) && warm_up(self, error) &&
        allocate_tables(gpu, config, error))
        return self;
    gpu_destroy(self);
    return NULL;
}
