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

WORKER const uint4 *lane_row(const WarpNetwork *network, int man) {
    uint32_t row = (uint32_t)man_seen_by(lane_half(), man);
    return (const uint4 *)network->rows + (row * (ROW_WORDS / 4) + team_lane() % HALF_WARP);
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

/* `man` is this lane's, as on a board. */
WORKER void sums_refresh(LaneSums *sums, const WarpNetwork *network, uint32_t man) {
    const uint4 *biases = (const uint4 *)network->biases + team_lane() % HALF_WARP;
    FOR_CHUNKS (c) sums->chunks[c] = row_chunk(biases, c);
#pragma unroll 1
    for (uint32_t lanes = lanes_ballot(man != 0); lanes; lanes &= ~(1U << highest_bit32(lanes))) {
        const uint4 *row = lane_row(network, (int)lanes_read(man, highest_bit32(lanes)));
        FOR_CHUNKS (c) sums->chunks[c] = sums->chunks[c] + row_chunk(row, c);
    }
}

WORKER void sums_update(LaneSums *sums, const WarpNetwork *network, MoveEffect effect) {
    const uint4 *placed = lane_row(network, effect.placed);
    const uint4 *lifted = lane_row(network, effect.lifted);
    FOR_CHUNKS (c) sums->chunks[c] = sums->chunks[c] + row_chunk(placed, c) - row_chunk(lifted, c);
    if (!effect.removed) return;
    const uint4 *removed = lane_row(network, effect.removed);
    FOR_CHUNKS (c) sums->chunks[c] = sums->chunks[c] - row_chunk(removed, c);
    if (!effect.added) return;
    const uint4 *added = lane_row(network, effect.added);
    FOR_CHUNKS (c) sums->chunks[c] = sums->chunks[c] + row_chunk(added, c);
}

/* Both neurons of a word, clipped and squared. */
WORKER uint32_t activate(uint32_t word) {
    uint32_t clipped = halves_add_clamp(word, 0x10000 - LOW_SUM_OFFSET, ACTIVATION_ONE * 0x10001);
    return (clipped & 0xffff0000U) * (clipped >> 16) + low_half_squared(clipped);
}

WORKER uint32_t weigh_chunk(uint4 chunk, uint32_t low_weights, uint32_t high_weights,
                            uint32_t sum) {
    sum = halves_dot<false>(activate(chunk.x), low_weights, sum);
    sum = halves_dot<true>(activate(chunk.y), low_weights, sum);
    sum = halves_dot<false>(activate(chunk.z), high_weights, sum);
    return halves_dot<true>(activate(chunk.w), high_weights, sum);
}

WORKER int sums_evaluate(const LaneSums *sums, const WarpNetwork *network, int side) {
    const uint4 *output =
        (const uint4 *)network->output[lane_half() ^ side] + team_lane() % HALF_WARP;
    uint32_t sum = 0;
#pragma unroll
    for (int pair = 0; pair < LANE_CHUNKS / 2; pair++) {
        uint4 weights = row_chunk(output, pair);
        sum = weigh_chunk(sums->chunks[2 * pair], weights.x, weights.y, sum);
        sum = weigh_chunk(sums->chunks[2 * pair + 1], weights.z, weights.w, sum);
    }
    return network_score((int32_t)lanes_add(sum), load_constant(&network->output_bias));
}
