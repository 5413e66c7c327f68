#include "engine/eval/network.h"

#include "engine/eval/kernels.h"
#include "engine/support/embed.h"
#include "engine/support/memory.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the file is read as it lies");

EMBED_FILE(embedded_network, EMBEDDED_NETWORK);

enum { PIECE_INPUTS = 64, BUCKET_INPUTS = 2 * 6 * PIECE_INPUTS };
static const char MAGIC[] = "ROOKNNUE";

/* What a version of the file holds. Where it has one bucket, that stands for all. */
typedef struct Format {
    int king_buckets, width, output_buckets;
    bool mirrored, has_dense_layers;
} Format;

static const Format FORMATS[] = {
    {1, NETWORK_PAIRS, 1, false, false},
    {1, NETWORK_PAIRS, OUTPUT_BUCKETS, true, false},
    {KING_BUCKETS, NETWORK_WIDTH, OUTPUT_BUCKETS, true, true},
};
enum { LAST_VERSION = sizeof FORMATS / sizeof *FORMATS };

typedef struct FileHeader {
    char magic[8];
    uint32_t version, inputs, width;
} FileHeader;

/* A file, or without one the rest of the embedded network, which stdio would copy twice. */
typedef struct Reader {
    FILE *file;
    const char *next;
    Format format;
    Error *error;
    uint32_t checksum; /* of what was read from the file */
} Reader;

static bool read_bytes(Reader *reader, void *bytes, size_t size) {
    if (reader->file) {
        if (fread(bytes, size, 1, reader->file) != 1) return false;
        reader->checksum = (uint32_t)crc32_z(reader->checksum, bytes, size);
        return true;
    }
    if (size > (uintptr_t)embedded_network_end - (uintptr_t)reader->next) return false;
    memcpy(bytes, reader->next, size);
    reader->next += size;
    return true;
}

static bool read_field(Reader *reader, void *field, size_t size) {
    return read_bytes(reader, field, size) || fail(reader->error, "the file is cut short");
}

static bool read_header(Reader *reader) {
    Error *error = reader->error;
    FileHeader header;
    bool whole = read_bytes(reader, &header, sizeof header);
    if (reader->file && ferror(reader->file)) return fail(error, "%s", strerror(errno));
    if (!whole || memcmp(header.magic, MAGIC, sizeof header.magic) != 0)
        return fail(error, "it is not a Rookery network");
    if (header.version < 1 || header.version > LAST_VERSION)
        return fail(error, "it has format version %u, and this program reads versions 1 to %d",
                    header.version, LAST_VERSION);
    reader->format = FORMATS[header.version - 1];
    uint32_t inputs = reader->format.king_buckets * BUCKET_INPUTS, width = reader->format.width;
    return (header.inputs == inputs && header.width == width) ||
           fail(error, "its shape is %u x %u, not %u x %u", header.inputs, header.width, inputs,
                width);
}

static bool is_within(Reader *reader, int largest, int limit) {
    return largest <= limit ||
           fail(reader->error, "it has a weight of %d, beyond %d", largest, limit);
}

static bool read_biases(Reader *reader, int32_t *biases, int count, const char *layer) {
    if (!read_field(reader, biases, count * sizeof *biases)) return false;
    for (int i = 0; i < count; i++)
        if (llabs(biases[i]) > MAX_BIAS)
            return fail(reader->error, "its %s bias is beyond %d", layer, MAX_BIAS);
    return true;
}

static bool read_weights(Reader *reader, int16_t *weights, int count, int limit) {
    return read_field(reader, weights, count * sizeof *weights) &&
           is_within(reader, largest_magnitude(weights, count), limit);
}

static bool read_byte_weights(Reader *reader, int8_t *weights, int count) {
    if (!read_field(reader, weights, count)) return false;
    return is_within(reader, memchr(weights, INT8_MIN, count) ? -INT8_MIN : 0, MAX_WEIGHT);
}

/* A narrow row goes into both halves, so that each pair's product is its neuron's square. */
static bool read_row(Reader *reader, int16_t *row) {
    int width = reader->format.width;
    if (!read_weights(reader, row, width, MAX_ROW_WEIGHT)) return false;
    memcpy(row + width, row, (NETWORK_WIDTH - width) * sizeof *row);
    return true;
}

static bool read_first_layer(Reader *reader, Network *network) {
    for (int bucket = 0; bucket < KING_BUCKETS; bucket++) {
        for (int input = 0; input < BUCKET_INPUTS; input++) {
            int piece = make_piece(input / (BUCKET_INPUTS / 2), PAWN + input / PIECE_INPUTS % 6);
            int psq = make_psq(piece, input % PIECE_INPUTS);
            int16_t *row = network->rows[bucket * PSQ_CODES + psq];
            if (bucket >= reader->format.king_buckets)
                memcpy(row, network->rows[psq], sizeof network->rows[psq]);
            else if (!read_row(reader, row))
                return false;
        }
    }
    return read_row(reader, network->biases);
}

/* The file has each output's weights together. */
static bool read_dense(Reader *reader, void *groups, int inputs, int outputs) {
    int8_t weights[DENSE1_INPUTS], (*grouped)[INPUT_GROUP] = groups;
    for (int output = 0; output < outputs; output++) {
        if (!read_byte_weights(reader, weights, inputs)) return false;
        for (int group = 0; group < inputs / INPUT_GROUP; group++)
            memcpy(grouped[group * outputs + output], weights + group * INPUT_GROUP, INPUT_GROUP);
    }
    return true;
}

static bool read_dense_layers(Reader *reader, OutputLayers *layers) {
    bool ok = true;
    for (int b = 0; ok && b < OUTPUT_BUCKETS; b++)
        ok = read_dense(reader, layers[b].dense1, DENSE1_INPUTS, DENSE1_OUTPUTS);
    for (int b = 0; ok && b < OUTPUT_BUCKETS; b++)
        ok = read_biases(reader, layers[b].dense1_biases, DENSE1_OUTPUTS, "dense");
    for (int b = 0; ok && b < OUTPUT_BUCKETS; b++)
        ok = read_dense(reader, layers[b].dense2, DENSE2_INPUTS, DENSE2_OUTPUTS);
    for (int b = 0; ok && b < OUTPUT_BUCKETS; b++)
        ok = read_biases(reader, layers[b].dense2_biases, DENSE2_OUTPUTS, "dense");
    for (int b = 0; ok && b < OUTPUT_BUCKETS; b++)
        ok = read_byte_weights(reader, layers[b].dense_output, DENSE2_OUTPUTS);
    return ok;
}

static bool read_layers(Reader *reader, Network *network) {
    OutputLayers *layers = network->layers;
    int stored = reader->format.output_buckets;
    network->mirrored = reader->format.mirrored;
    for (int b = 0; b < stored; b++)
        if (!read_biases(reader, &layers[b].output_bias, 1, "output")) return false;
    if (!read_first_layer(reader, network)) return false;
    for (int row = 0; row < 2 * stored; row++)
        if (!read_weights(reader, layers[row / 2].output[row % 2], NETWORK_PAIRS, MAX_WEIGHT))
            return false;
    for (int b = stored; b < OUTPUT_BUCKETS; b++) layers[b] = layers[0];
    if (reader->format.has_dense_layers && !read_dense_layers(reader, layers)) return false;
    char more = 0;
    return !read_bytes(reader, &more, 1) ||
           fail(reader->error, "the file goes on after the network");
}

static Network *read_network(Reader *reader) {
    if (!read_header(reader)) return NULL;
    Network *network = network_create();
    if (network ? read_layers(reader, network) : fail(reader->error, "there is no memory for it"))
        return network;
    free(network);
    return NULL;
}

Network *network_create(void) {
    static atomic_uint_fast64_t created;
    Network *network = allocate_zeroed(sizeof *network);
    if (!network) return NULL;
    network->serial = ++created;
    network->mirrored = true;
    return network;
}

Network *network_load(const char *path, Error *error) {
    Error cause = {""};
    Reader reader = {
        .file = path ? fopen(path, "rb") : NULL, .next = embedded_network, .error = &cause};
    bool opened = !path || reader.file || fail(&cause, "%s", strerror(errno));
    Network *network = opened ? read_network(&reader) : NULL;
    if (reader.file) fclose(reader.file);
    if (!network) {
        fail(error, "cannot load the network %s: %s", path ? path : "in the program", cause.text);
        return NULL;
    }
    network->is_embedded = !path;
    network->file_checksum = reader.checksum;
    return network;
}

/* The embedded one's is worked out only on demand, which keeps it out of every start. */
uint32_t network_checksum(const Network *network) {
    if (!network->is_embedded) return network->file_checksum;
    size_t size = (uintptr_t)embedded_network_end - (uintptr_t)embedded_network;
    return (uint32_t)crc32_z(0, (const Bytef *)embedded_network, size);
}
