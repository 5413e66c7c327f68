/* Which move a search ends on, when a helper has a mind of its own, and its share of the nodes. */
#include "engine/board/fen.h"
#include "engine/board/notation.h"
#include "engine/root/iteration.h"
#include "engine/search/cpu/host_table.h"
#include "tests/unit/cases.h"
#include "tests/unit/support.h"

#include <stdlib.h>

enum {
    OWN_DEPTH = 10,
    OWN_SCORE = 20,
    BETTER_SCORE = 35,
    HELPER_SCORE = -5,
    MATE_IN_FIVE = SCORE_MATE - 9,
};

static const Signals NO_SIGNALS;

static void measure_nothing(void *owner, Report *report) {
    (void)owner, (void)report;
}

static ScoredLine line_of(const Root *root, const char *move, int score) {
    Line line = {.length = 1, .moves = {move_from_uci(&root->game.position, move)}};
    return (ScoredLine){.score = score, .bound = BOUND_EXACT, .line = line};
}

static void complete(Root *root, const Limits *limits, int depth, const char *move, int score) {
    Game game = game_from(START_FEN, "");
    root->measure = measure_nothing;
    root_begin(root, &game, limits, &NO_SIGNALS, SCORE_DRAW);
    ScoredLine lines[] = {line_of(root, move, score), line_of(root, "a2a3", HELPER_SCORE)};
    root_complete(root, depth, lines);
}

/* The search itself has 1. e4 at OWN_DEPTH, and its challenger is 1. c4. */
static const struct {
    const char *helper_move, *played;
    int helper_depth, own_score, challenger_depth, challenger_score, depth_limit, multipv;
    int depth, score;
} OPINIONS[] = {
    {"d2d4", "d2d4", 10, OWN_SCORE, 0, 0, 99, 1, 10, HELPER_SCORE},
    {"d2d4", "d2d4", 11, OWN_SCORE, 0, 0, 99, 1, 11, HELPER_SCORE},
    {"d2d4", "e2e4", 9, OWN_SCORE, 0, 0, 99, 1, 10, OWN_SCORE},
    {"e2e4", "e2e4", 11, OWN_SCORE, 0, 0, 99, 1, 11, HELPER_SCORE},
    {"d2d4", "c2c4", 10, OWN_SCORE, 11, BETTER_SCORE, 99, 1, 11, BETTER_SCORE},
    {"d2d4", "d2d4", 11, OWN_SCORE, 11, BETTER_SCORE, 99, 1, 11, HELPER_SCORE},
    {"e2e4", "e2e4", 11, OWN_SCORE, 11, BETTER_SCORE, 99, 1, 11, HELPER_SCORE},
    {"c2c4", "c2c4", 11, OWN_SCORE, 11, BETTER_SCORE, 99, 1, 11, BETTER_SCORE},
    {"d2d4", "c2c4", 11, OWN_SCORE, 11, MATE_IN_FIVE, 99, 1, 11, MATE_IN_FIVE},
    {"d2d4", "e2e4", 11, OWN_SCORE, 0, 0, 10, 1, 10, OWN_SCORE},
    {"d2d4", "e2e4", 11, OWN_SCORE, 0, 0, 99, 2, 10, OWN_SCORE},
    {"d2d4", "e2e4", 11, MATE_IN_FIVE, 0, 0, 99, 1, 10, MATE_IN_FIVE},
};

START_TEST(beside_a_device_a_helper_as_deep_overrules_all_but_limits_and_wins) {
    static Root own, helper;
    Limits limits = limits_none(), helper_limits = limits_none();
    limits.depth = OPINIONS[_i].depth_limit;
    limits.multipv = OPINIONS[_i].multipv;
    complete(&own, &limits, OWN_DEPTH, "e2e4", OPINIONS[_i].own_score);
    ScoredLine challenger = line_of(&own, "c2c4", OPINIONS[_i].challenger_score);
    root_challenge(&own, OPINIONS[_i].challenger_depth, challenger.score, BOUND_EXACT,
                   &challenger.line);
    complete(&helper, &helper_limits, OPINIONS[_i].helper_depth, OPINIONS[_i].helper_move,
             HELPER_SCORE);

    root_take_vote(&own, (const Root *[]){&helper}, 1, true);
    Report report = root_end(&own);
    ck_assert_uint_eq(report.lines[0].line.moves[0],
                      move_from_uci(&own.game.position, OPINIONS[_i].played));
    ck_assert_int_eq(report.depth, OPINIONS[_i].depth);
    ck_assert_int_eq(report.lines[0].score, OPINIONS[_i].score);
}

/* The search and its helper both have 1. e4, until the helper finds 1. c4 in the next iteration. */
static const struct {
    int helper_depth, depth_limit;
    const char *played;
    int depth, length;
    Bound bound;
} UNFINISHED[] = {
    {10, 99, "c2c4", 11, 2, BOUND_LOWER},
    {9, 99, "c2c4", 10, 2, BOUND_LOWER},
    {8, 99, "e2e4", 10, 1, BOUND_EXACT},
    {9, 10, "e2e4", 10, 1, BOUND_EXACT},
};

START_TEST(a_helpers_unfinished_iteration_votes_with_its_whole_line) {
    static Root own, helper;
    Limits limits = limits_none(), helper_limits = limits_none();
    limits.depth = UNFINISHED[_i].depth_limit;
    complete(&own, &limits, OWN_DEPTH, "e2e4", OWN_SCORE);
    complete(&helper, &helper_limits, UNFINISHED[_i].helper_depth, "e2e4", OWN_SCORE);
    Line line = line_of(&helper, "c2c4", BETTER_SCORE).line;
    Game after = game_from(START_FEN, "c2c4");
    line.moves[line.length++] = move_from_uci(&after.position, "e7e5");
    root_challenge(&helper, helper.depth + 1, BETTER_SCORE, BOUND_LOWER, &line);

    root_take_vote(&own, (const Root *[]){&helper}, 1, false);
    Report report = root_end(&own);
    ck_assert_uint_eq(report.lines[0].line.moves[0],
                      move_from_uci(&own.game.position, UNFINISHED[_i].played));
    ck_assert_int_eq(report.depth, UNFINISHED[_i].depth);
    ck_assert_int_eq(report.lines[0].line.length, UNFINISHED[_i].length);
    ck_assert_int_eq(report.lines[0].bound, UNFINISHED[_i].bound);
}

START_TEST(the_mate_that_was_asked_for_stands) {
    static Root own, helper;
    Limits limits = limits_none(), helper_limits = limits_none();
    limits.mate = 5;
    complete(&own, &limits, OWN_DEPTH, "e2e4", mated_in(8));
    complete(&helper, &helper_limits, OWN_DEPTH + 1, "d2d4", HELPER_SCORE);
    root_take_vote(&own, (const Root *[]){&helper}, 1, false);
    ck_assert_int_eq(root_end(&own).lines[0].score, mated_in(8));
}

START_TEST(a_share_of_the_nodes_needs_enough_of_them_and_a_single_line) {
    static Root root;
    Limits limits = limits_none();
    limits.multipv = 1 + _i;
    complete(&root, &limits, OWN_DEPTH, "e2e4", OWN_SCORE);
    root_count_nodes(&root, move_from_uci(&root.game.position, "e2e4"), 1000);
    ck_assert(root_best_move_share(&root) == SHARE_UNKNOWN);
    root_count_nodes(&root, move_from_uci(&root.game.position, "d2d4"), 15000);
    root_count_nodes(&root, move_from_uci(&root.game.position, "e2e4"), 4000);
    ck_assert(root_best_move_share(&root) == (_i ? SHARE_UNKNOWN : 0.25));
    root_forget_nodes(&root);
    ck_assert(root_best_move_share(&root) == SHARE_UNKNOWN);
}

static double share_after_search(const char *moves) {
    enum { DEPTH = 12 };
    static Root root;
    static Iteration iteration;
    Error error;
    Table table = {0};
    Network *network = network_load(NULL, &error);
    Searcher *searcher = searcher_create();
    ck_assert(network && searcher && table_resize(&table, 1, &error));
    SearchParams params = params_default();
    Limits limits = limits_none();
    Game game = game_from(START_FEN, moves);
    root.measure = measure_nothing;
    searcher_begin(searcher, network, &params, &table);
    root_begin(&root, &game, &limits, &NO_SIGNALS, SCORE_DRAW);
    while (root.depth < DEPTH) ck_assert(iteration_run(&iteration, &root, searcher));
    table_release(&table);
    free(searcher);
    free(network);
    return root_best_move_share(&root);
}

START_TEST(a_recapture_takes_more_of_the_nodes_than_a_first_move) {
    double recapture = share_after_search("e2e4 e7e5 g1f3 b8c6 d2d4 e5d4 f3d4 c6d4");
    double first_move = share_after_search("");
    ck_assert_double_gt(first_move, 0);
    ck_assert_double_gt(recapture, first_move);
    ck_assert_double_gt(recapture, 0.8);
}

void add_tests(TCase *tests, bool on_gpu) {
    (void)on_gpu;
    tcase_add_loop_test(tests, beside_a_device_a_helper_as_deep_overrules_all_but_limits_and_wins,
                        0, CASES(OPINIONS));
    tcase_add_loop_test(tests, a_helpers_unfinished_iteration_votes_with_its_whole_line, 0,
                        CASES(UNFINISHED));
    tcase_add_test(tests, the_mate_that_was_asked_for_stands);
    tcase_add_loop_test(tests, a_share_of_the_nodes_needs_enough_of_them_and_a_single_line, 0, 2);
    tcase_add_test(tests, a_recapture_takes_more_of_the_nodes_than_a_first_move);
}
