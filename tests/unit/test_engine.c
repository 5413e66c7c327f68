/* The engine through its front door: searches repeat, and a failing GPU costs no move. */
#include "engine/engine.h"
#include "engine/hybrid/sim.h"
#include "tests/unit/support.h"

#include <stdio.h>

#define MIDDLEGAME "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1"
#define CAUSE "the card fell out"

enum { DEPTH = 8 };

typedef enum Failure {
    FAIL_AT_OPEN,
    FAIL_AT_CLEAR,
    FAIL_AT_FIRST_POLL,
    FAIL_AT_BEGIN,
    FAIL_IN_MID_SEARCH,
    FAIL_WHILE_STOPPING,
    FAIL_NEVER,
} Failure;

/* The simulated device, with its functions intercepted. A BackendOpen takes no context. */
static struct {
    Failure failure;
    Backend real;
    bool failed;
    int opened, destroyed, notices;
    Error notice;
} fake;

static bool survives(Failure moment, Error *error) {
    if (fake.failed) ck_abort_msg("the device was used after it failed");
    fake.failed = fake.failure == moment;
    if (fake.failed) *error = (Error){CAUSE};
    return !fake.failed;
}

static bool fake_begin(Backend *self, const SearchParams *params, uint32_t age, Error *error) {
    return survives(FAIL_AT_BEGIN, error) && fake.real.begin(self, params, age, error);
}

static bool fake_poll(Backend *self, Error *error) {
    bool stopping = self->active && self->mailbox->posted == MAIL_STOP;
    bool has_worked = self->active && self->mailbox->counters[COUNT_NODES] > 0;
    Failure moment = stopping     ? FAIL_WHILE_STOPPING
                     : has_worked ? FAIL_IN_MID_SEARCH
                                  : FAIL_AT_FIRST_POLL;
    return survives(moment, error) && fake.real.poll(self, error);
}

static bool fake_clear(Backend *self, Error *error) {
    return survives(FAIL_AT_CLEAR, error) && fake.real.clear(self, error);
}

static void fake_destroy(Backend *self) {
    fake.destroyed++;
    fake.real.destroy(self);
}

static Backend *fake_open(const BackendConfig *config, Error *error) {
    SimConfig sim = sim_default_config(0);
    Backend *backend = survives(FAIL_AT_OPEN, error) ? sim_open(config, &sim, error) : NULL;
    if (!backend) return NULL;
    fake.opened++;
    fake.real = *backend;
    backend->remark.text[0] = '\0';
    backend->begin = fake_begin;
    backend->poll = fake_poll;
    backend->clear = fake_clear;
    backend->destroy = fake_destroy;
    return backend;
}

static void hear_notice(void *context, const char *text) {
    (void)context;
    fake.notices++;
    snprintf(fake.notice.text, sizeof fake.notice.text, "%s", text);
}

static Engine *start_engine(Device device, Failure failure) {
    memset(&fake, 0, sizeof fake);
    fake.failure = failure;
    Error error;
    Engine *engine = engine_create(fake_open, (Listener){.on_notice = hear_notice}, &error);
    ck_assert_msg(engine, "%s", error.text);
    EngineConfig config = engine_default_config();
    config.device = device;
    config.hash_mb = config.gpu_hash_mb = 1;
    config.batch_size = 8;
    ck_assert_msg(engine_configure(engine, &config, &error), "%s", error.text);
    return engine;
}

/* Fails the test unless the search reaches its depth with a legal line. */
static Report search(Engine *engine, const char *fen) {
    Game game = game_from(fen, "");
    Limits limits = limits_none();
    limits.depth = DEPTH;
    Signals signals = {false, false};
    Report report = engine_search(engine, &game, &limits, &signals);
    const Line *line = &report.lines[0].line;
    ck_assert_int_eq(report.depth, DEPTH);
    ck_assert_int_gt(line->length, 0);
    for (int i = 0; i < line->length; i++) {
        Move move = find_legal_move(&game.position, move_short(line->moves[i]));
        ck_assert_uint_ne(move, MOVE_NONE);
        game_play(&game, move);
    }
    return report;
}

static void check_same(const Report *report, uint64_t nodes, const ScoredLine *best) {
    ck_assert_uint_eq(report->nodes, nodes);
    ck_assert_int_eq(report->lines[0].score, best->score);
    ck_assert_int_eq(report->lines[0].line.length, best->line.length);
    ck_assert_mem_eq(report->lines[0].line.moves, best->line.moves,
                     (size_t)best->line.length * sizeof(Move));
}

START_TEST(a_search_repeats_exactly_in_a_new_or_cleared_engine) {
    Engine *used = start_engine(DEVICE_CPU, FAIL_NEVER);
    Engine *fresh = start_engine(DEVICE_CPU, FAIL_NEVER);
    Report first = search(used, MIDDLEGAME);
    ScoredLine best = first.lines[0];
    ck_assert_uint_ne(search(used, MIDDLEGAME).nodes, first.nodes);
    search(used, "8/2p3p1/3p4/KP3P1r/1R3p1k/8/4P1P1/8 w");
    engine_clear(used);
    Report cleared = search(used, MIDDLEGAME), another = search(fresh, MIDDLEGAME);
    check_same(&cleared, first.nodes, &best);
    check_same(&another, first.nodes, &best);
    engine_destroy(used);
    engine_destroy(fresh);
}

START_TEST(a_sound_device_searches_without_a_notice) {
    Error error;
    Engine *engine = start_engine(DEVICE_AUTO, FAIL_NEVER);
    ck_assert(engine_prepare(engine, &error));
    ck_assert_uint_gt(search(engine, MIDDLEGAME).device_nodes, 0);
    ck_assert_int_eq(engine_device(engine), DEVICE_GPU);
    ck_assert_int_eq(fake.notices, 0);
    engine_destroy(engine);
}

START_TEST(a_failing_device_gives_one_notice_and_the_cpu_plays_on) {
    Error error;
    Engine *engine = start_engine(DEVICE_AUTO, (Failure)_i);
    for (int game = 0; game < 2; game++) {
        ck_assert(engine_prepare(engine, &error));
        engine_clear(engine);
        Report report = search(engine, MIDDLEGAME);
        ck_assert_int_eq(report.device_nodes > 0, game == 0 && _i >= FAIL_IN_MID_SEARCH);
        ck_assert_int_eq(engine_device(engine), DEVICE_CPU);
        ck_assert_int_eq(fake.notices, 1);
    }
    ck_assert_str_eq(fake.notice.text, "searching on the CPU: " CAUSE);
    engine_destroy(engine);
    ck_assert_int_eq(fake.destroyed, fake.opened);
}

START_TEST(a_demanded_gpu_that_fails_in_a_game_does_not_end_it) {
    Error error;
    Engine *engine = start_engine(DEVICE_GPU, FAIL_IN_MID_SEARCH);
    for (int move = 0; move < 2; move++) {
        ck_assert(engine_prepare(engine, &error));
        search(engine, MIDDLEGAME);
        ck_assert_int_eq(fake.notices, 1);
    }
    engine_destroy(engine);
}

START_TEST(a_gpu_that_was_demanded_fails_each_time_it_is_asked_for) {
    Engine *engine = start_engine(DEVICE_GPU, FAIL_AT_OPEN);
    for (int i = 0; i < 2; i++) {
        Error error = {""};
        ck_assert(!engine_prepare(engine, &error));
        ck_assert_str_eq(error.text, CAUSE);
    }
    ck_assert_uint_eq(search(engine, MIDDLEGAME).device_nodes, 0);
    engine_destroy(engine);
}

void add_tests(TCase *tests, bool on_gpu) {
    (void)on_gpu;
    tcase_add_test(tests, a_search_repeats_exactly_in_a_new_or_cleared_engine);
    tcase_add_test(tests, a_sound_device_searches_without_a_notice);
    tcase_add_loop_test(tests, a_failing_device_gives_one_notice_and_the_cpu_plays_on, 0,
                        FAIL_NEVER);
    tcase_add_test(tests, a_demanded_gpu_that_fails_in_a_game_does_not_end_it);
    tcase_add_test(tests, a_gpu_that_was_demanded_fails_each_time_it_is_asked_for);
}
