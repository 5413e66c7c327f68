#include "engine/support/philox.h"

/* The generator's published constants. */
#define MULTIPLIER_0 0xd2511f53ULL
#define MULTIPLIER_1 0xcd9e8d57ULL
#define KEY_STEP_0 0x9e3779b9U
#define KEY_STEP_1 0xbb67ae85U
enum { ROUNDS = 10 };

static void next_block(Philox *philox) {
    uint64_t counter = philox->drawn / 4;
    uint32_t *x = philox->block;
    uint32_t key0 = (uint32_t)philox->seed, key1 = (uint32_t)(philox->seed >> 32);
    x[0] = (uint32_t)counter;
    x[1] = (uint32_t)(counter >> 32);
    x[2] = (uint32_t)philox->subsequence;
    x[3] = (uint32_t)(philox->subsequence >> 32);
    for (int round = 0; round < ROUNDS; round++, key0 += KEY_STEP_0, key1 += KEY_STEP_1) {
        uint64_t product0 = MULTIPLIER_0 * x[0], product1 = MULTIPLIER_1 * x[2];
        x[0] = (uint32_t)(product1 >> 32) ^ x[1] ^ key0;
        x[1] = (uint32_t)product1;
        x[2] = (uint32_t)(product0 >> 32) ^ x[3] ^ key1;
        x[3] = (uint32_t)product0;
    }
}

Philox philox_start(uint64_t seed, uint64_t subsequence) {
    return (Philox){.seed = seed, .subsequence = subsequence};
}

uint32_t philox_next(Philox *philox) {
    if (philox->drawn % 4 == 0) next_block(philox);
    return philox->block[philox->drawn++ % 4];
}

uint32_t philox_below(Philox *philox, uint32_t bound) {
    return (uint32_t)((uint64_t)philox_next(philox) * bound >> 32);
}

void philox_fill(uint64_t seed, uint32_t *words, size_t count) {
    Philox philox = philox_start(seed, 0);
    for (size_t i = 0; i < count; i++) words[i] = philox_next(&philox);
}
