/* Stands in for NVIDIA's driver, with a card of four emulated warps. The environment says what it
 * finds. As on Windows, it holds all work back until it is flushed or waited for. Only the kernels
 * that search do anything. */
#include "engine/support/clock.h"
#include "gpu/testing/emulated_launches.h"
#include "gpu/warp_scheduler.cuh"

#include <cstdio>
#include <cstdlib>
#include <cuda.h>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace {

constexpr size_t MEGABYTE = 1 << 20;
constexpr CUresult OK = CUDA_SUCCESS;

int setting(const char *name, int usual) {
    const char *text = getenv(name);
    return text ? std::stoi(text) : usual;
}

template <typename T> CUresult answer(T *place, T value) {
    *place = value;
    return OK;
}

struct Card {
    std::vector<std::function<void()>> held_back;
    std::map<void *, size_t> allocations;
    std::set<std::string> kernels;
    size_t used = 0, most_used = 0, launches = 0;
    int64_t next_turn = 0; /* in microseconds, while the flushed work waits for it */

    ~Card() {
        fprintf(stderr, "mock: %zu MB at most, %zu bytes left, %zu launches\n",
                most_used / MEGABYTE, used, launches);
    }
} card;

CUresult hold_back(std::function<void()> work) {
    card.held_back.push_back(std::move(work));
    return OK;
}

CUresult flush() {
    for (const auto &work : card.held_back) work();
    card.held_back.clear();
    card.next_turn = 0;
    return OK;
}

/* On a busy card, flushed work starts only after the other programs have had their turns. */
CUresult submit() {
    int wait = setting("MOCK_BUSY_MICROSECONDS", 0);
    if (!card.next_turn) card.next_turn = clock_microseconds() + wait;
    return wait ? OK : flush();
}

CUresult query_event(const bool *reached) {
    if (card.next_turn && clock_microseconds() >= card.next_turn) flush();
    return *reached ? OK : CUDA_ERROR_NOT_READY;
}

CUresult get_attribute(int *value, CUdevice_attribute attribute) {
    int capability = setting("MOCK_CAPABILITY", 86);
    if (attribute == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT) return answer(value, 2);
    bool major = attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR;
    return answer(value, major ? capability / 10 : capability % 10);
}

CUresult get_memory(size_t *free_bytes, size_t *total) {
    *total = setting("MOCK_MEGABYTES", 1024) * MEGABYTE;
    return answer(free_bytes, *total - card.used);
}

CUresult allocate_on_host(void **memory, size_t bytes) {
    return answer(memory, operator new(bytes, std::align_val_t(256)));
}

CUresult free_on_host(void *memory) {
    flush();
    operator delete(memory, std::align_val_t(256));
    return OK;
}

CUresult allocate(void **memory, size_t bytes) {
    size_t free_bytes = 0, total = 0;
    get_memory(&free_bytes, &total);
    if (bytes > free_bytes) return CUDA_ERROR_OUT_OF_MEMORY;
    allocate_on_host(memory, bytes);
    card.used += card.allocations[*memory] = bytes;
    card.most_used = std::max(card.most_used, card.used);
    return OK;
}

CUresult free_on_card(void *memory) {
    card.used -= card.allocations.at(memory);
    return free_on_host(memory);
}

CUresult queue_copy(void *to, const void *from, size_t bytes) {
    return hold_back([=] { memcpy(to, from, bytes); });
}

void emulate_scheduler_launch(const Launch *launch, uint32_t warps) {
    WarpMemory shared;
    for (uint32_t warp = 0; warp < warps; warp++)
        run_warp([&] {
            LaneMemory own = {};
            warp_serve(launch, &shared, &own);
        });
}

template <typename T>
CUresult hold_back_launch(void (*kernel)(const T *, uint32_t), void **arguments, unsigned blocks) {
    T argument = *(T *)arguments[0];
    argument.nanoseconds = setting("MOCK_SLICE", 20) * EMULATED_TICK;
    return hold_back([=] { kernel(&argument, blocks); });
}

CUresult launch(const std::string *name, unsigned blocks, unsigned, unsigned, unsigned, unsigned,
                unsigned, unsigned, void *, void **arguments) {
    if (++card.launches > (size_t)setting("MOCK_LAUNCHES", INT32_MAX))
        return CUDA_ERROR_LAUNCH_FAILED;
    if (*name == "scheduler_kernel")
        return hold_back_launch(emulate_scheduler_launch, arguments, blocks);
    if (*name == "batch_games_kernel")
        return hold_back_launch(emulate_batch_launch<BATCH_GAMES>, arguments, blocks);
    if (*name == "batch_analysis_kernel")
        return hold_back_launch(emulate_batch_launch<BATCH_ANALYSIS>, arguments, blocks);
    return *name == "play_games" ? CUDA_ERROR_NOT_SUPPORTED : OK;
}

CUresult record(bool *reached) {
    *reached = false;
    return hold_back([=] { *reached = true; });
}

template <typename Lambda> void *address(Lambda lambda) {
    return (void *)+lambda;
}

/* Each ignores the arguments that it leaves out. Any other function just succeeds. */
const std::map<std::string, void *> FUNCTIONS = {
    {"cuInit", address([] { return setting("MOCK_INIT", OK); })},
    {"cuGetErrorString",
     address([](CUresult, const char **text) { return answer(text, "the mock refuses"); })},
    {"cuDeviceGetCount", address([](int *count) { return answer(count, 1); })},
    {"cuDeviceGetName",
     address([](char *name, int size) { return snprintf(name, size, "Mock"), OK; })},
    {"cuDeviceGetAttribute", address(get_attribute)},
    {"cuDevicePrimaryCtxRetain", address([](Card **context) { return answer(context, &card); })},
    {"cuModuleGetFunction", address([](const std::string **kernel, void *, const char *name) {
         return answer(kernel, &*card.kernels.insert(name).first);
     })},
    {"cuOccupancyMaxActiveBlocksPerMultiprocessor",
     address([](int *each) { return answer(each, 2); })},
    {"cuLaunchKernel", address(launch)},
    {"cuMemGetInfo", address(get_memory)},
    {"cuMemAlloc", address(allocate)},
    {"cuMemFree", address(free_on_card)},
    {"cuMemHostAlloc", address(allocate_on_host)},
    {"cuMemFreeHost", address(free_on_host)},
    {"cuMemcpyAsync", address(queue_copy)},
    {"cuMemcpy",
     address([](void *to, void *from, size_t n) { return queue_copy(to, from, n), flush(); })},
    {"cuMemsetD8Async", address([](void *to, uint8_t byte, size_t n) {
         return hold_back([=] { memset(to, byte, n); });
     })},
    {"cuEventCreate", address([](bool **reached) { return answer(reached, new bool(true)); })},
    {"cuEventDestroy", address([](const bool *reached) { return delete reached, OK; })},
    {"cuEventRecord", address(record)},
    {"cuEventQuery", address(query_event)},
    {"cuEventElapsedTime", address([](float *milliseconds) { return answer(milliseconds, 1.5F); })},
    {"cuEventSynchronize", address([](const bool *reached) { return *reached ? OK : flush(); })},
    {"cuStreamQuery", address(submit)},
    {"cuCtxSynchronize", address(flush)},
};

} // namespace

CUresult cuDriverGetVersion(int *version) {
    return answer(version, setting("MOCK_VERSION", CUDA_VERSION));
}

CUresult cuGetProcAddress(const char *name, void **function, int, cuuint64_t,
                          CUdriverProcAddressQueryResult *) {
    const char *missing = getenv("MOCK_MISSING");
    *function = FUNCTIONS.count(name) ? FUNCTIONS.at(name) : address([] { return OK; });
    if (missing && std::string(missing) == name) *function = nullptr;
    return OK;
}
