/* Stands in for the GPU's perft in a build without CUDA. */
#include "gpu/gpu.h"
#include "gpu/perft/perft.h"

GpuPerft *gpu_perft_open(GpuPerftConfig *config, Error *error) {
    gpu_select(config->gpu_index, error);
    return NULL;
}

void gpu_perft_close(GpuPerft *gpu) {
    (void)gpu;
}

bool gpu_perft_count(GpuPerft *gpu, const GpuPerftBatch *batch, Error *error) {
    (void)gpu, (void)batch;
    return gpu_select(0, error);
}
