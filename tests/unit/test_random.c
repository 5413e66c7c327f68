/* Philox and the Zobrist keys against cuRAND. */
#include "engine/board/fen.h"
#include "gpu/gpu.h"
#include "tests/unit/support.h"

#ifdef HAVE_LIBCURAND
#include <curand.h>
#endif

/* The fixed values were drawn by cuRAND 10.4, and hold a build without CUDA to the same ones. */
START_TEST(the_keys_are_those_that_curand_drew) {
    ck_assert_uint_eq(tables.zobrist[make_psq(make_piece(WHITE, PAWN), 12)], 0xbf979200dd292197);
    ck_assert_uint_eq(tables.zobrist[make_psq(make_piece(BLACK, KING), 60)], 0x17ae7deca2df7b71);
    ck_assert_uint_eq(tables.zobrist[CASTLING_KEYS + 7], 0xd68beaff241a371e);
    ck_assert_uint_eq(tables.zobrist[BLACK_TO_MOVE_KEY], 0x30852a6c40f1034f);
    ck_assert_uint_eq(tables.zobrist[EN_PASSANT_KEYS + 43], 0x48ba92e6fcb631eb);
    ck_assert_uint_eq(position_from(START_FEN).key, 0x1a97c59fd59bbfec);
}

START_TEST(each_subsequence_starts_as_in_curand) {
    static const uint32_t FIRST[] = {0x43731f89, 0x4f92204e, 0xbc99e4eb};
    for (int i = 0; i < 3; i++) {
        Philox random = philox_start(ZOBRIST_SEED, (uint64_t)i);
        ck_assert_uint_eq(philox_next(&random), FIRST[i]);
    }
}

START_TEST(a_bounded_draw_is_even) {
    enum { BOUND = 7, EACH = 10000, FIVE_DEVIATIONS = 463 };
    int counts[BOUND + 1] = {0};
    Philox random = philox_start(5, 0);
    for (int i = 0; i < BOUND * EACH; i++)
        counts[min_int((int)philox_below(&random, BOUND), BOUND)]++;
    for (int i = 0; i < BOUND; i++) ck_assert_int_lt(abs_int(counts[i] - EACH), FIVE_DEVIATIONS);
    ck_assert_int_eq(counts[BOUND], 0);
}

/* Without CUDA, gpu_random_fill is philox_fill, and there is nothing to compare. */
#ifdef HAVE_CUDA
START_TEST(philox_equals_curands_device_generator) {
    enum { COUNT = 2 * PSQ_CODES + 3 };
    static const uint64_t SEEDS[] = {ZOBRIST_SEED, 0, UINT64_MAX};
    static uint32_t ours[COUNT], theirs[COUNT];
    for (int i = 0; i < 3; i++) {
        philox_fill(SEEDS[i], ours, COUNT);
        gpu_random_fill(SEEDS[i], theirs, COUNT);
        ck_assert_mem_eq(ours, theirs, sizeof ours);
    }
}
#endif

#ifdef HAVE_LIBCURAND
/* The library deals out a block of four numbers from each of its subsequences in turn. */
START_TEST(philox_equals_curands_host_generator) {
    enum { ROUNDS = 3, SUBSEQUENCES = 65536, BLOCK = 4 };
    static uint32_t theirs[ROUNDS][SUBSEQUENCES][BLOCK];
    curandGenerator_t generator = NULL;
    ck_assert(!curandCreateGeneratorHost(&generator, CURAND_RNG_PSEUDO_PHILOX4_32_10));
    ck_assert(!curandSetPseudoRandomGeneratorSeed(generator, ZOBRIST_SEED));
    ck_assert(!curandGenerate(generator, theirs[0][0], sizeof theirs / sizeof(uint32_t)));
    ck_assert(!curandDestroyGenerator(generator));
    for (int subsequence = 0; subsequence < SUBSEQUENCES; subsequence++) {
        Philox random = philox_start(ZOBRIST_SEED, (uint64_t)subsequence);
        for (int i = 0; i < ROUNDS * BLOCK; i++)
            if (philox_next(&random) != theirs[i / BLOCK][subsequence][i % BLOCK])
                ck_abort_msg("number %d of subsequence %d", i, subsequence);
    }
}
#endif

void add_tests(TCase *tests, bool on_gpu) {
    (void)on_gpu;
    tcase_add_test(tests, the_keys_are_those_that_curand_drew);
    tcase_add_test(tests, each_subsequence_starts_as_in_curand);
    tcase_add_test(tests, a_bounded_draw_is_even);
#ifdef HAVE_CUDA
    tcase_add_test(tests, philox_equals_curands_device_generator);
#endif
#ifdef HAVE_LIBCURAND
    tcase_add_test(tests, philox_equals_curands_host_generator);
#endif
}
