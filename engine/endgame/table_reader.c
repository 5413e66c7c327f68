#include "engine/endgame/table_reader.h"

#include <endian.h>
#include <string.h>
#include <unistd.h>

/* The buffer starts a little before the number, as the lengths of blocks are read both ways. */
enum { LOOK_BEHIND = 64 };

static bool is_buffered(const TableReader *reader, uint64_t at, int width) {
    return at >= reader->start && at + (uint64_t)width <= reader->start + reader->length;
}

static void fill_buffer(TableReader *reader, uint64_t at) {
    reader->start = at > LOOK_BEHIND ? at - LOOK_BEHIND : 0;
    ssize_t got = pread(reader->file, reader->buffer, sizeof reader->buffer, (off_t)reader->start);
    reader->length = got > 0 ? (uint64_t)got : 0;
}

uint64_t table_read(TableReader *reader, uint64_t at, int width) {
    if (!reader->failed && !is_buffered(reader, at, width)) fill_buffer(reader, at);
    reader->failed |= !is_buffered(reader, at, width);
    if (reader->failed) return 0;
    uint64_t number = 0;
    memcpy(&number, reader->buffer + (at - reader->start), (size_t)width);
    return le64toh(number);
}
