#include "engine/search/cpu/host_table.h"

#include "engine/search/team.h"
#include "engine/support/memory.h"

#include <stdlib.h>
#include <string.h>

bool table_allocate(Table *table, int megabytes, Error *error) {
    size_t size = (size_t)megabytes << 20;
    Bucket *buckets = size < memory_available() ? allocate_aligned(size) : NULL;
    if (!buckets) return fail(error, "there is no memory for a table of %d MB", megabytes);
    free(table->buckets);
    *table = (Table){.buckets = buckets, .bucket_count = buckets_in_megabytes(megabytes)};
    return true;
}

bool table_resize(Table *table, int megabytes, Error *error) {
    if (!table_allocate(table, megabytes, error)) return false;
    table_clear(table);
    return true;
}

void table_release(Table *table) {
    free(table->buckets);
    *table = (Table){0};
}

void table_clear_part(const Table *table, int part, int parts) {
    uint64_t first = table->bucket_count * (uint64_t)part / (uint64_t)parts;
    uint64_t end = table->bucket_count * (uint64_t)(part + 1) / (uint64_t)parts;
    memset(table->buckets + first, 0, (end - first) * sizeof(Bucket));
}

void table_clear(Table *table) {
    table_clear_part(table, 0, 1);
    table->age = 0;
}

int table_permille(const Table *table) {
    enum { SAMPLED_BUCKETS = 500 }; /* a thousand entries */
    int used = 0;
    for (int i = 0; i < SAMPLED_BUCKETS; i++) {
        Bucket bucket = bucket_load(&table->buckets[i]);
        used += bucket.deep && entry_is_current(bucket.deep, table);
        used += bucket.recent && entry_is_current(bucket.recent, table);
    }
    return used;
}
