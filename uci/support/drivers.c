/* Every kind of device. A new one implements Backend and BatchDevice, and gets a value of Device, a
 * name and a row here. */
#include "uci/support/drivers.h"

#include "engine/hybrid/sim.h"
#include "gpu/gpu.h"

const char *const DEVICE_NAMES[] = {"auto", "cpu", "gpu", "sim", NULL};

static const struct {
    BackendOpen *open_backend;
    BatchOpen *open_batch;
} DRIVERS[] = {
    [DEVICE_AUTO] = {gpu_open, gpu_batch_open},
    [DEVICE_CPU] = {NULL, thread_batch_open}, /* an engine then searches alone */
    [DEVICE_GPU] = {gpu_open, gpu_batch_open},
    [DEVICE_SIM] = {sim_default_open, thread_batch_open},
};

Backend *driver_open_backend(const BackendConfig *config, Error *error) {
    return DRIVERS[config->device].open_backend(config, error);
}

BatchDevice *driver_open_batch(Device device, const BatchConfig *config, Error *error) {
    return DRIVERS[device].open_batch(config, error);
}
