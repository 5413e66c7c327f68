/* One search, from the request to the last report. */
#include "engine/state.h"

#include "engine/root/iteration.h"
#include "engine/root/strength_limit.h"
#include "engine/search/cpu/host_table.h"
#include "engine/support/clock.h"

enum {
    /* The CPU has the first iterations done before a device would have answered. */
    FIRST_DEVICE_DEPTH = DEFAULT_LEAF_DEPTH + 1,
    /* In a shorter search, starting and stopping a device would take much of the time. */
    LEAST_DEVICE_MICROSECONDS = 1500,
    /* Beyond this, trying every move takes too long for `go mate` to do nothing else. */
    MAX_PROVEN_MATE = 4,
    MOST_PIECES_WITHOUT_DEVICE = 5,
};

static void measure(void *owner, Report *report) {
    const Engine *engine = owner;
    report->device_nodes = engine->earlier_device_nodes +
                           (engine->device_searching ? hybrid_nodes(engine->hybrid) : 0);
    Effort effort = engine->finished;
    searcher_add_to(&engine->searcher, &effort);
    searcher_add_to(&engine->prover.searcher, &effort);
    helpers_add_to(&engine->helpers, &effort);
    if (engine->device_searching) hybrid_add_to(engine->hybrid, &effort);
    report->nodes = effort.nodes + report->device_nodes;
    report->tablebase_hits = effort.tablebase_hits;
    report->selective_depth = max_int(engine->searcher.search.board.deepest_ply,
                                      engine->prover.searcher.search.board.deepest_ply);
}

static void publish(void *owner, Report *report) {
    Engine *engine = owner;
    saved_roots_note(&engine->saved_roots, &engine->root, report->nodes);
    ranking_correct(&engine->ranking, &engine->root.game.position, report);
    report->hash_permille = table_permille(&engine->table);
    if (engine->listener.on_report) engine->listener.on_report(engine->listener.context, report);
}

static void announce(void *owner, CurrentMove current) {
    const Listener *listener = &((const Engine *)owner)->listener;
    if (listener->on_current_move) listener->on_current_move(listener->context, current);
}

static void drop_device(Engine *engine, const Error *cause) {
    searcher_go_alone(&engine->searcher);
    engine_lose_device(engine, cause);
}

/* With few pieces that can move, nearly every line transposes into one that was searched before it,
 * and one thread sees far beyond its depth by way of the table. Moves searched side by side find no
 * such results waiting, and so miss the long wins. */
static bool device_can_help(const Engine *engine) {
    const Position *position = &engine->root.game.position;
    int pieces = count_bits(position_occupied(position) & ~position_locked_pawns(position));
    return engine->hybrid && pieces > MOST_PIECES_WITHOUT_DEVICE &&
           clock_microseconds() >= engine->device_rests_until;
}

static bool device_is_to_come(const Engine *engine) {
    return device_can_help(engine) && engine->root.depth + 1 < FIRST_DEVICE_DEPTH;
}

/* Not while it is still winding down from the last search, which a silent one never finishes. */
static bool device_is_ready(Engine *engine) {
    if (!device_can_help(engine) || device_is_to_come(engine)) return false;
    if (root_is_rushed(&engine->root, LEAST_DEVICE_MICROSECONDS)) return false;
    Error error;
    Backend *backend = hybrid_backend(engine->hybrid);
    if (!backend->poll(backend, &error)) {
        drop_device(engine, &error);
        return false;
    }
    if (backend->active && backend->silence >= MIN_TIMEOUT) engine_note_silence(engine);
    return !backend->active;
}

/* The device sees many times the nodes, and learns that much more of what refutes. */
static void learn_from_device(Engine *engine) {
    Searcher *searcher = &engine->searcher;
    const Backend *backend = hybrid_backend(engine->hybrid);
    if (searcher->search.histories == backend->histories) return;
    searcher->search.histories = backend->histories;
    table_sync_begin(searcher_table_sync(searcher), backend->mirror);
}

static void deepen_with_device(Engine *engine) {
    Error error;
    helpers_stop(&engine->helpers, NULL, &engine->finished);
    learn_from_device(engine); /* in case its rest has ended since the search began */
    engine->searcher.search.params = &engine->hybrid_params;
    helpers_start_beside_device(&engine->helpers, &engine->searcher, &engine->root);
    root_forget_nodes(&engine->root);
    engine->device_searching = true;
    bool working = hybrid_deepen(engine->hybrid, &engine->searcher, &engine->prover,
                                 &engine->helpers, &engine->root, &error);
    engine->device_searching = false;
    helpers_stop(&engine->helpers, &engine->root, &engine->finished);
    engine->searcher.search.params = &engine->params;
    hybrid_add_to(engine->hybrid, &engine->finished);
    engine->earlier_device_nodes += hybrid_nodes(engine->hybrid);
    if (!working)
        drop_device(engine, &error);
    else if (hybrid_device_is_busy(engine->hybrid))
        engine_rest_device(engine);
}

/* Helpers that are about to join a device would only be started twice. */
static bool deepen_on_cpu(Engine *engine) {
    if (!device_is_to_come(engine))
        helpers_start(&engine->helpers, &engine->searcher, &engine->root);
    if (!iteration_run(&engine->iteration, &engine->root, &engine->searcher)) return false;
    prover_take_turn(&engine->prover, &engine->root, searcher_nodes(&engine->searcher));
    return true;
}

/* The CPU carries on from wherever a device left the root: after a failure, during a silence, and
 * for one iteration after an overflow, which the same iteration might only repeat. */
static void deepen(Engine *engine) {
    while (root_wants_more(&engine->root)) {
        if (device_is_ready(engine)) deepen_with_device(engine);
        if (!root_wants_more(&engine->root) || !deepen_on_cpu(engine)) return;
    }
}

/* Pruning can miss a short mate or find a longer one, so short mates are proved first. */
static void look_for_mate(Engine *engine, Limits *limits) {
    if (limits->mate == NO_LIMIT || engine->root.depth == 0) return;
    bool provable = limits->mate <= MAX_PROVEN_MATE;
    int moves = provable ? (int)limits->mate : MAX_PROVEN_MATE;
    prover_run(&engine->prover, &engine->root, 2 * moves - 1, NO_LIMIT);
    if (provable && limits->depth > DEPTH_WITHOUT_MATE) limits->depth = DEPTH_WITHOUT_MATE;
}

/* Where the root's moves were ranked by their distances, each one that is left keeps the result.
 * The search then does without the tables, in which all wins look alike, and can find the mate. */
static void consult_tablebases(Engine *engine, const Game *game) {
    Tablebases *tablebases = engine->limits.elo == FULL_STRENGTH ? engine->tablebases : NULL;
    ranking_begin(&engine->ranking, tablebases, game, &engine->limits);
    engine->finished.tablebase_hits += (uint64_t)engine->ranking.count;
    if (!engine->ranking.has_distances) engine->searcher.search.board.tablebases = tablebases;
}

static void search_at_full_strength(Engine *engine) {
    Root *root = &engine->root;
    if (device_can_help(engine)) learn_from_device(engine);
    if (tables_are_kept(engine)) saved_roots_resume(&engine->saved_roots, root);
    /* Before anything else can use up the nodes that depth 1 is always allowed. */
    if (!root->depth && root_wants_more(root))
        iteration_run(&engine->iteration, root, &engine->searcher);
    look_for_mate(engine, &engine->limits);
    deepen(engine);
    helpers_stop(&engine->helpers, root, &engine->finished);
}

Report engine_search(Engine *engine, const Game *game, const Limits *limits, Signals *signals) {
    Root *root = &engine->root;
    engine->limits = *limits;
    /* Otherwise any new result would replace the deepest of those that are to be kept. */
    if (!tables_are_kept(engine)) engine->table.age++;
    keep_forget_file(engine);
    engine->host_is_clear = false;
    engine->earlier_device_nodes = 0;
    engine->finished = (Effort){0};
    searcher_begin(&engine->searcher, engine->network, &engine->params, &engine->table);
    prover_begin(&engine->prover, engine->network);
    consult_tablebases(engine, game);
    root->measure = measure;
    root->publish = publish;
    root->announce = announce;
    root->owner = engine;
    root_begin(root, game, &engine->limits, signals, engine_evaluate(engine, &game->position));
    if (limits->elo == FULL_STRENGTH)
        search_at_full_strength(engine);
    else
        strength_limit_deepen(&engine->searcher, root, &engine->iteration);
    engine_check_tablebases(engine);
    return root_end(root);
}
