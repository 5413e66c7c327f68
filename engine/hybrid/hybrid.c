#include "engine/hybrid/hybrid.h"

#include "engine/hybrid/pv_iteration.h"
#include "engine/support/clock.h"
#include "engine/support/memory.h"

#include <stdlib.h>

enum {
    RESULTS_PER_POLL = 32,
    SENDERS_PER_POLL = 16,
    WIND_DOWN_MICROSECONDS = 2000,
    TIMEOUTS_IN_A_MOVE = 4,
};

struct Hybrid {
    Channel channel;
    PvContext context;
    HostJobs host_jobs;
    Prover *prover; /* may be NULL */
    HostShare share;
    int64_t timeout; /* of the present search, for a silent device and a busy one */
    int sender;      /* the last to be heard, of the helpers that are not job workers */
    PvIteration iterations[MOST_DEPTHS_IN_FLIGHT];
};

Hybrid *hybrid_create(Backend *backend, HostShare share, LaunchListener listener, Error *error) {
    Hybrid *hybrid = allocate_zeroed(sizeof *hybrid);
    if (!hybrid) {
        backend->destroy(backend);
        fail(error, "there is no memory for the hybrid search");
        return NULL;
    }
    hybrid->channel.backend = backend;
    hybrid->channel.listener = listener;
    hybrid->context.channel = &hybrid->channel;
    hybrid->context.host_jobs = &hybrid->host_jobs;
    hybrid->context.leaf_depth = share.leaf_depth;
    hybrid->context.tie_margin = share.tie_margin;
    hybrid->share = share;
    hybrid->host_jobs.channel = &hybrid->channel;
    hybrid->host_jobs.host_takes_jobs = share.takes_jobs;
    return hybrid;
}

void hybrid_destroy(Hybrid *hybrid) {
    if (!hybrid) return;
    channel_stop(&hybrid->channel);
    hybrid->channel.backend->destroy(hybrid->channel.backend);
    for (int i = 0; i < MOST_DEPTHS_IN_FLIGHT; i++) pv_iteration_release(&hybrid->iterations[i]);
    free(hybrid);
}

Backend *hybrid_backend(const Hybrid *hybrid) {
    return hybrid->channel.backend;
}

uint64_t hybrid_nodes(const Hybrid *hybrid) {
    return channel_nodes(&hybrid->channel);
}

void hybrid_add_to(const Hybrid *hybrid, Effort *effort) {
    searcher_add_to(&hybrid->host_jobs.host_searcher, effort);
}

static const SearchParams *params_of(const Hybrid *hybrid) {
    return hybrid->context.searcher->search.params;
}

static bool is_young(const Hybrid *hybrid) {
    return hybrid_nodes(hybrid) < hybrid->share.early_nodes;
}

static int depths_in_flight(const Hybrid *hybrid) {
    return is_young(hybrid) ? hybrid->share.early_depths : FEWEST_DEPTHS_IN_FLIGHT;
}

static PvIteration *iteration_for(Hybrid *hybrid, int depth) {
    return &hybrid->iterations[depth % MOST_DEPTHS_IN_FLIGHT];
}

/* Has an iteration for each of the next depths at work, on the moves that are now thought best, and
 * none on a depth that has been overtaken. */
static void start_iterations(Hybrid *hybrid) {
    PvContext *context = &hybrid->context;
    const Root *root = context->root;
    context->guess_depth = is_young(hybrid) ? MAX_PLY : hybrid->share.late_guess_depth;
    int last = min_int(root->depth + depths_in_flight(hybrid), root_max_depth(root));
    for (int depth = root->depth + 1; depth <= root->depth + MOST_DEPTHS_IN_FLIGHT; depth++) {
        PvIteration *pv = iteration_for(hybrid, depth);
        if (pv->iteration.depth == depth) {
            pv_iteration_restart_outdated(pv, context);
            continue;
        }
        pv_iteration_abandon(pv, context);
        if (depth <= last) pv_iteration_start(pv, context, depth);
    }
}

/* By the host's nodes alone, since the device waits for as long as the turn takes. */
static void give_prover_a_turn(Hybrid *hybrid) {
    if (!hybrid->prover) return;
    Effort host = {0};
    searcher_add_to(hybrid->context.searcher, &host);
    hybrid_add_to(hybrid, &host);
    prover_take_turn(hybrid->prover, hybrid->context.root, host.nodes);
}

/* False when the whole search is over. */
static bool complete_iteration(Hybrid *hybrid, const Iteration *iteration) {
    PvContext *context = &hybrid->context;
    root_complete(context->root, iteration->depth, iteration->lines);
    give_prover_a_turn(hybrid);
    if (!root_wants_more(context->root)) return false;
    start_iterations(hybrid);
    return true;
}

/* The search waits for its first depth first, so that has first call on the free slots. */
static void feed_iterations(Hybrid *hybrid) {
    PvContext *context = &hybrid->context;
    context->starved = false;
    for (int i = 1; i <= MOST_DEPTHS_IN_FLIGHT; i++)
        pv_iteration_feed(iteration_for(hybrid, context->root->depth + i), context);
}

static void merge_results(Hybrid *hybrid) {
    PvContext *context = &hybrid->context;
    int slot = 0, score = 0;
    int merged = 0;
    for (; merged < RESULTS_PER_POLL && channel_collect(&hybrid->channel, &slot, &score); merged++)
        pv_stack_merge(context, slot, score);
    channel_flush(&hybrid->channel);
    /* Results come in bursts, and the rest of one must not wait for a job worker's step. */
    if (!merged && host_jobs_advance(&hybrid->host_jobs, &slot, &score))
        pv_stack_merge(context, slot, score);
    if (context->starved && hybrid->channel.free_count) feed_iterations(hybrid);
}

/* Leaves the CPU most of the move's time, should the device fall silent at the start. */
static int64_t timeout_for(const TimePlan *plan) {
    int64_t share = time_plan_expected(plan) / TIMEOUTS_IN_A_MOVE;
    return share > MAX_TIMEOUT ? MAX_TIMEOUT : max_int((int)share, MIN_TIMEOUT);
}

bool hybrid_device_is_busy(const Hybrid *hybrid) {
    return hybrid->share.leaves_busy_device &&
           hybrid->channel.backend->lost_time >= hybrid->timeout;
}

/* The job workers' are sent by `host_jobs_advance`. */
static void pass_on_updates(Hybrid *hybrid) {
    channel_send_updates(&hybrid->channel, searcher_table_sync(hybrid->context.searcher));
    const Helpers *helpers = hybrid->host_jobs.helpers;
    int senders = helpers->running - helpers->job_workers;
    for (int i = min_int(senders, SENDERS_PER_POLL); i > 0; i--) {
        hybrid->sender = (hybrid->sender + 1) % senders;
        Searcher *sender = helpers_searcher(helpers, helpers->job_workers + hybrid->sender);
        channel_send_updates(&hybrid->channel, searcher_table_sync(sender));
    }
}

static bool run(Hybrid *hybrid, Error *error) {
    start_iterations(hybrid);
    while (!hybrid->context.cut_short && root_nodes_left(hybrid->context.root)) {
        pass_on_updates(hybrid);
        if (!channel_poll(&hybrid->channel, error)) return false;
        if (hybrid->channel.backend->silence >= hybrid->timeout || hybrid_device_is_busy(hybrid) ||
            channel_has_overflowed(&hybrid->channel))
            return true;
        merge_results(hybrid);
        Root *root = hybrid->context.root;
        pv_iteration_note_current_move(iteration_for(hybrid, root->depth + 1), root);
        for (int i = 0; i < MOST_DEPTHS_IN_FLIGHT; i++) {
            PvIteration *pv = &hybrid->iterations[i];
            if (pv_iteration_advance(pv, &hybrid->context) &&
                !complete_iteration(hybrid, &pv->iteration))
                return true;
        }
    }
    return true;
}

/* Waits a moment for the last counts, but never so long that a slow device costs the game. */
static bool wind_down(Channel *channel, Error *error) {
    channel_stop(channel);
    int64_t deadline = clock_microseconds() + WIND_DOWN_MICROSECONDS;
    while (channel->backend->active && clock_microseconds() < deadline)
        if (!channel_poll(channel, error)) return false;
    return true;
}

bool hybrid_deepen(Hybrid *hybrid, Searcher *searcher, Prover *prover, const Helpers *helpers,
                   Root *root, Error *error) {
    hybrid->prover = prover;
    hybrid->timeout = timeout_for(&root->plan);
    host_jobs_begin(&hybrid->host_jobs, searcher, helpers);
    PvContext *context = &hybrid->context;
    context->searcher = searcher;
    context->root = root;
    memset(context->verdicts, 0, sizeof context->verdicts);
    context->starved = context->cut_short = false;
    for (int i = 0; i < MOST_DEPTHS_IN_FLIGHT; i++)
        pv_iteration_prepare(&hybrid->iterations[i], root->line_count);
    return channel_begin(&hybrid->channel, params_of(hybrid), searcher->search.table->age, error) &&
           run(hybrid, error) && wind_down(&hybrid->channel, error);
}
