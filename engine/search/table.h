/* Reading and writing the transposition table. */
#pragma once

#include "engine/search/table_entry.h"
#include "engine/search/team.h"

/* A bound from a search this much shallower still replaces the one for the same position. */
enum { REFRESH_DEPTH_SLACK = 3 };

WORKER Entry table_probe(const Table *table, Key key) {
    Bucket bucket = bucket_load(table_bucket(table, key));
    if (entry_matches(bucket.deep, key)) return bucket.deep;
    return entry_matches(bucket.recent, key) ? bucket.recent : 0;
}

WORKER bool deserves_deep_slot(const Table *table, Entry entry, Entry held) {
    int slack = entry_matches(held, entry) ? REFRESH_DEPTH_SLACK : 0;
    return entry_depth(entry) + slack >= entry_depth(held) || !entry_is_current(held, table);
}

WORKER void table_store(const Table *table, Key key, Entry entry) {
    Bucket *bucket = table_bucket(table, key);
    /* Quiescence is most of the tree, and is spared the read. */
    bool deep =
        entry_depth(entry) > 0 && deserves_deep_slot(table, entry, bucket_load(bucket).deep);
    team_sync();
    if (team_leads()) long_store(deep ? &bucket->deep : &bucket->recent, entry);
    team_sync();
}
