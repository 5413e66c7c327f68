#include "engine/hybrid/race.h"

enum {
    DEEPEST_SPRINT = 12,           /* a deeper job must not keep a job worker from shallow ones */
    HEAD_START_MICROSECONDS = 100, /* in which the device finishes most jobs that are not urgent */
    JOB_WORKERS_PER_ADVANCE = 16,  /* so that results are merged as promptly however many race */
    TIER_PRIORITY = 1 << 16,
    ITERATION_PRIORITY = 16,
    DEPTH_PRIORITY = 8,
    HOST = 0,
    NOBODY = -1,
};

/* A job worker drops its job only for one of a higher tier. */
typedef enum Tier { TIER_DEEP, TIER_SPRINT, TIER_URGENT } Tier;

static int job_worker_count(const Race *race) {
    return 1 + race->helpers->racing;
}

static JobWorker *job_worker_at(Race *race, int index) {
    return index == HOST ? &race->host : helpers_job_worker(race->helpers, index - 1);
}

static bool is_resting(const Race *race, int index) {
    return !race->running[index].job.stamp;
}

void race_begin(Race *race, const Searcher *leader, const Helpers *helpers) {
    race->helpers = helpers;
    race->turn = race->waiting_count = 0;
    memset(race->running, 0, sizeof(Heat) * (size_t)job_worker_count(race));
    searcher_join(&race->host_searcher, leader);
    job_worker_begin(&race->host, &race->host_searcher);
}

static void forget_finished_heats(Race *race) {
    int kept = 0;
    for (int i = 0; i < race->waiting_count; i++)
        if (link_is_out(race->link, race->waiting[i].job)) race->waiting[kept++] = race->waiting[i];
    race->waiting_count = kept;
}

void race_offer(Race *race, Heat heat) {
    if (race->waiting_count == JOB_SLOTS) forget_finished_heats(race);
    race->waiting[race->waiting_count++] = heat;
}

static Tier tier_of(const Heat *heat) {
    if (heat->depth > DEEPEST_SPRINT) return TIER_DEEP;
    return heat->urgent ? TIER_URGENT : TIER_SPRINT;
}

/* A core's lead is greatest in a shallow job, and the search waits for its first iteration first.
 */
static int priority_of(const Heat *heat) {
    return (int)tier_of(heat) * TIER_PRIORITY - heat->iteration * ITERATION_PRIORITY -
           heat->depth * DEPTH_PRIORITY + heat->ply;
}

static bool is_due(const Race *race, const Heat *heat) {
    return heat->urgent || link_age(race->link, heat->job) >= HEAD_START_MICROSECONDS;
}

/* NULL if none is due. */
static Heat *best_waiting(Race *race) {
    forget_finished_heats(race);
    Heat *best = NULL;
    for (Heat *heat = race->waiting; heat < race->waiting + race->waiting_count; heat++)
        if (is_due(race, heat) && (!best || priority_of(heat) > priority_of(best))) best = heat;
    return best;
}

/* False if no job is due. */
static bool start_heat(Race *race, int index) {
    Heat *best = best_waiting(race);
    if (!best) return false;
    job_worker_start(job_worker_at(race, index), link_job(race->link, best->job));
    race->running[index] = *best;
    *best = race->waiting[--race->waiting_count];
    return true;
}

static void end_heat(Race *race, int index) {
    job_worker_rest(job_worker_at(race, index));
    race->running[index] = (Heat){0};
}

/* Lets the job worker rest if its heat is over. True if it won. */
static bool judge_heat(Race *race, int index, int *slot, int *score) {
    if (is_resting(race, index)) return false;
    JobId job = race->running[index].job;
    bool lost = !link_is_out(race->link, job);
    if (!lost && !job_worker_has_finished(job_worker_at(race, index), score)) return false;
    end_heat(race, index);
    if (lost) return false;
    link_cancel(race->link, job.slot);
    *slot = job.slot;
    return true;
}

/* The job that is dropped waits again, and the table keeps most of what was done on it. */
static void make_room(Race *race, int index) {
    const Heat *best = best_waiting(race), dropped = race->running[index];
    if (!best || tier_of(best) <= tier_of(&dropped)) return;
    end_heat(race, index);
    race_offer(race, dropped);
}

/* Which of two job workers can better be spared: one that rests already, or else the one on the
 * lesser job. */
static int more_dispensable(const Race *race, int first, int second) {
    if (first == NOBODY || is_resting(race, second)) return second;
    if (is_resting(race, first)) return first;
    return priority_of(&race->running[second]) < priority_of(&race->running[first]) ? second
                                                                                    : first;
}

bool race_advance(Race *race, int *slot, int *score) {
    if (race->host_races) job_worker_step(&race->host);
    bool jobs_are_due = true;
    int spare = NOBODY;
    for (int i = min_int(job_worker_count(race), JOB_WORKERS_PER_ADVANCE); i > 0; i--) {
        int index = race->turn = (race->turn + 1) % job_worker_count(race);
        if (index == HOST && !race->host_races) continue;
        JobWorker *worker = job_worker_at(race, index);
        link_send_updates(race->link, searcher_table_sync(worker->searcher));
        if (judge_heat(race, index, slot, score)) return true;
        if (jobs_are_due && job_worker_is_free(worker)) jobs_are_due = start_heat(race, index);
        spare = more_dispensable(race, spare, index);
    }
    if (spare != NOBODY && !is_resting(race, spare)) make_room(race, spare);
    return false;
}
