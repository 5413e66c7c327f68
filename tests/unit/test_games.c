/* The bookkeeping of games: Elo, SPRT, pairs, SPSA and records. */
#include "engine/board/notation.h"
#include "engine/games/elo.h"
#include "engine/games/pairs.h"
#include "engine/games/tuning.h"
#include "tests/unit/support.h"

#include <math.h>

/* Worked out apart, from a list of the pairs' scores and the normal density of each. */
START_TEST(elo_margin_and_ratio_have_their_known_values) {
    Tally ahead = {.pairs = {5, 20, 40, 25, 10}}, behind = {.pairs = {10, 25, 40, 20, 5}};
    ck_assert_uint_eq(tally_pairs(&ahead), 100);
    ck_assert_double_eq_tol(tally_elo(&ahead).difference, 25.8473, 1e-3);
    ck_assert_double_eq_tol(tally_elo(&ahead).margin, 34.6979, 1e-3);
    ck_assert_double_eq_tol(tally_llr(&ahead, 0, 5), 0.37584, 1e-4);
    ck_assert_double_eq_tol(tally_elo(&behind).difference, -25.8473, 1e-3);
    ck_assert_double_eq_tol(tally_llr(&behind, -5, 0), -0.37584, 1e-4);
    ck_assert_double_eq_tol(SPRT_BOUND, log(0.95 / 0.05), 1e-3);
}

START_TEST(few_or_equal_pairs_are_no_certainty) {
    Tally none = {0}, level = {.pairs = {0, 0, 10, 0, 0}}, sweep = {.pairs = {0, 0, 0, 0, 3}};
    ck_assert(tally_elo(&none).difference == 0 && tally_elo(&level).difference == 0);
    ck_assert_double_gt(tally_elo(&none).margin, 400);
    ck_assert_double_eq_tol(tally_elo(&level).margin, 43.7747, 1e-3);
    ck_assert_double_finite(tally_elo(&sweep).difference);
    ck_assert_double_lt(tally_llr(&sweep, 0, 5), SPRT_BOUND);
}

/* Four games in ten are drawn. */
static GameResult simulated_game(Philox *random, double elo) {
    double score = 1 / (1 + pow(10, -elo / 400)), luck = philox_next(random) / 0x1p32;
    return luck < score - 0.2 ? RESULT_WIN : luck < score + 0.2 ? RESULT_DRAW : RESULT_LOSS;
}

static int simulated_pair(Philox *random, double elo) {
    GameResult first = simulated_game(random, elo);
    return (int)(first + simulated_game(random, elo));
}

START_TEST(the_sprt_errs_about_once_in_twenty) {
    enum { RUNS = 1000, HIGH = 30 };
    Philox random = philox_start(6, 0);
    int errors = 0;
    for (int run = 0; run < RUNS; run++) {
        bool better = run % 2;
        Tally tally = {0};
        while (fabs(tally_llr(&tally, 0, HIGH)) < SPRT_BOUND)
            tally.pairs[simulated_pair(&random, better ? HIGH : 0)]++;
        errors += (tally_llr(&tally, 0, HIGH) > 0) != better;
    }
    ck_assert_int_gt(errors, 25);
    ck_assert_int_lt(errors, 75);
}

static void finish_game(Pairs *pairs, const Pairing *pairing, GameResult white_result) {
    pairs_note(pairs, &(FinishedGame){.label = pairing->label, .white_result = white_result});
}

START_TEST(pairs_swap_colours_and_come_out_in_order) {
    const Player first = {.network = 1}, second = {.network = 2};
    Pairs pairs;
    Pairing games[4];
    GameResult results[2];
    int64_t pair = 0;
    ck_assert(pairs_begin(&pairs, 2));
    for (int i = 0; i < 4; i++) {
        ck_assert(pairs_upcoming(&pairs, &pair) && pair == i / 2);
        pairs_start_game(&pairs, &first, &second, &games[i]);
        ck_assert_int_eq(games[i].players[i % 2].network, second.network);
        ck_assert_int_eq(games[i].players[1 - i % 2].network, first.network);
    }
    ck_assert(!pairs_upcoming(&pairs, &pair));
    finish_game(&pairs, &games[3], RESULT_LOSS);
    finish_game(&pairs, &games[2], RESULT_DRAW);
    finish_game(&pairs, &games[0], RESULT_WIN);
    ck_assert(!pairs_take(&pairs, &pair, results));
    finish_game(&pairs, &games[1], RESULT_WIN);
    ck_assert(pairs_take(&pairs, &pair, results) && pair == 0);
    ck_assert(results[0] == RESULT_WIN && results[1] == RESULT_LOSS);
    ck_assert(pairs_take(&pairs, &pair, results) && pair == 1);
    ck_assert(results[0] == RESULT_DRAW && results[1] == RESULT_WIN);
    ck_assert(!pairs_take(&pairs, &pair, results));
    pairs_end(&pairs);
}

static Spsa tuner_of_two_margins(int start, int64_t pairs) {
    Error error;
    SearchParams params = params_default();
    params.futility_margin = params.delta_margin = start;
    Spsa spsa = spsa_start(&params, 7, pairs);
    spsa.tuned[param_named("futility_margin", &error) - PARAM_SPECS] = true;
    spsa.tuned[param_named("delta_margin", &error) - PARAM_SPECS] = true;
    return spsa;
}

static double simulated_strength(SearchParams params) {
    return -(pow(params.futility_margin - 70, 2) + pow(params.delta_margin - 180, 2)) / 100;
}

START_TEST(spsa_approaches_the_optimum_and_leaves_the_rest_alone) {
    enum { PAIRS = 10000 };
    Philox random = philox_start(8, 0);
    Spsa spsa = tuner_of_two_margins(120, PAIRS);
    for (uint64_t pair = 0; pair < PAIRS; pair++) {
        double lead = simulated_strength(spsa_params(&spsa, pair, 1)) -
                      simulated_strength(spsa_params(&spsa, pair, -1));
        spsa_learn(&spsa, pair, simulated_pair(&random, lead) - 2 * RESULT_DRAW);
    }
    SearchParams found = spsa_params(&spsa, 0, 0), start = spsa.base;
    ck_assert_int_lt(abs_int(found.futility_margin - 70), 12);
    ck_assert_int_lt(abs_int(found.delta_margin - 180), 12);
    found.futility_margin = found.delta_margin = start.delta_margin;
    for (const ParamSpec *spec = PARAM_SPECS; spec < PARAM_SPECS + PARAM_COUNT; spec++)
        ck_assert_int_eq(*param_value(&found, spec), *param_value(&start, spec));
}

START_TEST(spsa_stays_within_the_ranges) {
    enum { PAIRS = 400 };
    Error error;
    Spsa spsa = tuner_of_two_margins(120, PAIRS);
    int high = param_named("futility_margin", &error)->high;
    for (uint64_t pair = 0; pair < PAIRS; pair++) {
        int plus = spsa_params(&spsa, pair, 1).futility_margin;
        int minus = spsa_params(&spsa, pair, -1).futility_margin;
        ck_assert_int_le(max_int(plus, minus), high);
        spsa_learn(&spsa, pair, plus > minus ? 2 : -2);
    }
    ck_assert_int_eq(spsa_params(&spsa, 0, 0).futility_margin, high);
}

START_TEST(a_record_has_the_documented_bytes) {
    static const uint8_t EXPECTED[32] = {
        0x81, 0x40, 0, 0, 0, 0, 0, 0x80,                         /* a1, h1, g2, h8 */
        0x46, 0xe9, 0, 0, 0, 0, 0, 0,    0, 0, 0, 0, 0, 0, 0, 0, /* K, R, p, k */
        0xfe, 0xff,                                              /* -2 */
        0xce, 0x51,                                              /* g2h1q */
        83,   0,                                                 /* the ply */
        7,                                                       /* the fifty-move counter */
        0x1d, /* Black to move, and wins; in check; a capture */
    };
    Position position = position_from("7k/8/8/8/8/8/6p1/K6R b - - 7 42");
    Record record = make_record(&position, -2, move_from_uci(&position, "g2h1q"));
    record_set_result(&record, RESULT_LOSS);
    ck_assert_mem_eq(&record, EXPECTED, sizeof EXPECTED);
}

void add_tests(TCase *tests, bool on_gpu) {
    (void)on_gpu;
    tcase_add_test(tests, elo_margin_and_ratio_have_their_known_values);
    tcase_add_test(tests, few_or_equal_pairs_are_no_certainty);
    tcase_add_test(tests, the_sprt_errs_about_once_in_twenty);
    tcase_add_test(tests, pairs_swap_colours_and_come_out_in_order);
    tcase_add_test(tests, spsa_approaches_the_optimum_and_leaves_the_rest_alone);
    tcase_add_test(tests, spsa_stays_within_the_ranges);
    tcase_add_test(tests, a_record_has_the_documented_bytes);
}
