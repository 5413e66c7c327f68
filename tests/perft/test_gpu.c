/* The kernels, held against the CPU's counter, which the other tests hold against the rules. */
#include "gpu/perft/perft.h"
#include "perft/cpu.h"
#include "perft/setup.h"
#include "tests/perft/support.h"

enum { SEED = 4, BOARDS = 600, MEGABYTE = 1 << 20 };

/* The least work memory cuts every level into parts. The small table is always full. */
static const GpuPerftMemory MEMORIES[] = {{0, 0}, {1, 0}, {0, 64 * MEGABYTE}, {1, 4096}};

static bool always(void *context) {
    (void)context;
    return true;
}

static bool counts_down(void *launches) {
    return --*(int *)launches > 0;
}

static GpuPerft *open_gpu(GpuPerftMemory memory) {
    GpuPerftConfig config = {.attacks = perft_attacks(), .wanted = memory};
    Error error = {""};
    GpuPerft *gpu = gpu_perft_open(&config, &error);
    ck_assert_msg(gpu != NULL, "%s", error.text);
    return gpu;
}

static void compare(GpuPerft *gpu, const Position *positions, size_t size, int depth, bool stats) {
    static const atomic_bool never = false;
    Board boards[BOARDS];
    WideCount counts[BOARDS];
    Stats found = {{0}}, expected = {{0}};
    for (size_t i = 0; i < size; i++) boards[i] = board_from_position(&positions[i]);
    GpuPerftBatch batch = {boards, size, depth, counts, stats ? &found : NULL, always, NULL};
    Error error = {""};
    ck_assert_msg(gpu_perft_count(gpu, &batch, &error), "%s", error.text);
    CpuCounter cpu = {perft_attacks(), cpu_fastest_kernels(), {NULL, 0}, &never};
    for (size_t i = 0; i < size; i++)
        assert_count(counts[i], cpu_count(&cpu, &boards[i], depth, stats ? &expected : NULL),
                     &positions[i], depth);
    ck_assert_mem_eq(&found, &expected, sizeof found);
}

START_TEST(counts_agree_on_random_positions) {
    Philox random = philox_start(SEED, _i);
    Position positions[BOARDS];
    for (int i = 0; i < BOARDS; i++) positions[i] = random_position(&random, i % THEME_COUNT);
    positions[1] = positions[0];
    GpuPerft *gpu = open_gpu(MEMORIES[_i]);
    for (int depth = 0; depth <= 4; depth++) compare(gpu, positions, BOARDS, depth, false);
    for (int depth = 1; depth <= 3; depth++) compare(gpu, positions, BOARDS / depth, depth, true);
    compare(gpu, positions, THEME_QUEENS, 5, false);
    gpu_perft_close(gpu);
}

START_TEST(a_stopped_count_spoils_no_later_one) {
    GpuPerft *gpu = open_gpu((GpuPerftMemory){1, 64 * MEGABYTE});
    Position position = position_of(KIWIPETE);
    Board board = board_from_position(&position);
    WideCount count = 0;
    int launches = 6;
    GpuPerftBatch batch = {&board, 1, 7, &count, NULL, counts_down, &launches};
    Error error;
    ck_assert(!gpu_perft_count(gpu, &batch, &error));
    ck_assert_int_eq(launches, 0);
    batch.keep_going = always;
    ck_assert(gpu_perft_count(gpu, &batch, &error));
    assert_count(count, 374190009323, &position, batch.depth);
    gpu_perft_close(gpu);
}

Suite *gpu_suite(void) {
    TCase *tests = tcase_create("gpu");
    tcase_add_loop_test(tests, counts_agree_on_random_positions, 0,
                        sizeof MEMORIES / sizeof *MEMORIES);
    tcase_add_test(tests, a_stopped_count_spoils_no_later_one);
    Suite *suite = suite_create("gpu");
    suite_add_tcase(suite, tests);
    return suite;
}
