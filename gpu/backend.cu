/* The GPU as a back end of the hybrid search. */
#include "engine/search/cpu/host_table.h"
#include "engine/support/clock.h"
#include "gpu/gpu.h"
#include "gpu/resources.cuh"
#include "gpu/warp_scheduler.cuh"

#include <algorithm>
#include <cstdlib>

namespace {

/* Short enough for a card that also drives a display. The next launch is already queued, and the
 * tasks stay where they are, so the change-over costs little. */
constexpr uint32_t LAUNCH_NANOSECONDS = 25000000;
constexpr int LAUNCHES_QUEUED = 2;
constexpr int64_t QUERY_MICROSECONDS = 500; /* asking the driver costs as much as a few merges */

constexpr int SPLIT_POINTS_PER_WORKER = 12;
constexpr int MIN_SPLIT_POINTS = 2048;
static_assert(JOB_SLOTS * (1 + SPLIT_POINTS_PER_WORKER) <= 1 << NODE_BITS,
              "a task can name any split point, even with a worker for every job slot");
constexpr int TASKS_PER_WORKER = 512;
constexpr int MIN_RING_BITS = 15;
constexpr int SERIAL_DEPTH = 2;
constexpr int MIRROR_MB = 16;

/* At 32 warps a multiprocessor, an H100 holds a whole launch of 4096 at once. */
WARP_KERNEL(32) void scheduler_kernel(const __grid_constant__ Launch launch) {
    __shared__ WarpMemory shared;
    LaneMemory own;
    warp_serve(&launch, &shared, &own);
}

WARP_KERNEL(24)
void jobs_kernel(const __grid_constant__ SearchSetup setup, const __grid_constant__ JobList list) {
    __shared__ WarpMemory shared;
    LaneMemory own;
    Search search = {};
    warp_search_begin(&search, &setup, &shared, &own);
    warp_run_jobs(&search, &list);
}

struct Gpu : Backend {
    int index = 0;
    Launch launch = {};
    uint64_t queued = 0; /* launches in all, of which `launches` have ended */
    int64_t last_query = 0, last_progress = 0;
    Stopwatch stopwatches[LAUNCHES_QUEUED];

    PinnedArray<Mailbox> pinned_mailbox;
    PinnedArray<Bucket> pinned_mirror;
    PinnedArray<Histories> pinned_histories;
    DeviceArray<WarpGeometry> geometry;
    DeviceArray<WarpNetwork> network;
    DeviceArray<Histories> device_histories;
    DeviceArray<Bucket> buckets;
    DeviceArray<SplitPoint> split_points;
    DeviceArray<char> scratch;
};

/* The caller may be another thread than the one that opened it. */
bool adopt(const Gpu *gpu, Error *error) {
    return cuda_ok(cudaSetDevice(gpu->index), "selecting the GPU", error);
}

bool is_stopping(const Gpu *gpu) {
    return __atomic_load_n(&gpu->mailbox->posted, __ATOMIC_RELAXED) == MAIL_STOP;
}

bool queue_launch(Gpu *gpu, Error *error) {
    Stopwatch *stopwatch = &gpu->stopwatches[gpu->queued++ % LAUNCHES_QUEUED];
    if (!stopwatch->start(error)) return false;
    scheduler_kernel<<<gpu->slots + 1, TEAM_SIZE>>>(gpu->launch);
    gpu->launch.number++;
    /* CPU threads may be reading these histories. That is safe, because a search accepts any value
     * in a history at any time. */
    return cuda_ok(cudaGetLastError(), "launching a kernel", error) &&
           cuda_ok(cudaMemcpyAsync(gpu->histories, gpu->device_histories.get(), sizeof(Histories),
                                   cudaMemcpyDeviceToHost),
                   "copying the histories", error) &&
           stopwatch->stop(error);
}

bool gpu_begin(Backend *self, const SearchParams *params, uint32_t age, Error *error) {
    Gpu *gpu = static_cast<Gpu *>(self);
    gpu->launch.setup.params = *params;
    gpu->launch.setup.table.age = age;
    gpu->launch.number = 0;
    gpu->last_query = gpu->last_progress = clock_microseconds();
    gpu->silence = 0;
    gpu->active = true;
    return adopt(gpu, error) &&
           cuda_ok(cudaMemsetAsync(gpu->scratch.get(), 0,
                                   scheduler_scratch_size(&gpu->launch.scheduler)),
                   "emptying the queues", error) &&
           queue_launch(gpu, error);
}

bool collect_launch(Gpu *gpu, int64_t now, Error *error) {
    const Stopwatch *oldest = &gpu->stopwatches[gpu->launches % LAUNCHES_QUEUED];
    bool stopped = false;
    if (!oldest->has_stopped(&stopped, error)) return false;
    gpu->silence = stopped ? 0 : now - gpu->last_progress;
    if (!stopped) return true;
    gpu->launches++;
    gpu->last_progress = now;
    return oldest->read(&gpu->launch_seconds, error);
}

bool gpu_poll(Backend *self, Error *error) {
    Gpu *gpu = static_cast<Gpu *>(self);
    if (!gpu->active) return true;
    int64_t now = clock_microseconds();
    bool stopping = is_stopping(gpu);
    if (!stopping && now - gpu->last_query < QUERY_MICROSECONDS) return true;
    gpu->last_query = now;
    if (!adopt(gpu, error) || !collect_launch(gpu, now, error)) return false;
    if (stopping) gpu->active = gpu->launches < gpu->queued;
    return stopping || gpu->queued - gpu->launches == LAUNCHES_QUEUED || queue_launch(gpu, error);
}

bool wait_until_idle(Gpu *gpu, int64_t timeout, Error *error) {
    return backend_settle(gpu, timeout, error) && (!gpu->active || fail(error, SILENT_DEVICE)) &&
           adopt(gpu, error);
}

bool gpu_clear(Backend *self, Error *error) {
    Gpu *gpu = static_cast<Gpu *>(self);
    const Table *table = &gpu->launch.setup.table;
    const char *doing = "clearing the GPU's tables";
    if (!adopt(gpu, error)) return false;
    table_clear(&gpu->mirror);
    memset(gpu->histories, 0, sizeof(Histories));
    return cuda_ok(cudaMemset(table->buckets, 0, table->bucket_count * sizeof(Bucket)), doing,
                   error) &&
           cuda_ok(cudaMemset(gpu->device_histories.get(), 0, sizeof(Histories)), doing, error) &&
           cuda_ok(cudaDeviceSynchronize(), doing, error);
}

bool gpu_run_jobs(Backend *self, const SearchParams *params, const Job *jobs, int count,
                  JobOutcome *outcomes, double *seconds, Error *error) {
    Gpu *gpu = static_cast<Gpu *>(self);
    DeviceArray<Job> device_jobs;
    DeviceArray<JobOutcome> device_outcomes;
    DeviceArray<uint32_t> next;
    Stopwatch stopwatch;
    if (!wait_until_idle(gpu, MAX_TIMEOUT, error) ||
        !device_upload(&device_jobs, jobs, count, error) ||
        !device_allocate(&device_outcomes, count, error) || !device_allocate(&next, 1, error) ||
        !stopwatch.start(error))
        return false;
    gpu->launch.setup.params = *params;
    JobList list = {device_jobs.get(), device_outcomes.get(), next.get(), (uint32_t)count};
    jobs_kernel<<<gpu->slots, TEAM_SIZE>>>(gpu->launch.setup, list);
    return stopwatch.stop(error) && stopwatch.read(seconds, error) &&
           device_download(outcomes, device_outcomes, count, error);
}

/* Freeing waits for the device, so the memory of one that does not answer is left to it. */
void gpu_destroy(Backend *self) {
    Gpu *gpu = static_cast<Gpu *>(self);
    Error ignored;
    if (!gpu->mailbox || wait_until_idle(gpu, CLOSING_TIMEOUT, &ignored)) delete gpu;
}

/* No more workers than fit beside the dispatcher: others would only wait for the launch to end. */
bool size_scheduler(Gpu *gpu, int slots, Error *error) {
    int resident = 0;
    if (!resident_warps(scheduler_kernel, &resident, error)) return false;
    gpu->slots = std::max<int>(std::min(slots, resident - 1), QUEUE_COUNT);
    Scheduler *scheduler = &gpu->launch.scheduler;
    scheduler->worker_count = gpu->slots;
    scheduler->split_point_count =
        max_int(gpu->slots * SPLIT_POINTS_PER_WORKER, MIN_SPLIT_POINTS) / TEAM_WORDS * TEAM_WORDS;
    scheduler->ring_bits =
        max_int(highest_bit32(gpu->slots * TASKS_PER_WORKER / QUEUE_COUNT - 1) + 1, MIN_RING_BITS);
    scheduler->serial_depth = SERIAL_DEPTH;
    return true;
}

/* Takes half as much, again and again, on a card that is short of memory. */
bool allocate_table(Gpu *gpu, int megabytes, Error *error) {
    int granted = megabytes;
    while (!device_allocate(&gpu->buckets, buckets_in_megabytes(granted), error))
        if ((granted /= 2) == 0) return false;
    if (granted < megabytes)
        fail(&gpu->notice, "the GPU is short of memory: its table has %d MB, not %d", granted,
             megabytes);
    gpu->launch.setup.table = Table{gpu->buckets.get(), buckets_in_megabytes(granted), 0};
    return true;
}

bool allocate_workspace(Gpu *gpu, const Network *network, Error *error) {
    Scheduler *scheduler = &gpu->launch.scheduler;
    if (!upload_geometry(&gpu->geometry, error) ||
        !upload_networks(&gpu->network, &network, 1, error) ||
        !device_allocate(&gpu->device_histories, 1, error) ||
        !device_allocate(&gpu->split_points, scheduler->split_point_count, error) ||
        !device_allocate(&gpu->scratch, scheduler_scratch_size(scheduler), error) ||
        !pinned_allocate(&gpu->pinned_mirror, buckets_in_megabytes(MIRROR_MB), error) ||
        !pinned_allocate(&gpu->pinned_histories, 1, error) ||
        !pinned_allocate(&gpu->pinned_mailbox, 1, error))
        return false;
    scheduler_place_scratch(scheduler, gpu->scratch.get());
    scheduler->split_points = gpu->split_points.get();
    scheduler->mailbox = gpu->mailbox = gpu->pinned_mailbox.get();
    scheduler->mirror = gpu->mirror =
        Table{gpu->pinned_mirror.get(), buckets_in_megabytes(MIRROR_MB), 0};
    gpu->launch.setup.geometry = gpu->geometry.get();
    gpu->launch.setup.network = gpu->network.get();
    gpu->launch.setup.histories = gpu->device_histories.get();
    gpu->histories = gpu->pinned_histories.get();
    gpu->launch.nanoseconds = LAUNCH_NANOSECONDS;
    return true;
}

/* An empty launch makes the driver load the kernel and reserve its local memory now, and not on
 * the clock of the first move. */
bool warm_up(Gpu *gpu, Error *error) {
    SearchParams unused = {};
    gpu->mailbox->posted = MAIL_STOP;
    return gpu_begin(gpu, &unused, 0, error) && wait_until_idle(gpu, MAX_TIMEOUT, error);
}

} // namespace

Backend *gpu_open(const BackendConfig *config, Error *error) {
    if (!gpu_select(config->gpu_index, error)) return nullptr;
    Gpu *gpu = new Gpu();
    gpu->index = config->gpu_index;
    gpu->begin = gpu_begin;
    gpu->poll = gpu_poll;
    gpu->clear = gpu_clear;
    gpu->run_jobs = gpu_run_jobs;
    gpu->destroy = gpu_destroy;
    if (size_scheduler(gpu, config->slots, error) &&
        allocate_workspace(gpu, config->network, error) && warm_up(gpu, error) &&
        allocate_table(gpu, config->hash_mb, error))
        return gpu;
    gpu_destroy(gpu);
    return nullptr;
}
