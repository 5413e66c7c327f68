/* The CUDA runtime: a call's status as an Error, and allocations, streams and events that free
 * themselves. */
#pragma once

#include "engine/support/error.h"

#include <cuda_runtime.h>
#include <memory>

/* `doing` completes the phrase "CUDA failed while ...". */
static inline bool cuda_ok(cudaError_t status, const char *doing, Error *error) {
    if (status == cudaSuccess) return true;
    (void)cudaGetLastError(); /* so that a later launch is not blamed for it */
    return fail(error, "CUDA failed while %s: %s", doing, cudaGetErrorString(status));
}

struct DeviceFree {
    /* A failure here means that the device is lost, which whoever used it has reported. */
    void operator()(void *memory) const {
        if (cudaFree(memory) != cudaSuccess) (void)cudaGetLastError();
    }
};

struct PinnedFree {
    void operator()(void *memory) const {
        if (cudaFreeHost(memory) != cudaSuccess) (void)cudaGetLastError();
    }
};

struct StreamDestroy {
    void operator()(cudaStream_t stream) const {
        if (cudaStreamDestroy(stream) != cudaSuccess) (void)cudaGetLastError();
    }
};

using Stream = std::unique_ptr<CUstream_st, StreamDestroy>;

inline bool stream_create(Stream *stream, Error *error) {
    cudaStream_t created = nullptr;
    if (!cuda_ok(cudaStreamCreate(&created), "creating a stream", error)) return false;
    stream->reset(created);
    return true;
}

struct EventDestroy {
    void operator()(cudaEvent_t event) const {
        if (cudaEventDestroy(event) != cudaSuccess) (void)cudaGetLastError();
    }
};

using Event = std::unique_ptr<CUevent_st, EventDestroy>;

inline bool event_create(Event *event, unsigned flags, Error *error) {
    cudaEvent_t created = nullptr;
    if (!cuda_ok(cudaEventCreateWithFlags(&created, flags), "creating an event", error))
        return false;
    event->reset(created);
    return true;
}

template <typename T> using DeviceArray = std::unique_ptr<T[], DeviceFree>;
template <typename T> using PinnedArray = std::unique_ptr<T[], PinnedFree>;

/* Zeroed, by the time that later work on the default stream runs. */
template <typename T> bool device_allocate(DeviceArray<T> *array, size_t count, Error *error) {
    T *memory = nullptr;
    if (!cuda_ok(cudaMalloc(&memory, count * sizeof(T)), "allocating GPU memory", error))
        return false;
    array->reset(memory);
    return cuda_ok(cudaMemset(memory, 0, count * sizeof(T)), "clearing GPU memory", error);
}

template <typename T>
bool device_upload(DeviceArray<T> *array, const T *source, size_t count, Error *error) {
    return device_allocate(array, count, error) &&
           cuda_ok(cudaMemcpy(array->get(), source, count * sizeof(T), cudaMemcpyHostToDevice),
                   "copying to the GPU", error);
}

template <typename T>
bool device_download(T *target, const DeviceArray<T> &array, size_t count, Error *error) {
    return cuda_ok(cudaMemcpy(target, array.get(), count * sizeof(T), cudaMemcpyDeviceToHost),
                   "copying from the GPU", error);
}

/* Zeroed host memory that the device reads and writes at the same address. */
template <typename T> bool pinned_allocate(PinnedArray<T> *array, size_t count, Error *error) {
    T *memory = nullptr;
    if (!cuda_ok(cudaHostAlloc(&memory, count * sizeof(T), cudaHostAllocMapped),
                 "allocating pinned memory", error))
        return false;
    array->reset(memory);
    memset((void *)memory, 0, count * sizeof(T));
    return true;
}
