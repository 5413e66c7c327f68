/* Reads a Syzygy file: its numbers, and what its name and header say. */
#pragma once

#include "engine/endgame/tablebases.h"

#include <stdbool.h>
#include <stdint.h>

enum { TABLE_BUFFER_SIZE = 512 };

/* The file is not mapped, because a mapped file that is cut short, or whose disk fails, kills the
 * process where a read only returns an error. Each probe has its own reader, so threads share
 * nothing but the descriptor. */
typedef struct TableReader {
    int file;
    bool failed;            /* a number lay past the end, or could not be read */
    uint64_t start, length; /* of the buffered bytes */
    uint8_t buffer[TABLE_BUFFER_SIZE];
} TableReader;

/* A little-endian number of up to 8 bytes, or zero on failure. */
uint64_t table_read(TableReader *reader, uint64_t at, int width);

enum {
    PAWN_FILES = 4, /* a table with pawns is divided by the leading pawn's file, from a to d */
    MAX_TABLE_PARTS = 2 * PAWN_FILES,
    MAX_CODE_BITS = 63,
    MAX_SYMBOLS = 0xfff,
    TABLE_BLOCK_ALIGNMENT = 64,
    TABLE_IS_CONSTANT = 0x80, /* among a coding's flags */
};

typedef struct TableKind {
    bool has_distances; /* a .rtbz file; a .rtbw file has wins, draws and losses */
    int piece_count;
    int counts[2][TYPE_COUNT]; /* by colour; the side that is named first is White */
} TableKind;

/* A symbol stands for two others, or for one value, which is then its first half. */
typedef struct Symbol {
    uint16_t halves[2];
    uint32_t length; /* in values */
} Symbol;

typedef struct Grammar {
    uint32_t count;
    Symbol *symbols;
} Grammar;

/* How a part is compressed: its blocks, its Huffman code and its symbols. */
typedef struct TableCoding {
    uint32_t flags, block_bits, index_bits;
    uint32_t constant; /* the only value, with TABLE_IS_CONSTANT */
    uint64_t blocks, spare_blocks;
    uint32_t shortest, longest;                /* codes, in bits */
    uint32_t first_symbols[MAX_CODE_BITS + 1]; /* by the length of their codes */
    Grammar grammar;
} TableCoding;

typedef struct TablePart {
    int digits[2]; /* of the index: the leading pieces', and the other side's pawns' */
    int pieces[MAX_TABLE_PIECES];
    TableCoding coding;
} TablePart;

typedef struct TableHeader {
    int piece_count, part_count;
    bool has_pawns, symmetric;
    int sides;                        /* to move, each with its own parts */
    TablePart parts[MAX_TABLE_PARTS]; /* by the leading pawn's file, and within that by side */
    uint64_t end;
} TableHeader;

/* False unless the name is like KRPvKR.rtbw. */
bool table_kind_of_name(const char *name, TableKind *kind);

/* Reads into a header that is all zero. Release it even after a failure. */
bool table_header_read(int file, const TableKind *kind, TableHeader *header, Error *error);
void table_header_release(TableHeader *header);
