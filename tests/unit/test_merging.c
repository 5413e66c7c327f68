/* With every unsafe rule off, the search gives the minimax value on any device, wherever the cut
 * lies and in whatever order results arrive. */
#include "engine/board/fen.h"
#include "engine/hybrid/hybrid.h"
#include "engine/hybrid/pv_iteration.h"
#include "engine/hybrid/sim.h"
#include "engine/hybrid/splitter.h"
#include "engine/root/iteration.h"
#include "engine/search/cpu/host_table.h"
#include "engine/search/params.h"
#include "engine/support/memory.h"
#include "gpu/gpu.h"
#include "gpu/testing/testing.h"
#include "tests/unit/cases.h"
#include "tests/unit/reference.h"
#include "tests/unit/support.h"

#include <sched.h>
#include <stdlib.h>

enum { NO_CUT = MAX_DEPTH, CUT_COUNT = 4, JOB_WORKER_KINDS = 3 };
static const int CUTS[CUT_COUNT] = {1, 2, 3, NO_CUT};

typedef struct Rig {
    Searcher searcher;
    Root root;
    Iteration iteration;
    SearchParams params;
    Table table;
    Hybrid *hybrid;
    Helpers helpers;
    bool host_takes_jobs;
    int tie_margin;
    uint64_t early_nodes;
    int late_guess_depth;
    uint64_t device_nodes;
    uint64_t job_worker_nodes;
    int host_depth; /* the device joins in after it */
    int reported_depth;
    MoveList singles;    /* the first moves of the last report, but for its last line's */
    int dropped_lines;   /* how often the next report lacked one of them */
    int tied_last_lines; /* how often a move without a line scored as much as one with */
} Rig;

static Rig *rig_create(void) {
    Rig *rig = allocate_zeroed(sizeof *rig);
    Error error;
    ck_assert(table_resize(&rig->table, 1, &error));
    rig->params = params_exact();
    rig->early_nodes = UINT64_MAX;
    return rig;
}

static void rig_attach(Rig *rig, Backend *backend, Error *error, int cut, int leaf_depth) {
    ck_assert_msg(backend, "%s", error->text);
    if (cut != NO_CUT)
        backend =
            splitter_open(backend, cut, default_network(), &rig->table, (LaunchListener){0}, error);
    hybrid_destroy(rig->hybrid);
    HostShare share = {.leaf_depth = leaf_depth,
                       .takes_jobs = rig->host_takes_jobs,
                       .early_nodes = rig->early_nodes,
                       .early_depths = MOST_DEPTHS_IN_FLIGHT,
                       .late_guess_depth = rig->late_guess_depth,
                       .tie_margin = rig->tie_margin};
    rig->hybrid = hybrid_create(backend, share, (LaunchListener){0}, error);
    ck_assert_msg(rig->hybrid, "%s", error->text);
}

static void rig_destroy(Rig *rig) {
    ck_assert(!rig->hybrid || rig->device_nodes > 0);
    hybrid_destroy(rig->hybrid);
    helpers_resize(&rig->helpers, 0, &(Error){""});
    table_release(&rig->table);
    free(rig);
}

static void measure(void *owner, Report *report) {
    const Rig *rig = owner;
    report->nodes = searcher_nodes(&rig->searcher);
}

static void count_dropped_lines(Rig *rig, const Report *report) {
    for (int i = 0; i < report->line_count; i++)
        list_remove_move(&rig->singles, report->lines[i].line.moves[0]);
    rig->dropped_lines += rig->singles.count;
    rig->singles.count = report->line_count - 1;
    for (int i = 0; i < rig->singles.count; i++)
        rig->singles.moves[i] = report->lines[i].line.moves[0];
}

/* An iteration that a deeper one has overtaken must not finish after it. */
static void publish(void *owner, Report *report) {
    Rig *rig = owner;
    if (report->depth < rig->reported_depth)
        ck_abort_msg("depth %d came after depth %d", report->depth, rig->reported_depth);
    rig->reported_depth = report->depth;
    count_dropped_lines(rig, report);
}

/* In the present search. */
static uint64_t job_worker_nodes(const Rig *rig) {
    Effort effort = {0};
    hybrid_add_to(rig->hybrid, &effort);
    for (int i = 0; i < rig->helpers.job_workers; i++)
        searcher_add_to(helpers_searcher(&rig->helpers, i), &effort);
    return effort.nodes;
}

static void deepen(Rig *rig) {
    while (root_wants_more(&rig->root) && (!rig->hybrid || rig->root.depth < rig->host_depth))
        iteration_run(&rig->iteration, &rig->root, &rig->searcher);
    if (!rig->hybrid) return;
    Error error = {""};
    Backend *backend = hybrid_backend(rig->hybrid);
    table_sync_begin(searcher_table_sync(&rig->searcher), backend->mirror);
    rig->searcher.search.histories = backend->histories;
    helpers_start_beside_device(&rig->helpers, &rig->searcher, &rig->root);
    ck_assert_msg(
        hybrid_deepen(rig->hybrid, &rig->searcher, NULL, &rig->helpers, &rig->root, &error), "%s",
        error.text);
    rig->job_worker_nodes += job_worker_nodes(rig);
    helpers_stop(&rig->helpers, NULL, &(Effort){0});
    while (backend->active)
        if (!backend->poll(backend, &error)) ck_abort_msg("%s", error.text);
    rig->device_nodes += hybrid_nodes(rig->hybrid);
}

/* A whole line ends where its score comes from: in an evaluation, a mate or a draw. */
static void check_line(const Game *start, const ScoredLine *scored) {
    Game game = *start;
    for (int i = 0; i < scored->line.length; i++) {
        Move move = scored->line.moves[i];
        if (find_legal_move(&game.position, move_short(move)) != move)
            ck_abort_msg("%s: move %d of the line is illegal", fen_of(&start->position), i);
        game_play(&game, move);
    }
    int length = scored->line.length;
    int at_end = game_outcome(&game) == OUTCOME_CHECKMATE
                     ? mated_in(length)
                     : network_evaluate(default_network(), &game.position);
    ck_assert_msg(scored->score == SCORE_DRAW || scored->score == (length % 2 ? -at_end : at_end),
                  "%s: the line does not lead to its score", fen_of(&start->position));
}

static Report search(Rig *rig, const Game *game, int depth, int multipv) {
    Signals signals = {0};
    Limits limits = limits_none();
    limits.depth = depth;
    limits.multipv = multipv;
    searcher_begin(&rig->searcher, default_network(), &rig->params, &rig->table);
    rig->root.measure = measure;
    rig->root.publish = publish;
    rig->root.owner = rig;
    rig->reported_depth = rig->singles.count = 0;
    root_begin(&rig->root, game, &limits, &signals, SCORE_DRAW);
    deepen(rig);
    return root_end(&rig->root);
}

/* The lines are those of different moves, best first, and no other move is better than the last. */
static void check_ranking(Rig *rig, const Game *game, const Report *report) {
    const Network *network = default_network();
    MoveList others;
    legal_moves(&game->position, &others);
    int worst = SCORE_INFINITE, depth = report->depth;
    for (const ScoredLine *scored = report->lines; scored < report->lines + report->line_count;
         scored++) {
        Move move = scored->line.moves[0];
        ck_assert(list_has_move(&others, move));
        list_remove_move(&others, move);
        ck_assert_int_eq(scored->score, reference_move_score(network, game, move, depth));
        ck_assert_int_le(scored->score, worst);
        worst = scored->score;
    }
    for (int i = 0; i < others.count; i++) {
        if (!reference_move_beats(network, game, others.moves[i], depth, worst - 1)) continue;
        ck_assert_msg(!reference_move_beats(network, game, others.moves[i], depth, worst),
                      "%s at depth %d: a better move has no line", fen_of(&game->position), depth);
        rig->tied_last_lines++;
    }
}

static void check_search(Rig *rig, const Game *game, int depth, int multipv, int expected) {
    Report report = search(rig, game, depth, multipv);
    ck_assert_msg(report.depth == depth && report.lines[0].score == expected,
                  "%s at depth %d: %d, not %d", fen_of(&game->position), report.depth,
                  report.lines[0].score, expected);
    for (int i = 0; i < report.line_count; i++) check_line(game, &report.lines[i]);
    ck_assert_int_eq(report.line_count, min_int(multipv, rig->root.moves.count));
    if (multipv > 1) check_ranking(rig, game, &report);
}

static void check_random_search(Rig *rig, Philox *random, int depth) {
    Game game = random_sparse_game(random);
    check_search(rig, &game, depth, philox_below(random, 8) ? 1 : 3,
                 reference_score(default_network(), &game, depth));
}

/* Most moves here score the same: they keep a dead draw, or mate. */
static const char *const TIED_POSITIONS[] = {"8/8/4k3/8/8/2B5/4K3/8 w", "7k/8/5K2/8/8/8/8/RR6 w"};

/* From two lines to more than run at once, and as deep as the first aspiration windows. */
static void check_several_lines(Rig *rig, Philox *random, int count) {
    for (int i = 0; i < count + CASES(TIED_POSITIONS); i++) {
        Game game =
            i < count ? random_sparse_game(random) : game_from(TIED_POSITIONS[i - count], "");
        int depth = i % 4 ? 3 + i % 2 : ASPIRATION_DEPTH;
        int lines = 2 + (int)philox_below(random, MOST_LINES_AT_ONCE + 2);
        rig->host_depth = (int)philox_below(random, (uint32_t)depth);
        check_search(rig, &game, depth, lines, reference_score(default_network(), &game, depth));
    }
    ck_assert_int_gt(rig->dropped_lines, 0);
    ck_assert_int_gt(rig->tied_last_lines, 0);
}

static int rounds(int usual) {
    return is_sanitized() ? usual / 10 : usual;
}

static BackendConfig backend_config(int slots) {
    return (BackendConfig){.network = default_network(), .hash_mb = 1, .slots = slots};
}

START_TEST(one_thread_gives_the_reference_score) {
    Philox random = philox_start(20, 0);
    Rig *rig = rig_create();
    for (int i = 0; i < rounds(300); i++) check_random_search(rig, &random, 1 + i % 5);
    rig_destroy(rig);
}

/* Each device has its own order of work, launch length, worker count and pool of split points. Half
 * of them see a search grow old. */
START_TEST(every_order_of_results_gives_the_reference_score) {
    Philox random = philox_start(21, (uint64_t)_i);
    Rig *rig = rig_create();
    for (int device = 0; device < rounds(25); device++) {
        Error error = {""};
        SimConfig sim = {.seed = philox_next(&random),
                         .split_point_count = philox_below(&random, 3) ? 4096 : 256,
                         .ring_bits = sim_default_config(0).ring_bits,
                         .serial_depth = (int)philox_below(&random, 3),
                         .turns_per_launch = 3 + (int)philox_below(&random, 100)};
        BackendConfig config = backend_config(1 + (int)philox_below(&random, 64));
        rig->early_nodes = device % 2 ? philox_below(&random, 1000) : UINT64_MAX;
        rig->late_guess_depth = (int)philox_below(&random, 4);
        rig_attach(rig, sim_open(&config, &sim, &error), &error, CUTS[_i],
                   (int)philox_below(&random, 3));
        for (int i = 0; i < 6; i++) check_random_search(rig, &random, 3 + i % 3);
    }
    rig_destroy(rig);
}

START_TEST(a_device_of_several_threads_gives_the_reference_score) {
    Philox random = philox_start(22, (uint64_t)_i);
    Rig *rig = rig_create();
    Error error = {""};
    SimConfig sim = sim_default_config(3);
    BackendConfig config = backend_config(64);
    sim.serial_depth = 1;
    rig_attach(rig, sim_open(&config, &sim, &error), &error, CUTS[_i], 1);
    for (int i = 0; i < rounds(30); i++) check_random_search(rig, &random, 4 + i % 2);
    rig_destroy(rig);
}

START_TEST(one_thread_gives_the_best_lines) {
    Philox random = philox_start(29, 0);
    Rig *rig = rig_create();
    check_several_lines(rig, &random, rounds(20));
    rig_destroy(rig);
}

START_TEST(lines_that_run_at_once_are_the_best_lines) {
    Philox random = philox_start(30, (uint64_t)_i);
    Rig *rig = rig_create();
    Error error = {""};
    SimConfig sim = sim_default_config(0);
    BackendConfig config = backend_config(16);
    if (_i) rig->early_nodes = 1000;
    rig_attach(rig, sim_open(&config, &sim, &error), &error, NO_CUT, _i);
    check_several_lines(rig, &random, rounds(20));
    rig_destroy(rig);
}

/* The jobs that are out before the device has answered any. */
static struct {
    bool (*poll)(Backend *self, Error *error);
    int lines; /* root moves with a job two plies down, which only a search's first move has */
    int least_ply;
} onlooker;

static bool look_at_jobs_and_poll(Backend *self, Error *error) {
    const Mailbox *mailbox = self->mailbox;
    bool is_out[JOB_SLOTS] = {0}, has_job[1 << 10] = {0};
    for (uint64_t i = 0; i < mailbox->posted; i++)
        if (!mailbox->commands[i].entry) is_out[(uint32_t)mailbox->commands[i].subject] ^= true;
    onlooker.lines = 0;
    onlooker.least_ply = MAX_PLY;
    for (int slot = 0; slot < JOB_SLOTS; slot++) {
        const Frame *frame = &mailbox->jobs[slot].frame;
        if (!is_out[slot]) continue;
        onlooker.least_ply = min_int(onlooker.least_ply, (int)frame->ply);
        if (frame->ply != 2) continue;
        onlooker.lines += !has_job[frame->piece_to_2];
        has_job[frame->piece_to_2] = true;
    }
    self->poll = onlooker.poll;
    return self->poll(self, error);
}

enum { WATCHED_DEPTH = 4 };

static void watch_first_jobs(Rig *rig, int multipv) {
    Error error = {""};
    SimConfig sim = sim_default_config(0);
    BackendConfig config = backend_config(16);
    rig_attach(rig, sim_open(&config, &sim, &error), &error, NO_CUT, 1);
    Backend *backend = hybrid_backend(rig->hybrid);
    onlooker.poll = backend->poll;
    backend->poll = look_at_jobs_and_poll;
    Game game = game_from(START_FEN, "");
    rig->host_depth = WATCHED_DEPTH - 1;
    search(rig, &game, WATCHED_DEPTH, multipv);
}

static const int LINE_COUNTS[] = {1, 5, MOST_LINES_AT_ONCE + 2};

START_TEST(the_lines_of_one_iteration_have_jobs_out_at_once) {
    Rig *rig = rig_create();
    watch_first_jobs(rig, LINE_COUNTS[_i]);
    ck_assert_int_eq(onlooker.lines, min_int(LINE_COUNTS[_i], MOST_LINES_AT_ONCE));
    rig_destroy(rig);
}

START_TEST(deep_nodes_wait_for_their_first_move_once_the_search_is_old) {
    bool is_old = _i;
    Rig *rig = rig_create();
    if (is_old) rig->early_nodes = 0;
    rig->late_guess_depth = 2;
    watch_first_jobs(rig, 1);
    int waiting_nodes = is_old ? WATCHED_DEPTH - rig->late_guess_depth : 0;
    ck_assert_int_eq(onlooker.least_ply, waiting_nodes + 1);
    rig_destroy(rig);
}

/* The host alone, a helper alone, and the host with two, whose three fellows search the root. */
static Rig *rig_with_job_workers(int kind) {
    static const int helpers[JOB_WORKER_KINDS] = {0, 1, 5};
    Rig *rig = rig_create();
    rig->host_takes_jobs = kind != 1;
    ck_assert(helpers_resize(&rig->helpers, helpers[kind], &(Error){""}));
    return rig;
}

static struct {
    bool (*poll)(Backend *self, Error *error);
    const Rig *rig;
} late_starter;

/* A device could otherwise finish a short search before the system runs any other thread. */
static bool poll_once_job_workers_search(Backend *self, Error *error) {
    if (self->mailbox->posted == MAIL_STOP || job_worker_nodes(late_starter.rig))
        return late_starter.poll(self, error);
    sched_yield();
    return true;
}

START_TEST(job_workers_beside_a_device_give_the_reference_score) {
    Philox random = philox_start(25, (uint64_t)_i);
    Rig *rig = rig_with_job_workers(_i);
    Error error = {""};
    SimConfig sim = sim_default_config(0);
    BackendConfig config = backend_config(64);
    rig_attach(rig, sim_open(&config, &sim, &error), &error, NO_CUT, 1);
    Backend *backend = hybrid_backend(rig->hybrid);
    late_starter.poll = backend->poll;
    late_starter.rig = rig;
    backend->poll = poll_once_job_workers_search;
    for (int i = 0; i < rounds(30); i++) check_random_search(rig, &random, 4 + i % 2);
    ck_assert_uint_gt(rig->job_worker_nodes, 0);
    rig_destroy(rig);
}

/* True if the entry of the position after this move is a mere bound. */
static bool check_stored_bound(const Rig *rig, const Game *game, Move move) {
    Position after;
    position_play(&game->position, move, &after);
    Entry entry = table_probe(&rig->table, after.key);
    if (!entry) return false; /* the game is over */
    int stored = entry_score(entry, 1);
    int value = -reference_move_score(default_network(), game, move, entry_depth(entry) + 1);
    ck_assert_msg((!(entry_bound(entry) & BOUND_LOWER) || value >= stored) &&
                      (!(entry_bound(entry) & BOUND_UPPER) || value <= stored),
                  "%s: %d is stored with bound %d, but the value is %d", fen_of(&after), stored,
                  entry_bound(entry), value);
    return entry_bound(entry) != BOUND_EXACT;
}

START_TEST(a_tie_never_stores_more_than_was_proved) {
    Philox random = philox_start(27, 0);
    Rig *rig = rig_create();
    Error error = {""};
    SimConfig sim = sim_default_config(0);
    BackendConfig config = backend_config(16);
    rig->tie_margin = DEFAULT_TIE_MARGIN;
    rig_attach(rig, sim_open(&config, &sim, &error), &error, NO_CUT, 0);
    int ties = 0;
    for (int i = 0; i < rounds(100); i++) {
        Game game = random_sparse_game(&random);
        table_clear(&rig->table);
        Report report = search(rig, &game, 3 + i % 2, 1);
        check_line(&game, &report.lines[0]);
        ties += check_stored_bound(rig, &game, report.lines[0].line.moves[0]);
    }
    ck_assert_int_gt(ties, 0);
    rig_destroy(rig);
}

/* A GPU copies its histories over those that CPU threads are using. This device does worse. */
static struct {
    bool (*poll)(Backend *self, Error *error);
    Philox random;
} scribbler;

static bool scribble_and_poll(Backend *self, Error *error) {
    int16_t *quiet = self->histories->quiet;
    for (int i = 0; i < 64; i++) {
        uint32_t place = philox_below(&scribbler.random, sizeof(Histories) / sizeof *quiet);
        int value = (int16_t)philox_next(&scribbler.random);
        history_store((int16_t *)self->histories + place, value);
        history_store(quiet + place % (sizeof self->histories->quiet / sizeof *quiet), value);
    }
    return scribbler.poll(self, error);
}

START_TEST(histories_may_change_to_anything_under_the_searchers) {
    Philox random = philox_start(28, 0);
    Rig *rig = rig_with_job_workers(JOB_WORKER_KINDS - 1);
    Error error = {""};
    SimConfig sim = sim_default_config(0);
    BackendConfig config = backend_config(16);
    rig_attach(rig, sim_open(&config, &sim, &error), &error, NO_CUT, 1);
    Backend *backend = hybrid_backend(rig->hybrid);
    scribbler.poll = backend->poll;
    scribbler.random = philox_start(28, 1);
    backend->poll = scribble_and_poll;
    for (int i = 0; i < rounds(20); i++) check_random_search(rig, &random, 4);
    rig_destroy(rig);
}

/* Only a mate in one would beat alpha, so only the checks are searched, and they lose the rook. */
START_TEST(a_split_point_counts_the_moves_that_it_skips_in_its_bound) {
    static Channel channel;
    Error error = {""};
    SearchParams params = params_exact();
    SimConfig sim = sim_default_config(0);
    BackendConfig config = backend_config(4);
    channel.backend = sim_open(&config, &sim, &error);
    ck_assert_msg(channel.backend && channel_begin(&channel, &params, 0, &error), "%s", error.text);
    GameState state = {.position = position_from("k7/1R6/8/8/8/8/8/7K w")};
    Frame frame;
    frame_open(&frame, mate_in(3), mate_in(3) + 1, sim.serial_depth + 1, 0, false);
    channel_post(&channel, &state, &frame);
    int slot = 0, score = 0;
    while (!channel_collect(&channel, &slot, &score))
        if (!channel_poll(&channel, &error)) ck_abort_msg("%s", error.text);
    ck_assert_int_eq(score, mate_in(3));
    channel_stop(&channel);
    channel.backend->destroy(channel.backend);
}

START_TEST(emulated_warps_give_the_reference_score) {
    Philox random = philox_start(23, 0);
    Rig *rig = rig_create();
    Error error = {""};
    BackendConfig config = backend_config(16);
    rig_attach(rig, emulator_open(&config, &error), &error, NO_CUT, 0);
    for (int i = 0; i < 30; i++) check_random_search(rig, &random, 3 + i % 2);
    rig_destroy(rig);
}

/* The variable shortens the run for compute-sanitizer. */
START_TEST(gpu_gives_the_reference_score) {
    Philox random = philox_start(24, (uint64_t)_i);
    Rig *rig = _i < CUT_COUNT ? rig_create() : rig_with_job_workers(_i - CUT_COUNT);
    Error error = {""};
    BackendConfig config = backend_config(_i == 1 ? 64 : 4096);
    if (_i % 3 == 2) rig->early_nodes = 1000;
    rig_attach(rig, gpu_open(&config, &error), &error, _i < CUT_COUNT ? CUTS[_i] : NO_CUT, _i % 2);
    int count = getenv("ROOKERY_FEW_POSITIONS") ? 2 : 100;
    for (int i = 0; i < count; i++) check_random_search(rig, &random, 3 + i % 3);
    rig_destroy(rig);
}

START_TEST(gpu_gives_the_best_lines) {
    Philox random = philox_start(31, 0);
    Rig *rig = rig_with_job_workers(0);
    Error error = {""};
    BackendConfig config = backend_config(4096);
    rig_attach(rig, gpu_open(&config, &error), &error, NO_CUT, 1);
    check_several_lines(rig, &random, getenv("ROOKERY_FEW_POSITIONS") ? 2 : 40);
    rig_destroy(rig);
}

void add_tests(TCase *tests, bool on_gpu) {
    if (on_gpu) {
        tcase_add_loop_test(tests, gpu_gives_the_reference_score, 0, CUT_COUNT + JOB_WORKER_KINDS);
        tcase_add_test(tests, gpu_gives_the_best_lines);
        return;
    }
    tcase_add_test(tests, one_thread_gives_the_reference_score);
    tcase_add_loop_test(tests, every_order_of_results_gives_the_reference_score, 0, CUT_COUNT);
    tcase_add_loop_test(tests, a_device_of_several_threads_gives_the_reference_score, 0, CUT_COUNT);
    tcase_add_loop_test(tests, job_workers_beside_a_device_give_the_reference_score, 0,
                        JOB_WORKER_KINDS);
    tcase_add_test(tests, one_thread_gives_the_best_lines);
    tcase_add_loop_test(tests, lines_that_run_at_once_are_the_best_lines, 0, 2);
    tcase_add_loop_test(tests, the_lines_of_one_iteration_have_jobs_out_at_once, 0,
                        CASES(LINE_COUNTS));
    tcase_add_loop_test(tests, deep_nodes_wait_for_their_first_move_once_the_search_is_old, 0, 2);
    tcase_add_test(tests, a_tie_never_stores_more_than_was_proved);
    tcase_add_test(tests, histories_may_change_to_anything_under_the_searchers);
    tcase_add_test(tests, a_split_point_counts_the_moves_that_it_skips_in_its_bound);
    if (is_sanitized()) return;
    tcase_add_test(tests, emulated_warps_give_the_reference_score);
}
