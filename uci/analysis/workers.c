#include "uci/analysis/workers.h"

#include "gpu/gpu.h"
#include "uci/support/flags.h"
#include "uci/support/messages.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    /* A warp takes a second or two over this many. */
    DEEP_NODES = 200000,
    /* About how many such searches the whole GPU does in turn while a warp does one. */
    FEW_POSITIONS = 128,
};

static ExitStatus open_engines(Workers *workers, const EngineSetup *setup, int count) {
    AnalyserConfig *analyser = &workers->analyser;
    for (analyser->engines = workers->engines; analyser->engine_count < count;
         analyser->engine_count++) {
        ExitStatus status =
            start_engine(setup, (Listener){0}, &analyser->engines[analyser->engine_count]);
        if (status != STATUS_DONE) return status;
    }
    return STATUS_DONE;
}

static ExitStatus open_threads(Workers *workers, EngineSetup setup) {
    int count = setup.config.threads ? setup.config.threads : all_threads();
    setup.config.device = DEVICE_CPU;
    setup.config.threads = 1;
    snprintf(workers->description, sizeof workers->description, "cpu, a thread to each, %d at once",
             count);
    return open_engines(workers, &setup, count);
}

static ExitStatus open_one_engine(Workers *workers, EngineSetup setup) {
    bool alone = setup.config.device == DEVICE_CPU;
    if (!setup.config.threads) setup.config.threads = alone ? all_threads() : 1;
    ExitStatus status = open_engines(workers, &setup, 1);
    if (status != STATUS_DONE) return status;
    workers->device = engine_device(workers->engines[0]);
    workers->parallel = PARALLEL_SEARCH;
    snprintf(workers->description, sizeof workers->description, "%s, one after another",
             DEVICE_NAMES[workers->device]);
    return status;
}

/* False when `auto` may go on with the CPU. */
static bool gpu_is_required(Device device, const Error *reason) {
    complain("%s%s", device == DEVICE_AUTO ? "searching on the CPU: " : "", reason->text);
    return device != DEVICE_AUTO;
}

static const AnalyserConfig *open_fallback(void *context, const Error *cause) {
    Workers *workers = context;
    complain("searching on the CPU: %s", cause->text);
    return open_threads(workers, workers->fallback) == STATUS_DONE ? &workers->analyser : NULL;
}

static ExitStatus open_warps(Workers *workers, EngineSetup setup) {
    Device device = setup.config.device;
    Error error;
    workers->network = network_load(setup.eval_file, &error);
    if (!workers->network) {
        complain("%s", error.text);
        return STATUS_REJECTED;
    }
    BatchConfig config =
        analysis_batch_config(workers->network, &setup.config, &workers->analyser.limits);
    workers->analyser.device = driver_open_batch(device, &config, &error);
    if (!workers->analyser.device)
        return gpu_is_required(device, &error) ? STATUS_NO_DEVICE : open_threads(workers, setup);
    if (device == DEVICE_AUTO) {
        workers->fallback = setup;
        workers->analyser.open_fallback = open_fallback;
        workers->analyser.context = workers;
    }
    workers->device = device == DEVICE_AUTO ? DEVICE_GPU : device;
    snprintf(workers->description, sizeof workers->description, "%s, a warp to each",
             DEVICE_NAMES[workers->device]);
    return STATUS_DONE;
}

static bool suits_warps(const Limits *limits, Input *input) {
    return limits_suit_batches(limits) &&
           (expected_nodes(limits) <= DEEP_NODES || !input_is_short(input, FEW_POSITIONS));
}

ExitStatus workers_open(Workers *workers, EngineSetup setup, const Limits *limits,
                        Parallel parallel, Input *input) {
    EngineConfig *config = &setup.config;
    workers->analyser = (AnalyserConfig){.limits = *limits, .note_size = sizeof(Row)};
    workers->device = DEVICE_CPU;
    workers->parallel = PARALLEL_POSITIONS;
    Error error;
    if ((config->device == DEVICE_AUTO || config->device == DEVICE_GPU) &&
        !gpu_select(config->gpu_index, &error)) {
        if (gpu_is_required(config->device, &error)) return STATUS_NO_DEVICE;
        config->device = DEVICE_CPU;
    }
    if (parallel == PARALLEL_SEARCH || setup.syzygy_path) return open_one_engine(workers, setup);
    if (config->device == DEVICE_CPU) return open_threads(workers, setup);
    if (parallel == PARALLEL_AUTO)
        return suits_warps(limits, input) ? open_warps(workers, setup)
                                          : open_one_engine(workers, setup);
    return limits_suit_batches(limits) ? open_warps(workers, setup) : open_threads(workers, setup);
}

void workers_close(Workers *workers) {
    AnalyserConfig *analyser = &workers->analyser;
    if (analyser->device) analyser->device->destroy(analyser->device);
    for (int i = 0; i < analyser->engine_count; i++) engine_destroy(analyser->engines[i]);
    free(workers->network);
}
