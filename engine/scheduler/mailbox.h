/* The memory through which the host and a device talk while a search runs. Each word has one
 * writer at a time, so neither side needs an atomic operation across the bus. */
#pragma once

#include "engine/search/job.h"
#include "engine/search/table_entry.h"

enum { JOB_SLOTS = 8192, COMMAND_RING = 8 * JOB_SLOTS };

/* With an entry, `subject` is the key to store it under. Without, `subject` holds a job slot and,
 * in its top half, the slot's new stamp: stamps only rise, and are odd while the job is wanted. */
typedef struct DeviceCommand {
    uint64_t subject;
    Entry entry;
} DeviceCommand;

/* Every job gets exactly one reply, a cancelled one too, which frees its slot. Zero is no reply. */
typedef uint64_t Reply;

SHARED Reply make_reply(int slot, int score) {
    return 1ULL << 32 | (uint32_t)slot << 16 | (uint16_t)score;
}

SHARED int reply_slot(Reply reply) {
    return (uint16_t)(reply >> 16);
}

/* SCORE_NONE for a job that was dropped. */
SHARED int reply_score(Reply reply) {
    return (int16_t)reply;
}

/* Totals since the search began. */
typedef enum Counter { COUNT_NODES, COUNT_TASKS, COUNT_BUSY_NANOSECONDS, COUNTERS } Counter;

typedef struct Mailbox {
    /* From the host: the number of commands posted, or MAIL_STOP. */
    alignas(128) uint64_t posted;
    /* From the device. */
    alignas(128) uint64_t commands_read;
    uint64_t counters[COUNTERS];
    uint64_t overflowed; /* a queue has lost a task; any worker may set it */

    alignas(128) Reply replies[JOB_SLOTS]; /* a ring; the host zeroes what it has read */
    DeviceCommand commands[COMMAND_RING];
    Job jobs[JOB_SLOTS];
} Mailbox;

#define MAIL_STOP UINT64_MAX
