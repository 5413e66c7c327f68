#include "engine/bulk/queue.h"

#include <pthread.h>
#include <stdlib.h>
#include <time.h>

/* Enough at a time that waking the other threads costs little. */
enum { MOST_COLLECTED = 256 };

struct RequestQueue {
    int capacity, batch, line_count;
    size_t note_size;
    Request *requests;
    ScoredLine *lines;
    char *notes;

    pthread_mutex_t lock; /* over what follows, and every request's `answered` */
    pthread_cond_t room, work, answers;
    int64_t released, taken, flushed, put;
    bool ended, stopped;
    const Request *first_dropped;
};

RequestQueue *requests_create(int capacity, int batch, int lines, size_t note_size) {
    RequestQueue *queue = malloc(sizeof *queue);
    if (!queue) return NULL;
    *queue = (RequestQueue){.capacity = capacity,
                            .batch = batch,
                            .line_count = lines,
                            .note_size = note_size,
                            .requests = calloc((size_t)capacity, sizeof(Request)),
                            .lines = calloc((size_t)capacity * (size_t)lines, sizeof(ScoredLine)),
                            .notes = calloc((size_t)capacity, note_size),
                            .lock = PTHREAD_MUTEX_INITIALIZER,
                            .room = PTHREAD_COND_INITIALIZER,
                            .work = PTHREAD_COND_INITIALIZER,
                            .answers = PTHREAD_COND_INITIALIZER};
    if (queue->requests && queue->lines && queue->notes) return queue;
    requests_destroy(queue);
    return NULL;
}

void requests_destroy(RequestQueue *queue) {
    if (!queue) return;
    free(queue->requests);
    free(queue->lines);
    free(queue->notes);
    free(queue);
}

Request *request_at(RequestQueue *queue, int64_t number) {
    return &queue->requests[number % queue->capacity];
}

Request *requests_vacancy(RequestQueue *queue) {
    pthread_mutex_lock(&queue->lock);
    while (!queue->stopped && queue->put - queue->released == queue->capacity)
        pthread_cond_wait(&queue->room, &queue->lock);
    size_t index = (size_t)(queue->put % queue->capacity);
    Request *request = queue->stopped ? NULL : &queue->requests[index];
    pthread_mutex_unlock(&queue->lock);
    if (request)
        *request = (Request){.note = queue->notes + index * queue->note_size,
                             .lines = queue->lines + index * (size_t)queue->line_count};
    return request;
}

static bool has_batch(const RequestQueue *queue) {
    return queue->put - queue->taken >= queue->batch || queue->taken < queue->flushed;
}

void requests_put(RequestQueue *queue) {
    pthread_mutex_lock(&queue->lock);
    queue->put++;
    if (has_batch(queue)) pthread_cond_signal(&queue->work);
    pthread_mutex_unlock(&queue->lock);
}

void requests_flush(RequestQueue *queue) {
    pthread_mutex_lock(&queue->lock);
    queue->flushed = queue->put;
    if (has_batch(queue)) pthread_cond_broadcast(&queue->work);
    pthread_mutex_unlock(&queue->lock);
}

static void announce(RequestQueue *queue, bool *state) {
    pthread_mutex_lock(&queue->lock);
    *state = true;
    queue->flushed = queue->put;
    pthread_cond_broadcast(&queue->room);
    pthread_cond_broadcast(&queue->work);
    pthread_cond_broadcast(&queue->answers);
    pthread_mutex_unlock(&queue->lock);
}

void requests_end(RequestQueue *queue) {
    announce(queue, &queue->ended);
}

void requests_stop(RequestQueue *queue) {
    announce(queue, &queue->stopped);
}

bool requests_stopped(RequestQueue *queue) {
    pthread_mutex_lock(&queue->lock);
    bool stopped = queue->stopped;
    pthread_mutex_unlock(&queue->lock);
    return stopped;
}

RequestRange requests_take(RequestQueue *queue) {
    pthread_mutex_lock(&queue->lock);
    while (!queue->stopped && !queue->ended && !has_batch(queue))
        pthread_cond_wait(&queue->work, &queue->lock);
    int waiting = queue->stopped ? 0 : (int)(queue->put - queue->taken);
    RequestRange batch = {queue->taken, min_int(waiting, queue->batch)};
    queue->taken += batch.count;
    pthread_mutex_unlock(&queue->lock);
    return batch;
}

void requests_answered(RequestQueue *queue, RequestRange batch) {
    pthread_mutex_lock(&queue->lock);
    for (int i = 0; i < batch.count; i++)
        request_at(queue, batch.first + i)->answered = !queue->stopped;
    if (batch.first == queue->released) pthread_cond_signal(&queue->answers);
    pthread_mutex_unlock(&queue->lock);
}

static bool is_answered(RequestQueue *queue, int64_t number) {
    return number < queue->put && request_at(queue, number)->answered;
}

static bool is_drained(const RequestQueue *queue) {
    return (queue->ended || queue->stopped) && queue->released == queue->put;
}

static void pass_over_unanswered(RequestQueue *queue) {
    for (; queue->released < queue->put && !is_answered(queue, queue->released); queue->released++)
        if (!queue->first_dropped) queue->first_dropped = request_at(queue, queue->released);
}

static void await_answer(RequestQueue *queue, int wait_ms) {
    enum { MILLION = 1000000, BILLION = 1000000000 };
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    int64_t nanoseconds = deadline.tv_nsec + (int64_t)wait_ms * MILLION;
    deadline.tv_sec += nanoseconds / BILLION;
    deadline.tv_nsec = nanoseconds % BILLION;
    pthread_cond_timedwait(&queue->answers, &queue->lock, &deadline);
}

bool requests_collect(RequestQueue *queue, int wait_ms, RequestRange *ready) {
    pthread_mutex_lock(&queue->lock);
    if (!queue->stopped && !is_drained(queue) && !is_answered(queue, queue->released))
        await_answer(queue, wait_ms);
    if (queue->stopped) pass_over_unanswered(queue);
    *ready = (RequestRange){queue->released, 0};
    while (ready->count < MOST_COLLECTED && is_answered(queue, ready->first + ready->count))
        ready->count++;
    bool more = !is_drained(queue);
    pthread_mutex_unlock(&queue->lock);
    return more;
}

void requests_release(RequestQueue *queue, RequestRange ready) {
    pthread_mutex_lock(&queue->lock);
    queue->released += ready.count;
    pthread_cond_signal(&queue->room);
    pthread_mutex_unlock(&queue->lock);
}

const Request *requests_first_dropped(RequestQueue *queue) {
    return queue->first_dropped;
}
