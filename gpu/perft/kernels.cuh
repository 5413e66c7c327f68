/* Perft's kernels. Each works on one level of the tree, with a thread for each node. */
#pragma once

#include "gpu/perft/deal.cuh"
#include "perft/rules/hash.h"
#include "perft/rules/stats.h"
#include "perft/rules/two_plies.h"

namespace {

/* Short lists keep a block within 48 KB of shared memory, and leave the rest to the L1 cache. */
constexpr int LIST_CAPACITY = 22, UNSURE_CAPACITY = 26;

/* Where four blocks fit a multiprocessor, they are worth the registers that they spill. The
 * later desktop cards have shared memory for only two. */
#if __CUDA_ARCH__ >= 900 && __CUDA_ARCH__ < 1200
constexpr int LEAF_BLOCKS = 4;
#else
constexpr int LEAF_BLOCKS = 2;
#endif

constexpr int LEAF_PLIES = 3; /* what `count_last_plies` covers */
constexpr uint32_t TO_COUNT = ~0U, FROM_TABLE = ~1U, EMPTY_SLOT = ~0U;

struct Node {
    Board board;
    unsigned long long low, high; /* the leaves found so far */
    uint32_t parent;              /* in the level above */
    uint32_t source;              /* TO_COUNT, FROM_TABLE, or an equal node that is to be counted */
};

struct Level {
    Node *nodes;
    unsigned size;
};

WORKER unsigned thread_index() {
    return blockIdx.x * BLOCK_THREADS + threadIdx.x;
}

WORKER unsigned block_start() {
    return blockIdx.x * BLOCK_THREADS;
}

WORKER bool has_work(Level level) {
    return thread_index() < level.size && level.nodes[thread_index()].source == TO_COUNT;
}

SHARED WideCount leaves_at(const Node *nodes, unsigned index) {
    const Node &node = nodes[nodes[index].source < FROM_TABLE ? nodes[index].source : index];
    return capped((WideCount)node.high << 64 | node.low);
}

WORKER int count_own_moves(const Attacks *a, Level level) {
    if (!has_work(level)) return 0;
    Board board = level.nodes[thread_index()].board;
    return count_moves(a, &board, WHITE);
}

/* Calls `visit(dealt)` for every move of this block's nodes. */
template <typename Visit>
WORKER void deal_children(const Attacks *a, Level level, Deck<LIST_CAPACITY> &deck, Visit visit) {
    auto list = [&](MoveWindow *window) {
        Board board = level.nodes[thread_index()].board;
        list_moves(a, &board, WHITE, window);
    };
    deal_moves(deck, has_work(level), list, visit);
}

WORKER Board owners_board(Level level, DealtMove dealt) {
    return level.nodes[block_start() + dealt.owner].board;
}

/* How many children each block's nodes have, so that the host can cut the level into parts. */
__global__ void measure_level(Level level, const Attacks *__restrict__ a,
                              uint32_t *children_by_block) {
    __shared__ BlockScan::TempStorage scan;
    int before, children;
    BlockScan(scan).ExclusiveSum(count_own_moves(a, level), before, children);
    if (threadIdx.x == 0) children_by_block[blockIdx.x] = children;
}

__global__ void expand_level(Level level, const Attacks *__restrict__ a,
                             const uint32_t *offset_by_block, Node *children) {
    __shared__ Deck<LIST_CAPACITY> deck;
    children += offset_by_block[blockIdx.x];
    deal_children(a, level, deck, [&](DealtMove dealt) {
        if (!dealt.exists) return;
        Board board = owners_board(level, dealt);
        children[dealt.number] = {board_child(&board, dealt.move), 0, 0,
                                  block_start() + dealt.owner, TO_COUNT};
    });
}

/* Spares the nodes that the table knows, and all but one of each set of equal nodes. `slots` is an
 * empty open-addressed set of node indices, with `mask` + 1 places. */
__global__ void find_repeats(Level level, int depth, HashTable table, uint32_t *slots,
                             uint32_t mask) {
    if (thread_index() >= level.size) return;
    Node &node = level.nodes[thread_index()];
    Board board = node.board;
    HashKey key = board_key(&board, depth);
    WideCount known;
    if (hash_find(table, key, depth, &known)) {
        node.low = (uint64_t)known;
        node.high = (uint64_t)(known >> 64);
        node.source = FROM_TABLE;
        return;
    }
    for (uint32_t place = (uint32_t)key.place;; place++) {
        uint32_t holder = atomicCAS(&slots[place & mask], EMPTY_SLOT, thread_index());
        if (holder == EMPTY_SLOT) return;
        if (!boards_equal(&board, &level.nodes[holder].board)) continue;
        node.source = holder;
        return;
    }
}

__global__ void remember_level(Level level, int depth, HashTable table) {
    if (!has_work(level)) return;
    const Node &node = level.nodes[thread_index()];
    hash_store(table, board_key(&node.board, depth), depth, leaves_at(level.nodes, thread_index()));
}

__global__ void add_to_parents(Level level, Node *parents) {
    if (thread_index() >= level.size) return;
    const Node &node = level.nodes[thread_index()];
    WideCount leaves = leaves_at(level.nodes, thread_index());
    unsigned long long low = (uint64_t)leaves, high = (uint64_t)(leaves >> 64);
    if (atomicAdd(&parents[node.parent].low, low) + low < low) high++;
    if (high) atomicAdd(&parents[node.parent].high, high);
}

__global__ void count_last_ply(Level level, const Attacks *__restrict__ a) {
    if (has_work(level)) level.nodes[thread_index()].low = count_own_moves(a, level);
}

__global__ void classify_last_ply(Level level, const Attacks *__restrict__ a, Stats *stats) {
    __shared__ Deck<LIST_CAPACITY> deck;
    unsigned lane = threadIdx.x % WARP_LANES, tally = 0; /* lane i counts Stat i for its warp */
    deal_children(a, level, deck, [&](DealtMove dealt) {
        unsigned kinds = 0;
        if (dealt.exists) {
            Board board = owners_board(level, dealt);
            kinds = classify_move(a, &board, dealt.move);
        }
        for (unsigned stat = 0; stat < STAT_KINDS; stat++) {
            unsigned lanes = __ballot_sync(~0U, kinds >> stat & 1);
            if (lane == stat) tally += __popc(lanes);
        }
    });
    if (tally) atomicAdd((unsigned long long *)&stats->counts[lane], tally);
}

/* A child that waits for the replies to its unsure moves. The padding spreads the banks. */
struct Waiting {
    Board board;
    unsigned leaves;
};

struct LeafMemory {
    Waiting waiting[BLOCK_THREADS];
    Deck<LIST_CAPACITY> children;
    Deck<UNSURE_CAPACITY> unsure;
    unsigned leaves[BLOCK_THREADS]; /* of each thread's node: MAX_MOVES cubed fits */
};

/* The leaves two plies below each thread's waiting board. Boards differ a lot in how many moves
 * have to be made, so those moves are dealt out again. */
WORKER unsigned count_two_plies(const Attacks *a, LeafMemory &memory, bool has_board) {
    Waiting &own = memory.waiting[threadIdx.x];
    auto settle = [&](MoveWindow *unsure) {
        bool is_first_pass = unsure->count == 0;
        Board board = own.board;
        int leaves = settle_moves(a, &board, BLACK, unsure);
        if (is_first_pass) own.leaves = leaves;
    };
    deal_moves(memory.unsure, has_board, settle, [&](DealtMove dealt) {
        if (!dealt.exists) return;
        Waiting &owner = memory.waiting[dealt.owner];
        Board board = owner.board;
        atomicAdd(&owner.leaves, count_replies(a, &board, BLACK, dealt.move));
    });
    return own.leaves;
}

/* Nearly all of the time goes here. A warp's threads hold siblings, so they mostly take the same
 * branches and read the same table entries. The code is larger than the instruction cache, and the
 * deals' barriers keep a block's warps close enough in it to share each fetch. */
__global__ void __launch_bounds__(BLOCK_THREADS, LEAF_BLOCKS)
    count_last_plies(Level level, const Attacks *__restrict__ a) {
    __shared__ LeafMemory memory;
    memory.leaves[threadIdx.x] = 0;
    deal_children(a, level, memory.children, [&](DealtMove dealt) {
        if (dealt.exists) {
            Board board = owners_board(level, dealt);
            memory.waiting[threadIdx.x].board = board_after(&board, WHITE, dealt.move);
        }
        unsigned leaves = count_two_plies(a, memory, dealt.exists);
        if (dealt.exists) atomicAdd(&memory.leaves[dealt.owner], leaves);
    });
    if (has_work(level)) level.nodes[thread_index()].low = memory.leaves[threadIdx.x];
}

} // namespace
