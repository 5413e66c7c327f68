/* The fast counter, held against the plain generator. */
#include "perft/cpu.h"
#include "perft/rules/movegen.h"
#include "perft/setup.h"
#include "tests/perft/support.h"
#include "tests/runner.h"

enum { SEED = 3, POSITIONS = 20000, DEEP_POSITIONS = 200 };

static PerftCount fast_count(const CpuKernels *kernels, HashTable table, const Position *position,
                             int depth, Stats *stats) {
    static const atomic_bool never = false;
    CpuCounter counter = {perft_attacks(), kernels, table, &never};
    Board board = board_from_position(position);
    return cpu_count(&counter, &board, depth, stats);
}

static void compare(const CpuKernels *kernels, const Position *position, int depth) {
    assert_count(fast_count(kernels, (HashTable){0}, position, depth, NULL),
                 plain_count(position, depth, NULL), position, depth);
}

START_TEST(slider_tables_hold_every_occupancy) {
    const Attacks *a = perft_attacks();
    int wrong = 0;
    for (int square = 0; square < 64; square++) {
        Bitboard diagonal = a->rays[square].diagonal, straight = a->rays[square].straight, on = 0;
        do wrong += diagonal_attacks(a, square, on) != bishop_attacks(square, on);
        while ((on = (on - diagonal) & diagonal));
        do wrong += straight_attacks(a, square, on) != rook_attacks(square, on);
        while ((on = (on - straight) & straight));
    }
    ck_assert_int_eq(wrong, 0);
}

START_TEST(counts_agree_on_random_positions) {
    Philox random = philox_start(SEED, _i);
    for (int i = 0; i < POSITIONS; i++) {
        Position position = random_position(&random, _i);
        const CpuKernels *kernels = i % 2 ? cpu_fastest_kernels() : &CPU_KERNELS_PORTABLE;
        compare(kernels, &position, 1);
        compare(kernels, &position, 2);
        if (i < DEEP_POSITIONS) compare(kernels, &position, 3);
    }
}

START_TEST(stats_agree_on_random_positions) {
    Philox random = philox_start(SEED, _i);
    for (int i = 0; i < DEEP_POSITIONS; i++) {
        Position position = random_position(&random, _i);
        const CpuKernels *kernels = i % 2 ? cpu_fastest_kernels() : &CPU_KERNELS_PORTABLE;
        Stats found = {{0}}, expected = {{0}};
        assert_count(fast_count(kernels, (HashTable){0}, &position, 2, &found),
                     plain_count(&position, 2, &expected), &position, 2);
        ck_assert_mem_eq(&found, &expected, sizeof found);
    }
}

/* The comparisons above are worth only as much as the positions that they see. */
START_TEST(random_positions_are_rich_in_what_is_hard) {
    enum { SAMPLE = 2000, OFTEN = SAMPLE / 50, MANY_MOVES = 200 };
    Philox random = philox_start(SEED, 0);
    Stats stats = {{0}};
    int pinned = 0, crowded = 0;
    for (int i = 0; i < SAMPLE * THEME_COUNT; i++) {
        Position position = random_position(&random, i % THEME_COUNT);
        Board board = board_from_position(&position);
        MoveMasks masks = find_move_masks(perft_attacks(), &board, WHITE);
        pinned += pin_lines(&masks) != 0;
        crowded += plain_count(&position, 1, &stats) >= MANY_MOVES;
    }
    ck_assert_int_ge(pinned, OFTEN);
    ck_assert_int_ge(crowded, OFTEN);
    for (int stat = 0; stat < STAT_KINDS; stat++) ck_assert_uint_ge(stats.counts[stat], OFTEN);
}

static const struct {
    const char *fen;
    int depth;
    uint64_t leaves;
} KNOWN[] = {
    {KIWIPETE, 5, 193690690},
    {"3r4/2P1P3/8/8/8/8/8/K6k w - - 0 1", 5, 681382}, /* two pawns take on one promotion square */
    {MOST_MOVES, 1, 218},
    {"7k/8/8/8/r2K3r/8/8/8 w - - 0 1", 1, 6},
    {"4k3/8/8/8/8/8/8/5K1R w H - 0 1", 1, 14},
    {"4k3/8/8/8/8/8/8/rRK5 w B - 0 1", 1, 5}, /* the castling rook shields its king */
};

START_TEST(known_counts) {
    Position position = position_of(KNOWN[_i].fen);
    assert_count(
        fast_count(cpu_fastest_kernels(), (HashTable){0}, &position, KNOWN[_i].depth, NULL),
        KNOWN[_i].leaves, &position, KNOWN[_i].depth);
}

/* One small table serves all positions and depths, so it is full and always being replaced. */
START_TEST(a_crowded_table_changes_no_count) {
    enum { BUCKETS = 37, ROUNDS = 12 };
    HashBucket buckets[BUCKETS] = {0};
    Philox random = philox_start(SEED, 0);
    for (int i = 0; i < ROUNDS; i++) {
        Position position = random_position(&random, i % THEME_QUEENS);
        for (int depth = 3; depth <= (is_sanitized() ? 5 : 6) - i % 2; depth++)
            assert_count(fast_count(cpu_fastest_kernels(), (HashTable){buckets, BUCKETS}, &position,
                                    depth, NULL),
                         fast_count(cpu_fastest_kernels(), (HashTable){0}, &position, depth, NULL),
                         &position, depth);
    }
}

START_TEST(a_halted_count_leaves_nothing_in_the_table) {
    HashBucket bucket = {0};
    atomic_bool halt = true;
    CpuCounter counter = {perft_attacks(), cpu_fastest_kernels(), {&bucket, 1}, &halt};
    Position position = position_of(KIWIPETE);
    Board board = board_from_position(&position);
    cpu_count(&counter, &board, 4, NULL);
    atomic_store(&halt, false);
    assert_count(cpu_count(&counter, &board, 4, NULL), 4085603, &position, 4);
}

Suite *counter_suite(void) {
    TCase *tests = tcase_create("counter");
    tcase_set_timeout(tests, 0);
    tcase_add_test(tests, slider_tables_hold_every_occupancy);
    tcase_add_loop_test(tests, counts_agree_on_random_positions, 0, THEME_COUNT);
    tcase_add_loop_test(tests, stats_agree_on_random_positions, 0, THEME_COUNT);
    tcase_add_test(tests, random_positions_are_rich_in_what_is_hard);
    tcase_add_loop_test(tests, known_counts, 0, sizeof KNOWN / sizeof *KNOWN);
    tcase_add_test(tests, a_crowded_table_changes_no_count);
    tcase_add_test(tests, a_halted_count_leaves_nothing_in_the_table);
    Suite *suite = suite_create("counter");
    suite_add_tcase(suite, tests);
    return suite;
}
