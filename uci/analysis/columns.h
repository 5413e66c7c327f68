/* Tables of comma-, semicolon- or tab-separated cells, and which of their columns matter. */
#pragma once

#include "engine/support/error.h"

enum { NO_COLUMN = -1 };

typedef struct Columns {
    char separator; /* zero where there is no table */
    int fen, id, moves;
    bool puzzles; /* the header is that of the Lichess puzzles */
} Columns;

/* NULL for a column that the table or the record lacks. */
typedef struct Cells {
    char *fen, *id, *moves;
    bool empty; /* every one of them */
    bool open;  /* a quote is, so the record goes on in the next line */
} Cells;

/* These work in `scratch`, which has room for a copy of the text, and where the cells then lie. */

/* True, with the columns, if one of the line's cells is "FEN" in any case. */
bool columns_from_header(const char *line, char *scratch, Columns *columns);

/* For a line that has no header above it. True if a cell after the first holds a board. */
bool columns_from_record(const char *line, char *scratch, Columns *columns);

Cells columns_split(const Columns *columns, const char *record, char *scratch);
