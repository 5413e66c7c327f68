/* How many processors this process may use. A job scheduler grants fewer than the machine has. */
#pragma once

#include <sched.h>
#include <unistd.h>

static inline int processors_available(void) {
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
    return (int)sysconf(_SC_NPROCESSORS_ONLN); /* there are more than a cpu_set_t holds */
}
