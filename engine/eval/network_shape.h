/* The network's size and integer arithmetic, which every device follows to the last bit. */
#pragma once

#include "engine/board/move.h"
#include "engine/eval/score.h"

enum {
    NETWORK_WIDTH = 1024,
    NETWORK_PAIRS = NETWORK_WIDTH / 2, /* of one view: neuron i times neuron NETWORK_PAIRS + i */
    KING_BUCKETS = 8,
    OUTPUT_BUCKETS = 8,
    NETWORK_ROWS = KING_BUCKETS * PSQ_CODES,
    DENSE1_INPUTS = 2 * NETWORK_PAIRS,
    DENSE1_OUTPUTS = 16,
    DENSE2_INPUTS = 2 * DENSE1_OUTPUTS,
    DENSE2_OUTPUTS = 32,
};

enum {
    ACTIVATION_ONE = 255, /* 1.0 in the first layer, and where its activation clips */
    PRODUCT_SHIFT = 9,    /* rounds a pair's product to an input of the first dense layer */
    DENSE_ONE = 127,      /* 1.0 in the inputs of a dense layer */
    OUTPUT_ONE = 64,      /* 1.0 in the dense and output weights */
    DENSE_OUTPUT_SCALE = 8,
    CENTIPAWNS_PER_UNIT = 400,
    /* A bias and 32 rows stay within 15 bits, so a warp can add two values in one word. */
    MAX_ROW_WEIGHT = 496,
    MAX_WEIGHT = 127, /* after the first layer */
    MAX_BIAS = 1 << 20,
};

/* For a king on files a to d, as its own side sees it. */
SHARED int king_bucket(int king) {
    const uint64_t first_four_ranks = 0x6655665544332100ULL; /* a digit to a square, a1 last */
    if (rank_of(king) >= 4) return KING_BUCKETS - 1;
    return (int)(first_four_ranks >> 4 * (4 * rank_of(king) + file_of(king)) & 15);
}

/* A side sees its own pieces as White's, from its own end of the board. In a mirrored network it
 * also sees its king on files a to d, and has rows for each king bucket. A piece's row is its code
 * XOR this. */
SHARED int network_view(int colour, int king, bool mirrored) {
    int view = colour * make_psq(make_piece(BLACK, NO_TYPE), square_at(FILE_A, 7));
    if (!mirrored) return view;
    if (file_of(king) >= FILE_E) view |= FILE_H;
    return view | king_bucket(king ^ psq_square(view)) * PSQ_CODES;
}

SHARED int output_bucket(Bitboard occupied) {
    return (count_bits(occupied) - 1) >> 2;
}

/* Each sum of the first dense layer gives two inputs of the second. */
SHARED int dense1_activation(int32_t sum, bool squared) {
    int clipped = clamp_int(scaled_down(sum, OUTPUT_ONE), -DENSE_ONE, DENSE_ONE);
    return squared ? scaled_down(clipped * clipped, DENSE_ONE + 1) : max_int(clipped, 0);
}

/* What one sum of the second dense layer adds to the total. */
SHARED int dense2_share(int32_t sum, int weight) {
    return DENSE_OUTPUT_SCALE * clamp_int(sum, 0, DENSE_ONE * OUTPUT_ONE) * weight;
}

/* `sum` is the wrapping total of the weighted products and the dense layers' shares. */
SHARED int network_score(int32_t sum, int32_t output_bias) {
    static_assert(CENTIPAWNS_PER_UNIT * 204 == ACTIVATION_ONE * OUTPUT_ONE * 5,
                  "the reduced ratio");
    int score = (sum / ACTIVATION_ONE + output_bias) * 5 / 204;
    return clamp_int(score, -SCORE_MAX_EVAL, SCORE_MAX_EVAL);
}
