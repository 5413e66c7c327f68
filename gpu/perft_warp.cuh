/* Deals the moves of a warp's 32 boards out evenly among its lanes. */
#pragma once

#include "gpu/perft_core/moves.h"

constexpr unsigned WARP_LANES = 32, ALL_LANES = ~0U;

WORKER unsigned lane_index() {
    return threadIdx.x % WARP_LANES;
}

/* The sum over this lane and the ones below it. */
WORKER int running_sum(int value) {
    for (unsigned distance = 1; distance < WARP_LANES; distance *= 2) {
        int below = __shfl_up_sync(ALL_LANES, value, distance);
        if (lane_index() >= distance) value += below;
    }
    return value;
}

WORKER int last_lanes(int value) {
    return __shfl_sync(ALL_LANES, value, WARP_LANES - 1);
}

/* A move list for each lane. An odd number of words in each spreads them over the banks. */
template <int CAPACITY> struct LaneLists {
    static_assert(CAPACITY % 4 == 2, "a list is an odd number of words");
    BoardMove moves[WARP_LANES][CAPACITY];
};

struct DealtMove {
    bool exists;    /* the last round of a deal may leave lanes without a move */
    unsigned owner; /* the lane that listed it */
    unsigned move;
};

/* Each lane calls `list(window, is_first_pass)`; then all lanes together call `visit(dealt)`, round
 * after round, until every listed move has been seen. Long lists take several passes. */
template <int CAPACITY, typename List, typename Visit>
WORKER void deal_moves(LaneLists<CAPACITY> &lists, List list, Visit visit) {
    bool more = true;
    for (int skipped = 0; more; skipped += CAPACITY) {
        MoveWindow window = {lists.moves[lane_index()], CAPACITY, -skipped};
        __syncwarp();
        list(&window, skipped == 0);
        __syncwarp();
        more = __any_sync(ALL_LANES, window.count > CAPACITY);
        int held = clamp_int(window.count, 0, CAPACITY);
        int end = running_sum(held), start = end - held, total = last_lanes(end);
        for (int first = 0; first < total; first += WARP_LANES) {
            int index = first + (int)lane_index();
            DealtMove dealt = {index < total, 0, 0};
            for (unsigned stride = WARP_LANES / 2; stride > 0; stride /= 2)
                if (__shfl_sync(ALL_LANES, start, dealt.owner + stride) <= index)
                    dealt.owner += stride;
            index -= __shfl_sync(ALL_LANES, start, dealt.owner);
            if (dealt.exists) dealt.move = lists.moves[dealt.owner][index];
            visit(dealt);
        }
    }
}
