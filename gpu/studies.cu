/* The GPU on a file of positions: overlapping launches, and a warp for each position. */
#include "gpu/gpu.h"
#include "gpu/seat_memory.cuh"
#include "gpu/warp_study.cuh"

#include <algorithm>

namespace {

template <bool SEVERAL_LINES>
WARP_KERNEL(24)
void study_kernel(const __grid_constant__ StudySetup setup, const Study *studies,
                  StudiedLine *lines) {
    __shared__ WarpMemory shared;
    __shared__ Notebook notebook;
    LaneMemory own;
    warp_study<SEVERAL_LINES>(&setup, blockIdx.x, studies, lines, &notebook, &shared, &own);
}

struct Launch {
    Stream stream;
    Event finished;
};

/* The kernel reads studies and writes lines where the host has them: each takes it so long that
 * the bus does not matter. */
struct GpuWarps : Warps {
    void (*kernel)(StudySetup, const Study *, StudiedLine *) = nullptr;
    StudySetup setup = {};
    Launch launches[MAX_LAUNCHES];
    PinnedArray<Study> all_studies;
    PinnedArray<StudiedLine> all_lines;
    PinnedArray<uint64_t> cancel_word;
    SeatMemory memory;
    DeviceArray<uint32_t> taken;
};

bool gpu_run(Warps *self, int index, int count, Error *error) {
    GpuWarps *gpu = static_cast<GpuWarps *>(self);
    cudaStream_t stream = gpu->launches[index].stream.get();
    cudaEvent_t finished = gpu->launches[index].finished.get();
    if (!cuda_ok(cudaSetDevice(self->config.gpu_index), "selecting the GPU", error)) return false;
    gpu->kernel<<<count, TEAM_SIZE, 0, stream>>>(gpu->setup, self->studies[index],
                                                 self->lines[index]);
    return cuda_ok(cudaGetLastError(), "launching a kernel", error) &&
           cuda_ok(cudaEventRecord(finished, stream), "recording an event", error) &&
           cuda_ok(cudaEventSynchronize(finished), "running a kernel", error);
}

void gpu_destroy(Warps *self) {
    delete static_cast<GpuWarps *>(self);
}

/* A thread that waits for this event sleeps. */
bool create_launch(Launch *launch, Error *error) {
    return event_create(&launch->finished, cudaEventBlockingSync | cudaEventDisableTiming, error) &&
           stream_create(&launch->stream, error);
}

bool allocate_launches(GpuWarps *gpu, Error *error) {
    size_t width = gpu->config.width, lines = width * gpu->config.lines;
    if (!pinned_allocate(&gpu->all_studies, MAX_LAUNCHES * width, error) ||
        !pinned_allocate(&gpu->all_lines, MAX_LAUNCHES * lines, error) ||
        !pinned_allocate(&gpu->cancel_word, 1, error))
        return false;
    gpu->cancelled = gpu->cancel_word.get();
    for (int i = 0; i < MAX_LAUNCHES; i++) {
        if (!create_launch(&gpu->launches[i], error)) return false;
        gpu->studies[i] = &gpu->all_studies[i * width];
        gpu->lines[i] = &gpu->all_lines[i * lines];
    }
    return true;
}

/* A few more than warps, so that a vacant one is soon found. With too little memory there are
 * fewer seats, never smaller tables, which would change the answers. */
bool count_seats(const GpuWarps *gpu, uint32_t *seats, Error *error) {
    constexpr double SEATS_PER_WARP = 1.03;
    int resident = 0;
    double room = 0;
    if (!resident_warps(gpu->kernel, &resident, error) ||
        !seats_that_fit(gpu->config.buckets, &room, error))
        return false;
    double warps = std::min(resident, MAX_LAUNCHES * gpu->config.width);
    *seats = (uint32_t)std::min(warps * SEATS_PER_WARP, room);
    return *seats > 0 || fail(error, "the GPU has too little free memory");
}

bool allocate_seats(GpuWarps *gpu, Error *error) {
    const WarpsConfig *config = &gpu->config;
    uint32_t seats = 0;
    Seats tables = {};
    if (!count_seats(gpu, &seats, error) ||
        !seats_allocate(&gpu->memory, {seats, config->buckets, &config->network, 1}, &tables,
                        error) ||
        !device_allocate(&gpu->taken, seats, error))
        return false;
    gpu->setup = {config->params,   config->limits, config->lines, tables,
                  gpu->taken.get(), seats,          gpu->cancelled};
    return cuda_ok(cudaDeviceSynchronize(), "clearing GPU memory", error);
}

} // namespace

Warps *gpu_warps_open(const WarpsConfig *config, Error *error) {
    if (!gpu_select(config->gpu_index, error)) return nullptr;
    auto gpu = std::make_unique<GpuWarps>();
    gpu->config = *config;
    gpu->run = gpu_run;
    gpu->destroy = gpu_destroy;
    gpu->kernel = config->lines > 1 ? study_kernel<true> : study_kernel<false>;
    bool ready = allocate_launches(gpu.get(), error) && allocate_seats(gpu.get(), error);
    return ready ? gpu.release() : nullptr;
}
