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

static inline uint64_t nodes_per_second(uint64_t nodes, double seconds) {
    return seconds > 0 ? (uint64_t)((double)nodes / seconds) : 0;
}
