/* The engine through its front door: searches repeat, and a failing GPU costs no move. */
#include "engine/hybrid/contention.h"
#include "engine/hybrid/sim.h"
#include "engine/state.h"
#include "gpu/gpu.h"
#include "gpu/testing/testing.h"
#include "tests/unit/cases.h"
#include "tests/unit/support.h"

#include <stdio.h>

#define MIDDLEGAME "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1"
#define CAUSE "the card fell out"

enum { DEPTH = 8, MILLISECOND = 1000, SILENT_POLL = 40 * MILLISECOND };

/* The second puts a splitter in front of the device. */
static const int CUTS[] = {MAX_GPU_PLIES, 2};

typedef enum Failure {
    FAIL_AT_OPEN,
    FAIL_AT_CLEAR,
    FAIL_AT_FIRST_POLL,
    FAIL_AT_BEGIN,
    FAIL_IN_MID_SEARCH,
    FAIL_WHILE_STOPPING,
    FAIL_NEVER,
    FALL_SILENT, /* in mid-search */
    FAIL_AT_COPY,
} Failure;

/* The simulated device, with its functions intercepted. A BackendOpen takes no context. */
static struct {
    Failure failure;
    Backend real;
    BackendConfig config;
    SearchParams params; /* of its last search */
    bool failed;
    bool is_sticky; /* it may be asked for again after a failure, and fails again */
    int opened, destroyed, notices;
    Error notice;
    /* A silent device's clock leaps at each poll, so no test waits for it, and the host's job
     * worker does not finish the search first. */
    int64_t silence, silence_at_stop;
    int64_t user_stops_at; /* such a silence, or zero */
    int64_t lost_time;     /* that it reports once it has worked */
    Signals signals;
    int allocations_left; /* until one fails; zero for none to */
    int ring_bits;        /* zero for the usual size */
    bool overflowed;
} fake;

static bool allocation_fails(void) {
    return fake.allocations_left > 0 && --fake.allocations_left == 0;
}

/* The linker sends the engine's allocations here. */
void *__real_allocate_zeroed(size_t size);
void *__wrap_allocate_zeroed(size_t size) {
    return allocation_fails() ? NULL : __real_allocate_zeroed(size);
}

void *__real_allocate_aligned(size_t size);
void *__wrap_allocate_aligned(size_t size) {
    return allocation_fails() ? NULL : __real_allocate_aligned(size);
}

static bool survives(Failure moment, Error *error) {
    if (fake.failed && !fake.is_sticky) ck_abort_msg("the device was used after it failed");
    fake.failed = fake.failure == moment;
    if (fake.failed) *error = (Error){CAUSE};
    return !fake.failed;
}

static bool fake_begin(Backend *self, const SearchParams *params, uint32_t age, Error *error) {
    fake.params = *params;
    return survives(FAIL_AT_BEGIN, error) && fake.real.begin(self, params, age, error);
}

static bool stay_silent(Backend *self, bool stopping) {
    if (stopping && !fake.silence_at_stop) fake.silence_at_stop = fake.silence;
    self->silence = fake.silence += SILENT_POLL;
    if (fake.silence == fake.user_stops_at) fake.signals.stop = true;
    return true;
}

static bool fake_poll(Backend *self, Error *error) {
    bool stopping = self->active && self->mailbox->posted == MAIL_STOP;
    bool has_worked = self->active && self->mailbox->counters[COUNT_NODES] > 0;
    if (fake.failure == FALL_SILENT && has_worked) return stay_silent(self, stopping);
    self->silence = 0;
    self->lost_time = has_worked ? fake.lost_time : 0;
    fake.overflowed |= self->mailbox->overflowed;
    Failure moment = stopping     ? FAIL_WHILE_STOPPING
                     : has_worked ? FAIL_IN_MID_SEARCH
                                  : FAIL_AT_FIRST_POLL;
    return survives(moment, error) && fake.real.poll(self, error);
}

static bool fake_clear(Backend *self, Error *error) {
    ck_assert_msg(!self->active, "clearing would wait for the device");
    return survives(FAIL_AT_CLEAR, error) && fake.real.clear(self, error);
}

static bool fake_read_table(Backend *self, const TableSlice *slice, Error *error) {
    return survives(FAIL_AT_COPY, error) && fake.real.read_table(self, slice, error);
}

static void fake_destroy(Backend *self) {
    fake.destroyed++;
    fake.real.destroy(self);
}

static Backend *fake_open(const BackendConfig *config, Error *error) {
    SimConfig sim = sim_default_config(0);
    if (fake.ring_bits) sim.ring_bits = fake.ring_bits;
    Backend *backend = survives(FAIL_AT_OPEN, error) ? sim_open(config, &sim, error) : NULL;
    if (!backend) return NULL;
    fake.opened++;
    fake.config = *config;
    fake.real = *backend;
    backend->notice.text[0] = '\0';
    backend->begin = fake_begin;
    backend->poll = fake_poll;
    backend->clear = fake_clear;
    backend->read_table = fake_read_table;
    backend->destroy = fake_destroy;
    return backend;
}

static void hear_notice(void *context, const char *text) {
    (void)context;
    fake.notices++;
    snprintf(fake.notice.text, sizeof fake.notice.text, "%s", text);
}

static Engine *start_engine_with(BackendOpen *open_backend, Device device) {
    memset(&fake, 0, sizeof fake);
    Error error;
    Engine *engine = engine_create(open_backend, (Listener){.on_notice = hear_notice}, &error);
    ck_assert_msg(engine, "%s", error.text);
    EngineConfig config = engine_default_config();
    config.device = device;
    config.hash_mb = config.gpu_hash_mb = 1;
    config.batch_size = 8;
    ck_assert_msg(engine_configure(engine, &config, &error), "%s", error.text);
    return engine;
}

static Engine *start_engine(Device device, Failure failure) {
    Engine *engine = start_engine_with(fake_open, device);
    fake.failure = failure;
    return engine;
}

/* Fails the test unless the engine is then ready to play. */
static void reconfigure(Engine *engine, Device device, int cut) {
    EngineConfig config = *engine_config(engine);
    config.device = device;
    config.gpu_plies = cut;
    Error error = {""};
    ck_assert_msg(engine_configure(engine, &config, &error) && engine_prepare(engine, &error), "%s",
                  error.text);
}

static Engine *start_device(Failure failure, int cut) {
    Engine *engine = start_engine(DEVICE_AUTO, failure);
    reconfigure(engine, DEVICE_AUTO, cut);
    return engine;
}

/* Fails the test unless the search gives a legal line, and reaches its depth or is stopped. */
static Report timed_search(Engine *engine, const char *fen, int64_t movetime_ms) {
    Game game = game_from(fen, "");
    Limits limits = limits_none();
    limits.depth = DEPTH;
    limits.movetime_ms = movetime_ms;
    Report report = engine_search(engine, &game, &limits, &fake.signals);
    const Line *line = &report.lines[0].line;
    ck_assert(report.depth == DEPTH || fake.signals.stop);
    ck_assert_int_gt(line->length, 0);
    for (int i = 0; i < line->length; i++) {
        Move move = find_legal_move(&game.position, move_short(line->moves[i]));
        ck_assert_uint_ne(move, MOVE_NONE);
        game_play(&game, move);
    }
    return report;
}

static Report search(Engine *engine, const char *fen) {
    return timed_search(engine, fen, NO_LIMIT);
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

START_TEST(the_device_is_sent_what_the_cpu_finds) {
    Engine *engine = start_device(FAIL_NEVER, MAX_GPU_PLIES);
    search(engine, MIDDLEGAME);
    int updates = 0;
    for (int i = 0; i < COMMAND_RING; i++) updates += fake.real.mailbox->commands[i].entry != 0;
    ck_assert_int_gt(updates, 0);
    engine_destroy(engine);
}

START_TEST(the_device_reduces_less_than_the_cpu_alone) {
    Engine *engine = start_device(FAIL_NEVER, CUTS[_i]);
    search(engine, MIDDLEGAME);
    SearchParams alone = params_default();
    ck_assert(fake.params.selective);
    ck_assert_int_lt(base_reduction(&fake.params, DEPTH, DEPTH),
                     base_reduction(&alone, DEPTH, DEPTH));
    engine_destroy(engine);
}

/* The clock starts an hour from now, so only the plan is short, and the depth ends the search. */
START_TEST(a_rushed_search_leaves_the_device_alone_unless_it_ponders) {
    Engine *engine = start_device(FAIL_NEVER, MAX_GPU_PLIES);
    Game game = game_from(MIDDLEGAME, "");
    Limits limits = limits_none();
    limits.depth = DEPTH;
    limits.movetime_ms = 1;
    limits.start_microseconds += 3600LL * 1000 * MILLISECOND;
    fake.signals.pondering = _i;
    Report report = engine_search(engine, &game, &limits, &fake.signals);
    ck_assert_int_eq(report.depth, DEPTH);
    ck_assert_int_eq(report.device_nodes > 0, _i);
    engine_destroy(engine);
}

/* They read the device's table mirror, which goes with it. */
START_TEST(helpers_work_beside_a_device_and_outlive_one_that_fails) {
    Error error;
    Engine *engine = start_engine(DEVICE_AUTO, _i ? FAIL_IN_MID_SEARCH : FAIL_NEVER);
    EngineConfig config = *engine_config(engine);
    config.threads = 3;
    ck_assert(engine_configure(engine, &config, &error) && engine_prepare(engine, &error));
    ck_assert_uint_gt(search(engine, MIDDLEGAME).device_nodes, 0);
    ck_assert_int_eq(fake.destroyed, _i);
    engine_destroy(engine);
}

START_TEST(a_failing_device_gives_one_notice_and_the_cpu_plays_on) {
    Error error;
    Failure failure = (Failure)(_i / CASES(CUTS));
    Engine *engine = start_device(failure, CUTS[_i % CASES(CUTS)]);
    for (int game = 0; game < 2; game++) {
        ck_assert(engine_prepare(engine, &error));
        engine_clear(engine);
        Report report = search(engine, MIDDLEGAME);
        if (game > 0 || failure >= FAIL_IN_MID_SEARCH)
            ck_assert_int_eq(report.device_nodes > 0, game == 0);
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

/* The ways in which a GUI makes the engine open its GPU anew. */
static void ask_for_gpu_again(Engine *engine, int way) {
    if (way == 0) reconfigure(engine, DEVICE_CPU, MAX_GPU_PLIES);
    if (way == 1) reconfigure(engine, DEVICE_AUTO, MAX_GPU_PLIES);
    reconfigure(engine, DEVICE_GPU, way == 2 ? 2 : MAX_GPU_PLIES);
}

enum { WAYS_TO_ASK = 3 };

/* In the second half of the cases, the failure first shows when the GPU is opened again. */
START_TEST(a_demanded_gpu_that_cannot_be_opened_again_costs_no_move) {
    Engine *engine = start_engine(DEVICE_GPU, _i < WAYS_TO_ASK ? FAIL_IN_MID_SEARCH : FAIL_NEVER);
    reconfigure(engine, DEVICE_GPU, MAX_GPU_PLIES);
    search(engine, MIDDLEGAME);
    fake.failure = FAIL_AT_OPEN;
    fake.is_sticky = true;
    ask_for_gpu_again(engine, _i % WAYS_TO_ASK);
    ck_assert_uint_eq(search(engine, MIDDLEGAME).device_nodes, 0);
    ck_assert_str_eq(fake.notice.text, "searching on the CPU: " CAUSE);
    engine_destroy(engine);
}

START_TEST(a_sticky_cuda_error_costs_no_move) {
    Error error = {""};
    Engine *engine = start_engine_with(gpu_open, DEVICE_GPU);
    reconfigure(engine, DEVICE_GPU, MAX_GPU_PLIES);
    ck_assert_uint_gt(search(engine, MIDDLEGAME).device_nodes, 0);
    engine_clear(engine);
    ck_assert_msg(gpu_cause_sticky_error(&error), "%s", error.text);
    search(engine, MIDDLEGAME);
    ck_assert_int_eq(fake.notices, 1);
    for (int way = 0; way < WAYS_TO_ASK; way++) {
        ask_for_gpu_again(engine, way);
        engine_clear(engine);
        ck_assert_uint_eq(search(engine, MIDDLEGAME).device_nodes, 0);
    }
    engine_destroy(engine);
}

/* Behind a splitter no job worker could finish the jobs that were lost. */
START_TEST(a_device_whose_queues_overflow_does_not_hold_the_search_up) {
    Engine *engine = start_engine(DEVICE_AUTO, FAIL_NEVER);
    fake.ring_bits = 1;
    reconfigure(engine, DEVICE_AUTO, _i ? DEPTH : MAX_GPU_PLIES);
    search(engine, MIDDLEGAME);
    ck_assert(fake.overflowed);
    ck_assert_int_eq(engine_device(engine), DEVICE_GPU);
    engine_destroy(engine);
}

static const char *const LONG_WINS[] = {
    "4B3/k7/7K/8/7N/8/8/8 w", "8/8/3k4/8/8/8/8/K1BB4 w",        "8/8/8/3k4/8/8/8/KR6 w",
    "8/8/2rk4/8/8/8/8/KQ6 w", "4B3/k7/7K/3p4/3P3N/6p1/6P1/8 w", "8/k7/3p4/p2P1p2/P2P1P2/8/8/K7 w",
};

/* The second search has the tables and histories that the first has left. */
START_TEST(an_ending_of_few_pieces_is_searched_as_by_one_thread) {
    Engine *alone = start_engine(DEVICE_CPU, FAIL_NEVER);
    Engine *hybrid = start_device(FAIL_NEVER, MAX_GPU_PLIES);
    for (int move = 0; move < 2; move++) {
        Report expected = search(alone, LONG_WINS[_i]), report = search(hybrid, LONG_WINS[_i]);
        check_same(&report, expected.nodes, &expected.lines[0]);
    }
    ck_assert_uint_gt(search(hybrid, "8/5pk1/8/r7/8/6P1/1R3K2/8 w").device_nodes, 0);
    engine_destroy(alone);
    engine_destroy(hybrid);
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

START_TEST(the_cpu_takes_over_from_a_silent_device_early_in_the_move) {
    const int64_t movetime_ms = 32000;
    Engine *engine = start_device(FALL_SILENT, CUTS[_i]);
    timed_search(engine, MIDDLEGAME, movetime_ms);
    ck_assert_int_eq(fake.silence_at_stop, movetime_ms * MILLISECOND / 4);
    for (int move = 0; move < 2; move++) {
        ck_assert_int_eq(fake.notices, 1);
        engine_clear(engine);
        ck_assert_uint_eq(search(engine, MIDDLEGAME).device_nodes, 0);
    }
    ck_assert_str_eq(fake.notice.text, "searching on the CPU: the GPU has stopped answering");
    engine_destroy(engine);
    ck_assert_int_eq(fake.destroyed, 1);
}

START_TEST(a_silent_device_that_answers_again_is_used_again) {
    Engine *engine = start_device(FALL_SILENT, CUTS[_i]);
    search(engine, MIDDLEGAME);
    ck_assert_int_eq(fake.silence_at_stop, MAX_TIMEOUT);
    fake.failure = FAIL_NEVER;
    engine_clear(engine);
    ck_assert_uint_gt(search(engine, MIDDLEGAME).device_nodes, 0);
    ck_assert_int_eq(fake.notices, 1);
    engine_destroy(engine);
}

START_TEST(a_busy_device_rests_and_is_then_used_again) {
    Engine *engine = start_device(FAIL_NEVER, CUTS[_i]);
    fake.lost_time = MAX_TIMEOUT;
    for (int round = 0; round < 2; round++) {
        engine_clear(engine);
        ck_assert_uint_gt(search(engine, MIDDLEGAME).device_nodes, 0);
        engine_clear(engine);
        ck_assert_uint_eq(search(engine, MIDDLEGAME).device_nodes, 0);
        engine->device_rests_until -= IDLE_RECOVERY * fake.lost_time;
    }
    ck_assert_int_eq(fake.notices, 1);
    ck_assert_str_eq(fake.notice.text, "searching on the CPU: other programs keep the GPU busy");
    engine_destroy(engine);
}

START_TEST(while_a_device_rests_the_search_is_that_of_the_cpu_alone) {
    Engine *alone = start_engine(DEVICE_CPU, FAIL_NEVER);
    Engine *hybrid = start_device(FAIL_NEVER, MAX_GPU_PLIES);
    fake.lost_time = MAX_TIMEOUT;
    search(hybrid, MIDDLEGAME);
    search(alone, MIDDLEGAME);
    engine_clear(hybrid);
    engine_clear(alone);
    Report expected = search(alone, MIDDLEGAME), report = search(hybrid, MIDDLEGAME);
    check_same(&report, expected.nodes, &expected.lines[0]);
    engine_destroy(alone);
    engine_destroy(hybrid);
}

START_TEST(a_device_is_kept_if_it_was_demanded_or_has_lost_little_time) {
    Engine *engine = start_engine(DEVICE_AUTO, FAIL_NEVER);
    reconfigure(engine, _i ? DEVICE_GPU : DEVICE_AUTO, MAX_GPU_PLIES);
    fake.lost_time = _i ? MAX_TIMEOUT : MAX_TIMEOUT - 1;
    for (int move = 0; move < 2; move++) {
        engine_clear(engine);
        ck_assert_uint_gt(search(engine, MIDDLEGAME).device_nodes, 0);
    }
    ck_assert_int_eq(fake.notices, 0);
    engine_destroy(engine);
}

/* Stops a search before the engine has noticed the silence, and sets the device's clock back. */
static Engine *stop_during_silence(int cut) {
    Engine *engine = start_device(FALL_SILENT, cut);
    fake.user_stops_at = 2 * SILENT_POLL;
    search(engine, MIDDLEGAME);
    ck_assert_int_eq(fake.silence_at_stop, fake.user_stops_at);
    ck_assert_int_eq(fake.notices, 0);
    fake.silence = fake.user_stops_at = 0;
    fake.signals.stop = false;
    return engine;
}

START_TEST(neither_stop_nor_a_new_game_waits_for_a_silent_device) {
    Engine *engine = stop_during_silence(CUTS[_i]);
    engine_clear(engine);
    ck_assert_int_eq(fake.silence, MIN_TIMEOUT);
    ck_assert_int_eq(fake.notices, 1);
    search(engine, MIDDLEGAME);
    ck_assert_int_eq(fake.notices, 1);
    engine_destroy(engine);
}

START_TEST(quitting_does_not_wait_for_a_silent_device) {
    engine_destroy(stop_during_silence(CUTS[_i]));
    ck_assert_int_le(fake.silence, CLOSING_TIMEOUT);
    ck_assert_int_eq(fake.destroyed, 1);
}

START_TEST(a_silent_device_is_not_opened_again_for_a_new_option) {
    Error error;
    Engine *engine = stop_during_silence(CUTS[_i]);
    EngineConfig config = *engine_config(engine);
    config.gpu_hash_mb++;
    ck_assert(engine_configure(engine, &config, &error) && engine_prepare(engine, &error));
    ck_assert_int_eq(fake.silence, CLOSING_TIMEOUT);
    ck_assert_int_eq(fake.opened, 1);
    ck_assert_int_eq(engine_device(engine), DEVICE_CPU);
    search(engine, MIDDLEGAME);
    ck_assert_int_eq(fake.notices, 1);
    ask_for_gpu_again(engine, 0);
    ck_assert_int_eq(fake.opened, 1);
    engine_destroy(engine);
}

START_TEST(the_devices_table_follows_hash_until_it_is_given) {
    const struct {
        int hash_mb, gpu_hash_mb, wanted_mb, opened;
    } steps[] = {{1, AUTOMATIC_GPU_HASH, 256, 1},
                 {16, AUTOMATIC_GPU_HASH, 256, 1},
                 {32, AUTOMATIC_GPU_HASH, 512, 2},
                 {32, 5, 5, 3},
                 {20, 5, 5, 3}};
    Engine *engine = start_engine(DEVICE_AUTO, FAIL_NEVER);
    EngineConfig config = *engine_config(engine);
    for (int i = 0; i < CASES(steps); i++) {
        Error error;
        config.hash_mb = steps[i].hash_mb;
        config.gpu_hash_mb = steps[i].gpu_hash_mb;
        ck_assert(engine_configure(engine, &config, &error) && engine_prepare(engine, &error));
        ck_assert_int_eq(fake.config.hash_mb, steps[i].wanted_mb);
        ck_assert_int_eq(fake.config.hash_is_automatic, !steps[i].gpu_hash_mb);
        ck_assert_int_eq(fake.opened, steps[i].opened);
    }
    engine_destroy(engine);
}

START_TEST(a_device_that_fails_while_saving_or_loading_leaves_it_to_the_cpu) {
    const char *path = "test_engine.hash";
    Error summary, error;
    for (int loading = 0; loading < 2; loading++) {
        Engine *engine = start_device(FAIL_AT_COPY, CUTS[_i]);
        if (!loading) search(engine, MIDDLEGAME);
        bool done =
            (loading ? engine_load_tables : engine_save_tables)(engine, path, &summary, &error);
        ck_assert_msg(done, "%s", error.text);
        ck_assert_str_eq(summary.text, loading ? "loaded Hash 1 from test_engine.hash"
                                               : "saved Hash 1 to test_engine.hash");
        ck_assert_str_eq(fake.notice.text, "searching on the CPU: " CAUSE);
        ck_assert_uint_eq(search(engine, MIDDLEGAME).device_nodes, 0);
        engine_destroy(engine);
    }
    ck_assert_int_eq(remove(path), 0);
}

START_TEST(a_loaded_file_outlives_a_device_that_fails_or_falls_silent) {
    const char *path = "test_engine_lost.hash", *old_path = "test_engine_lost.hash.0.old";
    const Failure failures[] = {FAIL_NEVER, FAIL_AT_BEGIN, FALL_SILENT, FAIL_AT_COPY};
    Error summary, error;
    Engine *engine = start_device(FAIL_NEVER, CUTS[0]);
    search(engine, MIDDLEGAME);
    ck_assert(engine_save_tables(engine, path, &summary, &error));
    ck_assert(engine_load_tables(engine, path, &summary, &error));
    fake.failure = failures[_i];
    search(engine, "r1b1k2r/1pp1bppp/3p4/1q2p3/p1n5/2PBPN2/PP3PPP/R1BQ1RK1 w kq - 6 15");
    ck_assert(engine_save_tables(engine, path, &summary, &error));
    engine_destroy(engine);
    ck_assert_int_eq(remove(old_path) == 0, failures[_i] != FAIL_NEVER);
    ck_assert_int_eq(remove(path), 0);
}

/* False once `failing` is past the last allocation. */
static bool survives_failing_allocation(int failing) {
    Error error = {""};
    Engine *engine = start_engine(DEVICE_AUTO, FAIL_NEVER);
    const EngineConfig old = *engine_config(engine);
    EngineConfig config = old;
    config.hash_mb = config.threads = config.gpu_plies = 2;
    fake.allocations_left = failing;
    bool configured = engine_configure(engine, &config, &error);
    ck_assert_mem_eq(engine_config(engine), configured ? &config : &old, sizeof old);
    ck_assert(engine_prepare(engine, &error));
    bool failed = fake.allocations_left == 0;
    fake.allocations_left = 0;
    ck_assert_int_eq(fake.notices + !configured, failed);
    if (failed) ck_assert_ptr_nonnull(strstr(configured ? fake.notice.text : error.text, "memory"));
    search(engine, "7k/8/5K2/8/8/8/PPP5/R7 w");
    engine_destroy(engine);
    ck_assert_int_eq(fake.destroyed, fake.opened);
    return failed;
}

START_TEST(whichever_allocation_fails_the_engine_says_so_and_plays) {
    int failing = 1;
    while (survives_failing_allocation(failing)) failing++;
    ck_assert_int_gt(failing, 5);
}

void add_tests(TCase *tests, bool on_gpu) {
    if (on_gpu) {
        tcase_add_test(tests, a_sticky_cuda_error_costs_no_move); /* nothing can follow it */
        return;
    }
    tcase_add_test(tests, a_search_repeats_exactly_in_a_new_or_cleared_engine);
    tcase_add_test(tests, a_sound_device_searches_without_a_notice);
    tcase_add_test(tests, the_device_is_sent_what_the_cpu_finds);
    tcase_add_loop_test(tests, the_device_reduces_less_than_the_cpu_alone, 0, CASES(CUTS));
    tcase_add_loop_test(tests, a_rushed_search_leaves_the_device_alone_unless_it_ponders, 0, 2);
    tcase_add_loop_test(tests, helpers_work_beside_a_device_and_outlive_one_that_fails, 0, 2);
    tcase_add_loop_test(tests, a_failing_device_gives_one_notice_and_the_cpu_plays_on, 0,
                        FAIL_NEVER * CASES(CUTS));
    const TTest *const silent[] = {
        the_cpu_takes_over_from_a_silent_device_early_in_the_move,
        a_silent_device_that_answers_again_is_used_again,
        neither_stop_nor_a_new_game_waits_for_a_silent_device,
        quitting_does_not_wait_for_a_silent_device,
        a_silent_device_is_not_opened_again_for_a_new_option,
        NULL,
    };
    for (int i = 0; silent[i]; i++) tcase_add_loop_test(tests, silent[i], 0, CASES(CUTS));
    tcase_add_loop_test(tests, a_busy_device_rests_and_is_then_used_again, 0, CASES(CUTS));
    tcase_add_test(tests, while_a_device_rests_the_search_is_that_of_the_cpu_alone);
    tcase_add_loop_test(tests, a_device_is_kept_if_it_was_demanded_or_has_lost_little_time, 0, 2);
    tcase_add_test(tests, the_devices_table_follows_hash_until_it_is_given);
    tcase_add_loop_test(tests, a_device_that_fails_while_saving_or_loading_leaves_it_to_the_cpu, 0,
                        CASES(CUTS));
    tcase_add_loop_test(tests, a_loaded_file_outlives_a_device_that_fails_or_falls_silent, 0, 4);
    tcase_add_test(tests, whichever_allocation_fails_the_engine_says_so_and_plays);
    tcase_add_test(tests, a_demanded_gpu_that_fails_in_a_game_does_not_end_it);
    tcase_add_loop_test(tests, a_demanded_gpu_that_cannot_be_opened_again_costs_no_move, 0,
                        2 * WAYS_TO_ASK);
    tcase_add_loop_test(tests, a_device_whose_queues_overflow_does_not_hold_the_search_up, 0, 2);
    tcase_add_loop_test(tests, an_ending_of_few_pieces_is_searched_as_by_one_thread, 0,
                        CASES(LONG_WINS));
    tcase_add_test(tests, a_gpu_that_was_demanded_fails_each_time_it_is_asked_for);
}
