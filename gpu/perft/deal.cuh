/* Deals the moves of a block's boards out evenly among its threads. */
#pragma once

#include "perft/rules/moves.h"

#include <cub/block/block_scan.cuh>

namespace {

constexpr unsigned WARP_LANES = 32, BLOCK_THREADS = 256;

using BlockScan = cub::BlockScan<int, BLOCK_THREADS, cub::BLOCK_SCAN_WARP_SCANS>;

/* A move list for each thread. An odd number of words in each spreads them over the banks. */
template <int CAPACITY> struct Deck {
    static_assert(CAPACITY % 4 == 2, "a list is an odd number of words");
    BoardMove moves[BLOCK_THREADS][CAPACITY];
    int starts[BLOCK_THREADS]; /* how many moves the lists before each one hold */
    BlockScan::TempStorage scan;
};

struct DealtMove {
    bool exists;    /* the last round of a deal may leave threads without a move */
    unsigned owner; /* the thread that listed it */
    unsigned move;
    int number; /* among all the moves of the deal */
};

template <int CAPACITY> WORKER DealtMove draw_move(const Deck<CAPACITY> &deck, int index) {
    unsigned owner = 0;
    for (unsigned stride = BLOCK_THREADS / 2; stride > 0; stride /= 2)
        if (deck.starts[owner + stride] <= index) owner += stride;
    return {true, owner, deck.moves[owner][index - deck.starts[owner]], index};
}

/* Each thread calls `list(window)`; then all threads together call `visit(dealt)`, round after
 * round, until every listed move has been seen. A thread with a long list is asked for it again. */
template <int CAPACITY, typename List, typename Visit>
WORKER void deal_moves(Deck<CAPACITY> &deck, bool has_list, List list, Visit visit) {
    /* The first seats get the most moves, so blocks seat their warps differently. */
    int seat = (threadIdx.x + blockIdx.x * WARP_LANES) % BLOCK_THREADS, dealt_before = 0;
    bool more = true;
    for (int skipped = 0; more; skipped += CAPACITY) {
        MoveWindow window = {deck.moves[threadIdx.x], CAPACITY, -skipped};
        if (has_list) list(&window);
        has_list = window.count > CAPACITY;
        int start, total;
        BlockScan(deck.scan).ExclusiveSum(clamp_int(window.count, 0, CAPACITY), start, total);
        deck.starts[threadIdx.x] = start;
        more = __syncthreads_or(has_list);
        for (int first = 0; first < total; first += BLOCK_THREADS) {
            DealtMove dealt = first + seat < total ? draw_move(deck, first + seat) : DealtMove{};
            dealt.number += dealt_before;
            visit(dealt);
        }
        dealt_before += total;
        __syncthreads();
    }
}

} // namespace
