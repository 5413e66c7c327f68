/* The network on a warp. The accumulators are too large for its registers, so they live in local
 * memory, and one pass updates and activates them when a node is evaluated. */
#pragma once

#include "engine/search/team.h"
#include "gpu/warp_tables.h"

/* Unrolled, so that what it indexes stays in registers. */
// NOLINTNEXTLINE(bugprone-macro-parentheses): `i` is declared
#define FOR_EACH(i, count) _Pragma("unroll") for (int i = 0; (i) < (count); (i)++)

enum {
    /* A ring, kept short because the driver reserves local memory for every thread that could be
     * resident. */
    ACCUMULATOR_SLOTS = 8,
    REFRESH_ROWS = 3, /* in flight at once */
    REFRESH_COST = 8, /* in pieces that have moved */
    DENSE1_STEPS = 4, /* in one turn of its loop */
    ROW_CHUNKS = LANE_CHUNKS * TEAM_SIZE,
    LABEL_BITS = 16,
};

/* A slot's labels say what it holds: each lane's piece, and above a king its side's view. So any
 * slot can be updated to any position, and an overwritten one is only slower to start from. */
constexpr uint32_t EMPTY_LABEL = ~0U << LABEL_BITS;

struct LaneAccumulators {
    uint4 values[ACCUMULATOR_SLOTS][2 * LANE_CHUNKS]; /* White's view, then Black's */
    uint32_t labels[ACCUMULATOR_SLOTS];
    alignas(16) uint2 inputs[2 * VIEW_PARTS]; /* of the first dense layer, doubled */
};

/* The inputs of the second dense layer, in shared memory. */
struct Activations {
    uint4 chunks[2];
};

/* What one turn of an update does. It is a whole capture, so that this waits for memory once. */
struct Turn {
    uint32_t mover; /* the piece that is placed, above the one that is lifted */
    uint32_t victim;
};

struct Update {
    uint32_t source, target; /* slots */
    uint32_t label;
    uint32_t changed_views; /* in the bits of the kings' lanes */
    Turn first;
    uint32_t change; /* if a later turn is for this lane: its new piece above its old one */
};

/* Each word is a pair of neurons. */
struct Part {
    uint4 chunks[PART_CHUNKS];
};

WORKER uint4 operator+(uint4 a, uint4 b) {
    return uint4{a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w};
}

WORKER uint4 operator-(uint4 a, uint4 b) {
    return uint4{a.x - b.x, a.y - b.y, a.z - b.z, a.w - b.w};
}

WORKER uint32_t label_psq(uint32_t label) {
    return label % (1U << LABEL_BITS);
}

WORKER int update_cost(uint32_t from, uint32_t to) {
    return (from ^ to) >> LABEL_BITS ? (int)REFRESH_COST : from != to;
}

WORKER Turn take_turn(uint32_t *change) {
    bool moves = *change >> LABEL_BITS;
    Turn turn = {lanes_max(moves ? *change : 0), lanes_max(moves ? 0 : *change)};
    if (*change == (moves ? turn.mover : turn.victim)) *change = 0;
    return turn;
}

/* The next slot usually holds the node's last sibling. That is the better start if its king is in
 * the same new bucket, or if a long line has overwritten the parent's. */
WORKER Update plan_update(LaneAccumulators *own, const WarpNetwork *network, uint32_t slot,
                          uint32_t psq) {
    uint32_t target = (slot + 1) % ACCUMULATOR_SLOTS;
    uint32_t parent = own->labels[slot], sibling = own->labels[target];
    uint32_t label = (uint32_t)load_constant(network->views + psq) << LABEL_BITS | psq;
    bool in_place = (int)lanes_add(update_cost(sibling, label) - update_cost(parent, label)) < 0;
    uint32_t old = in_place ? sibling : parent;
    own->labels[target] = label;
    uint32_t change = old == label ? 0 : psq << LABEL_BITS | label_psq(old);
    Turn first = take_turn(&change);
    uint32_t changed_views = lanes_ballot((old ^ label) >> LABEL_BITS);
    return Update{in_place ? target : slot, target, label, changed_views, first, change};
}

/* One part of a view's rows, as one lane finds it. */
struct PartRows {
    const WarpNetwork *network;
    uint32_t first; /* the lane's first chunk of the row for no piece, which is zero */
};

WORKER Part load_part(PartRows rows, uint32_t psq, bool wanted = true) {
    const uint4 *row = (const uint4 *)rows.network->rows + (rows.first ^ psq * ROW_CHUNKS);
    Part part;
    FOR_EACH (c, PART_CHUNKS) part.chunks[c] = load_constant_if(row + c * TEAM_SIZE, wanted);
    return part;
}

WORKER void update_part(Part *accumulator, PartRows rows, Turn turn, uint32_t change) {
    KEEP_LOOP
    for (;; turn = take_turn(&change)) {
        Part placed = load_part(rows, turn.mover >> LABEL_BITS);
        Part lifted = load_part(rows, label_psq(turn.mover));
        Part removed = load_part(rows, turn.victim, turn.victim != 0);
        FOR_EACH (c, PART_CHUNKS)
            accumulator->chunks[c] =
                accumulator->chunks[c] + placed.chunks[c] - lifted.chunks[c] - removed.chunks[c];
        if (!lanes_ballot(change)) return;
    }
}

/* The piece of the highest of the lanes, which it takes out; no piece if none is left. */
WORKER uint32_t take_psq(uint32_t *lanes, uint32_t psq) {
    int lane = highest_bit32(*lanes | 1);
    uint32_t taken = lanes_read(*lanes ? psq : 0, lane);
    *lanes &= ~(1U << lane);
    return taken;
}

WORKER Part refresh_part(PartRows rows, uint32_t psq) {
    Part accumulator = {};
    uint32_t lanes = lanes_ballot(psq != 0);
    KEEP_LOOP
    do {
        Part added[REFRESH_ROWS];
        FOR_EACH (r, REFRESH_ROWS) added[r] = load_part(rows, take_psq(&lanes, psq));
        FOR_EACH (r, REFRESH_ROWS)
            FOR_EACH (c, PART_CHUNKS)
                accumulator.chunks[c] = accumulator.chunks[c] + added[r].chunks[c];
    } while (lanes);
    return accumulator;
}

/* The products of two pairs, each with PRODUCT_ROUNDING, in the halves of a word. */
WORKER uint32_t two_products(uint32_t first, uint32_t second, uint32_t offset) {
    constexpr uint32_t LIMITS = ACTIVATION_ONE * 0x10001, LOW_HALVES = 0x5410;
    return pick_bytes(halves_product(halves_add_clamp(first, offset, LIMITS), PRODUCT_ROUNDING),
                      halves_product(halves_add_clamp(second, offset, LIMITS), PRODUCT_ROUNDING),
                      LOW_HALVES);
}

/* Adds a chunk's weighted products to `total`, and returns its four inputs. A product's high byte
 * is twice the input but for its last bit, so the shift is left until the sums are complete. */
WORKER uint32_t activate(uint4 chunk, uint32_t weights, uint32_t offset, uint32_t *total) {
    static_assert(PRODUCT_SHIFT == 9, "a byte and a bit");
    constexpr uint32_t HIGH_BYTES = 0x7531, EVEN_BYTES = 0xfefefefe;
    uint32_t low = two_products(chunk.x, chunk.y, offset);
    uint32_t high = two_products(chunk.z, chunk.w, offset);
    *total = halves_dot<true>(high, weights, halves_dot<false>(low, weights, *total));
    return pick_bytes(low, high, HIGH_BYTES) & EVEN_BYTES;
}

/* Fills the target slot and the inputs, and returns this lane's weighted products. */
WORKER uint32_t run_first_layer(LaneAccumulators *own, const WarpNetwork *network,
                                const WarpLayers *layers, const Update *update, int side) {
    uint32_t total = 0, offset = load_constant(&network->undo_offset), lane = team_lane();
    KEEP_LOOP
    for (uint32_t part = 0; part < 2 * VIEW_PARTS; part++) {
        uint32_t colour = part / VIEW_PARTS ^ side, chunk = part % VIEW_PARTS * PART_CHUNKS;
        uint32_t view = lanes_read(update->label, (int)colour * HALF_WARP) >> LABEL_BITS;
        PartRows rows = {network, view * ROW_CHUNKS + chunk * TEAM_SIZE + lane};
        chunk += colour * LANE_CHUNKS;
        uint2 weights = load_constant((const uint2 *)layers->output + (part * TEAM_SIZE + lane));
        Part accumulator;
        if (update->changed_views >> colour * HALF_WARP & 1) {
            accumulator = refresh_part(rows, label_psq(update->label));
        } else {
            FOR_EACH (c, PART_CHUNKS)
                accumulator.chunks[c] = own->values[update->source][chunk + c];
            update_part(&accumulator, rows, update->first, update->change);
        }
        FOR_EACH (c, PART_CHUNKS) own->values[update->target][chunk + c] = accumulator.chunks[c];
        own->inputs[part] = uint2{activate(accumulator.chunks[0], weights.x, offset, &total),
                                  activate(accumulator.chunks[1], weights.y, offset, &total)};
    }
    return total;
}

WORKER uint32_t chunks_dot(uint4 inputs, uint4 weights, uint32_t sum) {
    sum = bytes_dot(inputs.y, weights.y, bytes_dot(inputs.x, weights.x, sum));
    return bytes_dot(inputs.w, weights.w, bytes_dot(inputs.z, weights.z, sum));
}

/* `weights` is this lane's first chunk, and the second follows the whole warp's first. */
WORKER uint32_t two_chunks_dot(const uint4 inputs[2], const uint4 *weights, uint32_t sum) {
    sum = chunks_dot(inputs[0], load_constant(weights), sum);
    return chunks_dot(inputs[1], load_constant(weights + TEAM_SIZE), sum);
}

/* Both halves of the warp get all the sums, one to a lane. At each step a lane weighs its inputs
 * for another lane's output, so that one exchange delivers 32 shares.
 *
 * On an H200 the kernel was a tenth slower with this layer on the tensor cores, with a whole view
 * in registers, or with the rows kept out of the L1 cache. */
WORKER int32_t dense1_sum(const WarpLayers *layers, const uint2 *own_inputs) {
    uint4 inputs[2];
    FOR_EACH (view, 2) {
        uint2 first = own_inputs[view * VIEW_PARTS], second = own_inputs[view * VIEW_PARTS + 1];
        inputs[view] = uint4{first.x, first.y, second.x, second.y};
    }
    const uint4 *weights = (const uint4 *)layers->dense1 + (uint32_t)team_lane();
    uint32_t doubled = 0;
    KEEP_LOOP
    for (int step = 0; step < DENSE1_OUTPUTS; step += DENSE1_STEPS) {
        uint32_t shares[DENSE1_STEPS];
        FOR_EACH (i, DENSE1_STEPS)
            shares[i] = two_chunks_dot(inputs, weights + 2 * TEAM_SIZE * i, 0);
        FOR_EACH (i, DENSE1_STEPS) doubled += lanes_read(shares[i], team_lane() ^ step ^ i);
        weights += 2 * TEAM_SIZE * DENSE1_STEPS;
    }
    return scaled_down((int32_t)(doubled + lanes_read(doubled, team_lane() ^ HALF_WARP)), 2);
}

/* The score, given what `run_first_layer` has left. */
WORKER int run_dense_layers(const WarpLayers *layers, const uint2 *inputs, uint32_t products,
                            Activations *shared) {
    int32_t sum = dense1_sum(layers, inputs);
    uint4 words = load_constant((const uint4 *)layers->scalars + (uint32_t)team_lane());
    LaneScalars own = {(int32_t)words.x, (int32_t)words.y, (int32_t)words.z, (int32_t)words.w};
    ((uint8_t *)shared)[team_lane()] =
        (uint8_t)dense1_activation(sum + own.dense1_bias, team_lane() >= DENSE1_OUTPUTS);
    team_sync();
    const uint4 *weights = (const uint4 *)layers->dense2 + (uint32_t)team_lane();
    sum = (int32_t)two_chunks_dot(shared->chunks, weights, own.dense2_bias);
    uint32_t total = products - own.rounding_share + dense2_share(sum, own.dense_output);
    return network_score((int32_t)lanes_add(total), load_constant(&layers->output_bias));
}
