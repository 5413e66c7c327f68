/* CPU threads race the device for the jobs that hold the search up. A core enters a node ten times
 * as fast as a warp, which in a narrow tree is worth as much as the device's width. Whoever
 * finishes first gives the score, and the other is called off. */
#pragma once

#include "engine/hybrid/link.h"
#include "engine/root/helpers.h"

/* A job that is out on the device. */
typedef struct Heat {
    JobId job;
    int16_t iteration, depth, ply;
    bool urgent; /* a move that has beaten alpha once, which its node is sure to wait for */
} Heat;

typedef struct Race {
    Link *link;
    const Helpers *helpers;
    bool host_races; /* the thread that talks to the device does, in between */
    int turn;
    int waiting_count;
    Heat waiting[JOB_SLOTS];   /* for a job worker; some may be over already */
    Heat running[MAX_THREADS]; /* by job worker, the host's first; without a job where it rests */
    JobWorker host;
    Searcher host_searcher;
} Race;

void race_begin(Race *race, const Searcher *leader, const Helpers *helpers);

void race_offer(Race *race, Heat heat);

/* Gives idle job workers a job, and the host's own a moment to work. True if one has won: the job
 * is then cancelled on the device, and its slot and score are returned. */
bool race_advance(Race *race, int *slot, int *score);
