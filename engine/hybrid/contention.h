/* Programs that share a GPU take turns on it, and the search stands still between its own. The host
 * sees that in commands that lie unread, since a running dispatcher takes them in microseconds. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Times are in microseconds. */
enum {
    LEAST_STALL = 1000, /* longer than the gap between two launches, and shorter than a turn */
    /* With a third of its time, a device is taken to be worth no more than the CPU alone. */
    STALLS_PER_TURN = 2,
    IDLE_RECOVERY = 20, /* a device that is left alone makes up for lost time this slowly */
};

typedef struct Contention {
    int64_t lost; /* in stalls, less what the device has made up for since */
    int64_t last_look;
    int64_t wait; /* for which the oldest command has been seen unread */
    uint64_t read;
    bool has_unread;
} Contention;

/* As a search begins, with an empty mailbox. What earlier ones lost still counts, but never enough
 * to leave the device. */
void contention_begin(Contention *contention, int64_t now);

/* With the numbers of commands in the mailbox. */
void contention_look(Contention *contention, uint64_t posted, uint64_t read, int64_t now);
