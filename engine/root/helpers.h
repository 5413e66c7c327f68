/* The threads beyond the first. They search the same root, and help through the tables (Lazy SMP).
 * In the end they vote on the move. Beside a device, a few are job workers instead. */
#pragma once

#include "engine/root/root.h"
#include "engine/search/cpu/searcher.h"
#include "engine/support/pool.h"

/* A searcher that works on one job after another as its leader commands, and can be stopped at any
 * moment. The leader may be another thread. Commands are numbered: an odd one is to search `job`,
 * and an even one to go idle. */
typedef struct JobWorker {
    Job job;
    alignas(64) uint32_t command;
    alignas(64) uint32_t seen; /* the last command that the job worker has read, with its job */
    uint32_t finished;         /* the command that `score` belongs to */
    int score;
    Searcher *searcher;
} JobWorker;

void job_worker_begin(JobWorker *worker, Searcher *searcher);

/* The job worker's part: searches a few nodes. False if it has nothing to do. */
bool job_worker_step(JobWorker *worker);

/* The leader's part. A job worker is free once it has read that it is to go idle. */
bool job_worker_is_free(const JobWorker *worker);
void job_worker_start(JobWorker *worker, const Job *job);
bool job_worker_has_finished(const JobWorker *worker, int *score);
void job_worker_stop(JobWorker *worker);

typedef struct Helper Helper;

typedef struct Helpers {
    Helper **each;
    int count;
    int running;     /* zero between searches */
    int job_workers; /* how many of those, from the first */
    bool beside_device;
    const Game *game;
    int resumed_depth; /* after which they begin, with `resumed_line`; or zero */
    ScoredLine resumed_line;
    const Table *table_to_clear;
    Limits limits;
    Signals signals;
    Pool pool; /* its threads start when first needed, and sleep between searches */
} Helpers;

/* On failure they stay as they were. Resizing to zero releases everything. */
bool helpers_resize(Helpers *helpers, int count, Error *error);

/* Resets their histories and the table, with every thread taking a part. None may be running. */
void helpers_clear(Helpers *helpers, Table *table);

/* They search as `leader` is set up to, until stopped. Those that are running already carry on. */
void helpers_start(Helpers *helpers, Searcher *leader, const Root *root);

/* All swap results with the leader's device. None may be running. */
void helpers_start_beside_device(Helpers *helpers, Searcher *leader, const Root *root);

/* `index` is below `job_workers`. */
JobWorker *helpers_job_worker(const Helpers *helpers, int index);

Searcher *helpers_searcher(const Helpers *helpers, int index);

/* Adds what those that are running have done so far. */
void helpers_add_to(const Helpers *helpers, Effort *effort);

/* Stops them all at once, and adds all that they did. They then vote on the move of `root`, unless
 * that is NULL. */
void helpers_stop(Helpers *helpers, Root *root, Effort *effort);
