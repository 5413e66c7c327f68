#include "uci/analysis/unpacker.h"

#include <archive.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

/* The last filter of libarchive's chain is the packed data itself. */
enum { PACKED_FILTER = -1, GZIP_FIRST_BYTE = 0x1f, GZIP_WINDOW_BITS = 16 + MAX_WBITS };

struct Unpacker {
    struct archive *archive;
    bool started;
    PackedRead *read_packed;
    void *context;
    size_t first_size;
    int64_t supplied; /* packed bytes */
    const uint8_t *ready;
    size_t ready_size;

    bool is_gzip;
    z_stream gzip;
    int gzip_state;
    uint8_t packed[PACKED_BLOCK_BYTES], discarded[PACKED_BLOCK_BYTES];
};

/* libarchive never checks gzip's checksums, and would give wrong text for a changed bit. */
static void check_gzip(Unpacker *unpacker, size_t size) {
    z_stream *gzip = &unpacker->gzip;
    int *state = &unpacker->gzip_state;
    gzip->next_in = unpacker->packed;
    gzip->avail_in = (uInt)size;
    while (gzip->avail_in && (*state == Z_OK || *state == Z_STREAM_END)) {
        if (*state == Z_STREAM_END) inflateReset(gzip); /* files may be joined with `cat` */
        gzip->next_out = unpacker->discarded;
        gzip->avail_out = sizeof unpacker->discarded;
        *state = inflate(gzip, Z_NO_FLUSH);
    }
}

static la_ssize_t supply(struct archive *archive, void *context, const void **block) {
    (void)archive;
    Unpacker *unpacker = context;
    ssize_t size = (ssize_t)unpacker->first_size;
    if (unpacker->supplied)
        size = unpacker->read_packed(unpacker->context, unpacker->packed, PACKED_BLOCK_BYTES);
    if (size > 0) unpacker->supplied += size;
    if (size > 0 && unpacker->is_gzip) check_gzip(unpacker, (size_t)size);
    *block = unpacker->packed;
    return size;
}

Unpacker *unpacker_open(const uint8_t *start, size_t size, PackedRead *read_packed, void *context) {
    Unpacker *unpacker = calloc(1, sizeof *unpacker);
    if (!unpacker) return NULL;
    unpacker->read_packed = read_packed;
    unpacker->context = context;
    unpacker->first_size = size;
    memcpy(unpacker->packed, start, size);
    unpacker->is_gzip = *start == GZIP_FIRST_BYTE;
    unpacker->archive = archive_read_new();
    if (unpacker->archive && inflateInit2(&unpacker->gzip, GZIP_WINDOW_BITS) == Z_OK)
        return unpacker;
    unpacker_close(unpacker);
    return NULL;
}

void unpacker_close(Unpacker *unpacker) {
    if (!unpacker) return;
    archive_read_free(unpacker->archive);
    inflateEnd(&unpacker->gzip);
    free(unpacker);
}

/* Naming each filter keeps the rest of libarchive, and all that it needs, out of the program. */
static int start_unpacking(Unpacker *unpacker) {
    struct archive *archive = unpacker->archive;
    struct archive_entry *entry;
    unpacker->started = true;
    archive_read_support_filter_gzip(archive);
    archive_read_support_filter_zstd(archive);
    archive_read_support_filter_bzip2(archive);
    archive_read_support_filter_xz(archive);
    archive_read_support_format_raw(archive);
    archive_read_support_format_empty(archive);
    int state = archive_read_open(archive, unpacker, NULL, supply, NULL);
    if (state != ARCHIVE_OK) return state;
    if (archive_filter_code(archive, 0) == ARCHIVE_FILTER_NONE) return ARCHIVE_FATAL;
    return archive_read_next_header(archive, &entry);
}

/* libarchive also stops without a word where the next of several joined files has a bad start. */
static bool ended_well(const Unpacker *unpacker) {
    return unpacker_offset(unpacker) == unpacker->supplied &&
           (!unpacker->is_gzip || unpacker->gzip_state == Z_STREAM_END);
}

ssize_t unpacker_read(Unpacker *unpacker, uint8_t *buffer, size_t size, Error *error) {
    int state = unpacker->started ? ARCHIVE_OK : start_unpacking(unpacker);
    for (la_int64_t offset; state == ARCHIVE_OK && !unpacker->ready_size;)
        state = archive_read_data_block(unpacker->archive, (const void **)&unpacker->ready,
                                        &unpacker->ready_size, &offset);
    if (state == ARCHIVE_EOF && ended_well(unpacker)) return 0;
    if (state != ARCHIVE_OK) {
        const char *cause = archive_error_string(unpacker->archive);
        if (!cause) cause = unpacker->gzip.msg;
        fail(error, "the compressed data is cut off or damaged (%s)", cause ? cause : "a bad end");
        return -1;
    }
    if (size > unpacker->ready_size) size = unpacker->ready_size;
    memcpy(buffer, unpacker->ready, size);
    unpacker->ready += size;
    unpacker->ready_size -= size;
    return (ssize_t)size;
}

int64_t unpacker_offset(const Unpacker *unpacker) {
    return archive_filter_bytes(unpacker->archive, PACKED_FILTER);
}
