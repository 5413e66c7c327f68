#include "engine/eval/teacher.h"

#include "engine/support/memory.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FORMAT_VERSION = 0x7af32f20, MAX_SQUARE_VALUE = 1 << 24 };
static const char PACKED_MAGIC[] = "COMPRESSED_LEB128";
static const char WRONG_SHAPE[] = "it is cut short, or is not the large network of Stockfish 17.1";

static bool skip_word(FILE *file) {
    return fseek(file, sizeof(uint32_t), SEEK_CUR) == 0;
}

static bool read_header(FILE *file, Error *error) {
    struct {
        uint32_t version, hash, description_size;
    } header;
    bool whole = fread(&header, sizeof header, 1, file) == 1;
    if (ferror(file)) return fail(error, "%s", strerror(errno));
    if (!whole || header.version != FORMAT_VERSION)
        return fail(error, "it is not a network of Stockfish 17.1");
    return fseek(file, header.description_size, SEEK_CUR) == 0 || fail(error, WRONG_SHAPE);
}

/* Signed LEB128: seven bits a byte, low ones first, with the top bit set on all but the last. */
static bool read_number(FILE *file, int limit, int32_t *number) {
    int64_t value = 0;
    for (int shift = 0, byte; shift < 32 && (byte = getc_unlocked(file)) != EOF; shift += 7) {
        value |= (int64_t)(byte & 0x7f) << shift;
        if (byte & 0x80) continue;
        value -= (int64_t)(byte & 0x40) << (shift + 1);
        *number = (int32_t)value;
        return llabs(value) <= limit;
    }
    return false;
}

/* The magic is followed by the block's size, which the next magic or the file's end confirms. */
static bool begin_block(FILE *file) {
    char magic[sizeof PACKED_MAGIC - 1];
    return fread(magic, sizeof magic, 1, file) == 1 &&
           memcmp(magic, PACKED_MAGIC, sizeof magic) == 0 && skip_word(file);
}

static bool read_row(FILE *file, int16_t row[TEACHER_WIDTH]) {
    for (int32_t i = 0, number; i < TEACHER_WIDTH; i++) {
        if (!read_number(file, INT16_MAX, &number)) return false;
        row[i] = (int16_t)number;
    }
    return true;
}

static bool read_first_layer(FILE *file, Teacher *teacher) {
    bool read = skip_word(file) && begin_block(file) && read_row(file, teacher->biases) &&
                begin_block(file);
    for (int input = 0; read && input < TEACHER_INPUTS; input++)
        read = read_row(file, teacher->rows[input]);
    read = read && begin_block(file);
    for (int input = 0; input < TEACHER_INPUTS; input++)
        for (int bucket = 0; read && bucket < TEACHER_BUCKETS; bucket++)
            read = read_number(file, MAX_SQUARE_VALUE, &teacher->square_values[input][bucket]);
    return read;
}

static bool read_teacher(FILE *file, Teacher *teacher, Error *error) {
    enum { LAYERS_SIZE = offsetof(TeacherLayers, output) + TEACHER_HIDDEN };
    if (!read_header(file, error)) return false;
    bool read = read_first_layer(file, teacher);
    for (int bucket = 0; read && bucket < TEACHER_BUCKETS; bucket++)
        read = skip_word(file) && fread(&teacher->layers[bucket], LAYERS_SIZE, 1, file) == 1;
    return (read && fgetc(file) == EOF) || fail(error, WRONG_SHAPE);
}

static bool read_path(const char *path, Teacher *teacher, Error *error) {
    FILE *file = fopen(path, "rb");
    if (!file) return fail(error, "%s", strerror(errno));
    bool read = read_teacher(file, teacher, error);
    fclose(file);
    return read;
}

Teacher *teacher_load(const char *path, Error *error) {
    Error cause = {"there is no memory for it"};
    Teacher *teacher = allocate_zeroed(sizeof *teacher);
    if (teacher && read_path(path, teacher, &cause)) return teacher;
    fail(error, "cannot load the teacher %s: %s", path, cause.text);
    free(teacher);
    return NULL;
}

static void view_products(const Teacher *teacher, const Record *record, int colour,
                          int16_t products[TEACHER_PAIRS]) {
    int16_t accumulator[TEACHER_WIDTH];
    memcpy(accumulator, teacher->biases, sizeof accumulator);
    int king = record_king(record, colour);
    for (Bitboard rest = record->occupied; rest;) {
        int square = pop_lowest_bit(&rest);
        const int16_t *row =
            teacher->rows[teacher_input(colour, king, record_piece(record, square), square)];
        for (int i = 0; i < TEACHER_WIDTH; i++) accumulator[i] = (int16_t)(accumulator[i] + row[i]);
    }
    for (int i = 0; i < TEACHER_PAIRS; i++)
        products[i] = (int16_t)teacher_product(accumulator[i], accumulator[TEACHER_PAIRS + i]);
}

int teacher_evaluate(const Teacher *teacher, const Record *record) {
    int16_t products[TEACHER_WIDTH];
    view_products(teacher, record, record_side(record), products);
    view_products(teacher, record, !record_side(record), products + TEACHER_PAIRS);
    const TeacherLayers *layers = &teacher->layers[teacher_bucket(record)];
    int32_t sums[TEACHER_FIRST_OUTPUTS] = {0};
    for (int out = 0; out < TEACHER_FIRST_OUTPUTS; out++)
        for (int i = 0; i < TEACHER_WIDTH; i++) sums[out] += products[i] * layers->first[out][i];
    return teacher_score(teacher, record, sums);
}
