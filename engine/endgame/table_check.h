/* What a Syzygy file's name says, and whether the file bears it out. Fathom trusts every byte, so
 * it is shown no file that fails here. */
#pragma once

#include "engine/endgame/tablebases.h"

enum {
    MAX_TABLE_PARTS = 4, /* a table with pawns has a part for each of files a to d */
    MAX_CODE_BITS = 63,
    MAX_SYMBOLS = 0xfff,
    TABLE_BLOCK_ALIGNMENT = 64,
    TABLE_IS_CONSTANT = 0x80, /* among a coding's flags */
};

typedef struct TableKind {
    bool has_distances; /* a .rtbz file; a .rtbw file has wins, draws and losses */
    int men;
    int counts[2][TYPE_COUNT]; /* by colour; the side that is named first is White */
} TableKind;

/* A symbol stands for two others, or for one value, which is then its first half. */
typedef struct Grammar {
    uint32_t count;
    uint16_t halves[MAX_SYMBOLS][2];
    uint32_t lengths[MAX_SYMBOLS]; /* in values */
} Grammar;

/* How a part is compressed: its blocks, its Huffman code and its symbols. */
typedef struct TableCoding {
    uint32_t flags, block_bits, index_bits;
    uint64_t blocks, spare_blocks;
    uint32_t shortest, longest;                /* codes, in bits */
    uint32_t first_symbols[MAX_CODE_BITS + 1]; /* by the length of their codes */
    Grammar grammar;
} TableCoding;

typedef struct TablePart {
    int digits[2]; /* of the index: the leading men's, and the other side's pawns' */
    int pieces[MAX_TABLE_MEN];
    TableCoding coding;
} TablePart;

/* It describes a .rtbz file in full. A .rtbw file may have a second side, which is not kept. */
typedef struct TableHeader {
    int men, part_count;
    TablePart parts[MAX_TABLE_PARTS];
    uint64_t end;
} TableHeader;

typedef struct MappedTable {
    const uint8_t *bytes;
    size_t size;
    TableHeader header;
} MappedTable;

/* False unless the name is like KRPvKR.rtbw. */
bool table_kind_of_name(const char *name, TableKind *kind);

/* Reads the header and the end, never the bulk of the file. */
bool table_check(const char *path, const TableKind *kind, Error *error);

/* The same, but a sound file stays mapped. */
bool table_map(const char *path, const TableKind *kind, MappedTable *table, Error *error);
void table_unmap(const MappedTable *table);

/* Little-endian. Bytes past the end read as zero. */
uint32_t table_number_at(const uint8_t *bytes, uint64_t size, uint64_t at, int width);
