/* Finding and describing GPUs. */
#include "gpu/gpu.h"
#include "gpu/runtime.cuh"

#include <cstdio>

int gpu_count(Error *error) {
    int driver = 0, count = 0;
    if (!cuda_ok(cudaDriverGetVersion(&driver), "looking for a driver", error)) return 0;
    if (driver == 0) {
        fail(error, "no NVIDIA driver is installed");
        return 0;
    }
    return cuda_ok(cudaGetDeviceCount(&count), "looking for a GPU", error) ? count : 0;
}

/* CUDA itself would say only that it has no kernel image, and not before the first launch. */
static bool is_recent_enough(int index, Error *error) {
    constexpr int TURING = 75;
    const char *doing = "describing the GPU";
    int major = 0, minor = 0;
    if (!cuda_ok(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, index), doing,
                 error) ||
        !cuda_ok(cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, index), doing,
                 error))
        return false;
    return major * 10 + minor >= TURING ||
           fail(error, "GPU %d has compute capability %d.%d, and Rookery needs 7.5 (Turing)", index,
                major, minor);
}

bool gpu_select(int index, Error *error) {
    int count = gpu_count(error);
    if (count == 0) return false;
    if (index >= count) return fail(error, "there is no GPU %d: found %d", index, count);
    return is_recent_enough(index, error) &&
           cuda_ok(cudaSetDevice(index), "starting the GPU", error) &&
           cuda_ok(cudaFree(nullptr), "starting the GPU", error);
}

bool gpu_describe(int index, GpuInfo *info, Error *error) {
    const char *doing = "describing the GPU";
    cudaDeviceProp properties;
    if (!gpu_select(index, error) ||
        !cuda_ok(cudaGetDeviceProperties(&properties, index), doing, error) ||
        !cuda_ok(cudaMemGetInfo(&info->free_bytes, &info->memory_bytes), doing, error) ||
        !cuda_ok(cudaDriverGetVersion(&info->driver_version), doing, error) ||
        !cuda_ok(cudaRuntimeGetVersion(&info->runtime_version), doing, error))
        return false;
    snprintf(info->name, sizeof info->name, "%s", properties.name);
    info->compute_major = properties.major;
    info->compute_minor = properties.minor;
    info->multiprocessors = properties.multiProcessorCount;
    return true;
}
