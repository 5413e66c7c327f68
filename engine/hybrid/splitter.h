/* A back end that keeps deep jobs on the CPU. It splits them by the device's own rules, inside
 * `poll`, and passes on only the nodes at or below a depth. */
#pragma once

#include "engine/hybrid/channel.h"

/* Takes over `device`, even on failure. Its launches are reported to `listener`. The splitter's own
 * nodes use `table`, which outlives it. */
Backend *splitter_open(Backend *device, int max_job_depth, const Network *network,
                       const Table *table, LaunchListener listener, Error *error);
