/* Networks and Syzygy tables. Whole ones are too large to mutate, so the input is a recipe. */
#include "engine/board/fen.h"
#include "engine/endgame/table.h"
#include "engine/eval/network.h"
#include "tests/fuzz/support.h"
#include "tests/unit/cases.h"

#include <string.h>

enum { SIZE_SLACK = 128 };

typedef struct Version {
    char header[20];
    size_t size;
} Version;

static const Version VERSIONS[] = {
    {"ROOKNNUE\1\0\0\0\0\3\0\0\0\2\0", 789528},
    {"ROOKNNUE\2\0\0\0\0\3\0\0\0\2\0", 803892},
    {"ROOKNNUE\3\0\0\0\0\30\0\0\0\4\0", 12742452},
};

/* The first byte picks a version and the second changes the file's size. The next are XORed into a
 * sound header and biases, and the rest repeat as its weights. So zeros make a sound network. */
static const char *network_file(const uint8_t *data, size_t size) {
    const Version *version = &VERSIONS[data[0] % CASES(VERSIONS)];
    size_t start = sizeof version->header + OUTPUT_BUCKETS * sizeof(int32_t);
    size_t end = version->size + (int8_t)data[1], used = 2;
    uint8_t *bytes = calloc(1, version->size + SIZE_SLACK);
    REQUIRE(bytes);
    memcpy(bytes, version->header, sizeof version->header);
    for (size_t i = 0; i < start && used < size; i++) bytes[i] ^= data[used++];
    size_t filled = size - used < end - start ? size - used : end - start;
    memcpy(bytes + start, data + used, filled);
    for (; filled && start + filled < end; filled *= 2) {
        size_t rest = end - start - filled;
        memcpy(bytes + start + filled, bytes + start, rest < filled ? rest : filled);
    }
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
static void look_up(const char *path, const TableKind *kind, const char *fen) {
    Error error = {""};
    SyzygyTable *table = table_open(path, kind, &error);
    REQUIRE(table || error.text[0]);
    if (!table) return;
    Position position;
    int plies = 0;
    Wdl wdl = WDL_DRAW;
    REQUIRE(fen_parse(fen, false, &position, &error));
    if (kind->has_distances && table_dtz(table, &position, WDL_WIN, &plies) == DTZ_FOUND)
        REQUIRE(plies >= 0);
    if (!kind->has_distances && table_wdl(table, &position, &wdl)) REQUIRE(abs(wdl) <= WDL_WIN);
    table_close(table);
}

/* The input is the start of a table, whose size and end are made to pass. */
static void read_tables(const uint8_t *data, size_t size) {
    static const char *const NAMES[] = {"KRvK.rtbw", "KRvK.rtbz", "KPvK.rtbw", "KPvKP.rtbz"};
    static const char *const FENS[CASES(NAMES)] = {"8/8/8/4k3/8/8/8/KR6 b", "8/8/8/4k3/8/8/8/KR6 w",
                                                   "8/7p/8/4k3/8/8/8/K7 w",
                                                   "8/7p/8/4k3/8/8/1P6/K7 w"};
    enum { BLOCK = 64, CHECKSUM = 16 };
    size_t padded = (size / BLOCK + 1) * BLOCK + CHECKSUM;
    uint8_t *bytes = malloc(padded);
    REQUIRE(bytes);
    const char *path = file_holding(memcpy(memset(bytes, 1, padded), data, size), padded);
    free(bytes);
    for (int i = 0; i < CASES(NAMES); i++) {
        TableKind kind;
        REQUIRE(table_kind_of_name(NAMES[i], &kind));
        look_up(path, &kind, FENS[i]);
    }
}
#endif

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    read_network(file_holding(data, size));
    if (size >= 2) read_network(network_file(data, size));
#ifdef HAVE_SYZYGY
    read_tables(data, size);
#endif
    return 0;
}
