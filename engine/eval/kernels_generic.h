/* The kernels, written once for vectors of any size. The file for each instruction set defines
 * VECTOR_BYTES, includes this one, and then defines the five primitives that are declared here. */
#pragma once

#include "engine/eval/kernels.h"

#include <string.h>

#define VECTOR __attribute__((vector_size(VECTOR_BYTES), may_alias))
typedef int8_t Bytes VECTOR;
typedef int16_t Shorts VECTOR;
typedef uint32_t Words VECTOR; /* unsigned, so that sums wrap */

#define INLINED static inline __attribute__((always_inline))

/* Holds each element between 0 and ACTIVATION_ONE. */
INLINED Shorts clip(Shorts values);

/* Adds all the products a[i] * b[i] to `sums`, each to any element. */
INLINED Words add_products(Words sums, Shorts a, Shorts b);

/* a[0] * b[0], then a[1] * b[1], of clipped elements and rounded by PRODUCT_SHIFT bits. */
INLINED Bytes rounded_products(const Shorts a[2], const Shorts b[2]);

/* A bit for each group of inputs that is not all zero. No input is negative. */
INLINED unsigned active_groups(Bytes inputs);

/* Adds to each sum the dot product of its group of inputs, none negative, and of weights. */
INLINED Words add_dots(Words sums, Bytes inputs, Bytes weights);

enum {
    VECTOR_SHORTS = VECTOR_BYTES / 2,
    VECTOR_WORDS = VECTOR_BYTES / 4,
    ROW_VECTORS = NETWORK_WIDTH / VECTOR_SHORTS,
    PAIR_VECTORS = NETWORK_PAIRS / VECTOR_SHORTS,
    DENSE1_GROUPS = DENSE1_INPUTS / INPUT_GROUP,
    DENSE1_VECTORS = DENSE1_OUTPUTS / VECTOR_WORDS,
    DENSE2_VECTORS = DENSE2_OUTPUTS / VECTOR_WORDS,
    /* Groups in one turn of the first dense layer. Each has its own sums, so that none waits. */
    GROUPS_AT_ONCE = 4,
    /* A rounding multiplication drops 15 bits, so one factor is first shifted up by this. */
    FACTOR_SHIFT = 15 - PRODUCT_SHIFT,
};

INLINED const Shorts *row_of(const Network *network, int view, int psq) {
    return (const Shorts *)network->rows[psq ^ view];
}

static void update(const Network *network, int view, const MoveEffect *effect,
                   const Accumulator *before, Accumulator *after) {
    const Shorts *from = (const Shorts *)before->values;
    const Shorts *placed = row_of(network, view, effect->placed);
    const Shorts *lifted = row_of(network, view, effect->lifted);
    const Shorts *removed = row_of(network, view, effect->removed);
    const Shorts *added = row_of(network, view, effect->added);
    Shorts *to = (Shorts *)after->values;
    if (!effect->removed) {
        for (int i = 0; i < ROW_VECTORS; i++) to[i] = from[i] + placed[i] - lifted[i];
        return;
    }
    for (int i = 0; i < ROW_VECTORS; i++) to[i] = from[i] + placed[i] - lifted[i] - removed[i];
    if (effect->added)
        for (int i = 0; i < ROW_VECTORS; i++) to[i] += added[i];
}

/* A block of the accumulator stays in registers while all the rows pass. */
static void refresh(Accumulator *accumulator, const RowList *added, const RowList *removed,
                    Accumulator *copy) {
    enum { BLOCK = VECTOR_BYTES == 64 ? 16 : 8 };
    Shorts *values = (Shorts *)accumulator->values, *copied = (Shorts *)copy->values;
    for (int start = 0; start < ROW_VECTORS; start += BLOCK) {
        Shorts block[BLOCK];
        for (int i = 0; i < BLOCK; i++) block[i] = values[start + i];
        for (int row = 0; row < removed->count; row++)
            for (int i = 0; i < BLOCK; i++)
                block[i] -= ((const Shorts *)removed->rows[row] + start)[i];
        for (int row = 0; row < added->count; row++)
            for (int i = 0; i < BLOCK; i++)
                block[i] += ((const Shorts *)added->rows[row] + start)[i];
        for (int i = 0; i < BLOCK; i++) values[start + i] = copied[start + i] = block[i];
    }
}

/* The first dense layer's inputs, and where its active groups start. */
typedef struct SparseInputs {
    Bytes values[DENSE1_INPUTS / VECTOR_BYTES + 1]; /* the last is zero, to fill up a turn */
    uint16_t offsets[DENSE1_GROUPS + sizeof(Offsets) / sizeof(uint16_t)];
} SparseInputs;

/* Fills in one view's inputs, and adds its weighted products to `total`. A clipped sum times a
 * weight fits 16 bits, where the product of two clipped values does not. */
INLINED Words activate(const Accumulator *accumulator, const int16_t *output, Bytes *inputs,
                       Words total) {
    const Shorts *values = (const Shorts *)accumulator->values, *weights = (const Shorts *)output;
    for (int i = 0; i < PAIR_VECTORS; i += 2) {
        Shorts a[2], b[2];
        for (int k = 0; k < 2; k++) {
            a[k] = clip(values[i + k]);
            b[k] = clip(values[PAIR_VECTORS + i + k]);
            total = add_products(total, a[k] * weights[i + k], b[k]);
        }
        *inputs++ = rounded_products(a, b);
    }
    return total;
}

/* Returns how many there are. The list goes on with the group of zeros. */
INLINED size_t list_active_groups(SparseInputs *inputs) {
    enum { STEP = VECTOR_WORDS < 8 ? VECTOR_WORDS : 8 };
    size_t count = 0;
    Offsets base = {0};
    for (int i = 0; i < DENSE1_INPUTS / VECTOR_BYTES; i++) {
        unsigned active = active_groups(inputs->values[i]);
        for (int bit = 0; bit < VECTOR_WORDS; bit += STEP) {
            unsigned some = VECTOR_WORDS > 8 ? active >> bit & 255 : active;
            Offsets offsets = base + group_offsets[some];
            memcpy(inputs->offsets + count, &offsets, sizeof offsets);
            count += (size_t)count_bits(some);
            base += STEP * INPUT_GROUP;
        }
    }
    inputs->values[DENSE1_INPUTS / VECTOR_BYTES] = (Bytes){0};
    memcpy(inputs->offsets + count, &base, sizeof base);
    return count;
}

/* Adds one group of inputs to all the sums of a layer. */
INLINED void add_group(Words *sums, int vectors, const int8_t *group, const void *weights) {
    uint32_t word;
    memcpy(&word, group, sizeof word);
    Bytes repeated = (Bytes)((Words){0} + word);
    for (int i = 0; i < vectors; i++)
        sums[i] = add_dots(sums[i], repeated, ((const Bytes *)weights)[i]);
}

INLINED void run_dense1(const OutputLayers *layers, SparseInputs *inputs, int8_t *activations) {
    /* The group of zeros finds the biases as its weights, which does no harm. */
    const int8_t *weights = (const int8_t *)layers + offsetof(OutputLayers, dense1);
    const int8_t *values = (const int8_t *)inputs->values;
    Words sums[GROUPS_AT_ONCE][DENSE1_VECTORS] = {0};
    size_t count = list_active_groups(inputs);
    for (size_t turn = 0; turn < count; turn += GROUPS_AT_ONCE) {
        for (int k = 0; k < GROUPS_AT_ONCE; k++) {
            size_t offset = inputs->offsets[turn + k];
            add_group(sums[k], DENSE1_VECTORS, values + offset, weights + offset * DENSE1_OUTPUTS);
        }
    }
    alignas(Words) int32_t totals[DENSE1_OUTPUTS];
    for (int i = 0; i < DENSE1_VECTORS; i++) {
        Words total = ((const Words *)layers->dense1_biases)[i];
        for (int k = 0; k < GROUPS_AT_ONCE; k++) total += sums[k][i];
        ((Words *)totals)[i] = total;
    }
    for (int i = 0; i < DENSE1_OUTPUTS; i++) {
        activations[i] = (int8_t)dense1_activation(totals[i], false);
        activations[DENSE1_OUTPUTS + i] = (int8_t)dense1_activation(totals[i], true);
    }
}

INLINED uint32_t run_dense2(const OutputLayers *layers, const int8_t *inputs) {
    alignas(Words) int32_t totals[DENSE2_OUTPUTS];
    memcpy(totals, layers->dense2_biases, sizeof totals);
#pragma GCC unroll 1 /* or GCC puts off the additions, and spills the products */
    for (int group = 0; group < DENSE2_INPUTS / INPUT_GROUP; group++)
        add_group((Words *)totals, DENSE2_VECTORS, inputs + group * INPUT_GROUP,
                  layers->dense2[group]);
    int32_t shares = 0;
    for (int i = 0; i < DENSE2_OUTPUTS; i++)
        shares += dense2_share(totals[i], layers->dense_output[i]);
    return (uint32_t)shares;
}

static int evaluate(const OutputLayers *layers, const Accumulator *ours,
                    const Accumulator *theirs) {
    SparseInputs inputs;
    int8_t activations[DENSE2_INPUTS];
    Words products = activate(ours, layers->output[0], inputs.values, (Words){0});
    products = activate(theirs, layers->output[1], inputs.values + PAIR_VECTORS / 2, products);
    run_dense1(layers, &inputs, activations);
    uint32_t total = run_dense2(layers, activations);
    for (int i = 0; i < VECTOR_WORDS; i++) total += products[i];
    return network_score((int32_t)total, layers->output_bias);
}
