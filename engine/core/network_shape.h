/* The network's size and integer arithmetic, which every device follows to the last bit. */
#pragma once

#include "engine/core/move.h"
#include "engine/core/score.h"

enum {
    NETWORK_WIDTH = 512,
    OUTPUT_BUCKETS = 8,
    ACTIVATION_ONE = 255, /* 1.0 in the first layer, and where its activation clips */
    OUTPUT_ONE = 64,      /* 1.0 in the output weights */
    CENTIPAWNS_PER_UNIT = 400,
    /* A bias and 32 rows stay within 15 bits, so a warp can add two sums in one word. */
    MAX_ROW_WEIGHT = 496,
    MAX_OUTPUT_WEIGHT = 127,
    MAX_OUTPUT_BIAS = 1 << 20,
};

/* A side sees its own men as White's, from its own end of the board. In a mirrored network it also
 * sees its king on files a to d. A man's row is its code XOR this. */
SHARED int network_view(int colour, int king, bool mirrored) {
    int swapped = colour * make_man(make_piece(BLACK, NO_TYPE), square_at(FILE_A, 7));
    return swapped | (mirrored && file_of(king) >= FILE_E ? 7 : 0);
}

/* Does the move take a king across the middle of the board, so that its side's rows all change? */
SHARED bool turns_view(MoveEffect effect) {
    return man_type(effect.lifted) == KING && (effect.lifted ^ effect.placed) & FILE_E;
}

SHARED int output_bucket(Bitboard occupied) {
    return (count_bits(occupied) - 1) >> 2;
}

/* `sum` is the wrapping total of clipped activation squared times output weight. */
SHARED int network_score(int32_t sum, int32_t output_bias) {
    static_assert(CENTIPAWNS_PER_UNIT * 204 == ACTIVATION_ONE * OUTPUT_ONE * 5,
                  "the reduced ratio");
    int score = (sum / ACTIVATION_ONE + output_bias) * 5 / 204;
    return clamp_int(score, -SCORE_MAX_EVAL, SCORE_MAX_EVAL);
}
