/* A device made of CPU threads. It runs the GPU's own queues, splitting and launches, with its
 * workers taking turns in an order drawn from a seed. */
#pragma once

#include "engine/hybrid/backend.h"

typedef struct SimConfig {
    int threads; /* with none, `poll` does the work, and a seed gives the same run every time */
    uint64_t seed;
    int split_point_count; /* a multiple of 32 */
    int ring_bits;
    int serial_depth;
    int turns_per_launch;
} SimConfig;

SimConfig sim_default_config(int threads);

Backend *sim_open(const BackendConfig *config, const SimConfig *sim_config, Error *error);

/* With the default configuration. */
BackendOpen sim_default_open;
