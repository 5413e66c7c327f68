#include "engine/hybrid/hybrid.h"

#include "engine/hybrid/pv_stack.h"
#include "engine/support/clock.h"
#include "engine/support/memory.h"

#include <stdlib.h>

enum {
    /* About a fifth of a second. Later trees are wide enough to compete for the device. */
    EARLY_NODES_PER_SLOT = 4096,
    RESULTS_PER_POLL = 32,
    SENDERS_PER_POLL = 16,
    WIND_DOWN_MICROSECONDS = 2000,
    PATIENCES_IN_A_MOVE = 4,
};

struct Hybrid {
    Link link;
    PvContext context;
    Race race;
    Prover *prover; /* may be NULL */
    int early_depths;
    int sender; /* the last to be heard, of the helpers that do not race */
    PvStack stacks[MOST_DEPTHS_IN_FLIGHT]; /* depth d is in [d % MOST_DEPTHS_IN_FLIGHT] */
};

Hybrid *hybrid_create(Backend *backend, HostShare share, LaunchListener listener, Error *error) {
    Hybrid *hybrid = allocate_zeroed(sizeof *hybrid);
    if (!hybrid) {
        backend->destroy(backend);
        fail(error, "there is no memory for the hybrid search");
        return NULL;
    }
    hybrid->link.backend = backend;
    hybrid->link.listener = listener;
    hybrid->context.link = &hybrid->link;
    hybrid->context.race = &hybrid->race;
    hybrid->context.leaf_depth = share.leaf_depth;
    hybrid->context.tie_margin = share.tie_margin;
    hybrid->early_depths = share.early_depths;
    hybrid->race.link = &hybrid->link;
    hybrid->race.host_races = share.races;
    return hybrid;
}

void hybrid_destroy(Hybrid *hybrid) {
    if (!hybrid) return;
    link_stop(&hybrid->link);
    hybrid->link.backend->destroy(hybrid->link.backend);
    free(hybrid);
}

Backend *hybrid_backend(const Hybrid *hybrid) {
    return hybrid->link.backend;
}

uint64_t hybrid_nodes(const Hybrid *hybrid) {
    return link_nodes(&hybrid->link);
}

void hybrid_add_to(const Hybrid *hybrid, Effort *effort) {
    searcher_add_to(&hybrid->race.host_searcher, effort);
}

static const SearchParams *params_of(const Hybrid *hybrid) {
    return hybrid->context.searcher->search.params;
}

static int depths_in_flight(const Hybrid *hybrid) {
    uint64_t early_nodes = (uint64_t)hybrid->link.backend->slots * EARLY_NODES_PER_SLOT;
    return hybrid_nodes(hybrid) < early_nodes ? hybrid->early_depths : FEWEST_DEPTHS_IN_FLIGHT;
}

/* Has a stack for each of the next depths at work, on the move that is now thought best, and none
 * on a depth that has been overtaken. */
static void start_iterations(Hybrid *hybrid) {
    PvContext *context = &hybrid->context;
    const Root *root = context->root;
    int last = min_int(root->depth + depths_in_flight(hybrid), root_max_depth(root));
    for (int depth = root->depth + 1; depth <= root->depth + MOST_DEPTHS_IN_FLIGHT; depth++) {
        PvStack *stack = &hybrid->stacks[depth % MOST_DEPTHS_IN_FLIGHT];
        if (stack->iteration.depth == depth && !iteration_is_outdated(&stack->iteration, root))
            continue;
        pv_stack_abandon(stack, context);
        if (depth > last) continue;
        iteration_begin(&stack->iteration, root, params_of(hybrid), depth);
        pv_stack_start(stack, context);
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

/* Passes a finished root search to its iteration. False when the whole search is over. */
static bool advance_iteration(Hybrid *hybrid, PvStack *stack) {
    PvContext *context = &hybrid->context;
    Iteration *iteration = &stack->iteration;
    stack->finished = false;
    if (!iteration_absorb(iteration, context->root, params_of(hybrid), stack->score,
                          &stack->line)) {
        pv_stack_start(stack, context);
        return true;
    }
    root_complete(context->root, iteration->depth, iteration->lines);
    give_prover_a_turn(hybrid);
    if (!root_wants_more(context->root)) return false;
    start_iterations(hybrid);
    return true;
}

static void merge_results(Hybrid *hybrid) {
    PvContext *context = &hybrid->context;
    int slot = 0, score = 0;
    for (int i = 0; i < RESULTS_PER_POLL && link_collect(&hybrid->link, &slot, &score); i++)
        pv_stack_merge(context, slot, score);
    link_flush(&hybrid->link);
    if (race_advance(&hybrid->race, &slot, &score)) pv_stack_merge(context, slot, score);
    if (!context->starved || !hybrid->link.free_count) return;
    context->starved = false;
    for (int i = 0; i < MOST_DEPTHS_IN_FLIGHT; i++) pv_stack_feed(&hybrid->stacks[i], context);
}

/* Leaves the CPU most of the move's time, should the device fall silent at the start. */
static int64_t patience_for(const TimePlan *plan) {
    int64_t share = time_plan_expected(plan) / PATIENCES_IN_A_MOVE;
    return share > MOST_PATIENCE ? MOST_PATIENCE : max_int((int)share, LEAST_PATIENCE);
}

/* The race sees to those of its own threads. */
static void pass_on_updates(Hybrid *hybrid) {
    link_send_updates(&hybrid->link, searcher_table_sync(hybrid->context.searcher));
    const Helpers *helpers = hybrid->race.helpers;
    int senders = helpers->running - helpers->racing;
    for (int i = min_int(senders, SENDERS_PER_POLL); i > 0; i--) {
        hybrid->sender = (hybrid->sender + 1) % senders;
        link_send_updates(&hybrid->link,
                          helpers_table_sync(helpers, helpers->racing + hybrid->sender));
    }
}

static bool run(Hybrid *hybrid, Error *error) {
    int64_t patience = patience_for(&hybrid->context.root->plan);
    start_iterations(hybrid);
    while (!hybrid->context.cut_short && root_nodes_left(hybrid->context.root)) {
        pass_on_updates(hybrid);
        if (!link_poll(&hybrid->link, error)) return false;
        if (hybrid->link.backend->silence >= patience || link_has_overflowed(&hybrid->link))
            return true;
        merge_results(hybrid);
        for (int i = 0; i < MOST_DEPTHS_IN_FLIGHT; i++)
            if (hybrid->stacks[i].finished && !advance_iteration(hybrid, &hybrid->stacks[i]))
                return true;
    }
    return true;
}

/* Waits a moment for the last counts, but never so long that a slow device costs the game. */
static bool wind_down(Link *link, Error *error) {
    link_stop(link);
    int64_t deadline = clock_microseconds() + WIND_DOWN_MICROSECONDS;
    while (link->backend->active && clock_microseconds() < deadline)
        if (!link_poll(link, error)) return false;
    return true;
}

bool hybrid_deepen(Hybrid *hybrid, Searcher *searcher, Prover *prover, const Helpers *helpers,
                   Root *root, Error *error) {
    hybrid->prover = prover;
    race_begin(&hybrid->race, searcher, helpers);
    PvContext *context = &hybrid->context;
    context->searcher = searcher;
    context->root = root;
    memset(context->verdicts, 0, sizeof context->verdicts);
    context->starved = context->cut_short = false;
    for (PvStack *stack = hybrid->stacks; stack < hybrid->stacks + MOST_DEPTHS_IN_FLIGHT; stack++) {
        stack->height = stack->iteration.depth = 0;
        stack->finished = false;
    }
    return link_begin(&hybrid->link, params_of(hybrid), searcher->search.table->age, error) &&
           run(hybrid, error) && wind_down(&hybrid->link, error);
}
