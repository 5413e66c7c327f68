/* Time that never runs backwards. */
#pragma once

#include <stdint.h>
#include <time.h>

static inline int64_t clock_microseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static inline double seconds_since(int64_t start_microseconds) {
    return (double)(clock_microseconds() - start_microseconds) * 1e-6;
}
