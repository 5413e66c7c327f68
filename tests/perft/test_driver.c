/* Whole counts through the library: threads, shards, stopping and wide counts. */
#include "engine/board/fen.h"
#include "tests/perft/support.h"

#include <string.h>

static PerftStatus count_with(PerftOptions options, const PerftRequest *request,
                              PerftResult *result, Error *error) {
    options.device = PERFT_CPU;
    Perft *perft = perft_open(&options);
    PerftStatus status = perft_count(perft, request, result, error);
    perft_close(perft);
    return status;
}

static PerftResult count(PerftOptions options, PerftRequest request) {
    PerftResult result;
    Error error;
    ck_assert_int_eq(count_with(options, &request, &result, &error), PERFT_DONE);
    return result;
}

START_TEST(each_move_gets_its_own_leaves) {
    int depth = _i;
    Position position = position_of("8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 b - - 0 1");
    PerftResult result = count((PerftOptions){.threads = 3, .hash_megabytes = depth % 2},
                               (PerftRequest){.position = position, .depth = depth});
    assert_count(result.nodes, plain_count(&position, depth, NULL), &position, depth);
    ck_assert_int_eq(result.moves.count, depth ? plain_count(&position, 1, NULL) : 0);
    for (int i = 0; i < result.moves.count; i++) {
        Position after;
        position_play(&position, result.moves.moves[i], &after);
        assert_count(result.by_move[i], plain_count(&after, depth - 1, NULL), &after, depth - 1);
    }
}

START_TEST(shards_add_up) {
    enum { SHARDS = 61 }; /* more than the root has moves */
    PerftRequest request = {.position = position_of(KIWIPETE), .depth = _i, .stats = true};
    PerftCount leaves = 0;
    Stats stats = {{0}}, expected = {{0}};
    for (request.shards = SHARDS; request.shard < SHARDS; request.shard++) {
        PerftResult result = count((PerftOptions){0}, request);
        leaves += result.nodes;
        add_stats(&stats, &result.stats);
    }
    assert_count(leaves, plain_count(&request.position, _i, &expected), &request.position, _i);
    ck_assert_mem_eq(&stats, &expected, sizeof stats);
}

static void stop_at_first_report(void *stop, double fraction_done, double seconds_left) {
    ck_assert(fraction_done >= 0 && fraction_done < 1 && seconds_left > 0);
    atomic_store((atomic_bool *)stop, true);
}

START_TEST(an_endless_count_reports_progress_and_stops) {
    atomic_bool stop = false;
    PerftOptions options = {.stop = &stop, .on_progress = stop_at_first_report, .context = &stop};
    PerftRequest request = {.position = position_of(START_FEN), .depth = 20};
    PerftResult result;
    Error error;
    ck_assert_int_eq(count_with(options, &request, &result, &error), PERFT_STOPPED);
}

START_TEST(a_count_past_the_limit_is_an_error) {
    PerftRequest request = {.position = position_of("8/8/2k5/8/8/5K2/8/8 w - - 0 1"), .depth = 50};
    PerftResult result;
    Error error;
    ck_assert_int_eq(count_with((PerftOptions){.hash_megabytes = 16}, &request, &result, &error),
                     PERFT_FAILED);
    ck_assert_ptr_nonnull(strstr(error.text, "too many"));
}

START_TEST(counts_survive_being_text) {
    char text[PERFT_COUNT_SIZE];
    PerftCount count = 0;
    ck_assert_str_eq(perft_count_text(0, text), "0");
    ck_assert_str_eq(perft_count_text((PerftCount)1 << 64, text), "18446744073709551616");
    ck_assert(perft_count_parse(perft_count_text(COUNT_LIMIT - 1, text), &count));
    ck_assert(count == COUNT_LIMIT - 1);
    ck_assert(!perft_count_parse(perft_count_text(COUNT_LIMIT, text), &count));
    ck_assert(!perft_count_parse("340282366920938463463374607431768211457", &count)); /* 2^128+1 */
    ck_assert(!perft_count_parse("", &count) && !perft_count_parse("-1", &count));
}

Suite *driver_suite(void) {
    TCase *tests = tcase_create("driver");
    tcase_set_timeout(tests, 0);
    tcase_add_loop_test(tests, each_move_gets_its_own_leaves, 0, 7);
    tcase_add_loop_test(tests, shards_add_up, 0, 5);
    tcase_add_test(tests, an_endless_count_reports_progress_and_stops);
    tcase_add_test(tests, a_count_past_the_limit_is_an_error);
    tcase_add_test(tests, counts_survive_being_text);
    Suite *suite = suite_create("driver");
    suite_add_tcase(suite, tests);
    return suite;
}
