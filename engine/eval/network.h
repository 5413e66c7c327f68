/* The evaluation network and its file. See docs/contributing/network.md. */
#pragma once

#include "engine/board/position.h"
#include "engine/eval/network_shape.h"
#include "engine/support/error.h"

C_LINKAGE_BEGIN

/* Every device multiplies and adds this many bytes at once, so the dense layers keep the weights of
 * so many inputs together. */
enum { INPUT_GROUP = 4 };

/* All that follows the first layer, for one output bucket. */
typedef struct OutputLayers {
    alignas(64) int16_t output[2][NETWORK_PAIRS]; /* the side to move, then the other */
    int8_t dense1[DENSE1_INPUTS / INPUT_GROUP][DENSE1_OUTPUTS][INPUT_GROUP];
    int32_t dense1_biases[DENSE1_OUTPUTS];
    int8_t dense2[DENSE2_INPUTS / INPUT_GROUP][DENSE2_OUTPUTS][INPUT_GROUP];
    int32_t dense2_biases[DENSE2_OUTPUTS];
    int8_t dense_output[DENSE2_OUTPUTS];
    int32_t output_bias;
} OutputLayers;

typedef struct Network {
    /* By psq XOR view. Rows of codes that no piece has are zero. */
    alignas(64) int16_t rows[NETWORK_ROWS][NETWORK_WIDTH];
    int16_t biases[NETWORK_WIDTH];
    OutputLayers layers[OUTPUT_BUCKETS];
    uint64_t serial; /* never zero; unlike its address, no later network has it */
    bool mirrored;
} Network;

/* A mirrored network whose weights are zero, or NULL without memory. Release it with `free`. */
Network *network_create(void);

/* Reads the file, or the embedded network when `path` is NULL. Release it with `free`. */
Network *network_load(const char *path, Error *error);

/* The score for the side to move, computed from scratch. */
int network_evaluate(const Network *network, const Position *position);

C_LINKAGE_END
