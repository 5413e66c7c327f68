#include "engine/hybrid/link.h"

#include "engine/support/clock.h"

#include <math.h>

/* Jobs wait behind entries, which therefore go only while few commands are unread. */
enum { MAX_UNREAD_ENTRIES = 256 };
static_assert(MAX_UNREAD_ENTRIES + 3 * JOB_SLOTS <= COMMAND_RING,
              "a slot has three unread commands: a late cancellation, a job and its cancellation");

bool link_begin(Link *link, const SearchParams *params, uint32_t age, Error *error) {
    Backend *backend = link->backend;
    memset(backend->mailbox, 0, offsetof(Mailbox, commands));
    memset(link->stamps, 0, sizeof link->stamps);
    memset(link->reported_counters, 0, sizeof link->reported_counters);
    link->commands = link->replies = 0;
    link->launch = (LaunchReport){0};
    link->reported_launches = backend->launches;
    link->now = clock_microseconds();
    link->free_count = JOB_SLOTS;
    link->retired_count = 0;
    for (int i = 0; i < JOB_SLOTS; i++) link->free_slots[i] = (uint16_t)(JOB_SLOTS - 1 - i);
    return backend->begin(backend, params, age, error);
}

static uint64_t count_since_report(Link *link, Counter counter) {
    uint64_t before = link->reported_counters[counter];
    link->reported_counters[counter] = mail_load(&link->backend->mailbox->counters[counter]);
    return link->reported_counters[counter] - before;
}

static void report_launch(Link *link) {
    const Backend *backend = link->backend;
    LaunchReport *launch = &link->launch;
    double busy_seconds = (double)count_since_report(link, COUNT_BUSY_NANOSECONDS) * 1e-9;
    launch->nodes = count_since_report(link, COUNT_NODES);
    launch->tasks = count_since_report(link, COUNT_TASKS);
    launch->device_seconds = backend->launch_seconds;
    launch->busy_fraction = fmin(busy_seconds / (backend->launch_seconds * backend->slots), 1);
    if (launch->jobs) launch->latency_seconds /= (double)launch->jobs;
    if (link->listener.on_launch) link->listener.on_launch(link->listener.context, launch);
    *launch = (LaunchReport){0};
    link->reported_launches = backend->launches;
}

void link_flush(Link *link) {
    uint64_t *posted = &link->backend->mailbox->posted;
    if (mail_load(posted) < link->commands) mail_store(posted, link->commands);
}

bool link_poll(Link *link, Error *error) {
    link_flush(link);
    if (!link->backend->poll(link->backend, error)) return false;
    link->now = clock_microseconds();
    if (link->backend->launches != link->reported_launches) report_launch(link);
    return true;
}

void link_stop(Link *link) {
    mail_store(&link->backend->mailbox->posted, MAIL_STOP);
}

static void send(Link *link, uint64_t subject, Entry entry) {
    link->backend->mailbox->commands[link->commands++ % COMMAND_RING] =
        (DeviceCommand){subject, entry};
}

static void send_next_stamp(Link *link, int slot) {
    link->stamps[slot]++;
    send(link, (uint64_t)link->stamps[slot] << 32 | (uint32_t)slot, 0);
}

static bool is_wanted(const Link *link, int slot) {
    return link->stamps[slot] % 2;
}

int link_post(Link *link, const Situation *situation, const Frame *frame) {
    if (!link->free_count) return NO_SLOT;
    int slot = link->free_slots[--link->free_count];
    situation_to_job(situation, frame, &link->backend->mailbox->jobs[slot]);
    link->posted_at[slot] = link->now;
    send_next_stamp(link, slot);
    return slot;
}

void link_cancel(Link *link, int slot) {
    send_next_stamp(link, slot);
}

void link_send_updates(Link *link, TableSync *table_sync) {
    const uint64_t *read = &link->backend->mailbox->commands_read;
    TableUpdate update;
    while (link->commands - mail_load(read) < MAX_UNREAD_ENTRIES &&
           table_sync_take(table_sync, &update))
        send(link, update.key, update.entry);
}

static void count_result(Link *link, int slot) {
    double seconds = (double)(link->now - link->posted_at[slot]) * 1e-6;
    link->launch.jobs++;
    link->launch.latency_seconds += seconds;
    link->launch.longest_job_seconds = fmax(link->launch.longest_job_seconds, seconds);
}

/* The device keeps a slot's highest stamp, so a slot retires before its stamps wrap. The busiest
 * lasts for days. */
static void free_slot(Link *link, int slot) {
    enum { STAMPS_PER_JOB = 2 };
    if (link->stamps[slot] < UINT32_MAX - STAMPS_PER_JOB)
        link->free_slots[link->free_count++] = (uint16_t)slot;
    else
        link->retired_count++;
}

bool link_collect(Link *link, int *slot, int *score) {
    for (;;) {
        Reply *place = &link->backend->mailbox->replies[link->replies % JOB_SLOTS];
        Reply reply = mail_load(place);
        if (!reply) return false;
        mail_store(place, 0);
        link->replies++;
        *slot = reply_slot(reply);
        *score = reply_score(reply);
        free_slot(link, *slot);
        if (!is_wanted(link, *slot)) continue;
        link->stamps[*slot]++; /* the device has finished with it, and need not be told */
        count_result(link, *slot);
        return true;
    }
}

uint64_t link_nodes(const Link *link) {
    return mail_load(&link->backend->mailbox->counters[COUNT_NODES]);
}

bool link_has_overflowed(const Link *link) {
    return mail_load(&link->backend->mailbox->overflowed);
}
