/* Stands in for the GPU in a build without CUDA. */
#include "gpu/gpu.h"

int gpu_count(Error *error) {
    fail(error, "this program was built without CUDA");
    return 0;
}

bool gpu_select(int index, Error *error) {
    return index < gpu_count(error);
}

bool gpu_describe(int index, GpuInfo *info, Error *error) {
    (void)info;
    return gpu_select(index, error);
}

Backend *gpu_open(const BackendConfig *config, Error *error) {
    (void)config;
    gpu_count(error);
    return NULL;
}

BatchDevice *gpu_batch_open(const BatchConfig *config, Error *error) {
    gpu_select(config->gpu_index, error);
    return NULL;
}

void gpu_random_fill(uint64_t seed, uint32_t *words, size_t count) {
    philox_fill(seed, words, count);
}
