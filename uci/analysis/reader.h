/* A file of positions, from bytes to rows. It works on memory alone, and its own is bounded. */
#pragma once

#include "uci/analysis/columns.h"
#include "uci/analysis/epd.h"
#include "uci/analysis/json_record.h"
#include "uci/analysis/keeper.h"
#include "uci/support/lines.h"

enum { MAX_TITLE_LINES = 32 };

/* The lines of text before a file's first position. They wait here, as rejected rows, until it is
 * clear whether they are a title. */
typedef struct Title {
    Row rows[MAX_TITLE_LINES + 1];
    int count, released;
    bool releasing;
    bool over; /* the next row ends it */
} Title;

typedef struct ReaderOptions {
    bool chess960;
    bool puzzles;           /* play the first of the Moves column, and expect the second */
    const char *fen_column; /* NULL to go by the usual names */
    Keep keep;
} ReaderOptions;

/* It starts as all zero but for the options. It is too large for a stack, and ends with
 * `reader_close`. */
typedef struct Reader {
    ReaderOptions options;
    bool refused; /* the last row said why this is no file of positions, and none will follow */

    Lines lines;
    LineResult held; /* a line that is read but not yet dealt with */
    Error held_error;
    uint32_t checksum; /* of the lines so far */
    Columns columns;
    int64_t accepted;
    bool has_positions; /* or attempts at one, so far */
    Title title;
    bool told_of_puzzles;
    int64_t record_line; /* where a record with an open quote began, or zero */
    char record[RECORD_SIZE], scratch[RECORD_SIZE];

    bool in_json; /* the last record was an object */
    JsonNames json_names;

    Keeper keeper;
    Kept *kept_columns;
    char original[RECORD_SIZE]; /* of a record that parsing writes into */
} Reader;

void reader_close(Reader *reader);

/* Takes bytes until it has the next row, accepted or not. Returns false when it needs more bytes,
 * or at the end. A row that it returns needs `row_release`. */
bool reader_next(Reader *reader, Bytes *bytes, Row *row);

/* Gives up waiting to see whether the first lines are a title: `reader_next` then returns them as
 * bad rows. */
void reader_release_title(Reader *reader);
