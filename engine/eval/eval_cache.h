/* The network's latest scores. A search evaluates many of its positions again in each iteration. */
#pragma once

#include "engine/eval/network.h"

enum { EVAL_CACHE_BITS = 16, EVAL_SCORE_BITS = 16 };

/* An entry is a key with the score in place of its low bits, which the index has told already. All
 * zero is an empty cache. */
typedef struct EvalCache {
    uint64_t entries[1 << EVAL_CACHE_BITS];
} EvalCache;

/* Another network finds none of this one's entries. */
static inline Key eval_cache_key(const Network *network, Key key) {
    return key ^ network->serial << EVAL_SCORE_BITS;
}

static inline size_t eval_cache_index(Key key) {
    return key % (1 << EVAL_CACHE_BITS);
}

static inline bool eval_cache_probe(const EvalCache *cache, const Network *network, Key key,
                                    int *score) {
    uint64_t entry = cache->entries[eval_cache_index(key)];
    *score = (int16_t)entry;
    return (entry ^ eval_cache_key(network, key)) >> EVAL_SCORE_BITS == 0;
}

static inline void eval_cache_store(EvalCache *cache, const Network *network, Key key, int score) {
    cache->entries[eval_cache_index(key)] =
        eval_cache_key(network, key) >> EVAL_SCORE_BITS << EVAL_SCORE_BITS | (uint16_t)score;
}
