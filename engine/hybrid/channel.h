/* The host's end of a back end's mailbox. */
#pragma once

#include "engine/hybrid/backend.h"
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

typedef struct Channel {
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
} Channel;

/* The back end must not be active. */
bool channel_begin(Channel *channel, const SearchParams *params, uint32_t age, Error *error);

/* Sends what was posted, and keeps the device going. */
bool channel_poll(Channel *channel, Error *error);

/* Tells the device to drop everything. It stays active for a moment longer. */
void channel_stop(Channel *channel);

static inline int channel_jobs_out(const Channel *channel) {
    return JOB_SLOTS - channel->free_count - channel->retired_count;
}

/* Returns the job's slot, or NO_SLOT while all are taken. */
int channel_post(Channel *channel, const GameState *state, const Frame *frame);

static inline JobId channel_job_in(const Channel *channel, int slot) {
    return (JobId){channel->stamps[slot], slot};
}

/* Has it been neither cancelled nor collected? */
static inline bool channel_is_out(const Channel *channel, JobId job) {
    return channel->stamps[job.slot] == job.stamp;
}

/* These two are for a job that is out. */
static inline const Job *channel_job(const Channel *channel, JobId job) {
    return &channel->backend->mailbox->jobs[job.slot];
}

static inline int64_t channel_age(const Channel *channel, JobId job) {
    return channel->now - channel->posted_at[job.slot];
}

/* Of a job that is out. Its reply will not be passed on. */
void channel_cancel(Channel *channel, int slot);

/* Sends the device as many of a searcher's table updates as it has time for. */
void channel_send_updates(Channel *channel, TableSync *table_sync);

/* Lets the device see the commands so far. */
void channel_flush(Channel *channel);

/* The next result of a job that is still wanted, if one has come. Its slot is free again. */
bool channel_collect(Channel *channel, int *slot, int *score);

uint64_t channel_nodes(const Channel *channel);

/* Has the device lost work for want of room? A job may then go unanswered until `channel_begin`. */
bool channel_has_overflowed(const Channel *channel);
