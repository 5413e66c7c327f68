/* The GPU as a batch device: a stream for each batch, and a warp for each request. */
#include "gpu/gpu.h"
#include "gpu/resources.cuh"
#include "gpu/teacher.cuh"
#include "gpu/warp_batch.cuh"

#include <algorithm>

namespace {

template <BatchKind KIND, int WARPS>
WARP_KERNEL(WARPS)
void batch_kernel(const __grid_constant__ BatchSetup setup, BatchArrays batch) {
    __shared__ WarpMemory shared;
    __shared__ BatchMemory memory;
    __shared__ SearchParams params;
    LaneMemory own;
    warp_serve_request<KIND>(&setup, batch, blockIdx.x, &memory, &params, &shared, &own);
}

using BatchKernel = void (*)(BatchSetup, BatchArrays);

/* With registers for 24 warps, nvcc moves 1,400 instructions of a game's kernel to uniform
 * registers, and an H100 searches 239 million nodes a second where it otherwise does 299. */
BatchKernel kernel_for(BatchKind kind) {
    switch (kind) {
    case BATCH_GAMES: return batch_kernel<BATCH_GAMES, 20>;
    case BATCH_SAMPLING: return batch_kernel<BATCH_SAMPLING, 20>;
    case BATCH_ANALYSIS: return batch_kernel<BATCH_ANALYSIS, 24>;
    case BATCH_MULTIPV: break;
    }
    return batch_kernel<BATCH_MULTIPV, 24>;
}

/* The kernel writes results where the host reads them. In analysis it reads its requests from the
 * host too, since each takes so long that the bus does not matter. */
struct Batch {
    Stream stream;
    Event finished;
    PinnedArray<BatchRequest> requests;
    PinnedArray<BatchResult> results;
    PinnedArray<Record> samples;
    DeviceArray<BatchRequest> device_requests; /* in games */
    DeviceArray<Record> device_samples;
};

struct GpuBatches : BatchDevice {
    BatchSetup setup = {};
    Batch batches[MAX_BATCHES];
    PinnedArray<uint64_t> cancel_word;
    DeviceArray<WarpGeometry> geometry;
    DeviceArray<WarpNetwork> networks;
    DeviceArray<Teacher> teacher;
    DeviceArray<Bucket> buckets;
    DeviceArray<Histories> histories;
    DeviceArray<uint32_t> claimed;
};

bool queue_inputs(const Batch *batch, size_t count, Error *error) {
    cudaStream_t stream = batch->stream.get();
    if (batch->device_requests &&
        !cuda_ok(cudaMemcpyAsync(batch->device_requests.get(), batch->requests.get(),
                                 count * sizeof(BatchRequest), cudaMemcpyHostToDevice, stream),
                 "copying to the GPU", error))
        return false;
    return !batch->device_samples ||
           cuda_ok(cudaMemsetAsync(batch->device_samples.get(), 0,
                                   count * SAMPLES_PER_SEARCH * sizeof(Record), stream),
                   "clearing GPU memory", error);
}

bool gpu_submit(BatchDevice *self, int index, int count, Error *error) {
    GpuBatches *gpu = static_cast<GpuBatches *>(self);
    const Batch *batch = &gpu->batches[index];
    cudaStream_t stream = batch->stream.get();
    if (!cuda_ok(cudaSetDevice(gpu->config.gpu_index), "selecting the GPU", error) ||
        !queue_inputs(batch, count, error))
        return false;
    BatchArrays arrays = {batch->device_requests ? batch->device_requests.get()
                                                 : batch->requests.get(),
                          batch->results.get(), batch->device_samples.get()};
    BatchKernel kernel = kernel_for(gpu->config.kind);
    kernel<<<count, TEAM_SIZE, 0, stream>>>(gpu->setup, arrays);
    if (!cuda_ok(cudaGetLastError(), "launching a kernel", error)) return false;
    if (gpu->teacher && !teacher_launch(gpu->teacher.get(), arrays.samples, batch->samples.get(),
                                        count, stream, error))
        return false;
    return cuda_ok(cudaEventRecord(batch->finished.get(), stream), "recording an event", error);
}

bool gpu_wait(BatchDevice *self, int index, Error *error) {
    const Batch *batch = &static_cast<GpuBatches *>(self)->batches[index];
    return cuda_ok(cudaEventSynchronize(batch->finished.get()), "running a kernel", error);
}

void gpu_destroy(BatchDevice *self) {
    delete static_cast<GpuBatches *>(self);
}

/* The other batches must keep the card full while one waits for its last search and for the host.
 * More games than that would only make each last longer. Fewer if their tables would not fit. */
int width_for_games(const BatchConfig *config, int resident, double sets_that_fit) {
    constexpr double GAMES_PER_WARP = 1.6;
    /* Samples are taken no faster than they are read, so each batch must fill the card alone. */
    constexpr double SAMPLED_GAMES_PER_WARP = 4 * GAME_BATCHES;
    double games =
        config->table_sets_per_game == SHARED_TABLES
            ? resident * SAMPLED_GAMES_PER_WARP
            : std::min(resident * GAMES_PER_WARP, sets_that_fit / config->table_sets_per_game);
    return clamp_int((int)games / GAME_BATCHES, 1, config->width);
}

/* Analysis gets a few more sets of tables than warps, so that a vacant one is soon found. With too
 * little memory there are fewer sets, never smaller tables, which would change the results. */
bool fit_to_card(GpuBatches *gpu, Error *error) {
    constexpr double MEMORY_SHARE = 0.7; /* the kernel's local memory needs room too */
    constexpr double SETS_PER_WARP = 1.03;
    BatchConfig *config = &gpu->config;
    int resident = 0;
    size_t free_bytes = 0, total_bytes = 0;
    if (!resident_warps(kernel_for(config->kind), &resident, error) ||
        !cuda_ok(cudaMemGetInfo(&free_bytes, &total_bytes), "measuring free memory", error))
        return false;
    double room =
        free_bytes * MEMORY_SHARE / (sizeof(Histories) + config->buckets * sizeof(Bucket));
    if (!is_analysis(config->kind)) config->width = width_for_games(config, resident, room);
    double warps = std::min(resident, batch_count(config) * config->width);
    gpu->setup.set_count =
        (uint32_t)batch_table_sets(config, (size_t)std::min(warps * SETS_PER_WARP, room));
    return gpu->setup.set_count > 0 || fail(error, "the GPU has too little free memory");
}

/* Analysis has a thread to each batch, and those sleep while they wait. */
bool allocate_batch(GpuBatches *gpu, int index, Error *error) {
    const BatchConfig *config = &gpu->config;
    Batch *batch = &gpu->batches[index];
    bool analysis = is_analysis(config->kind);
    size_t width = config->width, samples = width * SAMPLES_PER_SEARCH;
    bool allocated =
        stream_create(&batch->stream, error) &&
        event_create(&batch->finished,
                     cudaEventDisableTiming | (analysis ? cudaEventBlockingSync : 0), error) &&
        pinned_allocate(&batch->requests, width, error) &&
        pinned_allocate(&batch->results, width * config->lines, error) &&
        (analysis || device_allocate(&batch->device_requests, width, error)) &&
        (!config->teacher || (pinned_allocate(&batch->samples, samples, error) &&
                              device_allocate(&batch->device_samples, samples, error)));
    gpu->requests[index] = batch->requests.get();
    gpu->results[index] = batch->results.get();
    gpu->samples[index] = batch->samples.get();
    return allocated;
}

bool allocate_device(GpuBatches *gpu, Error *error) {
    const BatchConfig *config = &gpu->config;
    BatchSetup *setup = &gpu->setup;
    for (int i = 0; i < batch_count(config); i++)
        if (!allocate_batch(gpu, i, error)) return false;
    if ((config->teacher && !device_upload(&gpu->teacher, config->teacher, 1, error)) ||
        !upload_geometry(&gpu->geometry, error) ||
        !upload_networks(&gpu->networks, config->networks, config->network_count, error) ||
        !device_allocate(&gpu->buckets, (size_t)setup->set_count * config->buckets, error) ||
        !device_allocate(&gpu->histories, setup->set_count, error) ||
        !device_allocate(&gpu->claimed, setup->set_count, error) ||
        !pinned_allocate(&gpu->cancel_word, 1, error))
        return false;
    setup->params = config->params;
    setup->stop = config->stop;
    setup->lines = config->lines;
    setup->geometry = gpu->geometry.get();
    setup->networks = gpu->networks.get();
    setup->buckets = gpu->buckets.get();
    setup->histories = gpu->histories.get();
    setup->buckets_per_set = config->buckets;
    setup->claimed = gpu->claimed.get();
    setup->cancelled = gpu->cancelled = gpu->cancel_word.get();
    return cuda_ok(cudaDeviceSynchronize(), "clearing GPU memory", error);
}

} // namespace

BatchDevice *gpu_batch_open(const BatchConfig *config, Error *error) {
    if (!gpu_select(config->gpu_index, error)) return nullptr;
    auto gpu = std::make_unique<GpuBatches>();
    gpu->config = *config;
    gpu->submit = gpu_submit;
    gpu->wait = gpu_wait;
    gpu->destroy = gpu_destroy;
    bool ready = fit_to_card(gpu.get(), error) && allocate_device(gpu.get(), error);
    return ready ? gpu.release() : nullptr;
}
