/* The threads beyond the first. They search the same root, and help through the tables (Lazy SMP).
 * Beside a device, a few race it for jobs instead. */
#pragma once

#include "engine/root/job_worker.h"
#include "engine/root/root.h"
#include "engine/support/pool.h"

typedef struct Helper Helper;

typedef struct Helpers {
    Helper **each;
    int count;
    int running; /* zero between searches */
    int racing;  /* the first of those */
    Limits limits;
    Signals signals;
    Pool pool; /* its threads start with the first search, and sleep between searches */
} Helpers;

/* On failure they stay as they were. Resizing to zero releases everything. */
bool helpers_resize(Helpers *helpers, int count, Error *error);
void helpers_clear(Helpers *helpers);

/* They search as `leader` is set up to, until stopped. Those that are running already carry on. */
void helpers_start(Helpers *helpers, const Searcher *leader, const Root *root);

/* All swap results with the leader's device. None may be running. */
void helpers_start_beside_device(Helpers *helpers, const Searcher *leader, const Root *root);

/* Of one that is racing. */
JobWorker *helpers_job_worker(const Helpers *helpers, int index);

TableSync *helpers_table_sync(const Helpers *helpers, int index);

/* Adds what those that are running have done so far. */
void helpers_add_to(const Helpers *helpers, Effort *effort);

/* Adds all that they did. Returns the deepest of their roots, or NULL if none had one. */
const Root *helpers_stop(Helpers *helpers, Effort *effort);
