/* The host's end of a back end's mailbox. */
#pragma once

#include "engine/hybrid/backend.h"
#include "engine/hybrid/launch.h"
#include "engine/search/board.h"

enum { NO_SLOT = -1 };

typedef struct LaunchListener {
    void (*on_launch)(void *context, const LaunchReport *launch); /* may be NULL */
    void *context;
} LaunchListener;

/* Slots are used again and again, but each job of a search has a new stamp in its own. */
typedef struct JobId {
    uint32_t stamp; /* zero for no job */
    int slot;
} JobId;

typedef struct Link {
    Backend *backend;
    LaunchListener listener;
    uint64_t commands, replies;
    int free_count, retired_count;
    uint16_t free_slots[JOB_SLOTS];
    uint32_t stamps[JOB_SLOTS]; /* odd from posting until the job is cancelled or collected */
    int64_t now;                /* in microseconds, as of the last poll */
    int64_t posted_at[JOB_SLOTS];

    /* For the report on the running launch. */
    LaunchReport launch;
    uint64_t reported_launches, reported_counters[COUNTERS];
} Link;

/* The back end must not be active. */
bool link_begin(Link *link, const SearchParams *params, uint32_t age, Error *error);

/* Sends what was posted, and keeps the device going. */
bool link_poll(Link *link, Error *error);

/* Tells the device to drop everything. It stays active for a moment longer. */
void link_stop(Link *link);

static inline int link_jobs_out(const Link *link) {
    return JOB_SLOTS - link->free_count - link->retired_count;
}

/* Returns the job's slot, or NO_SLOT while all are taken. */
int link_post(Link *link, const Situation *situation, const Frame *frame);

static inline JobId link_job_in(const Link *link, int slot) {
    return (JobId){link->stamps[slot], slot};
}

/* Has it been neither cancelled nor collected? */
static inline bool link_is_out(const Link *link, JobId job) {
    return link->stamps[job.slot] == job.stamp;
}

/* These two are for a job that is out. */
static inline const Job *link_job(const Link *link, JobId job) {
    return &link->backend->mailbox->jobs[job.slot];
}

static inline int64_t link_age(const Link *link, JobId job) {
    return link->now - link->posted_at[job.slot];
}

/* Of a job that is out. Its reply will not be passed on. */
void link_cancel(Link *link, int slot);

/* Sends the device as many of a searcher's table updates as it has time for. */
void link_send_updates(Link *link, TableSync *table_sync);

/* Lets the device see the commands so far. */
void link_flush(Link *link);

/* The next result of a job that is still wanted, if one has come. Its slot is free again. */
bool link_collect(Link *link, int *slot, int *score);

uint64_t link_nodes(const Link *link);

/* Has the device lost work for want of room? A job may then go unanswered until `link_begin`. */
bool link_has_overflowed(const Link *link);
