/* One thread to a random game. */
#include "gpu/gpu.h"
#include "gpu/playout/playout.h"
#include "gpu/runtime.cuh"

#include <curand_kernel.h>

namespace {

constexpr int BLOCK_THREADS = 128, BLOCKS_PER_MULTIPROCESSOR = 6;
constexpr unsigned WHOLE_WARP = ~0U;

/* In a launch: enough to keep its tail small, and few enough to end well within a watchdog. */
constexpr uint32_t GAMES_PER_THREAD = 32;

struct Totals {
    PlayoutTally tally;
    uint32_t games_taken;
};

/* Games differ in length, so the loop is over plies: a thread whose game has ended takes the next
 * one while the rest of its warp play on. The vote brings the warp together at every ply. */
__global__ void __launch_bounds__(BLOCK_THREADS, BLOCKS_PER_MULTIPROCESSOR)
    play_games(PlayoutBatch batch, const Attacks *__restrict__ a, Totals *__restrict__ totals) {
    Key keys[HISTORY_KEYS];
    KeyHistory history = {keys, 0};
    Playout game = batch.start;
    curandStatePhilox4_32_10_t random = {};
    bool playing = false, games_left = true;
    do {
        if (!playing && games_left) {
            uint32_t taken = atomicAdd(&totals->games_taken, 1);
            playing = games_left = taken < batch.games;
            game = batch.start;
            curand_init(batch.seed, batch.first_game + taken, 0, &random);
        }
        __syncwarp();
        if (playing) {
            Ending ending = playout_step(a, &game, &history, curand(&random));
            playing = ending == ENDING_NONE;
            if (!playing) {
                atomicAdd(&totals->tally.games[game.first_choice][ending], 1);
                atomicAdd(&totals->tally.plies, game.plies);
            }
        }
    } while (__any_sync(WHOLE_WARP, games_left));
}

bool resident_blocks(int gpu_index, int *blocks, Error *error) {
    const char *doing = "sizing a launch";
    int multiprocessors = 0, each = 0;
    bool known =
        cuda_ok(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, gpu_index),
                doing, error) &&
        cuda_ok(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, play_games, BLOCK_THREADS, 0),
                doing, error);
    *blocks = multiprocessors * each;
    return known;
}

} // namespace

struct GpuPlayout {
    int blocks;
    DeviceArray<Attacks> attacks;
    DeviceArray<Totals> totals;
};

GpuPlayout *gpu_playout_open(int gpu_index, const Attacks *attacks, uint32_t *batch_games,
                             Error *error) {
    auto gpu = std::make_unique<GpuPlayout>();
    if (!gpu_select(gpu_index, error) || !resident_blocks(gpu_index, &gpu->blocks, error) ||
        !device_upload(&gpu->attacks, attacks, 1, error) ||
        !device_allocate(&gpu->totals, 1, error))
        return nullptr;
    *batch_games = gpu->blocks * BLOCK_THREADS * GAMES_PER_THREAD;
    return gpu.release();
}

void gpu_playout_close(GpuPlayout *gpu) {
    delete gpu;
}

bool gpu_playout_run(GpuPlayout *gpu, const PlayoutBatch *batch, PlayoutTally *tally,
                     Error *error) {
    const char *doing = "playing random games";
    Totals *totals = gpu->totals.get();
    if (!cuda_ok(cudaMemset(totals, 0, sizeof *totals), doing, error)) return false;
    play_games<<<gpu->blocks, BLOCK_THREADS>>>(*batch, gpu->attacks.get(), totals);
    return cuda_ok(cudaGetLastError(), doing, error) &&
           cuda_ok(cudaMemcpy(tally, &totals->tally, sizeof *tally, cudaMemcpyDeviceToHost), doing,
                   error);
}
