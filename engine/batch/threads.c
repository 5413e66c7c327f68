/* CPU threads as a batch device. */
#include "engine/batch/batch.h"

#include "engine/batch/search.h"
#include "engine/search/cpu/host_table.h"
#include "engine/search/cpu/searcher.h"
#include "engine/search/starting_histories.h"
#include "engine/support/memory.h"
#include "engine/support/pool.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct Threads Threads;

typedef struct Thread {
    Searcher searcher;
    Table table;
    Threads *owner;
} Thread;

typedef struct BatchProgress {
    uint64_t number; /* in the order of submission */
    int count, started, finished;
} BatchProgress;

struct Threads {
    BatchDevice device;
    Bucket *buckets;
    Histories *histories;
    Thread *each;
    Pool pool;
    uint64_t cancelled;

    pthread_mutex_t lock; /* over what follows */
    pthread_cond_t work, finished;
    BatchProgress batches[MAX_BATCHES];
    uint64_t submitted;
    bool closing;
};

static void prepare_searcher(Thread *thread, const BatchRequest *request) {
    const Threads *threads = thread->owner;
    const BatchConfig *config = &threads->device.config;
    bool analysis = is_analysis(config->kind);
    size_t set = analysis ? (size_t)(thread - threads->each) : request->tables;
    thread->table = (Table){threads->buckets + set * config->buckets, config->buckets,
                            analysis ? 0 : request->age};
    searcher_begin(&thread->searcher, config->networks[analysis ? 0 : request->network],
                   analysis ? &config->params : &request->params, &thread->table);
    thread->searcher.search.histories = &threads->histories[set];
    if (thread->table.age) return;
    table_clear(&thread->table);
    histories_reset(&threads->histories[set]);
}

/* Flattened so that the steps become one loop, as they do in a kernel. */
__attribute__((flatten)) static void serve_request(Thread *thread, int batch, ptrdiff_t index) {
    const BatchDevice *device = &thread->owner->device;
    const BatchConfig *config = &device->config;
    const BatchRequest *request = &device->requests[batch][index];
    Record *samples = config->teacher ? device->samples[batch] + index * SAMPLES_PER_SEARCH : NULL;
    if (samples) memset(samples, 0, SAMPLES_PER_SEARCH * sizeof *samples);
    prepare_searcher(thread, request);
    thread->searcher.search.samples = samples;
    BatchMemory memory;
    search_request(&(BatchWorker){config->kind, &thread->searcher.search, &memory, request,
                                  device->results[batch] + index * config->lines, config->stop,
                                  device->cancelled});
    for (int i = 0; samples && i < SAMPLES_PER_SEARCH; i++)
        if (samples[i].occupied)
            samples[i].score = (int16_t)teacher_evaluate(config->teacher, &samples[i]);
}

/* The oldest batch with a request left, or NULL. */
static BatchProgress *batch_with_work(Threads *threads) {
    BatchProgress *oldest = NULL;
    for (BatchProgress *batch = threads->batches; batch < threads->batches + MAX_BATCHES; batch++)
        if (batch->started < batch->count && (!oldest || batch->number < oldest->number))
            oldest = batch;
    return oldest;
}

static void work(void *argument) {
    Thread *thread = argument;
    Threads *threads = thread->owner;
    pthread_mutex_lock(&threads->lock);
    while (!threads->closing) {
        BatchProgress *batch = batch_with_work(threads);
        if (!batch) {
            pthread_cond_wait(&threads->work, &threads->lock);
            continue;
        }
        int index = batch->started++;
        pthread_mutex_unlock(&threads->lock);
        if (!mail_load(&threads->cancelled))
            serve_request(thread, (int)(batch - threads->batches), index);
        pthread_mutex_lock(&threads->lock);
        if (++batch->finished == batch->count) pthread_cond_broadcast(&threads->finished);
    }
    pthread_mutex_unlock(&threads->lock);
}

static bool threads_submit(BatchDevice *self, int batch, int count, Error *error) {
    (void)error;
    Threads *threads = (Threads *)self;
    pthread_mutex_lock(&threads->lock);
    threads->batches[batch] = (BatchProgress){.number = threads->submitted++, .count = count};
    pthread_cond_broadcast(&threads->work);
    pthread_mutex_unlock(&threads->lock);
    return true;
}

static bool threads_wait(BatchDevice *self, int batch, Error *error) {
    (void)error;
    Threads *threads = (Threads *)self;
    pthread_mutex_lock(&threads->lock);
    while (threads->batches[batch].finished < threads->batches[batch].count)
        pthread_cond_wait(&threads->finished, &threads->lock);
    pthread_mutex_unlock(&threads->lock);
    return true;
}

static void threads_destroy(BatchDevice *self) {
    Threads *threads = (Threads *)self;
    pthread_mutex_lock(&threads->lock);
    threads->closing = true;
    pthread_cond_broadcast(&threads->work);
    pthread_mutex_unlock(&threads->lock);
    pool_release(&threads->pool);
    for (int batch = 0; batch < MAX_BATCHES; batch++) {
        free(self->requests[batch]);
        free(self->results[batch]);
        free(self->samples[batch]);
    }
    free(threads->each);
    free(threads->histories);
    free(threads->buckets);
    free(threads);
}

static bool allocate_threads(Threads *threads) {
    BatchDevice *device = &threads->device;
    const BatchConfig *config = &device->config;
    size_t width = (size_t)config->width, sets = batch_table_sets(config, (size_t)config->threads);
    for (int i = 0; i < batch_count(config); i++) {
        device->requests[i] = allocate_zeroed(width * sizeof(BatchRequest));
        device->results[i] = allocate_zeroed(width * (size_t)config->lines * sizeof(BatchResult));
        if (!device->requests[i] || !device->results[i]) return false;
        if (!config->teacher) continue;
        device->samples[i] = allocate_zeroed(width * SAMPLES_PER_SEARCH * sizeof(Record));
        if (!device->samples[i]) return false;
    }
    threads->buckets = allocate_zeroed(sets * config->buckets * sizeof(Bucket));
    threads->histories = allocate_zeroed(sets * sizeof(Histories));
    threads->each = allocate_zeroed((size_t)config->threads * sizeof(Thread));
    return threads->buckets && threads->histories && threads->each;
}

static bool start_threads(Threads *threads) {
    for (int i = 0; i < threads->device.config.threads; i++) {
        threads->each[i].owner = threads;
        if (pool_start(&threads->pool, work, &threads->each[i]) != 0) return false;
    }
    return true;
}

BatchDevice *thread_batch_open(const BatchConfig *config, Error *error) {
    Threads *threads = malloc(sizeof *threads);
    if (threads) {
        *threads = (Threads){.device = {.config = *config,
                                        .cancelled = &threads->cancelled,
                                        .submit = threads_submit,
                                        .wait = threads_wait,
                                        .destroy = threads_destroy},
                             .lock = PTHREAD_MUTEX_INITIALIZER,
                             .work = PTHREAD_COND_INITIALIZER,
                             .finished = PTHREAD_COND_INITIALIZER};
        if (!is_analysis(config->kind))
            threads->device.config.width = min_int(config->width, config->threads);
        if (allocate_threads(threads) && start_threads(threads)) return &threads->device;
        threads_destroy(&threads->device);
    }
    fail(error, "there is no memory for %s on %d threads",
         is_analysis(config->kind) ? "analysis" : "games", config->threads);
    return NULL;
}
