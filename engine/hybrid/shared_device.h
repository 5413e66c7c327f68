/* One device that serves the trees of several threads. Each thread has a back end of its own, whose
 * `poll` passes its commands on. The first is the leader's, and it alone runs the device. */
#pragma once

#include "engine/hybrid/channel.h"

enum { MOST_TREES = 8 };

/* Takes over `device`, even on failure. The first of the back ends must be destroyed last. */
bool shared_device_open(Backend *device, int count, LaunchListener listener, Backend **backends,
                        Error *error);
