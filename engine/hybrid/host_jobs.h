/* Job workers on the CPU also search those of the device's jobs that hold the search up. A core
 * enters a node ten times as fast as a warp, which in a narrow tree is worth as much as the
 * device's width. Whoever finishes first gives the score, and the other search is cancelled. */
#pragma once

#include "engine/hybrid/channel.h"
#include "engine/root/helpers.h"

/* A job that is out on the device. */
typedef struct PendingJob {
    JobId job;
    int16_t iteration, depth, ply;
    bool urgent; /* a move that has beaten alpha once, which its node is sure to wait for */
} PendingJob;

typedef struct HostJobs {
    Channel *channel;
    const Helpers *helpers;
    bool host_takes_jobs; /* the thread that talks to the device is a job worker too */
    int turn;
    int waiting_count;
    PendingJob waiting[JOB_SLOTS];   /* for a job worker; some may be over already */
    PendingJob running[MAX_THREADS]; /* by job worker, the host's first; zero where idle */
    JobWorker host;
    Searcher host_searcher;
} HostJobs;

void host_jobs_begin(HostJobs *jobs, const Searcher *leader, const Helpers *helpers);

void host_jobs_offer(HostJobs *jobs, PendingJob pending);

/* Gives idle job workers a job, and the host's own a moment to work. True if one has finished
 * first: the job is then cancelled on the device, and its slot and score are returned. */
bool host_jobs_advance(HostJobs *jobs, int *slot, int *score);
