/* The exchange test, pruning, the table and the time plan, against values known in advance. */
#include "engine/board/notation.h"
#include "engine/root/time_plan.h"
#include "engine/scheduler/dispatcher.h"
#include "engine/search/cpu/searcher.h"
#include "engine/search/params.h"
#include "engine/search/starting_histories.h"
#include "tests/unit/cases.h"
#include "tests/unit/support.h"

#include <stdlib.h>

static const struct {
    const char *fen, *move;
    int gain;
} EXCHANGES[] = {
    {"4k3/8/8/3p4/8/8/8/3RK3 w", "d1d5", 100},
    {"4k3/8/4p3/3p4/8/8/8/3RK3 w", "d1d5", 100 - 500},
    {"4k3/8/4p3/3n4/4P3/8/8/4K3 w", "e4d5", 300 - 100},
    {"4k3/8/4p3/8/8/8/8/3RK3 w", "d1d5", -500},
    {"4k3/8/8/8/8/8/8/3RK3 w", "d1d5", 0},
    /* Pieces behind others join in, and nobody has to take back at a loss. */
    {"3rk3/8/8/3p4/8/8/3R4/3RK3 w", "d2d5", 100},
    {"3rk3/3r4/8/3p4/8/8/3R4/3RK3 w", "d2d5", 100 - 500},
    {"4k3/8/2p5/3p4/4B3/5Q2/8/4K3 w", "e4d5", 100 - 300 + 100},
    {"3qk3/8/8/3p4/8/2N5/8/3RK3 w", "c3d5", 100},
    /* The cheapest piece takes first. */
    {"3qk3/8/4p3/3p4/8/2N5/8/3RK3 w", "c3d5", 100 - 300},
    /* A king takes only what is not defended. */
    {"4k3/3p4/8/8/8/8/8/3QK3 w", "d1d7", 100 - 900},
    {"4k3/3p4/8/8/8/7B/8/3QK3 w", "d1d7", 100},
    /* Of a promotion, only the victim counts. */
    {"7r/P6k/8/8/8/8/8/4K3 w", "a7a8q", 0},
    {"1n5r/P6k/8/8/8/8/8/4K3 w", "a7b8q", 300},
    {"4k3/8/8/3pP3/8/8/8/4K3 w - d6", "e5d6", 100},
    {"4k3/8/8/8/8/8/8/4K2R w K", "e1g1", 0},
    {"3rk3/8/8/8/3N4/4P3/8/4K3 b", "d8d4", 300 - 500},
};

START_TEST(an_exchange_gains_exactly_its_value) {
    static Board board;
    Position position = position_from(EXCHANGES[_i].fen);
    Job job = job_from(&position, 1);
    board_start_job(&board, &job);
    Move move = move_from_uci(&position, EXCHANGES[_i].move);
    ck_assert_uint_ne(move, MOVE_NONE);
    for (int threshold = -1000; threshold <= 1000; threshold++)
        if (exchange_at_least(&board, move, threshold) != (threshold <= EXCHANGES[_i].gain))
            ck_abort_msg("%s: wrong at %d", EXCHANGES[_i].fen, threshold);
}

static int score_of_job(const Job *job, const SearchParams *params) {
    Bucket bucket = {0};
    Table table = {.buckets = &bucket, .bucket_count = 1};
    Searcher *searcher = searcher_create();
    searcher_begin(searcher, default_network(), params, &table);
    int score = searcher_run_job(searcher, job).score;
    free(searcher);
    return score;
}

/* Far behind, with a quiet mate. In the second, the knight seems to be lost to a pinned pawn. */
static const char *const QUIET_MATES[] = {
    "6k1/5ppp/8/8/8/8/qq3PPP/4R1K1 w",
    "6rk/6pp/8/8/5N2/8/qq3PP1/6KR w",
};

START_TEST(a_quiet_mate_is_not_pruned_however_far_behind) {
    Position position = position_from(QUIET_MATES[_i]);
    SearchParams params = params_default();
    params.sacrifice_depth = 1;

    /* Moves are pruned only below the root, and after one that avoids mate. */
    const int hopeless = SCORE_MAX_EVAL / 2;
    Job job = job_from(&position, 1);
    frame_open(&job.frame, hopeless, hopeless + 1, 1, 1, false);
    job.frame.table_move = move_short(move_from_uci(&position, "g2g3"));
    ck_assert_int_eq(score_of_job(&job, &params), mate_in(2));
}

/* Black would be safe by passing, but every move allows mate. */
START_TEST(a_lost_side_escapes_no_mate_by_its_evaluation_or_by_passing) {
    Position position = position_from("kbK5/pp6/RP6/8/8/8/8/8 b");
    SearchParams params = params_default();
    const int lost = -SCORE_MAX_EVAL / 2;
    Job job = job_from(&position, 1);
    int depth = _i ? params.zugzwang_depth : params.null_move_depth - 1;
    frame_open(&job.frame, lost - 1, lost, depth, 1, false);
    ck_assert_int_lt(score_of_job(&job, &params), lost);
}

/* What a node makes of its null move or test. For a null move, it is too shallow to verify. */
static int merged_after_null_move(int beta, Test test, int returned) {
    static Search search;
    static SearchParams params;
    params = params_default();
    search.params = &params;
    Frame frame;
    frame_open(&frame, beta - 1, beta, params.verification_depth - !test, 1, false);
    frame.move = MOVE_NULL;
    frame.child_test = test;
    search.score = returned;
    ck_assert_int_eq(step_after_child(&search, &frame), PHASE_MERGE);
    return search.score;
}

START_TEST(a_mate_after_a_null_move_scores_no_more_than_beta) {
    ck_assert_int_eq(merged_after_null_move(801, TEST_NONE, mate_in(6)), 801);
}

/* A test's score is negated on its return, like any child's. */
START_TEST(a_mate_that_probcut_or_a_verification_finds_stands) {
    Test test = _i ? TEST_PROBCUT : TEST_VERIFICATION;
    ck_assert_int_eq(merged_after_null_move(15001, test, -mate_in(6)), mate_in(6));
}

START_TEST(verification_sees_the_zugzwang_that_a_null_move_hides) {
    Position position = position_from("kbK5/pp6/RP6/8/8/8/8/8 b");
    SearchParams params = params_default();
    params.hopeless_margin = params.razor_base = SCORE_MAX_EVAL;
    params.reverse_futility_depth = params.null_move_per_score = 0;
    params.null_move_base = 4 * REDUCTION_UNIT;
    params.null_move_per_depth = 0;
    params.internal_reduction_depth = MAX_DEPTH;
    const int beta = -2000, depth = 6;
    Job job = job_from(&position, 1);
    frame_open(&job.frame, beta - 1, beta, depth, 1, false);
    job.frame.cut = true;
    params.verification_depth = depth + 1;
    ck_assert_int_ge(score_of_job(&job, &params), beta);
    params.verification_depth = depth;
    ck_assert(score_is_loss(score_of_job(&job, &params)));
}

static bool some_move_repeats(Board *board, const SearchParams *params, const Table *table) {
    MoveList list;
    legal_moves(&board->top->position, &list);
    bool repeats = false;
    for (int i = 0; i < list.count; i++) {
        board_push(board, list.moves[i], params, table);
        repeats |= position_repeats(board);
        board_pop(board);
    }
    return repeats;
}

/* Few pieces with little room, so that random moves often come back. */
START_TEST(a_coming_repetition_is_seen_exactly_when_a_move_repeats) {
    static Board board;
    Bucket bucket = {0};
    const Table table = {.buckets = &bucket, .bucket_count = 1};
    const SearchParams params = params_default();
    const Position start = position_from("kr1n4/1p1p1p1p/1P1P1P1P/8/8/1p1p1p1p/1P1P1P1P/K1B1Q3 w");
    const Job job = job_from(&start, 1);
    Philox random = philox_start(1, 0);
    int seen = 0;
    for (int game = 0; game < 200; game++) {
        board_start_job(&board, &job);
        MoveList list;
        for (int ply = 0; ply < 30 && (legal_moves(&board.top->position, &list), list.count);
             ply++) {
            bool repeats = some_move_repeats(&board, &params, &table);
            ck_assert_msg(repetition_is_coming(&board) == repeats, "game %d, ply %d", game, ply);
            seen += repeats;
            board_push(&board, list.moves[philox_below(&random, (uint32_t)list.count)], &params,
                       &table);
        }
    }
    ck_assert_int_gt(seen, 50);
}

START_TEST(a_threatened_piece_ranks_its_escapes_first_and_a_step_into_a_threat_last) {
    static Board board;
    static Histories histories;
    const SearchParams params = params_default();
    Position position = position_from("4k3/8/8/1p4p1/2N5/8/8/K6R w");
    Job job = job_from(&position, 1);
    board_start_job(&board, &job);
    moves_generate(&board, true);
    ck_assert_uint_eq(moves_take_noisy(&board), MOVE_NONE);
    moves_rank_quiets(&board, &histories, &params, false);
    Move first = moves_take_quiet(&board, &histories, &params), last = first;
    for (Move move; (move = moves_take_quiet(&board, &histories, &params));) last = move;
    ck_assert_int_eq(piece_type(move_piece(first)), KNIGHT);
    ck_assert_uint_eq(last, move_from_uci(&position, "h1h4"));
    ck_assert_uint_eq(moves_verify(&board, first) & MOVE_FROM_ATTACKED, MOVE_FROM_ATTACKED);
    ck_assert_uint_eq(moves_verify(&board, last), last | MOVE_TO_ATTACKED);
}

#define KEY_A 0xa123456789abcdefULL
#define KEY_B 0xb123456789abcdefULL
#define KEY_C 0xc123456789abcdefULL

static Board *board_at(const char *fen) {
    static Board board;
    Position position = position_from(fen);
    Job job = job_from(&position, 1);
    board_start_job(&board, &job);
    return &board;
}

START_TEST(only_an_attack_by_a_cheaper_piece_is_a_threat) {
    ck_assert(moves_face_threat(board_at("4k3/8/8/1p6/2N5/8/8/K7 w")));
    ck_assert(moves_face_threat(board_at("3rk3/8/8/8/3Q4/8/8/K7 w")));
    ck_assert(!moves_face_threat(board_at("4k3/8/8/1b6/2N5/8/8/K7 w")));
    ck_assert(!moves_face_threat(board_at("4k3/8/8/1p6/2N5/8/8/K7 b")));
}

/* From the open board to no flight square at all. */
static const char *const LOST_KINGS[] = {
    "8/p7/8/4k3/8/8/8/KQ6 w",
    "4k3/p7/8/8/8/8/8/KQ6 w",
    "7k/p7/8/8/8/8/Q7/K7 w",
    "7k/p4Q2/8/8/8/8/8/K7 w",
};

START_TEST(a_great_lead_grows_with_itself_and_as_the_king_is_shut_in) {
    const SearchParams params = params_default();
    for (int lead = params.great_lead + 100; lead < SCORE_MAX_EVAL; lead += 100) {
        int with_more_room = params.great_lead;
        for (int i = 0; i < CASES(LOST_KINGS); i++) {
            Board *board = board_at(LOST_KINGS[i]);
            int score = great_lead_score(board, &params, lead);
            ck_assert(score > with_more_room && score < SCORE_MAX_EVAL);
            ck_assert(great_lead_score(board, &params, lead + 100) > score);
            board->top->position.side = BLACK;
            ck_assert_int_eq(great_lead_score(board, &params, -lead), -score);
            with_more_room = score;
        }
    }
}

START_TEST(a_cutoff_claims_less_the_shallower_it_is_but_a_mate_stands) {
    const SearchParams params = params_default();
    Frame frame;
    int claimed = 100;
    for (int depth = 1; depth <= 5; depth++) {
        frame_open(&frame, 99, 100, depth, 1, false);
        frame.best = 400;
        ck_assert_int_gt(cutoff_score(&params, &frame), claimed);
        claimed = cutoff_score(&params, &frame);
    }
    ck_assert_int_lt(claimed, 400);
    frame.best = mate_in(5);
    ck_assert_int_eq(cutoff_score(&params, &frame), mate_in(5));
}

/* A file that no longer fits the layout of the histories would rank moves at random. */
START_TEST(the_starting_histories_know_a_sound_opening_move_from_a_silly_one) {
    static const char *const SOUND[] = {"e2e4", "d2d4", "g1f3", "b1c3"};
    static const char *const SILLY[] = {"g1h3", "b1a3", "f2f3", "g2g4"};
    static Histories histories;
    memset(&histories, 1, sizeof histories);
    histories_reset(&histories);
    const Level *level = board_at("rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w")->top;
    for (int i = 0; i < CASES(SOUND); i++)
        ck_assert_int_gt(*quiet_history(&histories, move_from_uci(&level->position, SOUND[i])),
                         *quiet_history(&histories, move_from_uci(&level->position, SILLY[i])));
    static const Histories none;
    ck_assert_mem_eq(histories.correction, none.correction, sizeof none.correction);
}

START_TEST(an_entry_keeps_each_field) {
    static const int SCORES[] = {-SCORE_MAX_EVAL, -1, 0, 1, SCORE_MAX_EVAL};
    const Move move = 0x5fff;
    for (int i = 0; i < CASES(SCORES); i++) {
        for (Bound bound = BOUND_LOWER; bound <= BOUND_EXACT; bound++) {
            int depth = i % 2 ? MAX_DEPTH : 0;
            Entry entry = make_entry(KEY_A, move, SCORES[i], bound, depth, 9, 15);
            ck_assert(entry_matches(entry, KEY_A) && !entry_matches(entry, KEY_B));
            ck_assert_uint_eq(entry_move(entry), move);
            ck_assert_int_eq(entry_score(entry, 3), SCORES[i]);
            ck_assert_int_eq(entry_bound(entry), bound);
            ck_assert_int_eq(entry_depth(entry), depth);
            ck_assert(entry_is_current(entry, &(Table){.age = 15}));
            ck_assert(!entry_is_current(entry, &(Table){.age = 16}));
        }
    }
}

START_TEST(a_stored_mate_keeps_its_distance_from_the_node) {
    Entry win = make_entry(KEY_A, MOVE_NONE, mate_in(9), BOUND_EXACT, 5, 4, 0);
    Entry loss = make_entry(KEY_A, MOVE_NONE, mated_in(10), BOUND_EXACT, 5, 4, 0);
    ck_assert_int_eq(entry_score(win, 2), mate_in(7));
    ck_assert_int_eq(entry_score(loss, 20), mated_in(26));
    /* A mate on the hundredth ply stands; a later one may not. */
    ck_assert_int_eq(entry_bound_at(win, 95), BOUND_EXACT);
    ck_assert_int_eq(entry_bound_at(win, 96), BOUND_NONE);
    ck_assert_int_eq(entry_bound_at(loss, 95), BOUND_NONE);
}

START_TEST(a_stored_tablebase_win_keeps_its_distance_and_is_no_mate) {
    Entry win = make_entry(KEY_A, MOVE_NONE, SCORE_TABLEBASE_WIN - 9, BOUND_EXACT, 5, 4, 0);
    Entry loss = make_entry(KEY_A, MOVE_NONE, 4 - SCORE_TABLEBASE_WIN, BOUND_EXACT, 5, 4, 0);
    ck_assert_int_eq(entry_score(win, 2), SCORE_TABLEBASE_WIN - 7);
    ck_assert_int_eq(entry_score(loss, 0), -SCORE_TABLEBASE_WIN);
    ck_assert(!score_is_mate(SCORE_TABLEBASE_WIN));
    ck_assert_int_eq(entry_bound_at(win, 95), BOUND_EXACT);
    ck_assert_int_eq(entry_bound_at(win, 96), BOUND_NONE);
}

static void store(const Table *table, Key key, int depth) {
    table_store(table, key, make_entry(key, MOVE_NONE, 0, BOUND_LOWER, depth, 0, table->age));
}

enum { ABSENT = -1 };

static int stored_depth(const Table *table, Key key) {
    Entry entry = table_probe(table, key);
    return entry ? entry_depth(entry) : ABSENT;
}

START_TEST(a_bucket_keeps_the_deepest_and_the_latest) {
    Bucket bucket = {0};
    Table table = {.buckets = &bucket, .bucket_count = 1};
    ck_assert_int_eq(stored_depth(&table, KEY_A), ABSENT);
    store(&table, KEY_A, 10);
    store(&table, KEY_B, 9);
    ck_assert_int_eq(stored_depth(&table, KEY_B), 9);
    store(&table, KEY_C, 0);
    ck_assert_int_eq(stored_depth(&table, KEY_A), 10);
    ck_assert_int_eq(stored_depth(&table, KEY_B), ABSENT);
    ck_assert_int_eq(stored_depth(&table, KEY_C), 0);
    store(&table, KEY_B, 11);
    ck_assert_int_eq(stored_depth(&table, KEY_A), ABSENT);
    ck_assert_int_eq(stored_depth(&table, KEY_B), 11);
}

START_TEST(a_deep_entry_yields_to_a_near_equal_of_its_own_or_to_a_later_search) {
    Bucket bucket = {0};
    Table table = {.buckets = &bucket, .bucket_count = 1};
    store(&table, KEY_A, 20);
    store(&table, KEY_A, 19 - REFRESH_DEPTH_SLACK);
    ck_assert_int_eq(stored_depth(&table, KEY_A), 20);
    store(&table, KEY_A, 20 - REFRESH_DEPTH_SLACK);
    table.age++;
    ck_assert_int_eq(stored_depth(&table, KEY_A), 20 - REFRESH_DEPTH_SLACK);
    store(&table, KEY_B, 1);
    store(&table, KEY_C, 0);
    ck_assert_int_eq(stored_depth(&table, KEY_B), 1);
}

static void check_plan(const Limits *limits) {
    TimePlan plan = time_plan(limits);
    double left_ms = (double)limits->clock_ms - (double)limits->move_overhead_ms;
    bool in_time = left_ms > 0 ? (double)plan.hard < left_ms * 1000 : plan.hard == 0;
    if (!in_time || plan.soft < 0 || plan.soft > plan.hard || (left_ms >= 1 && plan.soft == 0))
        ck_abort_msg("%g ms left: %g and %g us", left_ms, (double)plan.soft, (double)plan.hard);
}

START_TEST(a_deeper_mirror_overrules_all_but_a_known_result) {
    static TableSync table_sync;
    const Move move = 0x123;
    Bucket bucket = {.deep = make_entry(KEY_A, MOVE_NONE, 50, BOUND_UPPER, 6, 0, 0)};
    Entry shallow = make_entry(KEY_A, move, 10, BOUND_LOWER, 5, 0, 0);
    Entry deep = make_entry(KEY_A, move, 10, BOUND_LOWER, 6, 0, 0);
    Entry won = make_entry(KEY_A, move, SCORE_TABLEBASE_WIN - 4, BOUND_LOWER, 5, 0, 0);
    table_sync_begin(&table_sync, (Table){.buckets = &bucket, .bucket_count = 1});
    ck_assert_uint_eq(table_sync_probe(&table_sync, KEY_A, ASKING_DEPTH, 0), bucket.deep);
    ck_assert_uint_eq(table_sync_probe(&table_sync, KEY_A, ASKING_DEPTH, shallow),
                      bucket.deep | move);
    ck_assert_uint_eq(table_sync_probe(&table_sync, KEY_A, ASKING_DEPTH, deep), deep);
    ck_assert_uint_eq(table_sync_probe(&table_sync, KEY_A, ASKING_DEPTH, won), won);
    ck_assert_uint_eq(table_sync_probe(&table_sync, KEY_B, ASKING_DEPTH, 0), 0);
}

START_TEST(a_table_update_never_replaces_a_deeper_entry) {
    Entry held = make_entry(KEY_A, MOVE_NONE, 50, BOUND_UPPER, 12, 0, 0);
    Entry shallower = make_entry(KEY_A, MOVE_NONE, 10, BOUND_LOWER, 11, 0, 0);
    Entry equal = make_entry(KEY_A, MOVE_NONE, 10, BOUND_EXACT, 12, 0, 0);
    Bucket bucket = {.deep = held};
    Table table = {.buckets = &bucket, .bucket_count = 1};
    store_table_update(&table, KEY_A, shallower);
    ck_assert_uint_eq(table_probe(&table, KEY_A), held);
    store_table_update(&table, KEY_A, equal);
    ck_assert_uint_eq(table_probe(&table, KEY_A), equal);
}

START_TEST(deep_updates_come_out_in_order_and_a_full_ring_drops_the_new_ones) {
    static TableSync table_sync;
    Bucket bucket = {0};
    TableUpdate update;
    table_sync_begin(&table_sync, (Table){.buckets = &bucket, .bucket_count = 1});
    for (int lap = 0; lap < 2; lap++) {
        table_sync_post(&table_sync, KEY_B,
                        make_entry(KEY_B, 0, 0, BOUND_EXACT, UPDATE_DEPTH - 1, 0, 0));
        for (Key key = 0; key <= UPDATE_RING; key++)
            table_sync_post(&table_sync, key,
                            make_entry(key, 0, 0, BOUND_EXACT, UPDATE_DEPTH, 0, 0));
        for (Key key = 0; key < UPDATE_RING; key++)
            if (!table_sync_take(&table_sync, &update) || update.key != key)
                ck_abort_msg("out of order");
        ck_assert(!table_sync_take(&table_sync, &update));
    }
}

START_TEST(the_plan_stays_within_the_clock) {
    static const int64_t VALUES[] = {INT64_MIN, -20, 0, 1, 2, 40, 1000, 7200000, NO_LIMIT - 1};
    Limits limits = limits_none();
    for (int i = 0, n = CASES(VALUES); i < n * n * n * 3; i++) {
        limits.clock_ms = VALUES[i % n];
        limits.increment_ms = VALUES[i / n % n];
        limits.moves_to_go = VALUES[i / n / n % n];
        limits.move_overhead_ms = i / n / n / n * 20;
        check_plan(&limits);
    }
}

START_TEST(a_move_time_is_used_but_not_passed) {
    Limits limits = limits_none();
    limits.move_overhead_ms = 0;
    ck_assert_int_eq(time_plan(&limits).hard, NO_LIMIT);
    limits.movetime_ms = 0;
    ck_assert_int_eq(time_plan(&limits).hard, 0);
    limits.movetime_ms = 1000;
    ck_assert_int_eq(time_plan(&limits).soft, NO_LIMIT);
    ck_assert_int_eq(time_plan(&limits).hard, 1000000);
    limits.move_overhead_ms = 30;
    ck_assert_int_eq(time_plan(&limits).hard, 970000);
    limits.clock_ms = 100;
    ck_assert_int_lt(time_plan(&limits).hard, 70000);
}

START_TEST(a_long_game_without_increment_is_not_lost_on_time) {
    enum { MOVES = 200, LAG = 1000, SOFT_LIMIT_OVERRUN_PERCENT = 150 };
    Limits limits = limits_none();
    limits.move_overhead_ms = 10;
    int64_t clock = 10000000;
    for (int move = 0; move < MOVES; move++) {
        limits.clock_ms = clock / 1000;
        clock -= time_plan(&limits).soft * SOFT_LIMIT_OVERRUN_PERCENT / 100 + LAG;
    }
    ck_assert_int_gt(clock, 0);
}

START_TEST(doubt_earns_more_time) {
    const TimePlan plan = {1000000, 4000000};
    int64_t settled = time_plan_adjusted(&plan, 8, 0, SHARE_UNKNOWN);
    ck_assert_int_gt(time_plan_adjusted(&plan, 0, 0, SHARE_UNKNOWN), settled);
    ck_assert_int_gt(time_plan_adjusted(&plan, 8, 80, SHARE_UNKNOWN), settled);
    ck_assert_int_gt(time_plan_adjusted(&plan, 8, 0, 0.3), settled);
    ck_assert_int_lt(time_plan_adjusted(&plan, 8, 0, 1), settled);
    ck_assert_int_gt(time_plan_adjusted(&plan, 8, 0, 1), settled / 2);
}

void add_tests(TCase *tests, bool on_gpu) {
    (void)on_gpu;
    tcase_add_loop_test(tests, an_exchange_gains_exactly_its_value, 0, CASES(EXCHANGES));
    tcase_add_loop_test(tests, a_quiet_mate_is_not_pruned_however_far_behind, 0,
                        CASES(QUIET_MATES));
    tcase_add_loop_test(tests, a_lost_side_escapes_no_mate_by_its_evaluation_or_by_passing, 0, 2);
    tcase_add_test(tests, a_mate_after_a_null_move_scores_no_more_than_beta);
    tcase_add_loop_test(tests, a_mate_that_probcut_or_a_verification_finds_stands, 0, 2);
    tcase_add_test(tests, verification_sees_the_zugzwang_that_a_null_move_hides);
    tcase_add_test(tests, a_coming_repetition_is_seen_exactly_when_a_move_repeats);
    tcase_add_test(tests, a_threatened_piece_ranks_its_escapes_first_and_a_step_into_a_threat_last);
    tcase_add_test(tests, only_an_attack_by_a_cheaper_piece_is_a_threat);
    tcase_add_test(tests, a_great_lead_grows_with_itself_and_as_the_king_is_shut_in);
    tcase_add_test(tests, a_cutoff_claims_less_the_shallower_it_is_but_a_mate_stands);
    tcase_add_test(tests, the_starting_histories_know_a_sound_opening_move_from_a_silly_one);
    tcase_add_test(tests, an_entry_keeps_each_field);
    tcase_add_test(tests, a_stored_mate_keeps_its_distance_from_the_node);
    tcase_add_test(tests, a_stored_tablebase_win_keeps_its_distance_and_is_no_mate);
    tcase_add_test(tests, a_bucket_keeps_the_deepest_and_the_latest);
    tcase_add_test(tests, a_deep_entry_yields_to_a_near_equal_of_its_own_or_to_a_later_search);
    tcase_add_test(tests, a_deeper_mirror_overrules_all_but_a_known_result);
    tcase_add_test(tests, a_table_update_never_replaces_a_deeper_entry);
    tcase_add_test(tests, deep_updates_come_out_in_order_and_a_full_ring_drops_the_new_ones);
    tcase_add_test(tests, the_plan_stays_within_the_clock);
    tcase_add_test(tests, a_move_time_is_used_but_not_passed);
    tcase_add_test(tests, a_long_game_without_increment_is_not_lost_on_time);
    tcase_add_test(tests, doubt_earns_more_time);
}
