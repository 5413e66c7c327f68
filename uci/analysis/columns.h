/* Tables of cells between commas, semicolons, tabs or bars, and which of their columns matter. */
#pragma once

#include "uci/support/lines.h"

#define SEPARATORS ",;\t|"

enum { RECORD_SIZE = MAX_LINE_BYTES * MAX_UTF8_GROWTH + 1, NAME_SIZE = 32 };

/* How surely a column's name says that it holds the FEN or the id. The highest rank counts. */
typedef enum FenRank { FEN_UNNAMED, FEN_POSITION, FEN_DESCRIBED, FEN_EXACT, FEN_CHOSEN } FenRank;
typedef enum IdRank { ID_UNNAMED, ID_NUMBER, ID_SUBJECT, ID_KEY, ID_NAME, ID_EXACT } IdRank;

typedef struct ColumnName {
    FenRank fen;
    IdRank id;
    bool moves, puzzle_id;
} ColumnName;

/* With a `fen_name`, which the user chose, no other name stands for the FEN. */
ColumnName read_column_name(const char *name, const char *fen_name);

enum { NO_COLUMN = -1 };

typedef struct Columns {
    char separator; /* zero where there is no table */
    int fen, id, moves;
    FenRank fen_rank;
    IdRank id_rank;
    bool puzzles; /* the header is that of the Lichess puzzles */
} Columns;

/* NULL for a column that the table or the record lacks. */
typedef struct Cells {
    char *fen, *id, *moves;
    IdRank id_rank;
    bool empty; /* every one of them */
    bool open;  /* a quote is, so the record goes on in the next line */
} Cells;

typedef struct CellCutter {
    const char *next; /* NULL after the last cell */
    char *out;        /* with room for a copy of the record */
    char separator;
    bool open;
} CellCutter;

/* The next cell, with its blanks but without its quotes. NULL after the last. */
char *cut_cell(CellCutter *cutter);

/* These work in `scratch`, which has room for a copy of the text, and where the cells then lie. */

/* True, with the columns, if a cell names the position or the id. One cell alone makes no table. */
bool columns_from_header(const char *line, const char *fen_name, char *scratch, Columns *columns);

/* For a line that has no header above it. True if a cell after the first holds a board. */
bool columns_from_record(const char *line, char *scratch, Columns *columns);

/* Lets the first record settle which column the header meant. False if it is not of this table. */
bool columns_confirm(Columns *columns, const char *record, char *scratch);

Cells columns_split(const Columns *columns, const char *record, char *scratch);

/* For a line that has no header above it: does it end inside a quoted cell? */
bool ends_in_quoted_cell(const char *line, char *scratch);

/* For a line that begins inside a quoted cell: what follows the cell, or NULL if it has no end. */
const char *after_quoted_cell(const char *line);
