/* Reads numbers from anywhere in a table's file. The file is not mapped, because a mapped file that
 * is cut short, or whose disk fails, kills the process where a read only returns an error. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { TABLE_BUFFER_SIZE = 512 };

/* Each probe has its own, so threads share nothing but the descriptor. */
typedef struct TableReader {
    int file;
    bool failed;            /* a number lay past the end, or could not be read */
    uint64_t start, length; /* of the buffered bytes */
    uint8_t buffer[TABLE_BUFFER_SIZE];
} TableReader;

/* A little-endian number of up to 8 bytes, or zero on failure. */
uint64_t table_read(TableReader *reader, uint64_t at, int width);
