/* A file of positions, from bytes to rows. It works on memory alone, and its own is fixed. */
#pragma once

#include "uci/analysis/columns.h"
#include "uci/analysis/title.h"
#include "uci/support/lines.h"

enum { RECORD_SIZE = MAX_LINE_BYTES * MAX_UTF8_GROWTH + 1 };

typedef struct ReaderOptions {
    bool chess960;
    bool puzzles; /* play the first of the Moves column, and expect the second */
} ReaderOptions;

/* It starts as all zero but for the options. It is too large for a stack. */
typedef struct Reader {
    ReaderOptions options;
    bool refused; /* the last row said why this is no file of positions, and none will follow */

    Lines lines;
    LineResult held; /* a line that is read but not yet dealt with */
    Error held_error;
    Columns columns;
    int64_t accepted;
    bool has_positions; /* or attempts at one, so far */
    Title title;
    bool told_of_puzzles;
    int64_t record_line; /* where a record with an open quote began, or zero */
    char record[RECORD_SIZE], scratch[RECORD_SIZE];
} Reader;

/* Takes bytes until it has the next row, accepted or not. False when it needs more, or at the end.
 */
bool reader_next(Reader *reader, Bytes *bytes, Row *row);
