/* The engine's constant data, laid out for a warp to read. */
#pragma once

#include "engine/core/chess.h"
#include "engine/eval/network.h"

C_LINKAGE_BEGIN

/* A man's moves run along four lines at most. Each half of the warp works out two of them. */
typedef struct LinePair {
    alignas(16) Bitboard first;
    Bitboard second;
} LinePair;

typedef struct WarpGeometry {
    LinePair lines[2][MAN_CODES]; /* straight and pawn pushes; diagonal and leaps */
    Bitboard between[64][64];
    Bitboard checks[MAN_CODES]; /* whence the piece would check a king on the square */
    Key zobrist[MAN_CODES];
    Key structure[MAN_CODES];
    uint16_t reach[64][64]; /* [to][from]: the pieces that attack across an empty board */
} WarpGeometry;

enum {
    HALF_WARP = 16,
    ROW_WORDS = NETWORK_WIDTH / 2,
    LANE_CHUNKS = ROW_WORDS / HALF_WARP / 4, /* of four words: a lane's part of one row */
    /* Added to the low sum of each word, so that it never borrows from the high one. */
    LOW_SUM_OFFSET = 0x4000,
};

/* A word holds two neurons as high * 65536 + low, so one addition updates both. */
typedef struct WarpNetwork {
    alignas(128) uint32_t rows[MAN_CODES][ROW_WORDS];
    uint32_t biases[ROW_WORDS];
    int8_t output[OUTPUT_BUCKETS][2][LANE_CHUNKS / 2][HALF_WARP][16]; /* two chunks to a load */
    int32_t output_biases[OUTPUT_BUCKETS];
    uint32_t undo_offset;  /* as a constant, nvcc would load it afresh for each word */
    uint16_t views[2][64]; /* by colour and its king's square */
} WarpNetwork;

void warp_geometry_build(WarpGeometry *geometry);
void warp_network_build(const Network *network, WarpNetwork *packed);

C_LINKAGE_END
