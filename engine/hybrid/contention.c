#include "engine/hybrid/contention.h"

#include "engine/hybrid/backend.h"

static void make_up(Contention *contention, int64_t time) {
    contention->lost = contention->lost > time ? contention->lost - time : 0;
}

void contention_begin(Contention *contention, int64_t now) {
    make_up(contention, (now - contention->last_look) / IDLE_RECOVERY);
    /* A long search puts up with more than a short one, which must judge for itself. */
    int64_t carried = contention->lost < MIN_TIMEOUT ? contention->lost : MIN_TIMEOUT - 1;
    *contention = (Contention){.lost = carried, .last_look = now};
}

static int64_t stall_in(int64_t wait) {
    return wait >= LEAST_STALL ? wait : 0;
}

/* The time up to a look that finds progress counts for the device, as it may have been the host
 * that was away. */
void contention_look(Contention *contention, uint64_t posted, uint64_t read, int64_t now) {
    int64_t elapsed = now - contention->last_look, wait = contention->wait;
    if (contention->has_unread && read == contention->read) {
        contention->wait += elapsed;
        contention->lost += stall_in(contention->wait) - stall_in(wait);
    } else {
        contention->wait = 0;
        make_up(contention, STALLS_PER_TURN * (elapsed + wait - stall_in(wait)));
    }
    contention->last_look = now;
    contention->read = read;
    contention->has_unread = read < posted;
}
