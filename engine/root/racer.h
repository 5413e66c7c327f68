/* A searcher that works on one job after another as its leader orders, and can be called off at any
 * moment. The leader may be another thread. */
#pragma once

#include "engine/search/cpu/searcher.h"

/* Orders are numbered. An odd one is to search `job`, and an even one to rest. */
typedef struct Racer {
    Job job;
    alignas(64) uint32_t order;
    alignas(64) uint32_t heard; /* the last order that the racer has read, with its job */
    uint32_t answered;          /* the order that `score` belongs to */
    int score;
    Searcher *searcher;
} Racer;

void racer_begin(Racer *racer, Searcher *searcher);

/* The racer's part: searches a few nodes. False if it has nothing to do. */
bool racer_step(Racer *racer);

/* The leader's part. A racer is free once it has heard that it is to rest. */
bool racer_is_free(const Racer *racer);
void racer_start(Racer *racer, const Job *job);
bool racer_has_finished(const Racer *racer, int *score);
void racer_rest(Racer *racer);
