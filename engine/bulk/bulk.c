#include "engine/bulk/bulk.h"

#include "engine/bulk/launch.h"
#include "engine/search/params.h"
#include "engine/search/team.h"
#include "engine/support/clock.h"
#include "engine/support/pool.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* A position may take this many times the usual before other threads have to wait for it. */
    REQUESTS_PER_ENGINE = 64,
    /* A warp's table. The greatest, 4 MB, lets a full card fit in its memory. */
    MIN_WARP_BUCKETS = 1 << 10,
    MAX_WARP_BUCKETS = 1 << 18,
};

typedef struct BulkWorker {
    Bulk *bulk;
    bool failed;
    Error error;
} BulkWorker;

struct Bulk {
    BulkConfig config;
    RequestQueue *queue;
    Signals signals;
    atomic_bool warps_lost;
    pthread_mutex_t reserve_lock; /* held by the worker whose batch the reserve works on */
    const BulkConfig *reserve;
    Pool reserve_pool;
    Pool pool;
    int worker_count;
    BulkWorker workers[];
};

static void search_request(Bulk *bulk, Engine *engine, Request *request) {
    if (!request->game) return;
    engine_clear(engine);
    Limits limits = bulk->config.limits;
    limits.start_microseconds = clock_microseconds();
    Report *report = &request->report;
    *report = engine_search(engine, request->game, &limits, &bulk->signals);
    report->lines =
        memcpy(request->lines, report->lines, (size_t)report->line_count * sizeof(ScoredLine));
}

/* A launch's batch, which the reserve's engines share out. */
typedef struct Rescue {
    Bulk *bulk;
    RequestRange batch;
    atomic_int next_engine, next_request;
} Rescue;

static void rescue_requests(void *argument) {
    Rescue *rescue = argument;
    Bulk *bulk = rescue->bulk;
    Engine *engine = bulk->reserve->engines[rescue->next_engine++];
    for (int i; (i = rescue->next_request++) < rescue->batch.count;) {
        if (requests_stopped(bulk->queue)) break;
        RequestRange one = {rescue->batch.first + i, 1};
        search_request(bulk, engine, request_at(bulk->queue, one.first));
        requests_answered(bulk->queue, one);
    }
}

/* A thread that cannot be started only makes it slower. */
static void rescue_batch(Bulk *bulk, RequestRange batch) {
    Rescue rescue = {.bulk = bulk, .batch = batch};
    int threads = min_int(bulk->reserve->engine_count, batch.count);
    for (int i = 1; i < threads; i++)
        if (pool_start(&bulk->reserve_pool, rescue_requests, &rescue) != 0) break;
    rescue_requests(&rescue);
    pool_wait(&bulk->reserve_pool);
}

/* Only the first worker to come here has a cause that is worth telling. */
static void answer_without_warps(BulkWorker *worker, RequestRange batch) {
    Bulk *bulk = worker->bulk;
    const BulkConfig *config = &bulk->config;
    pthread_mutex_lock(&bulk->reserve_lock);
    if (!bulk->warps_lost && !requests_stopped(bulk->queue)) {
        bulk->warps_lost = true;
        if (config->call_reserve)
            bulk->reserve = config->call_reserve(config->context, &worker->error);
        worker->failed = !bulk->reserve;
    }
    if (bulk->reserve)
        rescue_batch(bulk, batch);
    else
        bulk_stop(bulk);
    pthread_mutex_unlock(&bulk->reserve_lock);
}

static void work(void *argument) {
    BulkWorker *worker = argument;
    Bulk *bulk = worker->bulk;
    int index = (int)(worker - bulk->workers);
    for (RequestRange batch; (batch = requests_take(bulk->queue)).count;) {
        if (!bulk->config.warps) {
            search_request(bulk, bulk->config.engines[index], request_at(bulk->queue, batch.first));
        } else if (bulk->warps_lost ||
                   !launch_answer(bulk->config.warps, index, bulk->queue, batch, &worker->error)) {
            answer_without_warps(worker, batch);
            continue;
        }
        requests_answered(bulk->queue, batch);
    }
}

static bool start_workers(Bulk *bulk, int count) {
    for (; bulk->worker_count < count; bulk->worker_count++) {
        BulkWorker *worker = &bulk->workers[bulk->worker_count];
        worker->bulk = bulk;
        if (pool_start(&bulk->pool, work, worker) != 0) return false;
    }
    return true;
}

Bulk *bulk_start(const BulkConfig *config, Error *error) {
    int count = config->warps ? MAX_LAUNCHES : config->engine_count;
    int batch = config->warps ? config->warps->config.width : 1;
    int capacity = config->warps ? (count + 1) * batch : count * REQUESTS_PER_ENGINE;
    Bulk *bulk = calloc(1, sizeof *bulk + (size_t)count * sizeof(BulkWorker));
    if (bulk) {
        bulk->config = *config;
        bulk->reserve_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
        bulk->queue = requests_create(capacity, batch, config->limits.multipv, config->note_size);
        if (bulk->queue && start_workers(bulk, count)) return bulk;
        if (bulk->queue) bulk_stop(bulk);
        bulk_finish(bulk, error);
    }
    fail(error, "there is no memory for analysis on %d threads", count);
    return NULL;
}

RequestQueue *bulk_queue(Bulk *bulk) {
    return bulk->queue;
}

/* The queue comes first, so that a search that is cut short never counts as an answer. */
void bulk_stop(Bulk *bulk) {
    requests_stop(bulk->queue);
    atomic_store(&bulk->signals.stop, true);
    if (bulk->config.warps) mail_store(bulk->config.warps->cancelled, 1);
}

bool bulk_finish(Bulk *bulk, Error *error) {
    pool_release(&bulk->pool);
    pool_release(&bulk->reserve_pool);
    bool failed = false;
    for (BulkWorker *worker = bulk->workers; worker < bulk->workers + bulk->worker_count;
         worker++) {
        if (worker->failed) *error = worker->error;
        failed = failed || worker->failed;
    }
    requests_destroy(bulk->queue);
    free(bulk);
    return !failed;
}

int64_t expected_nodes(const Limits *limits) {
    const double NODES_AT_ROOT = 64, GROWTH_PER_PLY = 1.75;
    double by_depth = NODES_AT_ROOT * limits->multipv * pow(GROWTH_PER_PLY, (double)limits->depth);
    return (int64_t)fmin(fmin(by_depth, (double)limits->nodes), INT32_MAX);
}

int fitting_hash_mb(const Limits *limits) {
    int64_t megabytes = 1 + (expected_nodes(limits) * (int64_t)sizeof(Bucket) >> 20);
    return min_int((int)megabytes, engine_default_config().hash_mb);
}

bool limits_suit_warps(const Limits *limits) {
    return limits->movetime_ms == NO_LIMIT && limits->multipv <= MAX_STUDY_LINES;
}

WarpsConfig warps_config(const Network *network, const EngineConfig *engine, const Limits *limits) {
    int buckets = clamp_int((int)expected_nodes(limits), MIN_WARP_BUCKETS, MAX_WARP_BUCKETS);
    return (WarpsConfig){
        .network = network,
        .params = params_default(),
        .limits = {.nodes = limits->nodes < INT32_MAX ? (int)limits->nodes : INT32_MAX,
                   .depth = limits->depth < MAX_DEPTH ? (int)limits->depth : MAX_DEPTH},
        .lines = limits->multipv,
        .buckets = (uint32_t)buckets,
        .width = engine->batch_size,
        .gpu_index = engine->gpu_index};
}
