/* The GPU as a farm: a launch for each group, and a warp for each question. */
#include "gpu/gpu.h"
#include "gpu/seat_memory.cuh"
#include "gpu/teacher.cuh"
#include "gpu/warp_question.cuh"

#include <algorithm>

namespace {

/* With registers for 24 warps, nvcc moves 1,400 instructions to uniform registers, and an H100
 * searches 239 million nodes a second where it otherwise does 299. */
template <bool SAMPLING>
WARP_KERNEL(20)
void question_kernel(const __grid_constant__ Seats seats, const Question *questions,
                     Answer *answers, Record *samples) {
    __shared__ WarpMemory shared;
    __shared__ SearchParams params;
    LaneMemory own;
    Record *own_samples = SAMPLING ? samples + blockIdx.x * SAMPLES_PER_SEARCH : nullptr;
    warp_answer(&seats, &questions[blockIdx.x], &answers[blockIdx.x], own_samples, &params, &shared,
                &own);
}

struct Group {
    Stream stream;
    PinnedArray<Question> questions;
    PinnedArray<Answer> answers; /* the kernel writes them where the host reads them */
    DeviceArray<Question> device_questions;
    PinnedArray<Record> samples;
    DeviceArray<Record> device_samples;
};

struct GpuFarm : Farm {
    Seats seats = {};
    Group groups[FARM_GROUPS];
    SeatMemory memory;
    DeviceArray<Teacher> teacher;
};

template <bool SAMPLING>
bool launch_questions(GpuFarm *farm, Group *group, int count, Error *error) {
    question_kernel<SAMPLING><<<count, TEAM_SIZE, 0, group->stream.get()>>>(
        farm->seats, group->device_questions.get(), group->answers.get(),
        group->device_samples.get());
    return cuda_ok(cudaGetLastError(), "launching a kernel", error);
}

bool launch_with_teacher(GpuFarm *farm, Group *group, int count, Error *error) {
    Record *samples = group->device_samples.get();
    size_t size = (size_t)count * SAMPLES_PER_SEARCH * sizeof *samples;
    return cuda_ok(cudaMemsetAsync(samples, 0, size, group->stream.get()), "clearing GPU memory",
                   error) &&
           launch_questions<true>(farm, group, count, error) &&
           teacher_launch(farm->teacher.get(), samples, group->samples.get(), count,
                          group->stream.get(), error);
}

bool gpu_submit(Farm *self, int index, int count, Error *error) {
    GpuFarm *farm = static_cast<GpuFarm *>(self);
    Group *group = &farm->groups[index];
    if (!cuda_ok(cudaMemcpyAsync(group->device_questions.get(), group->questions.get(),
                                 count * sizeof(Question), cudaMemcpyHostToDevice,
                                 group->stream.get()),
                 "copying to the GPU", error))
        return false;
    return farm->teacher ? launch_with_teacher(farm, group, count, error)
                         : launch_questions<false>(farm, group, count, error);
}

bool gpu_wait(Farm *self, int index, Error *error) {
    return cuda_ok(cudaStreamSynchronize(static_cast<GpuFarm *>(self)->groups[index].stream.get()),
                   "running a kernel", error);
}

void gpu_destroy(Farm *self) {
    delete static_cast<GpuFarm *>(self);
}

/* A group's last question takes up to three times as long as its mean one, and the other groups
 * must keep the card full meanwhile. Fewer if their tables would not fit. */
bool choose_width(GpuFarm *farm, const FarmConfig *config, Error *error) {
    constexpr double QUESTIONS_PER_WARP = 3.5;
    /* Samples are taken no faster than they are read, so each group must fill the card alone. */
    constexpr double SHORT_QUESTIONS_PER_WARP = 4 * FARM_GROUPS;
    int resident = 0;
    double seats = 0;
    if (!resident_warps(question_kernel<false>, &resident, error) ||
        !seats_that_fit(farm_buckets(config), &seats, error))
        return false;
    double places = config->seats_per_place == ONE_SEAT
                        ? resident * SHORT_QUESTIONS_PER_WARP
                        : std::min(resident * QUESTIONS_PER_WARP, seats / config->seats_per_place);
    farm->width = farm_width(config, (int)places / FARM_GROUPS);
    return true;
}

bool allocate_group(GpuFarm *farm, int index, Error *error) {
    Group *group = &farm->groups[index];
    if (!stream_create(&group->stream, error) ||
        !pinned_allocate(&group->questions, farm->width, error) ||
        !pinned_allocate(&group->answers, farm->width, error) ||
        !device_allocate(&group->device_questions, farm->width, error))
        return false;
    farm->questions[index] = group->questions.get();
    farm->answers[index] = group->answers.get();
    if (!farm->teacher) return true;
    size_t samples = (size_t)farm->width * SAMPLES_PER_SEARCH;
    if (!pinned_allocate(&group->samples, samples, error)) return false;
    farm->samples[index] = group->samples.get();
    return device_allocate(&group->device_samples, samples, error);
}

bool allocate_farm(GpuFarm *farm, const FarmConfig *config, Error *error) {
    if (config->teacher && !device_upload(&farm->teacher, config->teacher, 1, error)) return false;
    for (int group = 0; group < FARM_GROUPS; group++)
        if (!allocate_group(farm, group, error)) return false;
    SeatPlan plan = {farm_seats(config, farm->width), farm_buckets(config), config->networks,
                     config->network_count};
    return seats_allocate(&farm->memory, plan, &farm->seats, error);
}

} // namespace

Farm *gpu_farm_open(const FarmConfig *config, Error *error) {
    if (!gpu_select(config->gpu_index, error)) return nullptr;
    auto farm = std::make_unique<GpuFarm>();
    farm->submit = gpu_submit;
    farm->wait = gpu_wait;
    farm->destroy = gpu_destroy;
    bool ready =
        choose_width(farm.get(), config, error) && allocate_farm(farm.get(), config, error);
    return ready ? farm.release() : nullptr;
}
