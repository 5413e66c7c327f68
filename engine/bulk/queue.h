/* A window on a stream of positions. One thread puts them in, others answer them in any order, and
 * one takes them out in the order they came. Its size is fixed, and so is the memory of a run. */
#pragma once

#include "engine/board/game.h"
#include "engine/search/request.h"

typedef struct Request {
    const Game *game; /* NULL for one that only holds a place in the order */
    void *note;       /* room for the owner's own data, such as the game */
    Report report;
    ScoredLine *lines; /* room for the report's */
    bool answered;
} Request;

typedef struct RequestQueue RequestQueue;

/* Requests are numbered from zero in the order they came. */
typedef struct RequestRange {
    int64_t first;
    int count;
} RequestRange;

/* `batch` is how many one thread answers at a time. NULL without memory. */
RequestQueue *requests_create(int capacity, int batch, int lines, size_t note_size);
void requests_destroy(RequestQueue *queue);

Request *request_at(RequestQueue *queue, int64_t number);

/* Waits for room, and returns the request to fill in. NULL once the queue is stopped. */
Request *requests_vacancy(RequestQueue *queue);
void requests_put(RequestQueue *queue);

/* The next one may be long in coming, so those that wait must not wait for a full batch. */
void requests_flush(RequestQueue *queue);
void requests_end(RequestQueue *queue);

/* Waits for a batch to answer. It is empty when none will come. */
RequestRange requests_take(RequestQueue *queue);
void requests_answered(RequestQueue *queue, RequestRange batch);

/* Some answered requests that are next in order, after waiting at most this long for one. Once the
 * queue is stopped, the unanswered are passed over. False when none will come. */
bool requests_collect(RequestQueue *queue, int wait_ms, RequestRange *ready);
void requests_release(RequestQueue *queue, RequestRange ready);

/* Nothing more is put in, taken or counted as answered. */
void requests_stop(RequestQueue *queue);
bool requests_stopped(RequestQueue *queue);

/* The first one that a stopped queue left unanswered, or NULL. */
const Request *requests_first_dropped(RequestQueue *queue);
