/* The network on a warp: lanes 0-15 hold White's view of the board, lanes 16-31 Black's.
 * Include the lanes first. */
#pragma once

#include "engine/core/move.h"
#include "gpu/warp_tables.h"
#include "gpu/warp_team.cuh"

/* One lane's 32 neurons. Indexed only by unrolled loops, so that it stays in registers. */
struct LaneSums {
    uint4 chunks[LANE_CHUNKS];
};

// NOLINTNEXTLINE(bugprone-macro-parentheses): `c` is declared
#define FOR_CHUNKS(c) _Pragma("unroll") for (int c = 0; (c) < LANE_CHUNKS; (c)++)

WORKER int lane_half() {
    return team_lane() >> 4;
}

/* The rows as one lane finds them. */
struct LaneView {
    const WarpNetwork *network;
    uint32_t first; /* the lane's first chunk of the row for no man */
};

enum { ROW_CHUNKS = ROW_WORDS / 4 };

/* `man` is this lane's, as on a board. */
WORKER LaneView lane_view(const WarpNetwork *network, uint32_t man) {
    int king = man_square((int)lanes_read(man, team_lane() & HALF_WARP));
    int view = load_constant(&network->views[0][0] + (uint32_t)(lane_half() * 64 + king));
    return LaneView{network, (uint32_t)(view * ROW_CHUNKS + team_lane() % HALF_WARP)};
}

WORKER const uint4 *lane_row(LaneView view, int man) {
    return (const uint4 *)view.network->rows + (view.first ^ (uint32_t)man * ROW_CHUNKS);
}

WORKER uint4 row_chunk(const uint4 *row, int chunk) {
    return load_constant(row + chunk * HALF_WARP);
}

WORKER uint4 operator+(uint4 a, uint4 b) {
    return uint4{a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w};
}

WORKER uint4 operator-(uint4 a, uint4 b) {
    return uint4{a.x - b.x, a.y - b.y, a.z - b.z, a.w - b.w};
}

WORKER void sums_refresh(LaneSums *sums, LaneView view, uint32_t man) {
    const uint4 *biases = (const uint4 *)view.network->biases + team_lane() % HALF_WARP;
    FOR_CHUNKS (c) sums->chunks[c] = row_chunk(biases, c);
    KEEP_LOOP
    for (uint32_t lanes = lanes_ballot(man != 0); lanes; lanes &= ~(1U << highest_bit32(lanes))) {
        const uint4 *row = lane_row(view, (int)lanes_read(man, highest_bit32(lanes)));
        FOR_CHUNKS (c) sums->chunks[c] = sums->chunks[c] + row_chunk(row, c);
    }
}

/* A second turn takes the victim off, and adds the row of no man unless the move castles. */
WORKER void sums_update(LaneSums *sums, LaneView view, MoveEffect effect) {
    int comes = effect.placed, goes = effect.lifted;
    KEEP_LOOP
    do {
        const uint4 *plus = lane_row(view, comes), *minus = lane_row(view, goes);
        FOR_CHUNKS (c) sums->chunks[c] = sums->chunks[c] + row_chunk(plus, c) - row_chunk(minus, c);
        comes = effect.added;
        goes = effect.removed;
        effect.removed = 0;
    } while (goes);
}

/* Both neurons of a word, clipped and squared. */
WORKER uint32_t activate(uint32_t word, uint32_t offset) {
    uint32_t clipped = halves_add_clamp(word, offset, ACTIVATION_ONE * 0x10001);
    return (clipped & 0xffff0000U) * (clipped >> 16) + low_half_squared(clipped);
}

WORKER uint32_t weigh_chunk(uint4 chunk, uint32_t low_weights, uint32_t high_weights,
                            uint32_t offset, uint32_t sum) {
    sum = halves_dot<false>(activate(chunk.x, offset), low_weights, sum);
    sum = halves_dot<true>(activate(chunk.y, offset), low_weights, sum);
    sum = halves_dot<false>(activate(chunk.z, offset), high_weights, sum);
    return halves_dot<true>(activate(chunk.w, offset), high_weights, sum);
}

WORKER int sums_evaluate(const LaneSums *sums, const WarpNetwork *network, int side, int bucket) {
    const uint4 *output = (const uint4 *)network->output +
                          (uint32_t)((2 * bucket + (lane_half() ^ side)) * (ROW_CHUNKS / 2) +
                                     team_lane() % HALF_WARP);
    uint32_t sum = 0, offset = load_constant(&network->undo_offset);
#pragma unroll
    for (int pair = 0; pair < LANE_CHUNKS / 2; pair++) {
        uint4 weights = row_chunk(output, pair);
        sum = weigh_chunk(sums->chunks[2 * pair], weights.x, weights.y, offset, sum);
        sum = weigh_chunk(sums->chunks[2 * pair + 1], weights.z, weights.w, offset, sum);
    }
    return network_score((int32_t)lanes_add(sum),
                         load_constant(network->output_biases + (uint32_t)bucket));
}
