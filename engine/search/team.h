/* The interface of a team: lanes that run in step. A CPU thread is a team of one, and a warp a team
 * of 32. Shared code reaches memory that others write through these functions alone.
 *
 * TEAM_HEADER names the file that defines them, if it is not the CPU's. That file also defines
 * FOR_TEAM(i, count), a loop that shares the indices below `count` out among the lanes, and
 * TEAM_PREFETCHES, which says whether a prefetch is worth working out an address twice. */
#pragma once

#include "engine/search/table_entry.h"

enum { TEAM_WORDS = 32 };

/* TEAM_WORDS words, each held by the lane that FOR_TEAM gives its index. */
typedef struct TeamWords TeamWords;

WORKER uint32_t *team_word(TeamWords *words, int index);

/* Called by the whole team. An index past the end is ignored. */
WORKER void team_word_set(TeamWords *words, int index, uint32_t value);

/* Moves the words from `index` on up by one, dropping the last, to make room for this one. */
WORKER void team_words_insert(TeamWords *words, int index, uint32_t value);

WORKER bool team_leads(void);
WORKER void team_sync(void);
WORKER uint32_t team_or(uint32_t value);
WORKER int team_sum(int value);

/* The leader's value, for every lane. */
WORKER uint32_t team_follow(uint32_t value);

/* Makes the team's earlier writes visible before its later ones. */
WORKER void team_publish(void);

/* The same for one lane's writes. */
WORKER void lane_publish(void);

WORKER uint32_t word_load(const uint32_t *word);
WORKER void word_store(uint32_t *word, uint32_t value);
WORKER uint32_t word_add(uint32_t *word, uint32_t amount);
WORKER uint32_t word_and(uint32_t *word, uint32_t mask);

/* Sets a word that is zero. */
WORKER bool word_claim(uint32_t *word, uint32_t value);

WORKER void word_raise(uint32_t *word, uint32_t value);
WORKER uint64_t long_load(const uint64_t *word);
WORKER void long_store(uint64_t *word, uint64_t value);
WORKER void long_add(uint64_t *word, uint64_t amount);

/* Words that the host and a device both see. */
WORKER uint64_t mail_load(const uint64_t *word);

WORKER void mail_store(uint64_t *word, uint64_t value);

/* Keeps later loads from seeing older mail than earlier ones did. */
WORKER void mail_acquire(void);

WORKER Bucket bucket_load(const Bucket *bucket);
WORKER int history_load(const int16_t *value);

/* Past any cache that may hold an old value. */
WORKER int history_load_fresh(const int16_t *value);

WORKER void team_prefetch(const void *place);

WORKER void history_store(int16_t *place, int value);

#ifdef TEAM_HEADER
#include TEAM_HEADER
#else
#include "engine/search/cpu/team.h"
#endif
