/* What the host hands to the kernels that search. The host's compiler and nvcc both read this, so
 * nothing here may depend on whose board it is, a thread's or a warp's. */
#pragma once

#include "engine/batch/batch.h"
#include "engine/scheduler/scheduler.h"
#include "engine/search/eval_cache.h"
#include "gpu/warp_tables.h"

/* Room for a warp's split point, which is not the type that the host knows by that name. */
enum { WARP_SPLIT_POINT_BYTES = 1280 + 2 * sizeof(uint32_t) * NETWORK_PAIRS };

/* What every searching kernel is given. */
typedef struct SearchSetup {
    SearchParams params;
    Table table;
    Histories *histories;
    const WarpGeometry *geometry;
    const WarpNetwork *network;
    Lockstep lockstep;
} SearchSetup;

/* Of the hybrid search. */
typedef struct Launch {
    SearchSetup setup;
    Scheduler scheduler;
    uint32_t number; /* within the search */
    uint32_t nanoseconds;
} Launch;

/* Room for all that a warp keeps from one launch to the next. */
enum { SAVED_WARP_BYTES = 48 << 10 };

typedef struct JobList {
    const Job *jobs;
    JobOutcome *outcomes;
    uint32_t *next, *finished; /* they start at zero */
    void *saved;               /* SAVED_WARP_BYTES for each warp, which start as zero */
    uint32_t count;
    uint32_t nanoseconds; /* of a launch */
} JobList;

/* Requests are numbered in the order of their posting, and a warp takes a ticket for the next
 * number. The host may post a batch at any time, and a launch that is under way picks it up. */
typedef struct BatchMail {
    uint64_t posted[MAX_BATCHES];      /* its count, above its first ticket; or zero */
    uint64_t finished_in[MAX_BATCHES]; /* the launch at whose end its results are there; or zero */
    uint64_t cancelled;
} BatchMail;

/* The warps' own words, which start as zero. */
typedef struct BatchControl {
    alignas(128) uint32_t next_ticket;
    uint32_t finished[MAX_BATCHES];
    alignas(128) uint32_t known_tickets; /* so many are known to be posted */
    uint32_t finished_tickets;
    alignas(128) uint32_t ended_launch;
} BatchControl;

/* With a transposition table, these make a set of tables. A set serves one network from one
 * clearing to the next, so the keys of its scores need not name it. */
typedef struct SideTables {
    Histories histories;
    EvalCache evals;
} SideTables;

typedef struct BatchSetup {
    SearchParams params; /* in analysis */
    StopPolicy stop;
    int lines; /* of room for each request's results */
    const WarpGeometry *geometry;
    const WarpNetwork *networks;
    const Histories *starting_histories;
    Bucket *buckets; /* this and the next: sets, which games name, or one for each warp */
    SideTables *side_tables;
    uint32_t buckets_per_set;

    uint32_t width; /* the next three have room for so many requests in each batch */
    const BatchRequest *requests;
    BatchResult *results;
    Record *samples;

    BatchMail *mail;
    BatchControl *control;
    void *saved;     /* SAVED_WARP_BYTES for each warp, which start as zero */
    uint64_t launch; /* from 1 */
    uint32_t nanoseconds;
    Lockstep lockstep;
} BatchSetup;

/* By the host, once the requests are written. `tickets` counts all that were ever posted. */
static inline void batch_post(BatchMail *mail, int batch, int count, uint32_t *tickets) {
    __atomic_store_n(&mail->posted[batch], (uint64_t)count << 32 | *tickets, __ATOMIC_RELEASE);
    *tickets += (uint32_t)count;
}

/* By the host. True once for each posting, when the launch that finished it has ended. */
static inline bool batch_collect(BatchMail *mail, int batch, uint64_t ended_launches) {
    uint64_t launch = __atomic_load_n(&mail->finished_in[batch], __ATOMIC_ACQUIRE);
    if (launch == 0 || launch > ended_launches) return false;
    __atomic_store_n(&mail->posted[batch], 0, __ATOMIC_RELAXED);
    __atomic_store_n(&mail->finished_in[batch], 0, __ATOMIC_RELAXED);
    return true;
}

/* A block of the teacher's kernel has a thread for so many pairs of neurons, in each view. */
enum { TEACHER_THREAD_PAIRS = 8, TEACHER_BLOCK_THREADS = 2 * TEACHER_PAIRS / TEACHER_THREAD_PAIRS };
