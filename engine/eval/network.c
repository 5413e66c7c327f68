#include "engine/eval/network.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the file is read as it lies");

__asm__(".pushsection .rodata\n"
        ".globl embedded_network, embedded_network_end\n"
        ".hidden embedded_network, embedded_network_end\n"
        "embedded_network: .incbin \"" EMBEDDED_NETWORK "\"\n"
        "embedded_network_end:\n"
        ".popsection");
extern const char embedded_network[], embedded_network_end[];

/* The plain version is not mirrored, and has one output for all buckets. */
enum { PLAIN_VERSION = 1, FILE_VERSION = 2, FILE_INPUTS = 2 * 6 * 64 };
static const char MAGIC[] = "ROOKNNUE";

typedef struct FileHeader {
    char magic[8];
    uint32_t version, inputs, width;
} FileHeader;

static bool read_header(FILE *file, Network *network, Error *error) {
    FileHeader header;
    bool whole = fread(&header, sizeof header, 1, file) == 1;
    if (ferror(file)) return fail(error, "%s", strerror(errno));
    if (!whole || memcmp(header.magic, MAGIC, sizeof header.magic) != 0)
        return fail(error, "it is not a Rookery network");
    if (header.version < PLAIN_VERSION || header.version > FILE_VERSION)
        return fail(error, "it has format version %u, and this program reads versions %d to %d",
                    header.version, PLAIN_VERSION, FILE_VERSION);
    if (header.inputs != FILE_INPUTS || header.width != NETWORK_WIDTH)
        return fail(error, "its shape is %u x %u, not %d x %d", header.inputs, header.width,
                    FILE_INPUTS, NETWORK_WIDTH);
    network->mirrored = header.version != PLAIN_VERSION;
    return true;
}

static bool read_output_bias(FILE *file, int32_t *bias, Error *error) {
    if (fread(bias, sizeof *bias, 1, file) != 1) return fail(error, "the file is cut short");
    return llabs(*bias) <= MAX_OUTPUT_BIAS ||
           fail(error, "its output bias is beyond %d", MAX_OUTPUT_BIAS);
}

static bool read_row(FILE *file, int16_t *row, int limit, Error *error) {
    if (fread(row, sizeof *row, NETWORK_WIDTH, file) != NETWORK_WIDTH)
        return fail(error, "the file is cut short");
    int largest = 0;
    for (int i = 0; i < NETWORK_WIDTH; i++) largest = max_int(largest, abs_int(row[i]));
    return largest <= limit || fail(error, "it has a weight of %d, beyond %d", largest, limit);
}

static bool read_first_layer(FILE *file, Network *network, Error *error) {
    for (int input = 0; input < FILE_INPUTS; input++) {
        int piece = make_piece(input / (FILE_INPUTS / 2), PAWN + input / 64 % 6);
        if (!read_row(file, network->rows[make_man(piece, input % 64)], MAX_ROW_WEIGHT, error))
            return false;
    }
    return read_row(file, network->biases, MAX_ROW_WEIGHT, error);
}

static bool read_network(FILE *file, Network *network, Error *error) {
    if (!read_header(file, network, error)) return false;
    int stored = network->mirrored ? OUTPUT_BUCKETS : 1;
    for (int bucket = 0; bucket < stored; bucket++)
        if (!read_output_bias(file, &network->output_biases[bucket], error)) return false;
    if (!read_first_layer(file, network, error)) return false;
    for (int row = 0; row < 2 * stored; row++)
        if (!read_row(file, network->output[row / 2][row % 2], MAX_OUTPUT_WEIGHT, error))
            return false;
    for (int bucket = stored; bucket < OUTPUT_BUCKETS; bucket++) {
        memcpy(network->output[bucket], network->output[0], sizeof network->output[0]);
        network->output_biases[bucket] = network->output_biases[0];
    }
    return fgetc(file) == EOF || fail(error, "the file goes on after the network");
}

static bool read_path(const char *path, Network *network, Error *error) {
    size_t embedded_size = (uintptr_t)embedded_network_end - (uintptr_t)embedded_network;
    FILE *file = path ? fopen(path, "rb") : fmemopen((void *)embedded_network, embedded_size, "rb");
    if (!file) return fail(error, "%s", strerror(errno));
    bool read = read_network(file, network, error);
    fclose(file);
    return read;
}

Network *network_load(const char *path, Error *error) {
    Error cause = {"there is no memory for it"};
    Network *network = aligned_alloc(alignof(Network), sizeof *network);
    if (network && read_path(path, memset(network, 0, sizeof *network), &cause)) return network;
    fail(error, "cannot load the network %s: %s", path ? path : "in the program", cause.text);
    free(network);
    return NULL;
}
