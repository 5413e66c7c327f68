#include "engine/hybrid/race.h"

enum {
    DEEPEST_JOB = 9,               /* the device wins nearly all that are deeper */
    HEAD_START_MICROSECONDS = 100, /* in which it finishes most jobs that are not urgent */
    RACERS_PER_ADVANCE = 16,       /* so that results are merged as promptly however many race */
    URGENT_PRIORITY = 1 << 16,
    ITERATION_PRIORITY = 16,
    DEPTH_PRIORITY = 8,
    HOST = 0,
    NO_HEAT = -1,
};

static int racer_count(const Race *race) {
    return 1 + race->helpers->running;
}

static Racer *racer_at(Race *race, int index) {
    return index == HOST ? &race->host : helpers_racer(race->helpers, index - 1);
}

void race_begin(Race *race, const Searcher *leader, const Helpers *helpers) {
    race->helpers = helpers;
    race->turn = race->waiting_count = 0;
    memset(race->running, 0, sizeof(Heat) * (size_t)racer_count(race));
    searcher_join(&race->host_searcher, leader);
    racer_begin(&race->host, &race->host_searcher);
}

static void forget_finished_heats(Race *race) {
    int kept = 0;
    for (int i = 0; i < race->waiting_count; i++)
        if (link_is_out(race->link, race->waiting[i].job)) race->waiting[kept++] = race->waiting[i];
    race->waiting_count = kept;
}

void race_offer(Race *race, Heat heat) {
    if (heat.depth > DEEPEST_JOB) return;
    if (race->waiting_count == JOB_SLOTS) forget_finished_heats(race);
    race->waiting[race->waiting_count++] = heat;
}

/* A core's lead is greatest in a shallow job, and the search waits for its first iteration first.
 */
static int priority_of(const Heat *heat) {
    return heat->urgent * URGENT_PRIORITY - heat->iteration * ITERATION_PRIORITY -
           heat->depth * DEPTH_PRIORITY + heat->ply;
}

static bool is_due(const Race *race, const Heat *heat) {
    return heat->urgent || link_age(race->link, heat->job) >= HEAD_START_MICROSECONDS;
}

static int best_waiting(Race *race) {
    forget_finished_heats(race);
    int best = NO_HEAT;
    for (int i = 0; i < race->waiting_count; i++)
        if (is_due(race, &race->waiting[i]) &&
            (best == NO_HEAT || priority_of(&race->waiting[i]) > priority_of(&race->waiting[best])))
            best = i;
    return best;
}

/* False if no job is due. */
static bool start_heat(Race *race, int index) {
    int best = best_waiting(race);
    if (best == NO_HEAT) return false;
    race->running[index] = race->waiting[best];
    race->waiting[best] = race->waiting[--race->waiting_count];
    racer_start(racer_at(race, index), link_job(race->link, race->running[index].job));
    return true;
}

/* A lone racer drops what it has for an urgent job. */
static bool is_needed_elsewhere(Race *race, const Heat *heat) {
    if (racer_count(race) > 1 || heat->urgent) return false;
    int best = best_waiting(race);
    return best != NO_HEAT && race->waiting[best].urgent;
}

/* Lets the racer rest if its heat is over. True if it won. */
static bool judge_heat(Race *race, int index, int *slot, int *score) {
    Heat *heat = &race->running[index];
    if (!heat->job.serial) return false;
    Racer *racer = racer_at(race, index);
    bool open = link_is_out(race->link, heat->job), won = open && racer_has_finished(racer, score);
    if (open && !won && !is_needed_elsewhere(race, heat)) return false;
    if (won) link_cancel(race->link, *slot = heat->job.slot);
    racer_rest(racer);
    *heat = (Heat){0};
    return won;
}

bool race_advance(Race *race, int *slot, int *score) {
    if (race->host_races) racer_step(&race->host);
    bool jobs_are_due = true;
    for (int i = min_int(racer_count(race), RACERS_PER_ADVANCE); i > 0; i--) {
        int index = race->turn = (race->turn + 1) % racer_count(race);
        if (index == HOST && !race->host_races) continue;
        Racer *racer = racer_at(race, index);
        link_teach(race->link, searcher_liaison(racer->searcher));
        if (judge_heat(race, index, slot, score)) return true;
        if (jobs_are_due && racer_is_free(racer)) jobs_are_due = start_heat(race, index);
    }
    return false;
}
