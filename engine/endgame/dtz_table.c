#include "engine/endgame/dtz_table.h"

#include "engine/endgame/guard.h"
#include "engine/endgame/table_index.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* A part's flags. */
    BLACK_TO_MOVE = 1,
    IS_MAPPED = 2,
    WINS_IN_PLIES = 4, /* and not in moves */
    LOSSES_IN_PLIES = 8,
    IS_WIDE = 16,

    SPARSE_ENTRY_SIZE = 6, /* a block's number, and a place in that block */
    BLOCK_LENGTH_SIZE = 2,
};

/* A stored value is a place in a list of distances. There is one for each of these. */
typedef enum Map { MAP_WIN, MAP_LOSS, MAP_CURSED_WIN, MAP_BLESSED_LOSS, MAP_COUNT } Map;

/* Where a part's sections begin. */
typedef struct Sections {
    uint64_t maps[MAP_COUNT], sparse_index, block_lengths, blocks;
    uint64_t first_codes[MAX_CODE_BITS + 1]; /* by length */
} Sections;

struct DtzTable {
    MappedTable file;
    bool equal_armies;
    Sections sections[MAX_TABLE_PARTS];
};

static uint32_t number_at(const DtzTable *table, uint64_t at, int bytes) {
    return table_number_at(table->file.bytes, table->file.size, at, bytes);
}

static uint64_t align(uint64_t at, uint64_t unit) {
    return (at + unit - 1) / unit * unit;
}

static int map_entry_size(const TableCoding *coding) {
    return coding->flags & IS_WIDE ? 2 : 1;
}

/* Each map begins with its length. Returns where they end. */
static uint64_t find_maps(const DtzTable *table, const TableCoding *coding, uint64_t at,
                          Sections *sections) {
    if (!(coding->flags & IS_MAPPED)) return at;
    int size = map_entry_size(coding);
    at = align(at, (uint64_t)size);
    for (Map map = 0; map < MAP_COUNT; map++) {
        sections->maps[map] = at;
        at += (uint64_t)size * (1 + number_at(table, at, size));
    }
    return at;
}

/* In this canonical Huffman code, longer codes have lower values. */
static void find_first_codes(const TableCoding *coding, Sections *sections) {
    for (uint32_t length = coding->longest; length > coding->shortest; length--)
        sections->first_codes[length - 1] =
            (sections->first_codes[length] + coding->first_symbols[length - 1] -
             coding->first_symbols[length]) /
            2;
}

static uint64_t sparse_entries(const TableHeader *header, int part) {
    const TableCoding *coding = &header->parts[part].coding;
    if (coding->flags & TABLE_IS_CONSTANT) return 0;
    return align(table_part_size(header, part), 1ULL << coding->index_bits) >> coding->index_bits;
}

/* Each kind of section comes for every part before the next kind does. */
static void find_sections(void *argument) {
    DtzTable *table = argument;
    const TableHeader *header = &table->file.header;
    const TablePart *parts = header->parts;
    Sections *sections = table->sections;
    uint64_t at = header->end;
    for (int i = 0; i < header->part_count; i++) {
        find_first_codes(&parts[i].coding, &sections[i]);
        at = find_maps(table, &parts[i].coding, at, &sections[i]);
    }
    at = align(at, 2);
    for (int i = 0; i < header->part_count; i++) {
        sections[i].sparse_index = at;
        at += SPARSE_ENTRY_SIZE * sparse_entries(header, i);
    }
    for (int i = 0; i < header->part_count; i++) {
        sections[i].block_lengths = at;
        at += BLOCK_LENGTH_SIZE * (parts[i].coding.blocks + parts[i].coding.spare_blocks);
    }
    for (int i = 0; i < header->part_count; i++) {
        sections[i].blocks = at = align(at, TABLE_BLOCK_ALIGNMENT);
        at += parts[i].coding.blocks << parts[i].coding.block_bits;
    }
}

DtzTable *dtz_open(const char *path, const TableKind *kind) {
    DtzTable *table = calloc(1, sizeof *table);
    Error ignored;
    if (!table || !table_map(path, kind, &table->file, &ignored)) {
        free(table);
        return NULL;
    }
    table->equal_armies =
        memcmp(kind->counts[WHITE], kind->counts[BLACK], sizeof kind->counts[WHITE]) == 0;
    if (guard_run(find_sections, table)) return table;
    dtz_close(table);
    return NULL;
}

void dtz_close(DtzTable *table) {
    table_unmap(&table->file);
    free(table);
}

typedef struct Lookup {
    const DtzTable *table;
    const TableCoding *coding;
    const Sections *sections;
    uint64_t index;
    Wdl wdl;

    uint64_t block;
    int64_t offset; /* in values, from the start of the block or the symbol at hand */
    uint32_t value;
    bool found;
} Lookup;

static int64_t block_length(const Lookup *lookup) {
    uint64_t at = lookup->sections->block_lengths + BLOCK_LENGTH_SIZE * lookup->block;
    return (int64_t)number_at(lookup->table, at, BLOCK_LENGTH_SIZE) + 1;
}

/* The sparse index says where the middle of each span of values lies. */
static bool find_block(Lookup *lookup) {
    const TableCoding *coding = lookup->coding;
    uint64_t span = 1ULL << coding->index_bits, count = coding->blocks + coding->spare_blocks;
    uint64_t entry = lookup->sections->sparse_index + SPARSE_ENTRY_SIZE * (lookup->index / span);
    lookup->block = number_at(lookup->table, entry, sizeof(uint32_t));
    lookup->offset = number_at(lookup->table, entry + sizeof(uint32_t), sizeof(uint16_t)) +
                     (int64_t)(lookup->index % span) - (int64_t)(span / 2);
    while (lookup->offset < 0 && --lookup->block < count) lookup->offset += block_length(lookup);
    for (; lookup->block < count && lookup->offset >= block_length(lookup); lookup->block++)
        lookup->offset -= block_length(lookup);
    return lookup->block < coding->blocks;
}

/* Reads the code at this bit of the file, and moves past it. False past the end of the file. */
static bool read_symbol(const Lookup *lookup, uint64_t *bit, uint64_t *symbol) {
    const MappedTable *file = &lookup->table->file;
    const uint64_t *first_codes = lookup->sections->first_codes;
    uint64_t window = 0;
    if (*bit / 8 + sizeof window > file->size) return false;
    memcpy(&window, file->bytes + *bit / 8, sizeof window);
    window = be64toh(window) << *bit % 8;
    uint32_t length = lookup->coding->shortest;
    while (window >> (64 - length) < first_codes[length]) length++;
    *symbol =
        lookup->coding->first_symbols[length] + (window >> (64 - length)) - first_codes[length];
    *bit += length;
    return *symbol < lookup->coding->grammar.count;
}

static bool decompress(Lookup *lookup) {
    if (!find_block(lookup)) return false;
    const Grammar *grammar = &lookup->coding->grammar;
    uint64_t bit = 8 * (lookup->sections->blocks + (lookup->block << lookup->coding->block_bits));
    uint64_t symbol = 0;
    for (;; lookup->offset -= grammar->lengths[symbol]) {
        if (!read_symbol(lookup, &bit, &symbol)) return false;
        if (lookup->offset < grammar->lengths[symbol]) break;
    }
    while (grammar->lengths[symbol] > 1) {
        const uint16_t *halves = grammar->halves[symbol];
        bool in_second = lookup->offset >= grammar->lengths[halves[0]];
        if (in_second) lookup->offset -= grammar->lengths[halves[0]];
        symbol = halves[in_second];
    }
    lookup->value = grammar->halves[symbol][0];
    return true;
}

static bool apply_map(Lookup *lookup) {
    Map map = abs_int(lookup->wdl) == WDL_WIN ? MAP_WIN : MAP_CURSED_WIN;
    uint64_t at = lookup->sections->maps[lookup->wdl > WDL_DRAW ? map : map + 1];
    int size = map_entry_size(lookup->coding);
    if (lookup->value >= number_at(lookup->table, at, size)) return false;
    lookup->value = number_at(lookup->table, at + (uint64_t)size * (1 + lookup->value), size);
    return true;
}

static void read_value(void *argument) {
    Lookup *lookup = argument;
    uint32_t flags = lookup->coding->flags;
    lookup->found = (flags & TABLE_IS_CONSTANT || decompress(lookup)) &&
                    (!(flags & IS_MAPPED) || apply_map(lookup));
}

DtzResult dtz_look_up(const DtzTable *table, const Position *position, Wdl wdl, int *plies) {
    TablePlace place = table_place(&table->file.header, position);
    const TableCoding *coding = &table->file.header.parts[place.part].coding;
    if (place.side != (coding->flags & BLACK_TO_MOVE ? BLACK : WHITE) && !table->equal_armies)
        return DTZ_OTHER_SIDE;
    Lookup lookup = {table, coding, &table->sections[place.part], place.index, .wdl = wdl};
    if (!guard_run(read_value, &lookup) || !lookup.found) return DTZ_DAMAGED;
    bool in_plies = (wdl == WDL_WIN && coding->flags & WINS_IN_PLIES) ||
                    (wdl == WDL_LOSS && coding->flags & LOSSES_IN_PLIES);
    *plies = (int)lookup.value * (in_plies ? 1 : 2);
    return DTZ_FOUND;
}
