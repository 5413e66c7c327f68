/* Streams of positions: the queue's order, and what warps make of a position. */
#include "engine/board/notation.h"
#include "engine/bulk/bulk.h"
#include "engine/bulk/launch.h"
#include "engine/bulk/mate_line.h"
#include "engine/search/params.h"
#include "gpu/gpu.h"
#include "gpu/testing/testing.h"
#include "tests/unit/cases.h"
#include "tests/unit/reference.h"
#include "tests/unit/support.h"

#include <stdlib.h>

static void put_requests(RequestQueue *queue, int count) {
    for (int i = 0; i < count; i++) {
        ck_assert(requests_vacancy(queue));
        requests_put(queue);
    }
}

static void expect_ready(RequestQueue *queue, int64_t first, int count) {
    RequestRange ready;
    ck_assert(requests_collect(queue, 0, &ready));
    ck_assert(ready.first == first && ready.count == count);
    requests_release(queue, ready);
}

START_TEST(answers_come_out_in_order_and_a_stop_loses_none) {
    RequestQueue *queue = requests_create(8, 2, 1, 1);
    put_requests(queue, 7);
    requests_flush(queue);
    RequestRange batches[4], ready;
    for (int i = 0; i < 4; i++) batches[i] = requests_take(queue);
    ck_assert(batches[3].first == 6 && batches[3].count == 1);
    requests_answered(queue, batches[1]);
    expect_ready(queue, 0, 0);
    requests_answered(queue, batches[0]);
    requests_answered(queue, batches[3]);
    expect_ready(queue, 0, 4);
    requests_stop(queue);
    requests_answered(queue, batches[2]); /* cut short */
    expect_ready(queue, 6, 1);
    ck_assert(!requests_collect(queue, 0, &ready));
    ck_assert_ptr_eq(requests_first_dropped(queue), request_at(queue, 4));
    ck_assert(!requests_vacancy(queue) && !requests_take(queue).count);
    requests_destroy(queue);
}

static WarpsConfig config_for(int64_t nodes, int64_t depth, int lines, int width) {
    Limits limits = limits_none();
    limits.nodes = nodes;
    limits.depth = depth;
    limits.multipv = lines;
    return warps_config(default_network(), &(EngineConfig){.batch_size = width}, &limits);
}

/* One full launch. The games must outlive the queue. */
static RequestQueue *answer_games(WarpsOpen *open, const WarpsConfig *config, const Game *games) {
    Error error = {""};
    Warps *warps = open(config, &error);
    ck_assert_msg(warps, "%s", error.text);
    RequestQueue *queue = requests_create(config->width, config->width, config->lines, 1);
    for (int i = 0; i < config->width; i++) {
        requests_vacancy(queue)->game = &games[i];
        requests_put(queue);
    }
    ck_assert_msg(launch_answer(warps, 0, queue, requests_take(queue), &error), "%s", error.text);
    warps->destroy(warps);
    return queue;
}

static int descending(const void *a, const void *b) {
    return *(const int *)b - *(const int *)a;
}

static void check_against_reference(const Game *game, int depth, int lines, const Report *report) {
    MoveList list;
    int scores[MAX_MOVES] = {0}, best[MAX_MOVES] = {0};
    legal_moves(&game->position, &list);
    for (int i = 0; i < list.count; i++)
        best[i] = scores[i] = reference_move_score(default_network(), game, list.moves[i], depth);
    qsort(best, (size_t)list.count, sizeof *best, descending);
    ck_assert_int_eq(report->line_count, min_int(lines, list.count));
    ck_assert_int_eq(report->depth, depth);
    for (int i = 0; i < report->line_count; i++) {
        int index = 0;
        while (list.moves[index] != report->lines[i].line.moves[0]) index++;
        ck_assert_msg(report->lines[i].score == best[i] && scores[index] == best[i],
                      "%s: line %d has %d, not %d", fen_of(&game->position), i + 1,
                      report->lines[i].score, best[i]);
        scores[index] = SCORE_NONE; /* no other line may have this move */
    }
}

static void check_exact_lines(WarpsOpen *open, int count, int lines) {
    enum { DEPTH = 3 };
    Philox random = philox_start(21, 0);
    WarpsConfig config = config_for(NO_LIMIT, DEPTH, lines, count);
    config.params = params_exact();
    Game *games = calloc((size_t)count, sizeof *games);
    for (int i = 0; i < count; i++) games[i] = random_sparse_game(&random);
    RequestQueue *queue = answer_games(open, &config, games);
    for (int i = 0; i < count; i++)
        check_against_reference(&games[i], DEPTH, lines, &request_at(queue, i)->report);
    requests_destroy(queue);
    free(games);
}

static bool same_lines(const Report *a, const Report *b) {
    bool same = a->nodes == b->nodes && a->depth == b->depth && a->line_count == b->line_count;
    for (int i = 0; same && i < a->line_count; i++) {
        const Line *x = &a->lines[i].line, *y = &b->lines[i].line;
        same = a->lines[i].score == b->lines[i].score && x->length == y->length &&
               memcmp(x->moves, y->moves, (size_t)x->length * sizeof(Move)) == 0;
    }
    return same;
}

/* Each position comes twice, between other neighbours, on a seat that another has used. */
static void check_repeatable(WarpsOpen *open, int count, int lines) {
    enum { NODES = 1500 };
    Philox random = philox_start(22, 0);
    WarpsConfig config = config_for(NODES, NO_LIMIT, lines, 2 * count);
    Game *games = calloc((size_t)config.width, sizeof *games);
    for (int i = 0; i < count; i++) games[i] = games[2 * count - 1 - i] = random_game(&random);
    RequestQueue *queue = answer_games(open, &config, games);
    int plies = 0;
    for (int i = 0; i < count; i++) {
        const Report *report = &request_at(queue, i)->report;
        if (!same_lines(report, &request_at(queue, 2 * count - 1 - i)->report) ||
            (report->depth > 1 && report->nodes > NODES) ||
            (report->depth < MAX_DEPTH && report->nodes < NODES && lines == 1))
            ck_abort_msg("%s: %d nodes", fen_of(&games[i].position), (int)report->nodes);
        plies += report->lines[0].line.length;
    }
    ck_assert_int_gt(plies, 2 * count);
    requests_destroy(queue);
    free(games);
}

/* Through castling, en passant and an under-promotion, where a move's short form says least. */
static void check_mating_lines(WarpsOpen *open) {
    const Game games[] = {
        game_from("7k/8/5K2/8/8/8/8/R7 w", ""), game_from("7k/5K2/8/8/8/8/8/R7 b", ""),
        game_from("6nb/5Ppk/7p/7K/8/8/8/8 w", ""), game_from("8/8/8/8/8/8/5R1Q/1k2K2R w K", ""),
        game_from("8/1K6/8/k2pPR2/7Q/8/8/8 w - d6", "")};
    const int mates[] = {2, -1, 1, 1, 1};
    WarpsConfig config = config_for(NO_LIMIT, 5, 1, CASES(games));
    config.params = params_exact();
    RequestQueue *queue = answer_games(open, &config, games);
    for (int i = 0; i < CASES(games); i++) {
        const ScoredLine *best = request_at(queue, i)->report.lines;
        Game end = games[i];
        for (int ply = 0; ply < best->line.length; ply++) game_play(&end, best->line.moves[ply]);
        ck_assert_int_eq(moves_to_mate(best->score), mates[i]);
        ck_assert_int_eq(best->line.length, plies_to_mate(best->score));
        ck_assert_int_eq(game_outcome(&end), OUTCOME_CHECKMATE);
    }
    requests_destroy(queue);
}

START_TEST(a_mate_that_broke_off_or_went_astray_is_completed) {
    const Game game = game_from("7k/8/5K2/8/8/8/8/R7 w", "");
    WarpsConfig config = config_for(100, NO_LIMIT, 1, 1);
    Game end = game;
    ScoredLine scored = {.score = mate_in(3)};
    scored.line.length = _i + 1;
    const char *const astray[] = {"Kg6", "Kg8", "Ra2"};
    for (int i = 0; i < CASES(astray); i++)
        game_play(&end, scored.line.moves[i] = move_from_san(&end.position, astray[i]));
    complete_mate_line(&config, &game, &scored);
    char text[MOVE_TEXT_SIZE];
    ck_assert_int_eq(scored.line.length, 3);
    ck_assert_str_eq(move_to_uci(scored.line.moves[2], false, text), "a1a8");
}

static const int LINE_COUNTS[] = {1, 4};

START_TEST(lines_on_the_host_are_the_best_by_the_reference) {
    check_exact_lines(sim_warps_open, 12, LINE_COUNTS[_i]);
    if (!is_sanitized()) check_exact_lines(emulator_warps_open, 5, LINE_COUNTS[_i]);
}

START_TEST(answers_on_the_host_repeat_and_keep_to_their_nodes) {
    check_repeatable(sim_warps_open, 30, LINE_COUNTS[_i]);
    if (!is_sanitized()) check_repeatable(emulator_warps_open, 2, LINE_COUNTS[_i]);
}

START_TEST(mating_lines_on_the_host_end_in_mate) {
    check_mating_lines(sim_warps_open);
    if (!is_sanitized()) check_mating_lines(emulator_warps_open);
}

START_TEST(lines_on_the_gpu_are_the_best_by_the_reference) {
    check_exact_lines(gpu_warps_open, 40, LINE_COUNTS[_i]);
}

START_TEST(answers_on_the_gpu_repeat_and_keep_to_their_nodes) {
    check_repeatable(gpu_warps_open, 4096, LINE_COUNTS[_i]);
}

START_TEST(mating_lines_on_the_gpu_end_in_mate) {
    check_mating_lines(gpu_warps_open);
}

static bool fail_to_run(Warps *self, int launch, int count, Error *error) {
    (void)self, (void)launch, (void)count;
    return (fail)(error, "the card fell out");
}

START_TEST(a_device_that_fails_stops_the_run_and_says_why) {
    Error error = {""};
    WarpsConfig config = config_for(100, NO_LIMIT, 1, 1);
    Warps *warps = sim_warps_open(&config, &error);
    warps->run = fail_to_run;
    Bulk *bulk =
        bulk_start(&(BulkConfig){.warps = warps, .limits = limits_none(), .note_size = 1}, &error);
    const Game game = game_from("7k/8/5K2/8/8/8/8/R7 w", "");
    requests_vacancy(bulk_queue(bulk))->game = &game;
    requests_put(bulk_queue(bulk));
    for (RequestRange ready; requests_collect(bulk_queue(bulk), 10, &ready);)
        ck_assert(!ready.count);
    ck_assert(!bulk_finish(bulk, &error));
    ck_assert_str_eq(error.text, "the card fell out");
    warps->destroy(warps);
}

typedef struct Reserve {
    BulkConfig config;
    int calls;
    Error cause;
} Reserve;

static const BulkConfig *call_reserve(void *context, const Error *cause) {
    Reserve *reserve = context;
    reserve->calls++;
    reserve->cause = *cause;
    return &reserve->config;
}

/* A stream three times as long as the window, in which neighbours have different answers. */
static void expect_every_mate(RequestQueue *queue, int window) {
    const Game games[] = {game_from("7k/8/6K1/8/8/8/8/R7 w", ""),
                          game_from("6k1/R7/6K1/8/8/8/8/8 w", "a7a8")};
    int total = 3 * window, put = 0, answered = 0;
    for (RequestRange ready; answered < total; requests_release(queue, ready)) {
        for (; put < total && put < answered + window; put++) {
            requests_vacancy(queue)->game = &games[put % 2];
            requests_put(queue);
        }
        requests_flush(queue);
        ck_assert(requests_collect(queue, 10, &ready));
        for (; answered < ready.first + ready.count; answered++)
            ck_assert_int_eq(request_at(queue, answered)->report.lines[0].score,
                             answered % 2 ? mated_in(0) : mate_in(1));
    }
    requests_end(queue);
}

START_TEST(a_reserve_is_called_once_and_answers_what_the_device_left) {
    enum { WIDTH = 3, ENGINES = 2 };
    Error error = {""};
    WarpsConfig config = config_for(NO_LIMIT, 2, 1, WIDTH);
    Warps *warps = sim_warps_open(&config, &error);
    warps->run = fail_to_run;
    Engine *engines[ENGINES] = {engine_create(NULL, (Listener){0}, &error),
                                engine_create(NULL, (Listener){0}, &error)};
    Reserve reserve = {.config = {.engines = engines, .engine_count = ENGINES}};
    BulkConfig wanted = {.warps = warps,
                         .limits = limits_none(),
                         .note_size = 1,
                         .call_reserve = call_reserve,
                         .context = &reserve};
    wanted.limits.depth = 2;
    Bulk *bulk = bulk_start(&wanted, &error);
    expect_every_mate(bulk_queue(bulk), (MAX_LAUNCHES + 1) * WIDTH);
    ck_assert(bulk_finish(bulk, &error));
    ck_assert_int_eq(reserve.calls, 1);
    ck_assert_str_eq(reserve.cause.text, "the card fell out");
    for (int i = 0; i < ENGINES; i++) engine_destroy(engines[i]);
    warps->destroy(warps);
}

void add_tests(TCase *tests, bool on_gpu) {
    int counts = CASES(LINE_COUNTS);
    if (on_gpu) {
        tcase_add_loop_test(tests, lines_on_the_gpu_are_the_best_by_the_reference, 0, counts);
        tcase_add_loop_test(tests, answers_on_the_gpu_repeat_and_keep_to_their_nodes, 0, counts);
        tcase_add_test(tests, mating_lines_on_the_gpu_end_in_mate);
        return;
    }
    tcase_add_test(tests, answers_come_out_in_order_and_a_stop_loses_none);
    tcase_add_loop_test(tests, lines_on_the_host_are_the_best_by_the_reference, 0, counts);
    tcase_add_loop_test(tests, answers_on_the_host_repeat_and_keep_to_their_nodes, 0, counts);
    tcase_add_test(tests, mating_lines_on_the_host_end_in_mate);
    tcase_add_loop_test(tests, a_mate_that_broke_off_or_went_astray_is_completed, 0, 3);
    tcase_add_test(tests, a_device_that_fails_stops_the_run_and_says_why);
    tcase_add_test(tests, a_reserve_is_called_once_and_answers_what_the_device_left);
}
