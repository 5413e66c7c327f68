#include "engine/hybrid/host_jobs.h"

enum {
    MAX_SHALLOW_DEPTH = 12,        /* a deeper job must not keep a job worker from shallow ones */
    HEAD_START_MICROSECONDS = 100, /* in which the device finishes most jobs that are not urgent */
    JOB_WORKERS_PER_ADVANCE = 16,  /* so that many of them do not delay the merging */
    TIER_PRIORITY = 1 << 16,
    ITERATION_PRIORITY = 16,
    DEPTH_PRIORITY = 8,
    HOST = 0,
    NOBODY = -1,
};

/* A job worker drops its job only for one of a higher tier. */
typedef enum Tier { TIER_DEEP, TIER_SHALLOW, TIER_URGENT } Tier;

static int job_worker_count(const HostJobs *jobs) {
    return 1 + jobs->helpers->job_workers;
}

static JobWorker *job_worker_at(HostJobs *jobs, int index) {
    return index == HOST ? &jobs->host : helpers_job_worker(jobs->helpers, index - 1);
}

static bool is_idle(const HostJobs *jobs, int index) {
    return !jobs->running[index].job.stamp;
}

void host_jobs_begin(HostJobs *jobs, const Searcher *leader, const Helpers *helpers) {
    jobs->helpers = helpers;
    jobs->turn = jobs->waiting_count = 0;
    memset(jobs->running, 0, sizeof(PendingJob) * (size_t)job_worker_count(jobs));
    searcher_join(&jobs->host_searcher, leader);
    job_worker_begin(&jobs->host, &jobs->host_searcher);
}

static void forget_finished_jobs(HostJobs *jobs) {
    int kept = 0;
    for (int i = 0; i < jobs->waiting_count; i++)
        if (channel_is_out(jobs->channel, jobs->waiting[i].job))
            jobs->waiting[kept++] = jobs->waiting[i];
    jobs->waiting_count = kept;
}

void host_jobs_offer(HostJobs *jobs, PendingJob pending) {
    if (jobs->waiting_count == JOB_SLOTS) forget_finished_jobs(jobs);
    jobs->waiting[jobs->waiting_count++] = pending;
}

static Tier tier_of(const PendingJob *pending) {
    if (pending->depth > MAX_SHALLOW_DEPTH) return TIER_DEEP;
    return pending->urgent ? TIER_URGENT : TIER_SHALLOW;
}

/* A core's lead is greatest in a shallow job, and the search waits for its first depth first. */
static int priority_of(const PendingJob *pending) {
    return (int)tier_of(pending) * TIER_PRIORITY - pending->iteration * ITERATION_PRIORITY -
           pending->depth * DEPTH_PRIORITY + pending->ply;
}

static bool is_due(const HostJobs *jobs, const PendingJob *pending) {
    return pending->urgent || channel_age(jobs->channel, pending->job) >= HEAD_START_MICROSECONDS;
}

/* NULL if none is due. */
static PendingJob *best_waiting(HostJobs *jobs) {
    forget_finished_jobs(jobs);
    PendingJob *best = NULL;
    for (PendingJob *pending = jobs->waiting; pending < jobs->waiting + jobs->waiting_count;
         pending++)
        if (is_due(jobs, pending) && (!best || priority_of(pending) > priority_of(best)))
            best = pending;
    return best;
}

/* False if no job is due. */
static bool assign_job(HostJobs *jobs, int index) {
    PendingJob *best = best_waiting(jobs);
    if (!best) return false;
    job_worker_start(job_worker_at(jobs, index), channel_job(jobs->channel, best->job));
    jobs->running[index] = *best;
    *best = jobs->waiting[--jobs->waiting_count];
    return true;
}

static void release_worker(HostJobs *jobs, int index) {
    job_worker_stop(job_worker_at(jobs, index));
    jobs->running[index] = (PendingJob){0};
}

/* Frees the job worker if its job is over. True if it finished before the device. */
static bool check_worker(HostJobs *jobs, int index, int *slot, int *score) {
    if (is_idle(jobs, index)) return false;
    JobId job = jobs->running[index].job;
    bool lost = !channel_is_out(jobs->channel, job);
    if (!lost && !job_worker_has_finished(job_worker_at(jobs, index), score)) return false;
    release_worker(jobs, index);
    if (lost) return false;
    channel_cancel(jobs->channel, job.slot);
    *slot = job.slot;
    return true;
}

/* The job that is dropped waits again, and the table keeps most of what was done on it. */
static void make_room(HostJobs *jobs, int index) {
    const PendingJob *best = best_waiting(jobs), dropped = jobs->running[index];
    if (!best || tier_of(best) <= tier_of(&dropped)) return;
    release_worker(jobs, index);
    host_jobs_offer(jobs, dropped);
}

/* Which of two job workers can better be spared: one that is idle already, or else the one on the
 * lesser job. */
static int more_dispensable(const HostJobs *jobs, int first, int second) {
    if (first == NOBODY || is_idle(jobs, second)) return second;
    if (is_idle(jobs, first)) return first;
    return priority_of(&jobs->running[second]) < priority_of(&jobs->running[first]) ? second
                                                                                    : first;
}

bool host_jobs_advance(HostJobs *jobs, int *slot, int *score) {
    if (jobs->host_takes_jobs) job_worker_step(&jobs->host);
    bool jobs_are_due = true;
    int spare = NOBODY;
    for (int i = min_int(job_worker_count(jobs), JOB_WORKERS_PER_ADVANCE); i > 0; i--) {
        int index = jobs->turn = (jobs->turn + 1) % job_worker_count(jobs);
        if (index == HOST && !jobs->host_takes_jobs) continue;
        JobWorker *worker = job_worker_at(jobs, index);
        channel_send_updates(jobs->channel, searcher_table_sync(worker->searcher));
        if (check_worker(jobs, index, slot, score)) return true;
        if (jobs_are_due && job_worker_is_free(worker)) jobs_are_due = assign_job(jobs, index);
        spare = more_dispensable(jobs, spare, index);
    }
    if (spare != NOBODY && !is_idle(jobs, spare)) make_room(jobs, spare);
    return false;
}
