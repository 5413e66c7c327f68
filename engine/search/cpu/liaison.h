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
typedef struct Liaison {
    Table mirror; /* what the device has found; without buckets when there is no device */
    alignas(64) uint32_t added;
    alignas(64) uint32_t taken;
    TableUpdate updates[UPDATE_RING];
} Liaison;

static inline void liaison_begin(Liaison *liaison, Table mirror) {
    liaison->mirror = mirror;
    liaison->added = liaison->taken = 0;
}

static inline bool entry_is_decided(Entry entry) {
    return score_is_decided(entry_score(entry, 0));
}

/* The deeper of the searcher's own entry, which may be zero, and the device's. The device has no
 * tablebases, so its guess never overrules a known result. */
static inline Entry liaison_ask(const Liaison *liaison, Key key, int depth, Entry own) {
    if (depth < ASKING_DEPTH || !liaison->mirror.bucket_count) return own;
    Entry mirror = table_probe(&liaison->mirror, key);
    if (entry_depth(own) >= entry_depth(mirror)) return own;
    if (entry_is_decided(own) && !entry_is_decided(mirror)) return own;
    return entry_move(mirror) ? mirror : mirror | entry_move(own);
}

/* The table update is dropped while the ring is full. */
static inline void liaison_tell(Liaison *liaison, Key key, Entry entry) {
    if (entry_depth(entry) < UPDATE_DEPTH || !liaison->mirror.bucket_count) return;
    if (liaison->added - word_load(&liaison->taken) == UPDATE_RING) return;
    liaison->updates[liaison->added % UPDATE_RING] = (TableUpdate){key, entry};
    word_store(&liaison->added, liaison->added + 1);
}

static inline bool liaison_take(Liaison *liaison, TableUpdate *update) {
    if (liaison->taken == word_load(&liaison->added)) return false;
    *update = liaison->updates[liaison->taken % UPDATE_RING];
    word_store(&liaison->taken, liaison->taken + 1);
    return true;
}
