/* Times the random numbers of playouts, without the chess: cuRAND seeded once for each game,
 * against seeded anew for each batch of draws. Every row draws the same numbers. */
#include "gpu/gpu.h"
#include "gpu/resources.cuh"

#include <algorithm>
#include <cstdio>
#include <curand_kernel.h>

namespace {

constexpr uint64_t SEED = 1;
constexpr int GAMES = 1 << 22, BLOCK_THREADS = 256, RUNS = 3;
constexpr int DRAWS = 340;                   /* about the plies of a game from the start */
constexpr int BATCHES[] = {DRAWS, 20, 4, 1}; /* each divides DRAWS */
constexpr int CHECKED_GAMES = 64;

__global__ void draw_numbers(uint64_t seed, int batch, uint32_t *sums) {
    unsigned game = blockIdx.x * blockDim.x + threadIdx.x;
    uint32_t sum = 0;
    for (int drawn = 0; drawn < DRAWS; drawn += batch) {
        curandStatePhilox4_32_10_t random;
        curand_init(seed, game, drawn, &random);
        for (int i = 0; i < batch; i++) sum += curand(&random);
    }
    sums[game] = sum;
}

bool check_sums(const DeviceArray<uint32_t> &sums, Error *error) {
    uint32_t found[CHECKED_GAMES];
    if (!device_download(found, sums, CHECKED_GAMES, error)) return false;
    for (int game = 0; game < CHECKED_GAMES; game++) {
        Philox random = philox_start(SEED, game);
        uint32_t sum = 0;
        for (int i = 0; i < DRAWS; i++) sum += philox_next(&random);
        if (sum != found[game]) return fail(error, "game %d drew other numbers than the CPU", game);
    }
    return true;
}

bool time_batch(int batch, double *best, Error *error) {
    DeviceArray<uint32_t> sums;
    if (!device_allocate(&sums, GAMES, error)) return false;
    for (int run = 0; run < RUNS; run++) {
        Stopwatch watch;
        double seconds = 0;
        if (!watch.start(error)) return false;
        draw_numbers<<<GAMES / BLOCK_THREADS, BLOCK_THREADS>>>(SEED, batch, sums.get());
        if (!watch.stop(error) || !watch.read(&seconds, error)) return false;
        *best = run ? std::min(*best, seconds) : seconds;
    }
    return check_sums(sums, error);
}

bool print_table(Error *error) {
    GpuInfo info;
    if (!gpu_describe(0, &info, error)) return false;
    printf("%s: %d games of %d draws, best of %d runs\n", info.name, GAMES, DRAWS, RUNS);
    printf("%-22s%10s%12s%12s\n", "seeded", "ms", "ns a game", "G draws/s");
    for (int batch : BATCHES) {
        double seconds = 0;
        if (!time_batch(batch, &seconds, error)) return false;
        char name[32] = "once";
        if (batch < DRAWS) snprintf(name, sizeof name, "per batch of %d", batch);
        printf("%-22s%10.3f%12.3f%12.1f\n", name, seconds * 1e3, seconds * 1e9 / GAMES,
               1e-9 * GAMES * DRAWS / seconds);
    }
    return true;
}

} // namespace

int main() {
    Error error;
    if (print_table(&error)) return EXIT_SUCCESS;
    fprintf(stderr, "playout_bench: %s\n", error.text);
    return EXIT_FAILURE;
}
