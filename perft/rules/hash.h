/* The table that remembers the counts of transposed positions. */
#pragma once

#include "perft/rules/board.h"
#include "perft/rules/counts.h"

enum {
    NARROW_DEPTH = 7,     /* MAX_MOVES to this power fits 64 bits */
    MIN_HASHED_DEPTH = 3, /* two plies cost about as much as a probe */
    BUCKET_ENTRIES = 4,
};

/* Two independent halves: one chooses the bucket, and all of the other must match. */
typedef struct HashKey {
    uint64_t place, check;
} HashKey;

/* The check is stored xor the count, so an entry torn by two writers matches nothing. */
typedef struct HashEntry {
    alignas(16) uint64_t sealed;
    uint64_t count;
} HashEntry;

typedef struct HashBucket {
    HashEntry entries[BUCKET_ENTRIES];
} HashBucket;

typedef struct HashTable {
    HashBucket *buckets; /* NULL for no hash */
    uint64_t size;
} HashTable;

COUNTING uint64_t mix_bits(uint64_t word) {
    word = (word ^ word >> 32) * 0x9e3779b97f4a7c15ULL; /* the golden ratio */
    word = (word ^ word >> 29) * 0xbb67ae8584caa73bULL; /* the root of 3 */
    return word ^ word >> 32;
}

COUNTING HashKey key_with(HashKey key, uint64_t word) {
    HashKey next = {mix_bits(key.place ^ word), mix_bits(key.check + word)};
    return next;
}

/* The kings need no word: they are the pieces that are nothing else. */
COUNTING HashKey board_key(const Board *board, int depth) {
    HashKey key = {mix_bits((uint64_t)depth), mix_bits(~(uint64_t)depth)};
    key = key_with(key_with(key, board->by_colour[WHITE]), board->by_colour[BLACK]);
    key = key_with(key_with(key, board->pawns), board->knights);
    key = key_with(key_with(key, board->diagonal), board->straight);
    return key_with(key, board->rights);
}

COUNTING HashBucket *bucket_of(HashTable table, HashKey key) {
    return &table.buckets[(uint64_t)((WideCount)key.place * table.size >> 64)];
}

/* On a GPU, finding and storing are separate launches, so plain accesses do. */
COUNTING HashEntry read_entry(const HashEntry *entry) {
#ifdef __CUDACC__
    return *entry;
#else
    return (HashEntry){__atomic_load_n(&entry->sealed, __ATOMIC_RELAXED),
                       __atomic_load_n(&entry->count, __ATOMIC_RELAXED)};
#endif
}

COUNTING void write_entry(HashEntry *entry, HashEntry value) {
#ifdef __CUDACC__
    *entry = value;
#else
    __atomic_store_n(&entry->sealed, value.sealed, __ATOMIC_RELAXED);
    __atomic_store_n(&entry->count, value.count, __ATOMIC_RELAXED);
#endif
}

COUNTING bool find_word(HashTable table, HashKey key, uint64_t *word) {
    const HashBucket *bucket = bucket_of(table, key);
    for (int i = 0; i < BUCKET_ENTRIES; i++) {
        HashEntry entry = read_entry(&bucket->entries[i]);
        *word = entry.count;
        if ((entry.sealed ^ entry.count) == key.check) return true;
    }
    return false;
}

/* Replaces the entry that was cheapest to count. */
COUNTING void store_word(HashTable table, HashKey key, uint64_t word) {
    HashBucket *bucket = bucket_of(table, key);
    int victim = 0;
    uint64_t least = UINT64_MAX;
    for (int i = 0; i < BUCKET_ENTRIES; i++) {
        HashEntry entry = read_entry(&bucket->entries[i]);
        uint64_t worth = entry.sealed ? entry.count | 1 : 0;
        if ((entry.sealed ^ entry.count) == key.check) return;
        if (worth < least) victim = i, least = worth;
    }
    HashEntry fresh = {key.check ^ word, word};
    write_entry(&bucket->entries[victim], fresh);
}

/* Beyond NARROW_DEPTH a count takes a second entry, for its high half. That half is stored
 * inverted, so that replacement sees it as the costly result that it is. */
COUNTING bool hash_find(HashTable table, HashKey key, int depth, WideCount *count) {
    uint64_t low = 0, high = UINT64_MAX;
    if (!find_word(table, key, &low)) return false;
    if (depth > NARROW_DEPTH && !find_word(table, key_with(key, 1), &high)) return false;
    *count = (WideCount)~high << 64 | low;
    return true;
}

COUNTING void hash_store(HashTable table, HashKey key, int depth, WideCount count) {
    if (depth > NARROW_DEPTH) store_word(table, key_with(key, 1), ~(uint64_t)(count >> 64));
    store_word(table, key, (uint64_t)count);
}
