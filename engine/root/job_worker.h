/* A searcher that works on one job after another as its leader orders, and can be called off at any
 * moment. The leader may be another thread. */
#pragma once

#include "engine/search/cpu/searcher.h"

/* Orders are numbered. An odd one is to search `job`, and an even one to rest. */
typedef struct JobWorker {
    Job job;
    alignas(64) uint32_t order;
    alignas(64) uint32_t heard; /* the last order that the job worker has read, with its job */
    uint32_t answered;          /* the order that `score` belongs to */
    int score;
    Searcher *searcher;
} JobWorker;

void job_worker_begin(JobWorker *worker, Searcher *searcher);

/* The job worker's part: searches a few nodes. False if it has nothing to do. */
bool job_worker_step(JobWorker *worker);

/* The leader's part. A job worker is free once it has heard that it is to rest. */
bool job_worker_is_free(const JobWorker *worker);
void job_worker_start(JobWorker *worker, const Job *job);
bool job_worker_has_finished(const JobWorker *worker, int *score);
void job_worker_rest(JobWorker *worker);
