/* Nodes per second, as every report gives it. */
#pragma once

#include <stdint.h>

static inline uint64_t nodes_per_second(uint64_t nodes, double seconds) {
    return seconds > 0 ? (uint64_t)((double)nodes / seconds) : 0;
}
