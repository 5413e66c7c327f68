/* A transposition table in host memory. */
#pragma once

#include "engine/search/knowledge.h"
#include "engine/support/error.h"

C_LINKAGE_BEGIN

static inline uint32_t buckets_in_megabytes(int megabytes) {
    return (uint32_t)(((size_t)megabytes << 20) / sizeof(Bucket));
}

/* Replaces the table, which may be all zero, by an empty one. On failure it stays as it was. */
bool table_resize(Table *table, int megabytes, Error *error);
void table_release(Table *table);
void table_clear(Table *table);

/* How much of it this search has filled, judged by a sample. */
int table_permille(const Table *table);

C_LINKAGE_END
