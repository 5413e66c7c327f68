/* What a limited strength gets wrong, and what it does not. Each seed is one move or game. */
#include "engine/board/notation.h"
#include "engine/engine.h"
#include "engine/hybrid/sim.h"
#include "tests/unit/support.h"

#define START "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1"

enum { SEEDS = 200 };

static Engine *engine;

static void set_up(void) {
    Error error;
    EngineConfig config = engine_default_config();
    config.hash_mb = 1;
    engine = engine_create(sim_default_open, (Listener){0}, &error);
    ck_assert(engine && engine_configure(engine, &config, &error));
}

static void tear_down(void) {
    engine_destroy(engine);
}

static Limits level(int elo, int seed) {
    Limits limits = limits_none();
    limits.elo = elo;
    limits.seed = (uint64_t)seed;
    return limits;
}

static Report search_afresh(const Game *game, Limits limits) {
    Signals signals = {0};
    engine_clear(engine);
    return engine_search(engine, game, &limits, &signals);
}

static Move move_of(Report report) {
    return report.lines[0].line.moves[0];
}

static int times_played(const Game *game, int elo, const char *move) {
    int times = 0;
    char text[MOVE_TEXT_SIZE];
    for (int seed = 0; seed < SEEDS; seed++) {
        Move played = move_of(search_afresh(game, level(elo, seed)));
        times += strstr(move, move_to_uci(played, false, text)) != NULL;
    }
    return times;
}

START_TEST(a_beginner_recaptures) {
    Game game = game_from(START, "e2e4 e7e5 g1f3 b8c6 f1b5 a7a6 b5c6");
    ck_assert_int_gt(times_played(&game, MIN_ELO, "b7c6 d7c6"), SEEDS * 3 / 4);
}

START_TEST(a_beginner_seldom_gives_up_the_queen) {
    Game game = game_from(START, "e2e4 e7e5 d1h5 b8c6");
    ck_assert_int_lt(times_played(&game, MIN_ELO, "h5e5 h5f7 h5h7 h5g6 h5h6 h5g5 h5h4"), SEEDS / 8);
}

START_TEST(a_beginner_overlooks_a_threat_that_a_club_player_sees) {
    Game game = game_from("6k1/5ppp/8/8/8/1n6/8/1R2R1K1 b - - 0 1", "");
    const char *knight_moves = "b3a1 b3c1 b3d2 b3d4 b3c5 b3a5";
    ck_assert_int_gt(times_played(&game, MIN_ELO, knight_moves), SEEDS / 10);
    ck_assert_int_eq(times_played(&game, 1900, knight_moves), 0);
}

START_TEST(a_mate_in_one_is_never_passed_over) {
    Game game = game_from(START, "e2e4 e7e5 f1c4 b8c6 d1h5 g8f6");
    ck_assert_int_eq(times_played(&game, MIN_ELO, "h5f7"), SEEDS);
}

START_TEST(a_beginner_mates_with_a_queen) {
    Game game = game_from("8/8/8/4k3/8/8/8/KQ6 w - - 0 1", "");
    while (game_outcome(&game) == OUTCOME_OPEN) {
        int elo = game.position.side == WHITE ? MIN_ELO : MAX_ELO;
        game_play(&game, move_of(search_afresh(&game, level(elo, _i))));
    }
    ck_assert_int_eq(game_outcome(&game), OUTCOME_CHECKMATE);
}

START_TEST(every_level_varies_its_openings) {
    Game game = game_from(START, "");
    Move first = move_of(search_afresh(&game, level(_i ? MAX_ELO : MIN_ELO, 0)));
    int seed = 1;
    while (move_of(search_afresh(&game, level(_i ? MAX_ELO : MIN_ELO, seed))) == first)
        ck_assert_int_lt(++seed, SEEDS);
}

START_TEST(time_and_threads_make_no_difference) {
    Game game = game_from(START, "d2d4 g8f6 c2c4 e7e6");
    Limits limits = level(1800, _i);
    Report plain = search_afresh(&game, limits);
    Move move = move_of(plain);

    Error error;
    EngineConfig config = *engine_config(engine);
    config.threads = 3;
    config.device = _i ? DEVICE_SIM : DEVICE_CPU;
    ck_assert(engine_configure(engine, &config, &error) && engine_prepare(engine, &error));
    limits.clock_ms = 1000000000;
    Report rich = search_afresh(&game, limits);
    ck_assert_uint_eq(rich.nodes, plain.nodes);
    ck_assert_uint_eq(move_of(rich), move);
}

void add_tests(TCase *tests, bool on_gpu) {
    (void)on_gpu;
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, a_beginner_recaptures);
    tcase_add_test(tests, a_beginner_seldom_gives_up_the_queen);
    tcase_add_test(tests, a_beginner_overlooks_a_threat_that_a_club_player_sees);
    tcase_add_test(tests, a_mate_in_one_is_never_passed_over);
    tcase_add_loop_test(tests, a_beginner_mates_with_a_queen, 0, 3);
    tcase_add_loop_test(tests, every_level_varies_its_openings, 0, 2);
    tcase_add_loop_test(tests, time_and_threads_make_no_difference, 0, 2);
}
