#include "perft/crew.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef struct TaskResult {
    PerftCount leaves;
    Stats stats;
    atomic_bool ready;
} TaskResult;

struct Crew {
    CpuCounter counter;
    const Plan *plan;
    bool stats;
    TaskResult *results;
    atomic_bool halt; /* every thread reads it all the time, so `next` is kept a cache line away */

    pthread_mutex_t lock;
    pthread_cond_t thread_left;
    int started, left;
    atomic_size_t next;
    pthread_t threads[];
};

static void *work(void *argument) {
    Crew *crew = argument;
    const Plan *plan = crew->plan;
    for (size_t task; (task = atomic_fetch_add(&crew->next, 1)) < plan->size;) {
        Stats stats = {{0}};
        PerftCount leaves = cpu_count(&crew->counter, &plan->boards[task], plan->depth,
                                      crew->stats ? &stats : NULL);
        if (atomic_load(&crew->halt)) break;
        crew->results[task].leaves = leaves;
        crew->results[task].stats = stats;
        atomic_store(&crew->results[task].ready, true);
    }
    pthread_mutex_lock(&crew->lock);
    crew->left++;
    pthread_cond_signal(&crew->thread_left);
    pthread_mutex_unlock(&crew->lock);
    return NULL;
}

Crew *crew_start(CpuCounter counter, const Plan *plan, size_t first, bool stats, int threads,
                 Error *error) {
    if ((size_t)threads > plan->size - first) threads = (int)(plan->size - first);
    Crew *crew = malloc(sizeof *crew + (size_t)threads * sizeof(pthread_t));
    TaskResult *results = calloc(plan->size, sizeof *results);
    if (!crew || !results) {
        free(crew);
        free(results);
        fail(error, "out of memory");
        return NULL;
    }
    counter.halt = &crew->halt;
    *crew = (Crew){.counter = counter,
                   .plan = plan,
                   .stats = stats,
                   .results = results,
                   .lock = PTHREAD_MUTEX_INITIALIZER,
                   .thread_left = PTHREAD_COND_INITIALIZER,
                   .next = first};
    for (; crew->started < threads; crew->started++) {
        int problem = pthread_create(&crew->threads[crew->started], NULL, work, crew);
        if (!problem) continue;
        fail(error, "cannot start %d threads: %s", threads, strerror(problem));
        crew_end(crew);
        return NULL;
    }
    return crew;
}

static void wait_for_threads(Crew *crew, int64_t microseconds) {
    const int64_t billion = 1000000000;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    int64_t nanoseconds = now.tv_nsec + microseconds * 1000;
    struct timespec until = {now.tv_sec + nanoseconds / billion, nanoseconds % billion};
    pthread_mutex_lock(&crew->lock);
    while (crew->left < crew->started)
        if (pthread_cond_timedwait(&crew->thread_left, &crew->lock, &until) != 0) break;
    pthread_mutex_unlock(&crew->lock);
}

void crew_collect(Crew *crew, Tally *tally, int64_t wait_microseconds) {
    wait_for_threads(crew, wait_microseconds);
    while (tally->finished < crew->plan->size) {
        const TaskResult *result = &crew->results[tally->finished];
        if (!atomic_load(&result->ready)) break;
        add_stats(&tally->stats, &result->stats);
        tally_add(tally, crew->plan, result->leaves);
    }
}

void crew_end(Crew *crew) {
    atomic_store(&crew->halt, true);
    for (int i = 0; i < crew->started; i++) pthread_join(crew->threads[i], NULL);
    pthread_cond_destroy(&crew->thread_left);
    pthread_mutex_destroy(&crew->lock);
    free(crew->results);
    free(crew);
}
