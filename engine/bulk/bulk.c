#include "engine/bulk/bulk.h"

#include "engine/bulk/launch.h"
#include "engine/search/params.h"
#include "engine/search/team.h"
#include "engine/support/clock.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* A position may take this many times the usual before other threads have to wait for it. */
    ERRANDS_PER_ENGINE = 64,
    /* A warp's table. The greatest, 4 MB, lets a full card fit in its memory. */
    MIN_WARP_BUCKETS = 1 << 10,
    MAX_WARP_BUCKETS = 1 << 18,
};

typedef struct Hand {
    Bulk *bulk;
    pthread_t thread;
    bool failed;
    Error error;
} Hand;

struct Bulk {
    BulkConfig config;
    ErrandQueue *queue;
    Signals signals;
    atomic_bool warps_lost;
    pthread_mutex_t reserve_lock; /* held by the hand whose batch the reserve works on */
    const BulkConfig *reserve;
    int hand_count;
    Hand hands[];
};

static void search_errand(Bulk *bulk, Engine *engine, Errand *errand) {
    if (!errand->game) return;
    engine_clear(engine);
    Limits limits = bulk->config.limits;
    limits.start_microseconds = clock_microseconds();
    Report *report = &errand->report;
    *report = engine_search(engine, errand->game, &limits, &bulk->signals);
    report->lines =
        memcpy(errand->lines, report->lines, (size_t)report->line_count * sizeof(ScoredLine));
}

/* A launch's batch, which the reserve's engines share out. */
typedef struct Rescue {
    Bulk *bulk;
    Errands batch;
    atomic_int next_engine, next_errand;
} Rescue;

static void *rescue_errands(void *argument) {
    Rescue *rescue = argument;
    Bulk *bulk = rescue->bulk;
    Engine *engine = bulk->reserve->engines[rescue->next_engine++];
    for (int i; (i = rescue->next_errand++) < rescue->batch.count;) {
        if (errands_stopped(bulk->queue)) break;
        Errands one = {rescue->batch.first + i, 1};
        search_errand(bulk, engine, errand_at(bulk->queue, one.first));
        errands_answered(bulk->queue, one);
    }
    return NULL;
}

/* A thread that cannot be started only makes it slower. */
static void rescue_batch(Bulk *bulk, Errands batch) {
    Rescue rescue = {.bulk = bulk, .batch = batch};
    pthread_t threads[MAX_THREADS];
    int others = min_int(bulk->reserve->engine_count, batch.count) - 1, started = 0;
    while (started < others &&
           pthread_create(&threads[started], NULL, rescue_errands, &rescue) == 0)
        started++;
    rescue_errands(&rescue);
    while (started) pthread_join(threads[--started], NULL);
}

/* Only the first hand to come here has a cause that is worth telling. */
static void answer_without_warps(Hand *hand, Errands batch) {
    Bulk *bulk = hand->bulk;
    const BulkConfig *config = &bulk->config;
    pthread_mutex_lock(&bulk->reserve_lock);
    if (!bulk->warps_lost && !errands_stopped(bulk->queue)) {
        bulk->warps_lost = true;
        if (config->call_reserve)
            bulk->reserve = config->call_reserve(config->context, &hand->error);
        hand->failed = !bulk->reserve;
    }
    if (bulk->reserve)
        rescue_batch(bulk, batch);
    else
        bulk_stop(bulk);
    pthread_mutex_unlock(&bulk->reserve_lock);
}

static void *work(void *argument) {
    Hand *hand = argument;
    Bulk *bulk = hand->bulk;
    int index = (int)(hand - bulk->hands);
    for (Errands batch; (batch = errands_take(bulk->queue)).count;) {
        if (!bulk->config.warps) {
            search_errand(bulk, bulk->config.engines[index], errand_at(bulk->queue, batch.first));
        } else if (bulk->warps_lost ||
                   !launch_answer(bulk->config.warps, index, bulk->queue, batch, &hand->error)) {
            answer_without_warps(hand, batch);
            continue;
        }
        errands_answered(bulk->queue, batch);
    }
    return NULL;
}

static bool start_hands(Bulk *bulk, int count) {
    for (; bulk->hand_count < count; bulk->hand_count++) {
        Hand *hand = &bulk->hands[bulk->hand_count];
        hand->bulk = bulk;
        if (pthread_create(&hand->thread, NULL, work, hand) != 0) return false;
    }
    return true;
}

Bulk *bulk_start(const BulkConfig *config, Error *error) {
    int hands = config->warps ? MAX_LAUNCHES : config->engine_count;
    int batch = config->warps ? config->warps->config.width : 1;
    int capacity = config->warps ? (hands + 1) * batch : hands * ERRANDS_PER_ENGINE;
    Bulk *bulk = calloc(1, sizeof *bulk + (size_t)hands * sizeof(Hand));
    if (bulk) {
        bulk->config = *config;
        bulk->reserve_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
        bulk->queue = errands_create(capacity, batch, config->limits.multipv, config->note_size);
        if (bulk->queue && start_hands(bulk, hands)) return bulk;
        if (bulk->queue) bulk_stop(bulk);
        bulk_finish(bulk, error);
    }
    fail(error, "there is no memory for analysis on %d threads", hands);
    return NULL;
}

ErrandQueue *bulk_queue(Bulk *bulk) {
    return bulk->queue;
}

/* The queue comes first, so that a search that is cut short never counts as an answer. */
void bulk_stop(Bulk *bulk) {
    errands_stop(bulk->queue);
    atomic_store(&bulk->signals.stop, true);
    if (bulk->config.warps) mail_store(bulk->config.warps->cancelled, 1);
}

bool bulk_finish(Bulk *bulk, Error *error) {
    bool failed = false;
    for (Hand *hand = bulk->hands; hand < bulk->hands + bulk->hand_count; hand++) {
        pthread_join(hand->thread, NULL);
        if (hand->failed) *error = hand->error;
        failed = failed || hand->failed;
    }
    errands_destroy(bulk->queue);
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
