/* Lazy SMP: more threads search the same root, and help only through the tables: the host's and,
 * by their liaisons, a device's. */
#pragma once

#include "engine/search/root.h"
#include "engine/search/searcher.h"

typedef struct Helper Helper;

typedef struct Helpers {
    Helper **each;
    int count;
    int running; /* zero between searches */
    Limits limits;
    Signals signals;
} Helpers;

/* On failure they stay as they were. Resizing to zero releases everything. */
bool helpers_resize(Helpers *helpers, int count, Error *error);
void helpers_clear(Helpers *helpers);

/* They search as `leader` is set up to, until stopped. */
void helpers_start(Helpers *helpers, const Searcher *leader, const Root *root);

/* Of one that is running. */
Liaison *helpers_liaison(const Helpers *helpers, int index);

/* Adds what those that are running have done so far. */
void helpers_add_to(const Helpers *helpers, Effort *effort);

/* Adds all that they did. */
void helpers_stop(Helpers *helpers, Effort *effort);
