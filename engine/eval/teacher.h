/* The network that labels training positions: Stockfish 17.1's large one, which is in the public
 * domain. Its file is not part of Rookery. */
#pragma once

#include "engine/board/record.h"
#include "engine/support/error.h"

C_LINKAGE_BEGIN

enum {
    TEACHER_PLANES = 11, /* both kings share one */
    TEACHER_INPUTS = 32 * TEACHER_PLANES * 64,
    TEACHER_WIDTH = 3072,
    TEACHER_PAIRS = TEACHER_WIDTH / 2,
    TEACHER_BUCKETS = 8,
    TEACHER_FIRST_OUTPUTS = 16, /* the last goes straight to the score */
    TEACHER_HIDDEN = 32,
    TEACHER_ONE = 127,
};

/* The dense layers of one bucket, as they lie in the file. */
typedef struct TeacherLayers {
    alignas(16) int32_t first_biases[TEACHER_FIRST_OUTPUTS];
    int8_t first[TEACHER_FIRST_OUTPUTS][TEACHER_WIDTH];
    int32_t second_biases[TEACHER_HIDDEN];
    int8_t second[TEACHER_HIDDEN][TEACHER_HIDDEN];
    int32_t output_bias;
    int8_t output[TEACHER_HIDDEN];
} TeacherLayers;

typedef struct Teacher {
    alignas(128) int16_t biases[TEACHER_WIDTH];
    int16_t rows[TEACHER_INPUTS][TEACHER_WIDTH];
    int32_t square_values[TEACHER_INPUTS][TEACHER_BUCKETS];
    TeacherLayers layers[TEACHER_BUCKETS];
} Teacher;

/* Release it with `free`. */
Teacher *teacher_load(const char *path, Error *error);

/* For the side to move, in the teacher's own unit. */
int teacher_evaluate(const Teacher *teacher, const Record *record);

/* `colour` sees the board from its own end, with its king, now on `king`, on files e to h. */
SHARED int teacher_input(int colour, int king, int piece, int square) {
    int turn = (colour == BLACK ? 56 : 0) | (file_of(king) < FILE_E ? 7 : 0);
    int king_bucket = (7 - rank_of(king ^ turn)) * 4 + FILE_H - file_of(king ^ turn);
    int plane = 2 * (piece_type(piece) - PAWN);
    if (piece_type(piece) != KING) plane += piece_colour(piece) != colour;
    return (king_bucket * TEACHER_PLANES + plane) * 64 + (square ^ turn);
}

SHARED int teacher_bucket(const Record *record) {
    return (count_bits(record->occupied) - 1) / 4;
}

SHARED int teacher_product(int a, int b) {
    return clamp_int(a, 0, TEACHER_ONE) * clamp_int(b, 0, TEACHER_ONE) >> 7;
}

SHARED int teacher_square_values(const Teacher *teacher, const Record *record, int colour) {
    int king = record_king(record, colour), total = 0, index = 0;
    for (Bitboard rest = record->occupied; rest; index++) {
        int input =
            teacher_input(colour, king, record_nth_piece(record, index), pop_lowest_bit(&rest));
        total += teacher->square_values[input][teacher_bucket(record)];
    }
    return total;
}

/* `sums` are the first dense layer's, without its biases. */
SHARED int64_t teacher_dense_layers(const TeacherLayers *layers, const int32_t *sums) {
    enum { LAST = TEACHER_FIRST_OUTPUTS - 1, WEIGHT_SHIFT = 6, SCORE_ONE = 600 * 16 };
    int hidden[2 * LAST];
    for (int i = 0; i < LAST; i++) {
        int64_t sum = (int64_t)sums[i] + layers->first_biases[i], square = sum * sum >> 19;
        hidden[i] = square < TEACHER_ONE ? (int)square : (int)TEACHER_ONE;
        hidden[LAST + i] = clamp_int((int)(sum >> WEIGHT_SHIFT), 0, TEACHER_ONE);
    }
    int64_t total = layers->output_bias;
    KEEP_LOOP
    for (int out = 0; out < TEACHER_HIDDEN; out++) {
        int64_t sum = layers->second_biases[out];
        for (int i = 0; i < 2 * LAST; i++) sum += (int64_t)hidden[i] * layers->second[out][i];
        total +=
            (int64_t)clamp_int((int)(sum >> WEIGHT_SHIFT), 0, TEACHER_ONE) * layers->output[out];
    }
    int64_t direct = (int64_t)sums[LAST] + layers->first_biases[LAST];
    return total + direct * SCORE_ONE / (TEACHER_ONE << WEIGHT_SHIFT);
}

/* All that follows the first dense layer's sums. The score fits a record. */
SHARED int teacher_score(const Teacher *teacher, const Record *record, const int32_t *sums) {
    enum { OUTPUT_UNIT = 16 };
    int side = record_side(record);
    int material = teacher_square_values(teacher, record, side) -
                   teacher_square_values(teacher, record, !side);
    int64_t positional = teacher_dense_layers(&teacher->layers[teacher_bucket(record)], sums);
    return clamp_int(material / 2 / OUTPUT_UNIT + (int)(positional / OUTPUT_UNIT), -INT16_MAX,
                     INT16_MAX);
}

C_LINKAGE_END
