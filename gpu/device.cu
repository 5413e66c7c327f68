/* Finding and describing GPUs. */
#include "gpu/check.cuh"
#include "gpu/gpu.h"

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

bool gpu_select(int index, Error *error) {
    int count = gpu_count(error);
    if (count == 0) return false;
    if (index >= count) return fail(error, "there is no GPU %d: found %d", index, count);
    return cuda_ok(cudaSetDevice(index), "starting the GPU", error) &&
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
