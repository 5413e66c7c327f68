/* Stands in for the GPU's playouts in a build without CUDA. */
#include "gpu/gpu.h"
#include "gpu/playout/playout.h"

GpuPlayout *gpu_playout_open(int gpu_index, const Attacks *attacks, uint32_t *batch_games,
                             Error *error) {
    (void)attacks, (void)batch_games;
    gpu_select(gpu_index, error);
    return NULL;
}

void gpu_playout_close(GpuPlayout *gpu) {
    (void)gpu;
}

bool gpu_playout_run(GpuPlayout *gpu, const PlayoutBatch *batch, PlayoutTally *tally,
                     Error *error) {
    (void)gpu, (void)batch, (void)tally;
    return gpu_select(0, error);
}
