/* The one team on a device that reads the host's commands, so that workers never poll the bus. */
#pragma once

#include "engine/scheduler/scheduler.h"
#include "engine/search/team.h"

/* A CPU thread often lags behind, and must not replace what the device has searched deeper. */
WORKER void store_table_update(const Table *table, Key key, Entry entry) {
    Bucket *bucket = table_bucket(table, key);
    Entry held = bucket_load(bucket).deep;
    bool deep = entry_depth(entry) >= entry_depth(held) || !entry_is_current(held, table);
    long_store(deep ? &bucket->deep : &bucket->recent, entry);
}

WORKER void deliver_command(const Scheduler *scheduler, const Table *table, uint64_t number) {
    const DeviceCommand *command = &scheduler->mailbox->commands[number % COMMAND_RING];
    uint64_t subject = mail_load(&command->subject);
    Entry entry = mail_load(&command->entry);
    if (entry) {
        store_table_update(table, subject, entry);
        return;
    }
    uint32_t slot = (uint32_t)subject, stamp = (uint32_t)(subject >> 32);
    /* Lanes deliver in any order, and the highest stamp is the latest word. */
    word_raise(&scheduler->states[slot], stamp);
    if (!(stamp & STATE_OPEN)) return;
    uint32_t queue = (uint32_t)number % QUEUE_COUNT;
    uint32_t place = word_add(&scheduler->control->queues[queue].tail, 1);
    lane_publish();
    queue_put(scheduler, queue, place, make_task(slot, MOVE_NONE, 0));
}

/* Delivers a handful of commands. False once the host has ended the search. */
WORKER bool dispatcher_deliver(const Scheduler *scheduler, const Table *table) {
    uint64_t posted = team_follow_long(mail_load(&scheduler->mailbox->posted));
    if (posted == MAIL_STOP) return false;
    uint64_t read = team_follow_long(long_load(&scheduler->control->commands_read));
    int count = posted - read < TEAM_WORDS ? (int)(posted - read) : (int)TEAM_WORDS;
    if (!count) return true;
    mail_acquire(); /* not at each look, since it costs the whole multiprocessor its cache */
    FOR_TEAM (i, count) deliver_command(scheduler, table, read + (uint64_t)i);
    team_sync();
    if (team_leads()) {
        long_store(&scheduler->control->commands_read, read + (uint64_t)count);
        mail_store(&scheduler->mailbox->commands_read, read + (uint64_t)count);
    }
    team_sync();
    return true;
}

WORKER void dispatcher_report(const Scheduler *scheduler) {
    FOR_TEAM (counter, COUNTERS) {
        uint64_t total = 0;
        for (int queue = 0; queue < QUEUE_COUNT; queue++)
            total += long_load(&scheduler->control->queues[queue].counters[counter]);
        mail_store(&scheduler->mailbox->counters[counter], total);
    }
    team_sync();
}

/* Tells the workers of launches up to this one to put their tasks back and leave. */
WORKER void dispatcher_end_launch(const Scheduler *scheduler, uint32_t launch) {
    FOR_TEAM (queue, QUEUE_COUNT)
        word_store(&scheduler->control->queues[queue].ended_launches, launch + 1);
    team_sync();
}
