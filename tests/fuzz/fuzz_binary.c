/* Networks and Syzygy tables. Whole ones are too large to mutate, so the input is a recipe. */
#include "engine/board/fen.h"
#include "engine/endgame/table_check.h"
#include "engine/eval/network.h"
#include "tests/fuzz/support.h"
#include "tests/unit/cases.h"

#include <string.h>

enum { INPUTS = 768, VERSION_AT = 8, ROW_SIZE = 2 * NETWORK_WIDTH, SIZE_SLACK = 128 };

static const char NETWORK_HEADER[20] = "ROOKNNUE\2\0\0\0\0\3\0\0\0\2\0";

static size_t weights_start(int buckets) {
    return sizeof NETWORK_HEADER + sizeof(int32_t) * (size_t)buckets;
}

static size_t network_size(int buckets) {
    return weights_start(buckets) + ROW_SIZE * (size_t)(INPUTS + 1 + 2 * buckets);
}

/* The first byte changes the file's size, the next are XORed into a sound header and biases, and
 * the rest repeat as its weights. So zeros make a sound network. */
static const char *network_file(const uint8_t *data, size_t size) {
    uint8_t *bytes = calloc(1, network_size(OUTPUT_BUCKETS) + SIZE_SLACK);
    REQUIRE(bytes);
    size_t used = 1;
    memcpy(bytes, NETWORK_HEADER, sizeof NETWORK_HEADER);
    for (size_t i = 0; i < weights_start(OUTPUT_BUCKETS) && used < size; i++)
        bytes[i] ^= data[used++];
    size_t end = network_size(bytes[VERSION_AT] == 1 ? 1 : OUTPUT_BUCKETS) + (int8_t)data[0];
    size_t period = size - used;
    for (size_t at = weights_start(OUTPUT_BUCKETS); period && at + period <= end; at += period)
        memcpy(bytes + at, data + used, period);
    const char *path = file_holding(bytes, end);
    free(bytes);
    return path;
}

static void read_network(const char *path) {
    Error error = {""};
    Network *network = network_load(path, &error);
    REQUIRE(network || error.text[0]);
    if (!network) return;
    Position position;
    fen_parse(START_FEN, false, &position, &error);
    REQUIRE(abs(network_evaluate(network, &position)) <= SCORE_MAX_EVAL);
    free(network);
}

#ifdef HAVE_SYZYGY
/* The input is the start of a table, whose size and end are made to pass. */
static void read_tables(const uint8_t *data, size_t size) {
    static const char *const NAMES[] = {"KRvK.rtbw", "KRvK.rtbz", "KPvK.rtbw", "KPvKP.rtbz"};
    enum { BLOCK = 64, CHECKSUM = 16 };
    size_t padded = (size / BLOCK + 1) * BLOCK + CHECKSUM;
    uint8_t *bytes = malloc(padded);
    REQUIRE(bytes);
    const char *path = file_holding(memcpy(memset(bytes, 1, padded), data, size), padded);
    free(bytes);
    for (int i = 0; i < CASES(NAMES); i++) {
        TableKind kind;
        Error error = {""};
        REQUIRE(table_kind_of_name(NAMES[i], &kind));
        REQUIRE(table_check(path, &kind, &error) || error.text[0]);
    }
}
#endif

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    read_network(file_holding(data, size));
    if (size) read_network(network_file(data, size));
#ifdef HAVE_SYZYGY
    read_tables(data, size);
#endif
    return 0;
}
