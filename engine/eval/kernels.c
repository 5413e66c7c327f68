#include "engine/eval/kernels.h"

#include <string.h>

/* The loops are plain so that the compiler vectorises them for each target that inlines them. */
#define INLINED static inline __attribute__((always_inline))

INLINED int view_of(const Network *network, const Position *position, int colour) {
    return network_view(colour, position_king(position, colour), network->mirrored);
}

/* A block of sums stays in registers while all the men are added to it. */
INLINED void refresh_half(int16_t *restrict sums, const Network *network, const Position *position,
                          int colour) {
    enum { BLOCK = 128 };
    int view = view_of(network, position, colour);
    for (int start = 0; start < NETWORK_WIDTH; start += BLOCK) {
        int16_t block[BLOCK];
        memcpy(block, network->biases + start, sizeof block);
        for (Bitboard men = position_occupied(position); men;) {
            int square = pop_lowest_bit(&men);
            const int16_t *row = network->rows[make_man(position->board[square], square) ^ view];
            for (int i = 0; i < BLOCK; i++) block[i] = (int16_t)(block[i] + row[start + i]);
        }
        memcpy(sums + start, block, sizeof block);
    }
}

INLINED void update_half(int16_t *restrict after, const int16_t *restrict before,
                         const Network *network, MoveEffect effect, const Position *position,
                         int colour) {
    if (turns_view(effect) && man_colour(effect.lifted) == colour) {
        refresh_half(after, network, position, colour);
        return;
    }
    int view = view_of(network, position, colour);
    const int16_t *placed = network->rows[effect.placed ^ view];
    const int16_t *lifted = network->rows[effect.lifted ^ view];
    const int16_t *removed = network->rows[effect.removed ^ view];
    const int16_t *added = network->rows[effect.added ^ view];
    if (!effect.removed) {
        for (int i = 0; i < NETWORK_WIDTH; i++)
            after[i] = (int16_t)(before[i] + placed[i] - lifted[i]);
        return;
    }
    for (int i = 0; i < NETWORK_WIDTH; i++)
        after[i] = (int16_t)(before[i] + placed[i] - lifted[i] - removed[i]);
    if (effect.added)
        for (int i = 0; i < NETWORK_WIDTH; i++) after[i] = (int16_t)(after[i] + added[i]);
}

/* Activation times weight fits 16 bits, which makes the rest one multiply-and-add instruction. */
INLINED uint32_t output_half(const int16_t *sums, const int16_t *weights) {
    uint32_t total = 0;
    for (int i = 0; i < NETWORK_WIDTH; i++) {
        int16_t active = (int16_t)(sums[i] < 0 ? 0 : sums[i]);
        active = (int16_t)(active > ACTIVATION_ONE ? ACTIVATION_ONE : active);
        total += (uint32_t)((int16_t)(active * weights[i]) * active);
    }
    return total;
}

INLINED int evaluate(const Network *network, const Accumulator *accumulator,
                     const Position *position) {
    int bucket = output_bucket(position_occupied(position)), side = position->side;
    uint32_t total = output_half(accumulator->sums[side], network->output[bucket][0]) +
                     output_half(accumulator->sums[!side], network->output[bucket][1]);
    return network_score((int32_t)total, network->output_biases[bucket]);
}

// NOLINTBEGIN(bugprone-macro-parentheses): attributes take none
#define DEFINE_KERNELS(level, title, attributes)                                                   \
    static attributes void update_##level(const Network *network, const Accumulator *before,       \
                                          MoveEffect effect, const Position *position,             \
                                          Accumulator *after) {                                    \
        for (int colour = WHITE; colour <= BLACK; colour++)                                        \
            update_half(after->sums[colour], before->sums[colour], network, effect, position,      \
                        colour);                                                                   \
    }                                                                                              \
    static attributes int evaluate_##level(const Network *network, const Accumulator *accumulator, \
                                           const Position *position) {                             \
        return evaluate(network, accumulator, position);                                           \
    }                                                                                              \
    static const NetworkKernels level##_kernels = {title, update_##level, evaluate_##level};
// NOLINTEND(bugprone-macro-parentheses)

DEFINE_KERNELS(portable, "portable", )
#ifdef __x86_64__
DEFINE_KERNELS(avx2, "AVX2", __attribute__((target("avx2"))))
DEFINE_KERNELS(avx512, "AVX-512", __attribute__((target("avx512bw"))))
#endif

const NetworkKernels *network_kernels(int rank) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512bw") && rank-- == 0) return &avx512_kernels;
    if (__builtin_cpu_supports("avx2") && rank-- == 0) return &avx2_kernels;
#endif
    return rank == 0 ? &portable_kernels : NULL;
}

const char *vector_level_name(void) {
    return network_kernels(0)->name;
}

void accumulator_refresh(const Network *network, const Position *position,
                         Accumulator *accumulator) {
    for (int colour = WHITE; colour <= BLACK; colour++)
        refresh_half(accumulator->sums[colour], network, position, colour);
}

int network_evaluate(const Network *network, const Position *position) {
    Accumulator accumulator;
    accumulator_refresh(network, position, &accumulator);
    return network_kernels(0)->evaluate(network, &accumulator, position);
}
