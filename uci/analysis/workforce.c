#include "uci/analysis/workforce.h"

#include "gpu/gpu.h"
#include "uci/support/hardware.h"
#include "uci/support/messages.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    /* A warp takes a second or two over this many. */
    DEEP_NODES = 200000,
    /* About how many such searches the whole GPU does in turn while a warp does one. */
    FEW_POSITIONS = 128,
};

static ExitStatus open_engines(Workforce *workforce, const EngineSetup *setup, int count) {
    BulkConfig *bulk = &workforce->bulk;
    for (bulk->engines = workforce->engines; bulk->engine_count < count; bulk->engine_count++) {
        ExitStatus status = start_engine(setup, (Listener){0}, &bulk->engines[bulk->engine_count]);
        if (status != STATUS_DONE) return status;
    }
    return STATUS_DONE;
}

static ExitStatus open_threads(Workforce *workforce, EngineSetup setup) {
    int count = setup.config.threads ? setup.config.threads : all_threads();
    setup.config.device = DEVICE_CPU;
    setup.config.threads = 1;
    snprintf(workforce->description, sizeof workforce->description,
             "cpu, a thread to each, %d at once", count);
    return open_engines(workforce, &setup, count);
}

static ExitStatus open_one_engine(Workforce *workforce, EngineSetup setup) {
    bool alone = setup.config.device == DEVICE_CPU;
    if (!setup.config.threads) setup.config.threads = alone ? all_threads() : 1;
    ExitStatus status = open_engines(workforce, &setup, 1);
    if (status == STATUS_DONE)
        snprintf(workforce->description, sizeof workforce->description, "%s, one after another",
                 DEVICE_NAMES[engine_device(workforce->engines[0])]);
    return status;
}

/* False when `auto` may go on with the CPU. */
static bool gpu_is_required(Device device, const Error *reason) {
    complain("%s%s", device == DEVICE_AUTO ? "searching on the CPU: " : "", reason->text);
    return device != DEVICE_AUTO;
}

static const BulkConfig *call_reserve(void *context, const Error *cause) {
    Workforce *workforce = context;
    complain("searching on the CPU: %s", cause->text);
    return open_threads(workforce, workforce->reserve) == STATUS_DONE ? &workforce->bulk : NULL;
}

static ExitStatus open_warps(Workforce *workforce, EngineSetup setup) {
    Device device = setup.config.device;
    Error error;
    workforce->network = network_load(setup.eval_file, &error);
    if (!workforce->network) {
        complain("%s", error.text);
        return STATUS_REJECTED;
    }
    WarpsConfig config = warps_config(workforce->network, &setup.config, &workforce->bulk.limits);
    workforce->bulk.warps =
        (device == DEVICE_SIM ? sim_warps_open : gpu_warps_open)(&config, &error);
    if (!workforce->bulk.warps)
        return gpu_is_required(device, &error) ? STATUS_NO_DEVICE : open_threads(workforce, setup);
    if (device == DEVICE_AUTO) {
        workforce->reserve = setup;
        workforce->bulk.call_reserve = call_reserve;
        workforce->bulk.context = workforce;
    }
    snprintf(workforce->description, sizeof workforce->description, "%s, a warp to each",
             DEVICE_NAMES[device == DEVICE_SIM ? DEVICE_SIM : DEVICE_GPU]);
    return STATUS_DONE;
}

static bool suits_warps(const Limits *limits, Input *input) {
    return limits_suit_warps(limits) &&
           (expected_nodes(limits) <= DEEP_NODES || !input_is_short(input, FEW_POSITIONS));
}

ExitStatus workforce_open(Workforce *workforce, EngineSetup setup, const Limits *limits,
                          Parallel parallel, Input *input) {
    EngineConfig *config = &setup.config;
    workforce->bulk = (BulkConfig){.limits = *limits, .note_size = sizeof(Row)};
    Error error;
    if ((config->device == DEVICE_AUTO || config->device == DEVICE_GPU) &&
        !gpu_select(config->gpu_index, &error)) {
        if (gpu_is_required(config->device, &error)) return STATUS_NO_DEVICE;
        config->device = DEVICE_CPU;
    }
    if (parallel == PARALLEL_SEARCH || setup.syzygy_path) return open_one_engine(workforce, setup);
    if (config->device == DEVICE_CPU) return open_threads(workforce, setup);
    if (parallel == PARALLEL_AUTO)
        return suits_warps(limits, input) ? open_warps(workforce, setup)
                                          : open_one_engine(workforce, setup);
    return limits_suit_warps(limits) ? open_warps(workforce, setup)
                                     : open_threads(workforce, setup);
}

void workforce_close(Workforce *workforce) {
    BulkConfig *bulk = &workforce->bulk;
    if (bulk->warps) bulk->warps->destroy(bulk->warps);
    for (int i = 0; i < bulk->engine_count; i++) engine_destroy(bulk->engines[i]);
    free(workforce->network);
}
