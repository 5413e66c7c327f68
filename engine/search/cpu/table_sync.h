/* How a CPU searcher and a device swap deep results, since neither reads the other's table. */
#pragma once

#include "engine/search/table.h"
#include "engine/search/team.h"

enum {
    ASKING_DEPTH = 2, /* a shallower node is searched as quickly as it is looked up */
    UPDATE_DEPTH = 5, /* there are too many shallower results to send */
    UPDATE_RING = 1024,
};

typedef struct TableUpdate {
    Key key;
    Entry entry;
} TableUpdate;

/* The searcher adds table updates, and the thread that talks to the device takes them. */
typedef struct TableSync {
    Table mirror; /* what the device has found; without buckets when there is no device */
    alignas(64) uint32_t added;
    alignas(64) uint32_t taken;
    TableUpdate updates[UPDATE_RING];
} TableSync;

static inline void table_sync_begin(TableSync *table_sync, Table mirror) {
    table_sync->mirror = mirror;
    table_sync->added = table_sync->taken = 0;
}

static inline bool entry_is_decided(Entry entry) {
    return score_is_decided(entry_score(entry, 0));
}

/* The deeper of the searcher's own entry, which may be zero, and the device's. The device has no
 * tablebases, so its guess never overrules a known result. */
static inline Entry table_sync_probe(const TableSync *table_sync, Key key, int depth, Entry own) {
    if (depth < ASKING_DEPTH || !table_sync->mirror.bucket_count) return own;
    Entry mirror = table_probe(&table_sync->mirror, key);
    if (entry_depth(own) >= entry_depth(mirror)) return own;
    if (entry_is_decided(own) && !entry_is_decided(mirror)) return own;
    return entry_move(mirror) ? mirror : mirror | entry_move(own);
}

/* The table update is dropped while the ring is full. */
static inline void table_sync_post(TableSync *table_sync, Key key, Entry entry) {
    if (entry_depth(entry) < UPDATE_DEPTH || !table_sync->mirror.bucket_count) return;
    if (table_sync->added - word_load(&table_sync->taken) == UPDATE_RING) return;
    table_sync->updates[table_sync->added % UPDATE_RING] = (TableUpdate){key, entry};
    word_store(&table_sync->added, table_sync->added + 1);
}

static inline bool table_sync_take(TableSync *table_sync, TableUpdate *update) {
    if (table_sync->taken == word_load(&table_sync->added)) return false;
    *update = table_sync->updates[table_sync->taken % UPDATE_RING];
    word_store(&table_sync->taken, table_sync->taken + 1);
    return true;
}
