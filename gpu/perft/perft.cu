/* Walks the tree level by level, depth first over parts of a level that fit the memory. */
#include "gpu/perft/perft.h"

#include "gpu/gpu.h"
#include "gpu/perft/kernels.cuh"
#include "gpu/runtime.cuh"

#include <algorithm>
#include <vector>

namespace {

/* Enough to keep the tail of a launch small, and few enough to end well within a watchdog. */
constexpr size_t LEVEL_NODES_PER_MULTIPROCESSOR = 24 << 10;
constexpr size_t FULL_LEVELS = 3; /* the work memory holds this many of the largest levels */

/* A level must hold the children of one block's nodes. This much always does for 8 levels. */
constexpr size_t MIN_NODES = 8 * BLOCK_THREADS * MAX_MOVES + GPU_PERFT_MAX_BOARDS;

constexpr size_t SLOTS_PER_NODE = 4; /* at most: a power of two, at least twice the level */
constexpr size_t BYTES_PER_NODE = sizeof(Node) + SLOTS_PER_NODE * sizeof(uint32_t) / FULL_LEVELS;
constexpr size_t RESERVED_BYTES = 256 << 20; /* for the kernels' code and stacks, and the tables */

} // namespace

struct GpuPerft {
    int gpu_index;
    size_t node_capacity, level_capacity, bucket_count;
    DeviceArray<Attacks> attacks;
    DeviceArray<Node> nodes;       /* a stack of levels */
    DeviceArray<uint32_t> scratch; /* lives from one launch to the next, never across a descent */
    DeviceArray<HashBucket> buckets;
    DeviceArray<Stats> stats;
};

namespace {

struct Walk {
    const GpuPerft &gpu;
    const GpuPerftBatch &batch;
    HashTable table;
    Error *error;
};

template <typename T> bool copy(T *to, const T *from, size_t count, Error *error) {
    return cuda_ok(cudaMemcpy(to, from, count * sizeof(T), cudaMemcpyDefault), "counting", error);
}

template <typename T> bool fill_bytes(T *data, int byte, size_t count, Error *error) {
    return cuda_ok(cudaMemset(data, byte, count * sizeof(T)), "clearing memory", error);
}

size_t parts_of(size_t count, size_t part) {
    return (count + part - 1) / part;
}

template <typename Kernel, typename... Arguments>
bool launch(const Walk &walk, Kernel kernel, Level level, Arguments... arguments) {
    kernel<<<parts_of(level.size, BLOCK_THREADS), BLOCK_THREADS>>>(level, arguments...);
    return cuda_ok(cudaGetLastError(), "starting a perft kernel", walk.error);
}

bool mark_repeats(const Walk &walk, Level level, int depth) {
    uint32_t slots = 2U << highest_bit32(2 * level.size - 1);
    return fill_bytes(walk.gpu.scratch.get(), 0xff, slots, walk.error) &&
           launch(walk, find_repeats, level, depth, walk.table, walk.gpu.scratch.get(), slots - 1);
}

bool count_level(const Walk &walk, Level level, int depth, Node *spare);

/* `offsets` says where in `children` each block of `parents` puts its own. */
bool count_part(const Walk &walk, Level parents, const std::vector<uint32_t> &offsets,
                Level children, int child_depth) {
    const GpuPerft &gpu = walk.gpu;
    if (!walk.batch.keep_going(walk.batch.context)) return fail(walk.error, "stopped");
    return copy(gpu.scratch.get(), offsets.data(), offsets.size(), walk.error) &&
           launch(walk, expand_level, parents, gpu.attacks.get(), gpu.scratch.get(),
                  children.nodes) &&
           count_level(walk, children, child_depth, children.nodes + children.size) &&
           launch(walk, add_to_parents, children, parents.nodes);
}

/* The deepest level that is stored. */
int last_depth(const Walk &walk, int depth) {
    return depth < LEAF_PLIES || walk.batch.stats ? 1 : LEAF_PLIES;
}

/* The levels still to come share what is left of the stack. */
size_t room_for_children(const Walk &walk, int depth, const Node *spare) {
    size_t left = walk.gpu.nodes.get() + walk.gpu.node_capacity - spare;
    return std::min(walk.gpu.level_capacity, left / (depth - last_depth(walk, depth)));
}

bool count_through_children(const Walk &walk, Level level, int depth, Node *spare) {
    const GpuPerft &gpu = walk.gpu;
    std::vector<uint32_t> by_block(parts_of(level.size, BLOCK_THREADS)), offsets;
    if (!launch(walk, measure_level, level, gpu.attacks.get(), gpu.scratch.get()) ||
        !copy(by_block.data(), gpu.scratch.get(), by_block.size(), walk.error))
        return false;
    size_t room = room_for_children(walk, depth, spare);
    for (size_t first = 0, end = 0; first < by_block.size(); first = end) {
        Level children = {spare, 0};
        for (offsets.clear(); end < by_block.size() && children.size + by_block[end] <= room;
             end++) {
            offsets.push_back(children.size);
            children.size += by_block[end];
        }
        if (end == first) return fail(walk.error, "the GPU has too little memory for this depth");
        size_t size = std::min<size_t>(end * BLOCK_THREADS, level.size) - first * BLOCK_THREADS;
        Level parents = {level.nodes + first * BLOCK_THREADS, (unsigned)size};
        if (children.size && !count_part(walk, parents, offsets, children, depth - 1)) return false;
    }
    return true;
}

bool count_new_nodes(const Walk &walk, Level level, int depth, Node *spare) {
    const Attacks *attacks = walk.gpu.attacks.get();
    if (depth > last_depth(walk, depth)) return count_through_children(walk, level, depth, spare);
    if (depth == LEAF_PLIES) return launch(walk, count_last_plies, level, attacks);
    return launch(walk, count_last_ply, level, attacks) &&
           (!walk.batch.stats ||
            launch(walk, classify_last_ply, level, attacks, walk.gpu.stats.get()));
}

/* Leaves each node's count in the node. The stack is free from `spare` on. */
bool count_level(const Walk &walk, Level level, int depth, Node *spare) {
    if (!walk.table.buckets || depth < MIN_HASHED_DEPTH)
        return count_new_nodes(walk, level, depth, spare);
    return mark_repeats(walk, level, depth) && count_new_nodes(walk, level, depth, spare) &&
           launch(walk, remember_level, level, depth, walk.table);
}

/* Work memory comes first, but leaves half of a tight card to a hash table that wants it. */
GpuPerftMemory fit_memory(GpuPerftMemory wanted, size_t free_bytes) {
    size_t usable = free_bytes - std::min(free_bytes, RESERVED_BYTES);
    size_t work = std::min(wanted.work_bytes, usable - std::min(wanted.hash_bytes, usable / 2));
    work = std::max(work, MIN_NODES * BYTES_PER_NODE);
    return {work, std::min(wanted.hash_bytes, usable - std::min(usable, work))};
}

bool take_memory(GpuPerft &gpu, const GpuPerftConfig &config, Error *error) {
    gpu.node_capacity = config.granted.work_bytes / BYTES_PER_NODE;
    gpu.level_capacity = gpu.node_capacity / FULL_LEVELS;
    gpu.bucket_count = config.granted.hash_bytes / sizeof(HashBucket);
    if (gpu.bucket_count && !device_allocate(&gpu.buckets, gpu.bucket_count, error)) return false;
    return device_allocate(&gpu.nodes, gpu.node_capacity, error) &&
           device_allocate(&gpu.scratch, SLOTS_PER_NODE * gpu.level_capacity, error) &&
           device_allocate(&gpu.stats, 1, error) &&
           device_upload(&gpu.attacks, config.attacks, 1, error);
}

} // namespace

GpuPerft *gpu_perft_open(GpuPerftConfig *config, Error *error) {
    GpuInfo info;
    if (!gpu_describe(config->gpu_index, &info, error)) return nullptr;
    if (!config->wanted.work_bytes)
        config->wanted.work_bytes =
            info.multiprocessors * LEVEL_NODES_PER_MULTIPROCESSOR * FULL_LEVELS * BYTES_PER_NODE;
    config->granted = fit_memory(config->wanted, info.free_bytes);
    auto gpu = std::make_unique<GpuPerft>();
    gpu->gpu_index = config->gpu_index;
    return take_memory(*gpu, *config, error) ? gpu.release() : nullptr;
}

void gpu_perft_close(GpuPerft *gpu) {
    delete gpu;
}

bool gpu_perft_count(GpuPerft *gpu, const GpuPerftBatch *batch, Error *error) {
    HashTable table = {batch->stats ? nullptr : gpu->buckets.get(), gpu->bucket_count};
    Walk walk = {*gpu, *batch, table, error};
    Level roots = {gpu->nodes.get(), (unsigned)batch->size};
    std::vector<Node> nodes(roots.size);
    for (unsigned i = 0; i < roots.size; i++)
        nodes[i] = {batch->boards[i], batch->depth == 0, 0, 0, TO_COUNT};

    if (!cuda_ok(cudaSetDevice(gpu->gpu_index), "choosing the GPU", error) ||
        !fill_bytes(gpu->stats.get(), 0, 1, error) ||
        !copy(roots.nodes, nodes.data(), roots.size, error) ||
        (batch->depth > 0 && !count_level(walk, roots, batch->depth, roots.nodes + roots.size)) ||
        !copy(nodes.data(), roots.nodes, roots.size, error))
        return false;
    for (unsigned i = 0; i < roots.size; i++) batch->counts[i] = leaves_at(nodes.data(), i);
    return !batch->stats || copy(batch->stats, gpu->stats.get(), 1, error);
}
