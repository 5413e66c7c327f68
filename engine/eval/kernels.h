/* The network's arithmetic on the CPU, compiled once for each vector level. */
#pragma once

#include "engine/eval/network.h"

C_LINKAGE_BEGIN

/* The first layer's sums, as White and as Black see the board. */
typedef struct Accumulator {
    alignas(64) int16_t sums[2][NETWORK_WIDTH];
} Accumulator;

typedef struct NetworkKernels {
    const char *name;
    /* `position` is the one after the move. */
    void (*update)(const Network *network, const Accumulator *before, MoveEffect effect,
                   const Position *position, Accumulator *after);
    int (*evaluate)(const Network *network, const Accumulator *accumulator,
                    const Position *position);
} NetworkKernels;

/* The forms that this CPU can run, fastest first; NULL past the last. */
const NetworkKernels *network_kernels(int rank);

const char *vector_level_name(void);

void accumulator_refresh(const Network *network, const Position *position,
                         Accumulator *accumulator);

C_LINKAGE_END
