#include "uci/support/hardware.h"

#include "engine/support/processors.h"

const char *const DEVICE_NAMES[] = {"auto", "cpu", "gpu", "sim", NULL};

PerftDevice perft_device(Device device) {
    if (device == DEVICE_AUTO) return PERFT_AUTO;
    return device == DEVICE_GPU ? PERFT_GPU : PERFT_CPU;
}

const char *perft_device_name(PerftDevice device) {
    return DEVICE_NAMES[device == PERFT_GPU ? DEVICE_GPU : DEVICE_CPU];
}

int all_threads(void) {
    return min_int(processors_available(), MAX_THREADS);
}
