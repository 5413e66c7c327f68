/* Opens a device by its kind. */
#pragma once

#include "engine/batch/batch.h"
#include "engine/hybrid/backend.h"

extern const char *const DEVICE_NAMES[]; /* by Device, and then NULL */

/* For the hybrid search: the function that an engine is created with. */
BackendOpen driver_open_backend;

/* For files of positions, and games. */
BatchDevice *driver_open_batch(Device device, const BatchConfig *config, Error *error);
