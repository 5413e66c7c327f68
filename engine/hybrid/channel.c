#include "engine/hybrid/channel.h"

#include "engine/support/clock.h"

#include <math.h>

/* Jobs wait behind entries, which therefore go only while few commands are unread. */
enum { MAX_UNREAD_ENTRIES = 256 };
static_assert(MAX_UNREAD_ENTRIES + 3 * JOB_SLOTS <= COMMAND_RING,
              "a slot has three unread commands: a late cancellation, a job and its cancellation");

bool channel_begin(Channel *channel, const SearchParams *params, uint32_t age, Error *error) {
    Backend *backend = channel->backend;
    memset(backend->mailbox, 0, offsetof(Mailbox, commands));
    memset(channel->stamps, 0, sizeof channel->stamps);
    memset(channel->reported_counters, 0, sizeof channel->reported_counters);
    channel->commands = channel->replies = 0;
    channel->launch = (LaunchReport){0};
    channel->reported_launches = backend->launches;
    channel->now = clock_microseconds();
    channel->free_count = JOB_SLOTS;
    channel->retired_count = 0;
    for (int i = 0; i < JOB_SLOTS; i++) channel->free_slots[i] = (uint16_t)(JOB_SLOTS - 1 - i);
    return backend->begin(backend, params, age, error);
}

static uint64_t count_since_report(Channel *channel, Counter counter) {
    uint64_t before = channel->reported_counters[counter];
    channel->reported_counters[counter] = mail_load(&channel->backend->mailbox->counters[counter]);
    return channel->reported_counters[counter] - before;
}

static void report_launch(Channel *channel) {
    const Backend *backend = channel->backend;
    LaunchReport *launch = &channel->launch;
    double busy_seconds = (double)count_since_report(channel, COUNT_BUSY_NANOSECONDS) * 1e-9;
    launch->nodes = count_since_report(channel, COUNT_NODES);
    launch->tasks = count_since_report(channel, COUNT_TASKS);
    launch->device_seconds = backend->launch_seconds;
    launch->busy_fraction = fmin(busy_seconds / (backend->launch_seconds * backend->slots), 1);
    if (launch->jobs) launch->latency_seconds /= (double)launch->jobs;
    if (channel->listener.on_launch) channel->listener.on_launch(channel->listener.context, launch);
    *launch = (LaunchReport){0};
    channel->reported_launches = backend->launches;
}

void channel_flush(Channel *channel) {
    uint64_t *posted = &channel->backend->mailbox->posted;
    if (mail_load(posted) < channel->commands) mail_store(posted, channel->commands);
}

bool channel_poll(Channel *channel, Error *error) {
    channel_flush(channel);
    if (!channel->backend->poll(channel->backend, error)) return false;
    channel->now = clock_microseconds();
    if (channel->backend->launches != channel->reported_launches) report_launch(channel);
    return true;
}

void channel_stop(Channel *channel) {
    mail_store(&channel->backend->mailbox->posted, MAIL_STOP);
}

static void send(Channel *channel, uint64_t subject, Entry entry) {
    channel->backend->mailbox->commands[channel->commands++ % COMMAND_RING] =
        (DeviceCommand){subject, entry};
}

static void send_next_stamp(Channel *channel, int slot) {
    channel->stamps[slot]++;
    send(channel, (uint64_t)channel->stamps[slot] << 32 | (uint32_t)slot, 0);
}

static bool is_wanted(const Channel *channel, int slot) {
    return channel->stamps[slot] % 2;
}

int channel_post(Channel *channel, const GameState *state, const Frame *frame) {
    if (!channel->free_count) return NO_SLOT;
    int slot = channel->free_slots[--channel->free_count];
    game_state_to_job(state, frame, &channel->backend->mailbox->jobs[slot]);
    channel->posted_at[slot] = channel->now;
    send_next_stamp(channel, slot);
    return slot;
}

void channel_cancel(Channel *channel, int slot) {
    send_next_stamp(channel, slot);
}

void channel_send_updates(Channel *channel, TableSync *table_sync) {
    const uint64_t *read = &channel->backend->mailbox->commands_read;
    TableUpdate update;
    while (channel->commands - mail_load(read) < MAX_UNREAD_ENTRIES &&
           table_sync_take(table_sync, &update))
        send(channel, update.key, update.entry);
}

static void count_result(Channel *channel, int slot) {
    double seconds = (double)(channel->now - channel->posted_at[slot]) * 1e-6;
    channel->launch.jobs++;
    channel->launch.latency_seconds += seconds;
    channel->launch.longest_job_seconds = fmax(channel->launch.longest_job_seconds, seconds);
}

/* The device keeps a slot's highest stamp, so a slot retires before its stamps wrap. The busiest
 * lasts for days. */
static void free_slot(Channel *channel, int slot) {
    enum { STAMPS_PER_JOB = 2 };
    if (channel->stamps[slot] < UINT32_MAX - STAMPS_PER_JOB)
        channel->free_slots[channel->free_count++] = (uint16_t)slot;
    else
        channel->retired_count++;
}

bool channel_collect(Channel *channel, int *slot, int *score) {
    for (;;) {
        Reply *place = &channel->backend->mailbox->replies[channel->replies % JOB_SLOTS];
        Reply reply = mail_load(place);
        if (!reply) return false;
        mail_store(place, 0);
        channel->replies++;
        *slot = reply_slot(reply);
        *score = reply_score(reply);
        free_slot(channel, *slot);
        if (!is_wanted(channel, *slot)) continue;
        channel->stamps[*slot]++; /* the device has finished with it, and need not be told */
        count_result(channel, *slot);
        return true;
    }
}

uint64_t channel_nodes(const Channel *channel) {
    return mail_load(&channel->backend->mailbox->counters[COUNT_NODES]);
}

bool channel_has_overflowed(const Channel *channel) {
    return mail_load(&channel->backend->mailbox->overflowed);
}
