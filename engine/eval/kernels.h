/* The network's arithmetic on the CPU, compiled once for each kind of vector. */
#pragma once

#include "engine/eval/network.h"

C_LINKAGE_BEGIN

/* The first layer's outputs in one view. */
typedef struct Accumulator {
    alignas(64) int16_t values[NETWORK_WIDTH];
} Accumulator;

typedef struct RowList {
    int count;
    const int16_t *rows[2 * MAX_PIECES_PER_SIDE];
} RowList;

typedef struct NetworkKernels {
    const char *name;
    /* For a move that leaves the view as it is. */
    void (*update)(const Network *network, int view, const MoveEffect *effect,
                   const Accumulator *before, Accumulator *after);
    /* Changes `accumulator` by any number of rows, and copies the result. */
    void (*refresh)(Accumulator *accumulator, const RowList *added, const RowList *removed,
                    Accumulator *copy);
    /* `ours` is the side to move's. */
    int (*evaluate)(const OutputLayers *layers, const Accumulator *ours, const Accumulator *theirs);
} NetworkKernels;

/* The kernels that this CPU can run, fastest first; NULL past the last. */
const NetworkKernels *network_kernels(int rank);

const char *vector_level_name(void);

/* Eight places among the inputs of a dense layer. */
typedef uint16_t Offsets __attribute__((vector_size(16)));

/* For a bit to each of eight groups of inputs: where the groups start whose bits are set. */
extern Offsets group_offsets[256];

int largest_magnitude(const int16_t *weights, int count);

C_LINKAGE_END
