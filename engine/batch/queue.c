#include "engine/batch/queue.h"

#include <pthread.h>
#include <stdlib.h>
#include <time.h>

/* Enough at a time that waking the other threads costs little. */
enum { MOST_COLLECTED = 256 };

struct PositionQueue {
    int capacity, batch, line_count;
    size_t note_size;
    QueuedPosition *entries;
    ScoredLine *lines;
    char *notes;

    pthread_mutex_t lock; /* over what follows, and every entry's `searched` */
    pthread_cond_t room, work, results;
    int64_t released, taken, flushed, put;
    bool ended, stopped;
    const QueuedPosition *first_dropped;
};

PositionQueue *positions_create(int capacity, int batch, int lines, size_t note_size) {
    PositionQueue *queue = malloc(sizeof *queue);
    if (!queue) return NULL;
    *queue = (PositionQueue){.capacity = capacity,
                             .batch = batch,
                             .line_count = lines,
                             .note_size = note_size,
                             .entries = calloc((size_t)capacity, sizeof(QueuedPosition)),
                             .lines = calloc((size_t)capacity * (size_t)lines, sizeof(ScoredLine)),
                             .notes = calloc((size_t)capacity, note_size),
                             .lock = PTHREAD_MUTEX_INITIALIZER,
                             .room = PTHREAD_COND_INITIALIZER,
                             .work = PTHREAD_COND_INITIALIZER,
                             .results = PTHREAD_COND_INITIALIZER};
    if (queue->entries && queue->lines && queue->notes) return queue;
    positions_destroy(queue);
    return NULL;
}

void positions_destroy(PositionQueue *queue) {
    if (!queue) return;
    free(queue->entries);
    free(queue->lines);
    free(queue->notes);
    free(queue);
}

QueuedPosition *position_at(PositionQueue *queue, int64_t number) {
    return &queue->entries[number % queue->capacity];
}

QueuedPosition *positions_reserve(PositionQueue *queue) {
    pthread_mutex_lock(&queue->lock);
    while (!queue->stopped && queue->put - queue->released == queue->capacity)
        pthread_cond_wait(&queue->room, &queue->lock);
    size_t index = (size_t)(queue->put % queue->capacity);
    QueuedPosition *entry = queue->stopped ? NULL : &queue->entries[index];
    pthread_mutex_unlock(&queue->lock);
    if (entry)
        *entry = (QueuedPosition){.note = queue->notes + index * queue->note_size,
                                  .lines = queue->lines + index * (size_t)queue->line_count};
    return entry;
}

static bool has_batch(const PositionQueue *queue) {
    return queue->put - queue->taken >= queue->batch || queue->taken < queue->flushed;
}

void positions_put(PositionQueue *queue) {
    pthread_mutex_lock(&queue->lock);
    queue->put++;
    if (has_batch(queue)) pthread_cond_signal(&queue->work);
    pthread_mutex_unlock(&queue->lock);
}

void positions_flush(PositionQueue *queue) {
    pthread_mutex_lock(&queue->lock);
    queue->flushed = queue->put;
    if (has_batch(queue)) pthread_cond_broadcast(&queue->work);
    pthread_mutex_unlock(&queue->lock);
}

static void announce(PositionQueue *queue, bool *state) {
    pthread_mutex_lock(&queue->lock);
    *state = true;
    queue->flushed = queue->put;
    pthread_cond_broadcast(&queue->room);
    pthread_cond_broadcast(&queue->work);
    pthread_cond_broadcast(&queue->results);
    pthread_mutex_unlock(&queue->lock);
}

void positions_end(PositionQueue *queue) {
    announce(queue, &queue->ended);
}

void positions_stop(PositionQueue *queue) {
    announce(queue, &queue->stopped);
}

bool positions_stopped(PositionQueue *queue) {
    pthread_mutex_lock(&queue->lock);
    bool stopped = queue->stopped;
    pthread_mutex_unlock(&queue->lock);
    return stopped;
}

QueueRange positions_take(PositionQueue *queue) {
    pthread_mutex_lock(&queue->lock);
    while (!queue->stopped && !queue->ended && !has_batch(queue))
        pthread_cond_wait(&queue->work, &queue->lock);
    int waiting = queue->stopped ? 0 : (int)(queue->put - queue->taken);
    QueueRange batch = {queue->taken, min_int(waiting, queue->batch)};
    queue->taken += batch.count;
    pthread_mutex_unlock(&queue->lock);
    return batch;
}

void positions_searched(PositionQueue *queue, QueueRange batch) {
    pthread_mutex_lock(&queue->lock);
    for (int i = 0; i < batch.count; i++)
        position_at(queue, batch.first + i)->searched = !queue->stopped;
    if (batch.first == queue->released) pthread_cond_signal(&queue->results);
    pthread_mutex_unlock(&queue->lock);
}

static bool is_searched(PositionQueue *queue, int64_t number) {
    return number < queue->put && position_at(queue, number)->searched;
}

static bool is_drained(const PositionQueue *queue) {
    return (queue->ended || queue->stopped) && queue->released == queue->put;
}

static void pass_over_unsearched(PositionQueue *queue) {
    for (; queue->released < queue->put && !is_searched(queue, queue->released); queue->released++)
        if (!queue->first_dropped) queue->first_dropped = position_at(queue, queue->released);
}

static void await_result(PositionQueue *queue, int wait_ms) {
    enum { MILLION = 1000000, BILLION = 1000000000 };
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    int64_t nanoseconds = deadline.tv_nsec + (int64_t)wait_ms * MILLION;
    deadline.tv_sec += nanoseconds / BILLION;
    deadline.tv_nsec = nanoseconds % BILLION;
    pthread_cond_timedwait(&queue->results, &queue->lock, &deadline);
}

bool positions_collect(PositionQueue *queue, int wait_ms, QueueRange *ready) {
    pthread_mutex_lock(&queue->lock);
    if (!queue->stopped && !is_drained(queue) && !is_searched(queue, queue->released))
        await_result(queue, wait_ms);
    if (queue->stopped) pass_over_unsearched(queue);
    *ready = (QueueRange){queue->released, 0};
    while (ready->count < MOST_COLLECTED && is_searched(queue, ready->first + ready->count))
        ready->count++;
    bool more = !is_drained(queue);
    pthread_mutex_unlock(&queue->lock);
    return more;
}

void positions_release(PositionQueue *queue, QueueRange ready) {
    pthread_mutex_lock(&queue->lock);
    queue->released += ready.count;
    pthread_cond_signal(&queue->room);
    pthread_mutex_unlock(&queue->lock);
}

const QueuedPosition *positions_first_dropped(PositionQueue *queue) {
    return queue->first_dropped;
}
