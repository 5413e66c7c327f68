/* Setting the engine up. */
#include "engine/state.h"

#include "engine/hybrid/splitter.h"
#include "engine/search/cpu/host_table.h"
#include "engine/search/params.h"
#include "engine/support/memory.h"

#include <stdlib.h>

static_assert(((uint64_t)MAX_GPU_HASH_MB << 20) / sizeof(Bucket) <= MAX_NARROW_BUCKETS,
              "a warp can index the GPU's table");

EngineConfig engine_default_config(void) {
    return (EngineConfig){.hash_mb = 16,
                          .threads = 1,
                          .syzygy_probe_limit = MAX_TABLE_PIECES,
                          .device = DEVICE_AUTO,
                          .gpu_hash_mb = 256,
                          .gpu_plies = MAX_GPU_PLIES,
                          .batch_size = 4096};
}

Engine *engine_create(BackendOpen *open_backend, Listener listener, Error *error) {
    Engine *engine = allocate_zeroed(sizeof *engine);
    if (!engine) {
        fail(error, "there is no memory for the engine");
        return NULL;
    }
    engine->open_backend = open_backend;
    engine->listener = listener;
    engine->params = params_default();
    EngineConfig config = engine_default_config();
    if (engine_load_network(engine, NULL, error) && engine_configure(engine, &config, error))
        return engine;
    engine_destroy(engine);
    return NULL;
}

static void close_device(Engine *engine) {
    hybrid_destroy(engine->hybrid);
    engine->hybrid = NULL;
}

void engine_destroy(Engine *engine) {
    if (!engine) return;
    close_device(engine);
    helpers_resize(&engine->helpers, 0, &engine->device_failure);
    table_release(&engine->table);
    tablebases_close(engine->tablebases);
    free(engine->network);
    free(engine);
}

const EngineConfig *engine_config(const Engine *engine) {
    return &engine->config;
}

static void notify(const Engine *engine, const char *text) {
    if (engine->listener.on_notice) engine->listener.on_notice(engine->listener.context, text);
}

static void announce_cpu(const Engine *engine, const char *cause) {
    Error notice;
    fail(&notice, "searching on the CPU: %s", cause);
    notify(engine, notice.text);
}

void engine_lose_device(Engine *engine, const Error *cause) {
    close_device(engine);
    announce_cpu(engine, cause->text);
}

void engine_note_silence(Engine *engine) {
    if (!engine->told_of_silence) announce_cpu(engine, SILENT_DEVICE);
    engine->told_of_silence = true;
}

/* The device's back end, once that is idle. NULL if there is none, or it fails or stays silent. */
static Backend *idle_backend(Engine *engine, int64_t timeout) {
    if (!engine->hybrid) return NULL;
    Error error;
    Backend *backend = hybrid_backend(engine->hybrid);
    if (!backend_settle(backend, timeout, &error))
        engine_lose_device(engine, &error);
    else if (backend->active)
        engine_note_silence(engine);
    else
        return backend;
    return NULL;
}

static uint64_t gpu_bit(const EngineConfig *config) {
    static_assert(MAX_GPU_INDEX < 64, "a word has a bit for each GPU");
    return device_is_simulated(config->device) ? 0 : 1ULL << config->gpu_index;
}

/* The next `engine_prepare` opens it anew. A GPU that was not to be had is tried again only when
 * the user asks for another, so that the reason is given once. */
static void reset_device(Engine *engine, bool another_device) {
    bool answered = idle_backend(engine, CLOSING_TIMEOUT) != NULL;
    if (engine->hybrid && !answered) engine->silent_gpus |= gpu_bit(&engine->config);
    if (answered || another_device) engine->device_tried = false;
    close_device(engine);
}

/* A simulated device takes the greater half of the threads. */
static int helper_count(const EngineConfig *config) {
    return device_is_simulated(config->device) ? (config->threads - 1) / 2 : config->threads - 1;
}

static void clear_host(Engine *engine) {
    helpers_clear(&engine->helpers, &engine->table);
    memset(&engine->searcher.histories, 0, sizeof(Histories));
    engine->host_is_clear = true;
}

static bool resize_table(Engine *engine, int megabytes, Error *error) {
    if (!table_allocate(&engine->table, megabytes, error)) return false;
    clear_host(engine);
    return true;
}

bool engine_configure(Engine *engine, const EngineConfig *config, Error *error) {
    const EngineConfig old = engine->config;
    if (!helpers_resize(&engine->helpers, helper_count(config), error)) return false;
    if (config->hash_mb != old.hash_mb && !resize_table(engine, config->hash_mb, error)) {
        Error ignored;
        helpers_resize(&engine->helpers, max_int(helper_count(&old), 0), &ignored);
        return false;
    }
    bool another_device = config->device != old.device || config->gpu_index != old.gpu_index;
    if (another_device || config->gpu_hash_mb != old.gpu_hash_mb ||
        config->gpu_plies != old.gpu_plies || config->batch_size != old.batch_size ||
        (device_is_simulated(config->device) && config->threads != old.threads))
        reset_device(engine, another_device);
    engine->config = *config;
    if (engine->tablebases && config->syzygy_probe_limit != old.syzygy_probe_limit)
        engine_clear(engine);
    tablebases_set_probe_limit(engine->tablebases, config->syzygy_probe_limit);
    return true;
}

bool engine_load_network(Engine *engine, const char *path, Error *error) {
    Network *network = network_load(path, error);
    if (!network) return false;
    reset_device(engine, false);
    free(engine->network);
    engine->network = network;
    if (engine->table.buckets) engine_clear(engine);
    return true;
}

static void warn_of_tablebases(const Engine *engine, const Error *cause) {
    Error notice;
    fail(&notice, "warning: searching without Syzygy tablebases: %s", cause->text);
    notify(engine, notice.text);
}

void engine_load_tablebases(Engine *engine, const char *path) {
    if (engine->tablebases) engine_clear(engine); /* of the scores that they gave */
    tablebases_close(engine->tablebases);
    Error error;
    Notices notices = {engine->listener.context, engine->listener.on_notice};
    engine->tablebases = path ? tablebases_open(path, notices, &error) : NULL;
    tablebases_set_probe_limit(engine->tablebases, engine->config.syzygy_probe_limit);
    if (path && !engine->tablebases) warn_of_tablebases(engine, &error);
}

void engine_check_tablebases(Engine *engine) {
    Error error;
    if (!engine->tablebases || tablebases_are_sound(engine->tablebases, &error)) return;
    warn_of_tablebases(engine, &error);
    tablebases_close(engine->tablebases);
    engine->tablebases = NULL;
}

static Hybrid *open_device(Engine *engine, Error *error) {
    const EngineConfig *config = &engine->config;
    if (engine->silent_gpus & gpu_bit(config)) {
        fail(error, SILENT_DEVICE);
        return NULL;
    }
    BackendConfig wanted = {.device = config->device,
                            .network = engine->network,
                            .gpu_index = config->gpu_index,
                            .threads = config->threads - helper_count(config),
                            .hash_mb = config->gpu_hash_mb,
                            .slots = config->batch_size};
    LaunchListener listener = {engine->listener.on_launch, engine->listener.context};
    Backend *backend = engine->open_backend(&wanted, error);
    bool splits_on_host = config->gpu_plies < MAX_GPU_PLIES;
    if (backend && splits_on_host)
        backend = splitter_open(backend, config->gpu_plies, engine->network, &engine->table,
                                listener, error);
    if (!backend) return NULL;
    if (backend->notice.text[0]) notify(engine, backend->notice.text);
    /* A splitter takes all the time that the host has. */
    HostShare share = {.leaf_depth = DEFAULT_LEAF_DEPTH,
                       .takes_jobs = !splits_on_host,
                       .early_depths =
                           splits_on_host ? FEWEST_DEPTHS_IN_FLIGHT : MOST_DEPTHS_IN_FLIGHT,
                       .tie_margin = DEFAULT_TIE_MARGIN};
    return hybrid_create(backend, share, listener, error);
}

/* A sticky CUDA error fails every later call in the process, so no retry may be insisted on. */
static bool may_fall_back(const Engine *engine) {
    Device device = engine->config.device;
    return device == DEVICE_AUTO || (device == DEVICE_GPU && engine->gpu_has_worked);
}

static void try_device(Engine *engine) {
    engine->device_tried = true;
    engine->told_of_silence = false;
    engine->hybrid = open_device(engine, &engine->device_failure);
    engine->gpu_has_worked |= engine_device(engine) == DEVICE_GPU;
    engine->device_refused = !engine->hybrid && !may_fall_back(engine);
    if (!engine->hybrid && !engine->device_refused)
        announce_cpu(engine, engine->device_failure.text);
}

bool engine_prepare(Engine *engine, Error *error) {
    if (engine->config.device == DEVICE_CPU) return true;
    if (!engine->device_tried) try_device(engine);
    return !engine->device_refused || fail(error, "%s", engine->device_failure.text);
}

Device engine_device(const Engine *engine) {
    if (!engine->hybrid) return DEVICE_CPU;
    return engine->config.device == DEVICE_AUTO ? DEVICE_GPU : engine->config.device;
}

void engine_clear(Engine *engine) {
    Error error;
    /* A silent device keeps its table, which is still true. */
    Backend *backend = idle_backend(engine, MIN_TIMEOUT);
    if (backend && !backend->clear(backend, &error)) engine_lose_device(engine, &error);
    if (!engine->host_is_clear) clear_host(engine);
}

int engine_evaluate(const Engine *engine, const Position *position) {
    return network_evaluate(engine->network, position);
}

bool engine_run_jobs(Engine *engine, const Job *jobs, int count, JobOutcome *outcomes,
                     double *seconds, Error *error) {
    if (!engine->hybrid) return fail(error, "no device is open");
    Backend *backend = hybrid_backend(engine->hybrid);
    engine->host_is_clear = false; /* a splitter works in the host's table */
    return backend->run_jobs(backend, &engine->params, jobs, count, outcomes, seconds, error);
}
