/* Indexing tables too large to allocate here, and clearing tables on many threads. */
#include "engine/engine.h"
#include "engine/root/helpers.h"
#include "engine/search/cpu/host_table.h"
#include "engine/search/starting_histories.h"
#include "engine/support/philox.h"
#include "tests/unit/cases.h"
#include "tests/unit/support.h"

#include <string.h>

enum { SAMPLES = 1 << 14, CLASSES = 16 };

static const int MEGABYTES[] = {1,     16,     777,        MAX_GPU_HASH_MB, MAX_GPU_HASH_MB + 1,
                                65536, 700001, MAX_HASH_MB};

static Key random_key(Philox *random) {
    Key high = philox_next(random);
    return high << 32 | philox_next(random);
}

START_TEST(the_index_spans_the_table_and_ignores_what_an_entry_stores) {
    uint64_t count = buckets_in_megabytes(MEGABYTES[_i]);
    ck_assert_uint_eq(count * sizeof(Bucket), (uint64_t)MEGABYTES[_i] << 20);
    ck_assert_uint_eq(bucket_index(count, 0), 0);
    ck_assert_uint_eq(bucket_index(count, UINT64_MAX), count - 1);
    Philox random = philox_start(1, 0);
    int by_part[CLASSES] = {0}, by_remainder[CLASSES] = {0};
    for (int i = 0; i < SAMPLES; i++) {
        Key key = random_key(&random), stored = random_key(&random) << ENTRY_KEY_SHIFT;
        uint64_t index = bucket_index(count, key);
        if (index >= count || index != bucket_index(count, key ^ stored))
            ck_abort_msg("sample %d has a wrong index", i);
        by_part[index * CLASSES / count]++;
        by_remainder[index % CLASSES]++; /* too few bits of the key would leave gaps */
    }
    for (int i = 0; i < CLASSES; i++) {
        ck_assert_int_lt(abs_int(by_part[i] - SAMPLES / CLASSES), SAMPLES / CLASSES / 5);
        ck_assert_int_lt(abs_int(by_remainder[i] - SAMPLES / CLASSES), SAMPLES / CLASSES / 5);
    }
}

START_TEST(a_table_that_a_warp_may_share_is_indexed_by_the_low_half_of_the_key) {
    const Key key = 0x0123456789abcdef;
    ck_assert_uint_eq(bucket_index(buckets_in_megabytes(16), key), 0x89abc);
    ck_assert_uint_eq(bucket_index(buckets_in_megabytes(MAX_GPU_HASH_MB), key), 0x89abcdef >> 1);
}

static const int HELPER_COUNTS[] = {0, 1, 6};

START_TEST(the_threads_clear_all_of_the_table) {
    static Helpers helpers;
    Table table = {0};
    Error error;
    ck_assert(table_allocate(&table, 1, &error));
    ck_assert(helpers_resize(&helpers, HELPER_COUNTS[_i], &error));
    memset(table.buckets, 1, table.bucket_count * sizeof(Bucket));
    table.age = 3;
    helpers_clear(&helpers, &table);
    Entry left = 0;
    for (uint64_t i = 0; i < table.bucket_count; i++)
        left |= table.buckets[i].deep | table.buckets[i].recent;
    ck_assert_uint_eq(left, 0);
    ck_assert_uint_eq(table.age, 0);
    helpers_resize(&helpers, 0, &error);
    table_release(&table);
}

START_TEST(a_new_thread_has_the_histories_of_a_cleared_one) {
    static Helpers helpers;
    static Histories expected;
    histories_reset(&expected);
    Error error;
    ck_assert(helpers_resize(&helpers, 1, &error));
    ck_assert(!memcmp(&helpers_searcher(&helpers, 0)->histories, &expected, sizeof expected));
    helpers_resize(&helpers, 0, &error);
}

void add_tests(TCase *tests, bool on_gpu) {
    (void)on_gpu;
    tcase_add_loop_test(tests, the_index_spans_the_table_and_ignores_what_an_entry_stores, 0,
                        CASES(MEGABYTES));
    tcase_add_test(tests, a_table_that_a_warp_may_share_is_indexed_by_the_low_half_of_the_key);
    tcase_add_loop_test(tests, the_threads_clear_all_of_the_table, 0, CASES(HELPER_COUNTS));
    tcase_add_test(tests, a_new_thread_has_the_histories_of_a_cleared_one);
}
