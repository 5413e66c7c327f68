/* Unpacks gzip, zstd, bzip2 and xz as their bytes come, in fixed memory. */
#pragma once

#include "engine/support/error.h"

#include <sys/types.h>

enum { PACKED_BLOCK_BYTES = 1 << 16 };

/* Waits for bytes. Returns how many came, zero at the end, or -1 to give up. */
typedef ssize_t PackedRead(void *context, uint8_t *buffer, size_t size);

typedef struct Unpacker Unpacker;

/* `start` is the first block, which is already read. NULL without memory. */
Unpacker *unpacker_open(const uint8_t *start, size_t size, PackedRead *read_packed, void *context);
void unpacker_close(Unpacker *unpacker);

/* Returns how many bytes it gave, zero at the end, or -1 if the data is cut off or damaged. */
ssize_t unpacker_read(Unpacker *unpacker, uint8_t *buffer, size_t size, Error *error);

/* How many packed bytes it has used. */
int64_t unpacker_offset(const Unpacker *unpacker);
