#include "engine/endgame/table_check.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define WDL_MAGIC 0x5d23e871U
#define DTZ_MAGIC 0xa50c66d7U

enum {
    BLOCK_ALIGNMENT = 64,
    CHECKSUM_SIZE = 16,
    BLACK_CODE = 8, /* added to a type */
    HAS_BOTH_SIDES = 1,
    IS_CONSTANT = 0x80,
    PAWN_FILES = 4, /* a table with pawns has a part for each of files a to d */
    MAX_BITS = 32,
    LEAF = 0xfff, /* in place of a symbol's second half */
};

static_assert(PAWN == 1 && KNIGHT == 2 && QUEEN == 5 && KING == 6, "the files number types so");

static const char *read_army(const char *name, int colour, TableKind *kind) {
    static const char LETTERS[] = "PNBRQK";
    for (const char *letter; *name && (letter = strchr(LETTERS, *name)); name++, kind->men++)
        kind->counts[colour][PAWN + (letter - LETTERS)]++;
    return name;
}

bool table_kind_of_name(const char *name, TableKind *kind) {
    *kind = (TableKind){0};
    name = read_army(name, WHITE, kind);
    if (*name != 'v') return false;
    name = read_army(name + 1, BLACK, kind);
    kind->has_distances = strcmp(name, ".rtbz") == 0;
    return (kind->has_distances || strcmp(name, ".rtbw") == 0) && kind->men <= MAX_TABLE_MEN &&
           kind->counts[WHITE][KING] == 1 && kind->counts[BLACK][KING] == 1;
}

typedef struct Reader {
    const uint8_t *bytes;
    uint64_t size;
    uint64_t at;   /* may pass `size`, where every byte reads as zero */
    uint64_t bulk; /* the least that the header so far says must follow it */
} Reader;

static uint32_t read_number(Reader *reader, int bytes) {
    uint32_t number = 0;
    for (int i = 0; i < bytes; i++, reader->at++)
        if (reader->at < reader->size) number |= (uint32_t)reader->bytes[reader->at] << 8 * i;
    return number;
}

/* Does the list have the men of the name, with like men together? */
static bool lists_men(const TableKind *kind, const int *codes, int first_colour) {
    int seen[2 * BLACK_CODE] = {0};
    for (int i = 0; i < kind->men; i++) {
        int code = codes[i], type = code % BLACK_CODE, colour = code / BLACK_CODE ^ first_colour;
        if (type > KING || (seen[code] && codes[i - 1] != code)) return false;
        if (++seen[code] > kind->counts[colour][type]) return false;
    }
    return true;
}

/* The order of the men in a part's index: a half of each byte for each side to move. */
static bool read_men(Reader *reader, const TableKind *kind, int sides) {
    int codes[2][MAX_TABLE_MEN];
    reader->at += kind->counts[WHITE][PAWN] && kind->counts[BLACK][PAWN] ? 2 : 1;
    for (int i = 0; i < kind->men; i++) {
        int halves = (int)read_number(reader, 1);
        codes[0][i] = halves & 15;
        codes[1][i] = halves >> 4;
    }
    for (int side = 0; side < sides; side++)
        if (!lists_men(kind, codes[side], WHITE) && !lists_men(kind, codes[side], BLACK))
            return false;
    return true;
}

typedef enum Visit { VISIT_NONE, VISIT_BEGUN, VISIT_DONE } Visit;

/* A symbol stands for a value or for two other symbols. */
typedef struct Grammar {
    uint32_t count;
    uint32_t halves[LEAF];
    uint8_t visits[LEAF];
} Grammar;

static bool expands_to_values(Grammar *grammar, uint32_t symbol) {
    if (symbol >= grammar->count || grammar->visits[symbol] == VISIT_BEGUN) return false;
    if (grammar->visits[symbol] == VISIT_DONE) return true;
    uint32_t first = grammar->halves[symbol] & LEAF, second = grammar->halves[symbol] >> 12;
    grammar->visits[symbol] = VISIT_BEGUN;
    bool ends =
        second == LEAF || (expands_to_values(grammar, first) && expands_to_values(grammar, second));
    grammar->visits[symbol] = VISIT_DONE;
    return ends;
}

static bool read_grammar(Reader *reader, uint32_t least_count) {
    Grammar grammar = {.count = read_number(reader, 2)};
    if (grammar.count < least_count || grammar.count > LEAF) return false;
    for (uint32_t i = 0; i < grammar.count; i++) grammar.halves[i] = read_number(reader, 3);
    reader->at += grammar.count % 2;
    for (uint32_t i = 0; i < grammar.count; i++)
        if (!expands_to_values(&grammar, i)) return false;
    return true;
}

/* How one side of a part is compressed: its blocks, its Huffman code and its symbols. */
static bool read_coding(Reader *reader) {
    bool constant = read_number(reader, 1) & IS_CONSTANT;
    uint32_t block_bits = read_number(reader, 1); /* or the constant */
    if (constant) return true;
    uint32_t index_bits = read_number(reader, 1), spare_blocks = read_number(reader, 1);
    uint64_t blocks = read_number(reader, 4);
    uint32_t longest = read_number(reader, 1), shortest = read_number(reader, 1);
    if (block_bits >= MAX_BITS || index_bits >= MAX_BITS || !shortest || shortest > longest ||
        longest >= 2 * MAX_BITS || blocks << block_bits > reader->size)
        return false;
    reader->bulk += (blocks << block_bits) + (blocks + spare_blocks) * sizeof(uint16_t);

    /* The first symbol of each length of code. The longest codes have the lowest symbols. */
    uint32_t highest = read_number(reader, 2);
    for (uint32_t length = shortest, previous = highest; length < longest; length++) {
        uint32_t first = read_number(reader, 2);
        if (first > previous) return false;
        previous = first;
    }
    return read_grammar(reader, highest);
}

static bool read_header(Reader *reader, const TableKind *kind, Error *error) {
    if (read_number(reader, 4) != (kind->has_distances ? DTZ_MAGIC : WDL_MAGIC))
        return fail(error, "it does not begin as a Syzygy table does");
    int sides = read_number(reader, 1) & HAS_BOTH_SIDES && !kind->has_distances ? 2 : 1;
    int parts = kind->counts[WHITE][PAWN] || kind->counts[BLACK][PAWN] ? PAWN_FILES : 1;
    for (int i = 0; i < parts; i++)
        if (!read_men(reader, kind, sides)) return fail(error, "its men are not those of its name");
    reader->at += reader->at % 2;
    for (int i = 0; i < parts * sides; i++)
        if (!read_coding(reader)) return fail(error, "its header is damaged, or it is cut short");
    return reader->at + reader->bulk <= reader->size || fail(error, "it is cut short");
}

/* A download that reserves its space first leaves zeros where the checksum belongs. */
static bool check_bytes(const uint8_t *bytes, size_t size, const TableKind *kind, Error *error) {
    static const uint8_t ZEROS[CHECKSUM_SIZE];
    Reader reader = {.bytes = bytes, .size = size - CHECKSUM_SIZE};
    if (memcmp(bytes + reader.size, ZEROS, CHECKSUM_SIZE) == 0)
        return fail(error, "it ends in zeros, as an unfinished download does");
    return read_header(&reader, kind, error);
}

static bool check_open_file(int file, const TableKind *kind, Error *error) {
    struct stat status;
    if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode))
        return fail(error, "it is not a file");
    size_t size = (size_t)status.st_size;
    if (size % BLOCK_ALIGNMENT != CHECKSUM_SIZE)
        return fail(error, "no whole table has %zu bytes", size);
    void *bytes = mmap(NULL, size, PROT_READ, MAP_SHARED, file, 0);
    if (bytes == MAP_FAILED) return fail(error, "%s", strerror(errno));
    bool sound = check_bytes(bytes, size, kind, error);
    munmap(bytes, size);
    return sound;
}

bool table_check(const char *path, const TableKind *kind, Error *error) {
    int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (file < 0) return fail(error, "%s", strerror(errno));
    bool sound = check_open_file(file, kind, error);
    close(file);
    return sound;
}
