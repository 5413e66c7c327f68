/* Lazy SMP: more threads search the same root, and help only through the table. */
#pragma once

#include "engine/search/root.h"
#include "engine/search/searcher.h"

typedef struct Helper Helper;

typedef struct Helpers {
    Helper **each;
    int count, running;
    Limits limits;
    Signals signals;
} Helpers;

/* On failure they stay as they were. Resizing to zero releases everything. */
bool helpers_resize(Helpers *helpers, int count, Error *error);
void helpers_clear(Helpers *helpers);

/* They search as `leader` is set up to, until stopped. */
void helpers_start(Helpers *helpers, const Searcher *leader, const Root *root);
void helpers_stop(Helpers *helpers);

/* Since they were last started. */
uint64_t helpers_nodes(const Helpers *helpers);
