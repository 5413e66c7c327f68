#include "engine/support/pool.h"
#include "tests/unit/support.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum {
    TASKS = 5,
    ROUNDS = 200,
    SHORT_MICROSECONDS = 1000,
    HOUR_SECONDS = 3600,
};

static bool refusing_threads;
static int threads_created, threads_joined;

/* The linker sends the pool's calls here. */
int __real_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                          void *argument);
int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                          void *argument) {
    if (refusing_threads) return EAGAIN;
    threads_created++;
    return __real_pthread_create(thread, attributes, run, argument);
}

int __real_pthread_join(pthread_t thread, void **result);
int __wrap_pthread_join(pthread_t thread, void **result) {
    threads_joined++;
    return __real_pthread_join(thread, result);
}

/* Not atomic, so that TSan checks the order that the pool promises. */
static void increment(void *count) {
    ++*(int *)count;
}

static void wait_for_all_tasks(void *argument) {
    atomic_int *arrived = argument;
    ++*arrived;
    while (*arrived < TASKS) sched_yield();
}

static void wait_until_set(void *flag) {
    while (!atomic_load((atomic_bool *)flag)) sched_yield();
}

START_TEST(each_task_runs_once_and_threads_are_reused) {
    Pool pool = {0};
    int counts[TASKS] = {0}, created = threads_created;
    for (int round = 1; round <= ROUNDS; round++) {
        for (int i = 0; i < TASKS; i++)
            ck_assert_int_eq(pool_start(&pool, increment, &counts[i]), 0);
        pool_wait(&pool);
        for (int i = 0; i < TASKS; i++) ck_assert_int_eq(counts[i], round);
    }
    ck_assert_int_eq(threads_created - created, TASKS);
    pool_release(&pool);
}

START_TEST(tasks_run_at_the_same_time) {
    Pool pool = {0};
    atomic_int arrived = 0;
    for (int i = 0; i < TASKS; i++)
        ck_assert_int_eq(pool_start(&pool, wait_for_all_tasks, &arrived), 0);
    pool_wait(&pool);
    ck_assert_int_eq(arrived, TASKS);
    pool_release(&pool);
}

START_TEST(a_wait_that_runs_out_leaves_the_task_its_worker) {
    Pool pool = {0};
    atomic_bool finish = false;
    int count = 0;
    ck_assert_int_eq(pool_start(&pool, wait_until_set, &finish), 0);
    ck_assert(!pool_wait_for(&pool, 0));
    ck_assert(!pool_wait_for(&pool, SHORT_MICROSECONDS));
    ck_assert_int_eq(pool_start(&pool, increment, &count), 0);
    finish = true;
    ck_assert(pool_wait_for(&pool, HOUR_SECONDS * INT64_C(1000000)));
    ck_assert_int_eq(count, 1);
    pool_release(&pool);
}

START_TEST(a_refused_thread_costs_only_its_own_task) {
    Pool pool = {0};
    int accepted = 0, refused = 0;
    ck_assert_int_eq(pool_start(&pool, increment, &accepted), 0);
    refusing_threads = true;
    ck_assert_int_eq(pool_start(&pool, increment, &refused), EAGAIN);
    pool_wait(&pool);
    ck_assert_int_eq(pool_start(&pool, increment, &accepted), 0);
    refusing_threads = false;
    int later = 0;
    ck_assert_int_eq(pool_start(&pool, increment, &later), 0);
    pool_release(&pool);
    ck_assert_int_eq(accepted, 2);
    ck_assert_int_eq(refused, 0);
    ck_assert_int_eq(later, 1);
}

START_TEST(a_release_finishes_the_task_and_leaves_a_usable_pool) {
    Pool pool = {0};
    int count = 0, joined = threads_joined;
    for (int round = 1; round <= ROUNDS; round++) {
        ck_assert_int_eq(pool_start(&pool, increment, &count), 0);
        pool_release(&pool);
        ck_assert_int_eq(count, round);
        ck_assert_int_eq(threads_joined - joined, round);
    }
}

void add_tests(TCase *tests, bool on_gpu) {
    (void)on_gpu;
    tcase_add_test(tests, each_task_runs_once_and_threads_are_reused);
    tcase_add_test(tests, tasks_run_at_the_same_time);
    tcase_add_test(tests, a_wait_that_runs_out_leaves_the_task_its_worker);
    tcase_add_test(tests, a_refused_thread_costs_only_its_own_task);
    tcase_add_test(tests, a_release_finishes_the_task_and_leaves_a_usable_pool);
}
