/* The threads beyond the first. Without a device they search the same root, and help only through
 * the table (Lazy SMP). With one, they race it for jobs. */
#pragma once

#include "engine/search/racer.h"
#include "engine/search/root.h"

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

/* They search as `leader` is set up to, until stopped. Those that are running already carry on. */
void helpers_start(Helpers *helpers, const Searcher *leader, const Root *root);

/* None may be running. */
void helpers_start_racing(Helpers *helpers, const Searcher *leader);

/* Of one that is racing. */
Racer *helpers_racer(const Helpers *helpers, int index);

/* Adds what those that are running have done so far. */
void helpers_add_to(const Helpers *helpers, Effort *effort);

/* Adds all that they did. */
void helpers_stop(Helpers *helpers, Effort *effort);
