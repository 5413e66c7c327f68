#include "engine/bulk/queue.h"

#include <pthread.h>
#include <stdlib.h>
#include <time.h>

/* Enough at a time that waking the other threads costs little. */
enum { MOST_COLLECTED = 256 };

struct ErrandQueue {
    int capacity, batch, line_count;
    size_t note_size;
    Errand *errands;
    ScoredLine *lines;
    char *notes;

    pthread_mutex_t lock; /* over what follows, and every errand's `answered` */
    pthread_cond_t room, work, answers;
    int64_t released, taken, flushed, put;
    bool ended, stopped;
    const Errand *first_dropped;
};

ErrandQueue *errands_create(int capacity, int batch, int lines, size_t note_size) {
    ErrandQueue *queue = malloc(sizeof *queue);
    if (!queue) return NULL;
    *queue = (ErrandQueue){.capacity = capacity,
                           .batch = batch,
                           .line_count = lines,
                           .note_size = note_size,
                           .errands = calloc((size_t)capacity, sizeof(Errand)),
                           .lines = calloc((size_t)capacity * (size_t)lines, sizeof(ScoredLine)),
                           .notes = calloc((size_t)capacity, note_size),
                           .lock = PTHREAD_MUTEX_INITIALIZER,
                           .room = PTHREAD_COND_INITIALIZER,
                           .work = PTHREAD_COND_INITIALIZER,
                           .answers = PTHREAD_COND_INITIALIZER};
    if (queue->errands && queue->lines && queue->notes) return queue;
    errands_destroy(queue);
    return NULL;
}

void errands_destroy(ErrandQueue *queue) {
    if (!queue) return;
    free(queue->errands);
    free(queue->lines);
    free(queue->notes);
    free(queue);
}

Errand *errand_at(ErrandQueue *queue, int64_t number) {
    return &queue->errands[number % queue->capacity];
}

Errand *errands_vacancy(ErrandQueue *queue) {
    pthread_mutex_lock(&queue->lock);
    while (!queue->stopped && queue->put - queue->released == queue->capacity)
        pthread_cond_wait(&queue->room, &queue->lock);
    size_t index = (size_t)(queue->put % queue->capacity);
    Errand *errand = queue->stopped ? NULL : &queue->errands[index];
    pthread_mutex_unlock(&queue->lock);
    if (errand)
        *errand = (Errand){.note = queue->notes + index * queue->note_size,
                           .lines = queue->lines + index * (size_t)queue->line_count};
    return errand;
}

static bool has_batch(const ErrandQueue *queue) {
    return queue->put - queue->taken >= queue->batch || queue->taken < queue->flushed;
}

void errands_put(ErrandQueue *queue) {
    pthread_mutex_lock(&queue->lock);
    queue->put++;
    if (has_batch(queue)) pthread_cond_signal(&queue->work);
    pthread_mutex_unlock(&queue->lock);
}

void errands_flush(ErrandQueue *queue) {
    pthread_mutex_lock(&queue->lock);
    queue->flushed = queue->put;
    if (has_batch(queue)) pthread_cond_broadcast(&queue->work);
    pthread_mutex_unlock(&queue->lock);
}

static void announce(ErrandQueue *queue, bool *state) {
    pthread_mutex_lock(&queue->lock);
    *state = true;
    queue->flushed = queue->put;
    pthread_cond_broadcast(&queue->room);
    pthread_cond_broadcast(&queue->work);
    pthread_cond_broadcast(&queue->answers);
    pthread_mutex_unlock(&queue->lock);
}

void errands_end(ErrandQueue *queue) {
    announce(queue, &queue->ended);
}

void errands_stop(ErrandQueue *queue) {
    announce(queue, &queue->stopped);
}

bool errands_stopped(ErrandQueue *queue) {
    pthread_mutex_lock(&queue->lock);
    bool stopped = queue->stopped;
    pthread_mutex_unlock(&queue->lock);
    return stopped;
}

Errands errands_take(ErrandQueue *queue) {
    pthread_mutex_lock(&queue->lock);
    while (!queue->stopped && !queue->ended && !has_batch(queue))
        pthread_cond_wait(&queue->work, &queue->lock);
    int waiting = queue->stopped ? 0 : (int)(queue->put - queue->taken);
    Errands batch = {queue->taken, min_int(waiting, queue->batch)};
    queue->taken += batch.count;
    pthread_mutex_unlock(&queue->lock);
    return batch;
}

void errands_answered(ErrandQueue *queue, Errands batch) {
    pthread_mutex_lock(&queue->lock);
    for (int i = 0; i < batch.count; i++)
        errand_at(queue, batch.first + i)->answered = !queue->stopped;
    if (batch.first == queue->released) pthread_cond_signal(&queue->answers);
    pthread_mutex_unlock(&queue->lock);
}

static bool is_answered(ErrandQueue *queue, int64_t number) {
    return number < queue->put && errand_at(queue, number)->answered;
}

static bool is_drained(const ErrandQueue *queue) {
    return (queue->ended || queue->stopped) && queue->released == queue->put;
}

static void pass_over_unanswered(ErrandQueue *queue) {
    for (; queue->released < queue->put && !is_answered(queue, queue->released); queue->released++)
        if (!queue->first_dropped) queue->first_dropped = errand_at(queue, queue->released);
}

static void await_answer(ErrandQueue *queue, int wait_ms) {
    enum { MILLION = 1000000, BILLION = 1000000000 };
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    int64_t nanoseconds = deadline.tv_nsec + (int64_t)wait_ms * MILLION;
    deadline.tv_sec += nanoseconds / BILLION;
    deadline.tv_nsec = nanoseconds % BILLION;
    pthread_cond_timedwait(&queue->answers, &queue->lock, &deadline);
}

bool errands_collect(ErrandQueue *queue, int wait_ms, Errands *ready) {
    pthread_mutex_lock(&queue->lock);
    if (!queue->stopped && !is_drained(queue) && !is_answered(queue, queue->released))
        await_answer(queue, wait_ms);
    if (queue->stopped) pass_over_unanswered(queue);
    *ready = (Errands){queue->released, 0};
    while (ready->count < MOST_COLLECTED && is_answered(queue, ready->first + ready->count))
        ready->count++;
    bool more = !is_drained(queue);
    pthread_mutex_unlock(&queue->lock);
    return more;
}

void errands_release(ErrandQueue *queue, Errands ready) {
    pthread_mutex_lock(&queue->lock);
    queue->released += ready.count;
    pthread_cond_signal(&queue->room);
    pthread_mutex_unlock(&queue->lock);
}

const Errand *errands_first_dropped(ErrandQueue *queue) {
    return queue->first_dropped;
}
