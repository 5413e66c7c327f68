/* Bytes into lines of UTF-8, in pieces of any size and in fixed memory. */
#pragma once

#include "engine/support/error.h"

#include <iconv.h>

enum { MAX_LINE_BYTES = 65536, MAX_UTF8_GROWTH = 3, MAX_CHARACTER_BYTES = 4 };

typedef struct Bytes {
    const uint8_t *next, *end;
    bool last; /* nothing follows them */
} Bytes;

typedef enum LineResult {
    LINE_NONE, /* the bytes are used up */
    LINE_READ,
    LINE_BAD,
    LINE_NOT_TEXT, /* and neither is the rest */
} LineResult;

/* It starts as all zero, and ends with `lines_close`. */
typedef struct Lines {
    int64_t number; /* of the last line, from 1 */
    char text[MAX_LINE_BYTES * MAX_UTF8_GROWTH + 1];

    const char *break_before; /* how the line before `text` ended */
    const char *last_break;

    int64_t offset;    /* bytes so far */
    const char *utf16; /* the encoding's name, if its mark began the bytes */
    iconv_t from_utf16;
    char partial[MAX_CHARACTER_BYTES]; /* what has come of the next character in UTF-16 */
    size_t partial_length;

    bool after_return, skipping, damaged;
    size_t size;   /* of the line so far, in the input */
    size_t length; /* of the same in `raw`, where UTF-16 has already become UTF-8 */
    char raw[MAX_LINE_BYTES * MAX_UTF8_GROWTH];
} Lines;

/* A line ends in LF, CRLF or CR. One that is too long is bad at once, before its end has come. */
LineResult lines_next(Lines *lines, Bytes *bytes, Error *error);
void lines_close(Lines *lines);

bool is_utf8(const char *text);

typedef enum Packing { PACKING_NONE, PACKING_UNSURE, PACKING_COMPRESSED } Packing;

/* By a file's first bytes. It is never unsure once they hold the end of a line. */
Packing packing_of(const uint8_t *start, size_t size);
