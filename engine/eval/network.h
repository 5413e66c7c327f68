/* The evaluation network, 768 -> 2 x 512 -> 1 of 8, and its file. See docs/network.md. */
#pragma once

#include "engine/board/position.h"
#include "engine/core/network_shape.h"
#include "engine/support/error.h"

C_LINKAGE_BEGIN

typedef struct Network {
    /* By man, as the half's own side sees it. Rows of codes that no man has are zero. */
    alignas(64) int16_t rows[MAN_CODES][NETWORK_WIDTH];
    int16_t biases[NETWORK_WIDTH];
    int16_t output[OUTPUT_BUCKETS][2][NETWORK_WIDTH]; /* the side to move, then the other */
    int32_t output_biases[OUTPUT_BUCKETS];
    bool mirrored;
} Network;

/* Reads the file, or the embedded network when `path` is NULL. Release it with `free`. */
Network *network_load(const char *path, Error *error);

/* The score for the side to move, computed from scratch. */
int network_evaluate(const Network *network, const Position *position);

C_LINKAGE_END
