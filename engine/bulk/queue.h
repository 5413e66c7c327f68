/* A window on a stream of positions. One thread puts them in, others answer them in any order, and
 * one takes them out in the order they came. Its size is fixed, and so is the memory of a run. */
#pragma once

#include "engine/board/game.h"
#include "engine/search/request.h"

typedef struct Errand {
    const Game *game; /* NULL for one that only holds a place in the order */
    void *note;       /* room for the owner's own data, such as the game */
    Report report;
    ScoredLine *lines; /* room for the report's */
    bool answered;
} Errand;

typedef struct ErrandQueue ErrandQueue;

/* Errands are numbered from zero in the order they came. */
typedef struct Errands {
    int64_t first;
    int count;
} Errands;

/* `batch` is how many one thread answers at a time. NULL without memory. */
ErrandQueue *errands_create(int capacity, int batch, int lines, size_t note_size);
void errands_destroy(ErrandQueue *queue);

Errand *errand_at(ErrandQueue *queue, int64_t number);

/* Waits for room, and returns the errand to fill in. NULL once the queue is stopped. */
Errand *errands_vacancy(ErrandQueue *queue);
void errands_put(ErrandQueue *queue);

/* The next one may be long in coming, so those that wait must not wait for a full batch. */
void errands_flush(ErrandQueue *queue);
void errands_end(ErrandQueue *queue);

/* Waits for a batch to answer. It is empty when none will come. */
Errands errands_take(ErrandQueue *queue);
void errands_answered(ErrandQueue *queue, Errands batch);

/* Some answered errands that are next in order, after waiting at most this long for one. Once the
 * queue is stopped, the unanswered are passed over. False when none will come. */
bool errands_collect(ErrandQueue *queue, int wait_ms, Errands *ready);
void errands_release(ErrandQueue *queue, Errands ready);

/* Nothing more is put in, taken or counted as answered. */
void errands_stop(ErrandQueue *queue);
bool errands_stopped(ErrandQueue *queue);

/* The first one that a stopped queue left unanswered, or NULL. */
const Errand *errands_first_dropped(ErrandQueue *queue);
