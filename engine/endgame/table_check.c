#include "engine/endgame/table_check.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define WDL_MAGIC 0x5d23e871U
#define DTZ_MAGIC 0xa50c66d7U

enum {
    CHECKSUM_SIZE = 16,
    BLACK_CODE = 8, /* added to a type */
    HAS_BOTH_SIDES = 1,
    MAX_BITS = 32,
    LEAF = 0xfff,                /* in place of a symbol's second half */
    MAX_SYMBOL_LENGTH = 1 << 16, /* what a whole block can hold */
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

uint32_t table_number_at(const uint8_t *bytes, uint64_t size, uint64_t at, int width) {
    uint32_t number = 0;
    for (int i = 0; i < width && at < size; i++) number |= (uint32_t)bytes[at++] << 8 * i;
    return number;
}

static uint32_t read_number(Reader *reader, int width) {
    uint32_t number = table_number_at(reader->bytes, reader->size, reader->at, width);
    reader->at += (uint64_t)width;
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
static bool read_men(Reader *reader, const TableKind *kind, int sides, TablePart *part) {
    int codes[2][MAX_TABLE_MEN] = {{0}};
    part->digits[0] = (int)read_number(reader, 1) & 15;
    if (kind->counts[WHITE][PAWN] && kind->counts[BLACK][PAWN])
        part->digits[1] = (int)read_number(reader, 1) & 15;
    for (int i = 0; i < kind->men; i++) {
        int halves = (int)read_number(reader, 1);
        part->pieces[i] = codes[0][i] = halves & 15;
        codes[1][i] = halves >> 4;
    }
    for (int side = 0; side < sides; side++)
        if (!lists_men(kind, codes[side], WHITE) && !lists_men(kind, codes[side], BLACK))
            return false;
    return true;
}

/* False for one that is part of itself. */
static bool measure_symbol(Grammar *grammar, uint32_t symbol) {
    if (symbol >= grammar->count) return false;
    uint32_t *length = &grammar->lengths[symbol];
    const uint16_t *halves = grammar->halves[symbol];
    if (*length) return *length <= MAX_SYMBOL_LENGTH;
    *length = halves[1] == LEAF ? 1 : MAX_SYMBOL_LENGTH + 1;
    if (halves[1] != LEAF && measure_symbol(grammar, halves[0]) &&
        measure_symbol(grammar, halves[1]))
        *length = grammar->lengths[halves[0]] + grammar->lengths[halves[1]];
    return *length <= MAX_SYMBOL_LENGTH;
}

static bool read_grammar(Reader *reader, uint32_t least_count, Grammar *grammar) {
    grammar->count = read_number(reader, 2);
    if (grammar->count < least_count || grammar->count > MAX_SYMBOLS) return false;
    for (uint32_t i = 0; i < grammar->count; i++) {
        uint32_t halves = read_number(reader, 3);
        grammar->halves[i][0] = halves & LEAF;
        grammar->halves[i][1] = (uint16_t)(halves >> 12);
    }
    reader->at += grammar->count % 2;
    for (uint32_t i = 0; i < grammar->count; i++)
        if (!measure_symbol(grammar, i)) return false;
    return true;
}

static bool read_coding(Reader *reader, TableCoding *coding) {
    memset(coding, 0, sizeof *coding);
    coding->flags = read_number(reader, 1);
    uint32_t block_bits = read_number(reader, 1); /* or the constant */
    if (coding->flags & TABLE_IS_CONSTANT) return true;
    coding->block_bits = block_bits;
    coding->index_bits = read_number(reader, 1);
    coding->spare_blocks = read_number(reader, 1);
    uint64_t blocks = coding->blocks = read_number(reader, 4);
    uint32_t longest = coding->longest = read_number(reader, 1);
    uint32_t shortest = coding->shortest = read_number(reader, 1);
    if (block_bits >= MAX_BITS || coding->index_bits >= MAX_BITS || !shortest ||
        shortest > longest || longest > MAX_CODE_BITS || blocks << block_bits > reader->size)
        return false;
    reader->bulk += (blocks << block_bits) + (blocks + coding->spare_blocks) * sizeof(uint16_t);

    /* The longest codes have the lowest symbols. */
    uint32_t *firsts = coding->first_symbols;
    for (uint32_t length = shortest; length <= longest; length++) {
        firsts[length] = read_number(reader, 2);
        if (length > shortest && firsts[length] > firsts[length - 1]) return false;
    }
    return read_grammar(reader, firsts[shortest], &coding->grammar);
}

/* Pawns lead, and the same ones in every part. */
static bool has_right_leaders(const TableHeader *header, int part) {
    int leader = header->parts[part].pieces[0];
    return header->part_count == 1 ||
           (piece_type(leader) == PAWN && leader == header->parts[0].pieces[0]);
}

static bool read_header(Reader *reader, const TableKind *kind, TableHeader *header, Error *error) {
    if (read_number(reader, 4) != (kind->has_distances ? DTZ_MAGIC : WDL_MAGIC))
        return fail(error, "it does not begin as a Syzygy table does");
    int sides = read_number(reader, 1) & HAS_BOTH_SIDES && !kind->has_distances ? 2 : 1;
    bool has_pawns = kind->counts[WHITE][PAWN] || kind->counts[BLACK][PAWN];
    header->men = kind->men;
    header->part_count = has_pawns ? MAX_TABLE_PARTS : 1;
    for (int i = 0; i < header->part_count; i++)
        if (!read_men(reader, kind, sides, &header->parts[i]) || !has_right_leaders(header, i))
            return fail(error, "its men are not those of its name");
    reader->at += reader->at % 2;
    for (int i = 0; i < header->part_count * sides; i++)
        if (!read_coding(reader, &header->parts[i / sides].coding))
            return fail(error, "its header is damaged, or it is cut short");
    header->end = reader->at;
    return reader->at + reader->bulk <= reader->size || fail(error, "it is cut short");
}

/* A download that reserves its space first leaves zeros where the checksum belongs. */
static bool check_bytes(MappedTable *table, const TableKind *kind, Error *error) {
    static const uint8_t ZEROS[CHECKSUM_SIZE];
    Reader reader = {.bytes = table->bytes, .size = table->size - CHECKSUM_SIZE};
    if (memcmp(table->bytes + reader.size, ZEROS, CHECKSUM_SIZE) == 0)
        return fail(error, "it ends in zeros, as an unfinished download does");
    return read_header(&reader, kind, &table->header, error);
}

static bool map_open_file(int file, const TableKind *kind, MappedTable *table, Error *error) {
    struct stat status;
    if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode))
        return fail(error, "it is not a file");
    size_t size = (size_t)status.st_size;
    if (size % TABLE_BLOCK_ALIGNMENT != CHECKSUM_SIZE)
        return fail(error, "no whole table has %zu bytes", size);
    void *bytes = mmap(NULL, size, PROT_READ, MAP_SHARED, file, 0);
    if (bytes == MAP_FAILED) return fail(error, "%s", strerror(errno));
    table->bytes = bytes;
    table->size = size;
    if (check_bytes(table, kind, error)) return true;
    table_unmap(table);
    return false;
}

bool table_map(const char *path, const TableKind *kind, MappedTable *table, Error *error) {
    int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (file < 0) return fail(error, "%s", strerror(errno));
    bool sound = map_open_file(file, kind, table, error);
    close(file);
    return sound;
}

void table_unmap(const MappedTable *table) {
    munmap((void *)table->bytes, table->size);
}

bool table_check(const char *path, const TableKind *kind, Error *error) {
    MappedTable *table = calloc(1, sizeof *table);
    if (!table) return fail(error, "there is no memory to read it");
    bool sound = table_map(path, kind, table, error);
    if (sound) table_unmap(table);
    free(table);
    return sound;
}
