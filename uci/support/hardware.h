/* What --device and --threads mean to each part of the program. */
#pragma once

#include "engine/engine.h"
#include "perft/perft.h"

/* By Device, ending with NULL. */
extern const char *const DEVICE_NAMES[];

/* Counts and playouts have no simulation: the CPU stands in for it. */
PerftDevice perft_device(Device device);
const char *perft_device_name(PerftDevice device);

/* One for each processor, as far as --threads allows. */
int all_threads(void);
