/* A CPU thread as a team of one: see engine/search/team.h. */
#pragma once

#include "engine/search/team.h"

// NOLINTNEXTLINE(bugprone-macro-parentheses): `i` is declared
#define FOR_TEAM(i, count) for (int i = 0; (i) < (count); (i)++)

enum { TEAM_PREFETCHES = true };

typedef struct TeamWords {
    uint32_t words[TEAM_WORDS];
} TeamWords;

static inline uint32_t *team_word(TeamWords *words, int index) {
    return &words->words[index];
}

static inline void team_word_set(TeamWords *words, int index, uint32_t value) {
    if (index < TEAM_WORDS) words->words[index] = value;
}

static inline void team_words_insert(TeamWords *words, int index, uint32_t value) {
    for (int i = TEAM_WORDS - 1; i > index; i--) words->words[i] = words->words[i - 1];
    words->words[index] = value;
}

static inline bool team_leads(void) {
    return true;
}

static inline void team_sync(void) {}

static inline uint32_t team_or(uint32_t value) {
    return value;
}

static inline int team_sum(int value) {
    return value;
}

static inline uint32_t team_follow(uint32_t value) {
    return value;
}

/* The atomic stores and loads below order themselves, so these fences are empty. */
static inline void team_publish(void) {}

static inline void lane_publish(void) {}

static inline uint32_t word_load(const uint32_t *word) {
    return __atomic_load_n(word, __ATOMIC_ACQUIRE);
}

static inline void word_store(uint32_t *word, uint32_t value) {
    __atomic_store_n(word, value, __ATOMIC_RELEASE);
}

static inline uint32_t word_add(uint32_t *word, uint32_t amount) {
    return __atomic_fetch_add(word, amount, __ATOMIC_ACQ_REL);
}

static inline uint32_t word_and(uint32_t *word, uint32_t mask) {
    return __atomic_fetch_and(word, mask, __ATOMIC_ACQ_REL);
}

static inline bool word_claim(uint32_t *word, uint32_t value) {
    uint32_t zero = 0;
    return __atomic_compare_exchange_n(word, &zero, value, false, __ATOMIC_ACQ_REL,
                                       __ATOMIC_ACQUIRE);
}

static inline void word_raise(uint32_t *word, uint32_t value) {
    uint32_t old = word_load(word);
    while (old < value && !__atomic_compare_exchange_n(word, &old, value, true, __ATOMIC_ACQ_REL,
                                                       __ATOMIC_ACQUIRE)) {
    }
}

static inline uint64_t long_load(const uint64_t *word) {
    return __atomic_load_n(word, __ATOMIC_ACQUIRE);
}

static inline void long_store(uint64_t *word, uint64_t value) {
    __atomic_store_n(word, value, __ATOMIC_RELEASE);
}

static inline void long_add(uint64_t *word, uint64_t amount) {
    __atomic_fetch_add(word, amount, __ATOMIC_RELAXED);
}

static inline uint64_t mail_load(const uint64_t *word) {
    return long_load(word);
}

static inline void mail_store(uint64_t *word, uint64_t value) {
    long_store(word, value);
}

static inline void mail_acquire(void) {}

static inline Bucket bucket_load(const Bucket *bucket) {
    return (Bucket){__atomic_load_n(&bucket->deep, __ATOMIC_RELAXED),
                    __atomic_load_n(&bucket->recent, __ATOMIC_RELAXED)};
}

static inline int history_load(const int16_t *value) {
    return __atomic_load_n(value, __ATOMIC_RELAXED);
}

static inline int history_load_fresh(const int16_t *value) {
    return history_load(value);
}

static inline void team_prefetch(const void *place) {
    __builtin_prefetch(place);
}

static inline void history_store(int16_t *place, int value) {
    __atomic_store_n(place, (int16_t)value, __ATOMIC_RELAXED);
}
