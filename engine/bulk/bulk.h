/* Answers a stream of positions, each from clear tables: on engines, a thread and a position to
 * each, or on warps, a thread to each launch. */
#pragma once

#include "engine/bulk/queue.h"
#include "engine/bulk/warps.h"
#include "engine/engine.h"

/* The engines or the warps outlive the run. */
typedef struct BulkConfig BulkConfig;
struct BulkConfig {
    Warps *warps; /* NULL to use the engines */
    Engine **engines;
    int engine_count;
    Limits limits; /* of an engine's search */
    size_t note_size;

    /* Called once, on one of the run's threads, if the warps fail. The engines of its result answer
     * what is left. With no function or no result, the run stops. */
    const BulkConfig *(*call_reserve)(void *context, const Error *cause);
    void *context;
};

typedef struct Bulk Bulk;

Bulk *bulk_start(const BulkConfig *config, Error *error);

/* Where positions go in and answers come out. A device that fails with no reserve stops it. */
RequestQueue *bulk_queue(Bulk *bulk);

/* Stops the queue, and gives up the searches that are under way. Does not wait for them. */
void bulk_stop(Bulk *bulk);

/* Waits for the threads and frees the run. False if a failed device stopped it. */
bool bulk_finish(Bulk *bulk, Error *error);

/* Roughly the nodes of one search, to size tables by. Very many when only time limits it. */
int64_t expected_nodes(const Limits *limits);

/* Clearing a table should cost little beside the search that follows. */
int fitting_hash_mb(const Limits *limits);

/* Warps count nodes and plies, not time, and find only a few lines. */
bool limits_suit_warps(const Limits *limits);

WarpsConfig warps_config(const Network *network, const EngineConfig *engine, const Limits *limits);
