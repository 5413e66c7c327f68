/* Setting the engine up. */
#include "engine/state.h"

#include "engine/hybrid/contention.h"
#include "engine/hybrid/device_table.h"
#include "engine/hybrid/splitter.h"
#include "engine/search/cpu/host_table.h"
#include "engine/search/params.h"
#include "engine/search/starting_histories.h"
#include "engine/support/clock.h"
#include "engine/support/memory.h"

#include <stdio.h>
#include <stdlib.h>

static_assert(((uint64_t)MAX_GPU_HASH_MB << 20) / sizeof(Bucket) <= MAX_NARROW_BUCKETS,
              "a warp can index the GPU's table");

EngineConfig engine_default_config(void) {
    return (EngineConfig){.hash_mb = 16,
                          .threads = 1,
                          .syzygy_probe_limit = MAX_TABLE_PIECES,
                          .device = DEVICE_AUTO,
                          .gpu_hash_mb = AUTOMATIC_GPU_HASH,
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
    engine->hybrid_params = params_hybrid();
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
    keep_forget_file(engine);
    free(engine->network);
    free(engine);
}

const EngineConfig *engine_config(const Engine *engine) {
    return &engine->config;
}

void engine_notify(const Engine *engine, const char *text) {
    if (engine->listener.on_notice) engine->listener.on_notice(engine->listener.context, text);
}

static void announce_cpu(const Engine *engine, const char *cause) {
    Error notice;
    fail(&notice, "searching on the CPU: %s", cause);
    engine_notify(engine, notice.text);
}

void engine_lose_device(Engine *engine, const Error *cause) {
    close_device(engine);
    engine->keeping.lost_device = true;
    announce_cpu(engine, cause->text);
}

void engine_note_silence(Engine *engine) {
    if (!engine->told_of_silence) announce_cpu(engine, SILENT_DEVICE);
    engine->told_of_silence = true;
}

/* Until it has made up for the lost time, so that trying it again takes little of the search. */
void engine_rest_device(Engine *engine) {
    int64_t lost_time = hybrid_backend(engine->hybrid)->lost_time;
    engine->device_rests_until = clock_microseconds() + IDLE_RECOVERY * lost_time;
    if (!engine->told_of_contention) announce_cpu(engine, "other programs keep the GPU busy");
    engine->told_of_contention = true;
}

Backend *engine_idle_backend(Engine *engine, int64_t timeout) {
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
    bool answered = engine_idle_backend(engine, CLOSING_TIMEOUT) != NULL;
    if (engine->hybrid && !answered) {
        engine->silent_gpus |= gpu_bit(&engine->config);
        engine->keeping.lost_device = true;
    }
    if (answered || another_device) engine->device_tried = false;
    if (answered) keep_from_device(engine);
    engine->keeping.set_up_anew = true;
    close_device(engine);
}

/* A simulated device takes the greater half of the threads. */
static int helper_count(const EngineConfig *config) {
    return device_is_simulated(config->device) ? (config->threads - 1) / 2 : config->threads - 1;
}

static void clear_host(Engine *engine) {
    helpers_clear(&engine->helpers, &engine->table);
    histories_reset(&engine->searcher.histories);
    engine->host_is_clear = true;
}

static bool resize_table(Engine *engine, int megabytes, Error *error) {
    Table old = engine->table, resized = {0};
    if (!table_allocate(&resized, megabytes, error)) return false;
    bool carries_over = tables_are_kept(engine) && !engine->host_is_clear;
    if (!carries_over) table_release(&old); /* before the new one's pages are touched */
    engine->table = resized;
    clear_host(engine);
    if (carries_over) keep_old_table(engine, &old);
    table_release(&old);
    return true;
}

static int device_hash_mb(const EngineConfig *config) {
    bool automatic = config->gpu_hash_mb == AUTOMATIC_GPU_HASH;
    return automatic ? device_hash_mb_beside(config->hash_mb) : config->gpu_hash_mb;
}

static bool needs_new_device(const EngineConfig *config, const EngineConfig *old) {
    return config->gpu_hash_mb != old->gpu_hash_mb ||
           device_hash_mb(config) != device_hash_mb(old) || config->gpu_plies != old->gpu_plies ||
           config->batch_size != old->batch_size ||
           (device_is_simulated(config->device) && config->threads != old->threads);
}

/* Wins that the tablebases gave must go with them, since the search could not play those out. */
static void follow_tablebases(Engine *engine, int old_reach) {
    int reach = tablebases_reach(engine->tablebases);
    if (!tables_are_kept(engine)) {
        if (old_reach) engine_clear(engine);
    } else if (reach < old_reach) {
        reset_device(engine, false);
        table_drop_tablebase_scores(&engine->table);
        saved_roots_drop_tablebase_scores(&engine->saved_roots);
    }
    engine->keeping.set_up_anew |= reach != old_reach;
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
    if (another_device || needs_new_device(config, &old)) reset_device(engine, another_device);
    engine->config = *config;
    int old_reach = tablebases_reach(engine->tablebases);
    tablebases_set_probe_limit(engine->tablebases, config->syzygy_probe_limit);
    if (config->syzygy_probe_limit != old.syzygy_probe_limit) follow_tablebases(engine, old_reach);
    return true;
}

bool engine_load_network(Engine *engine, const char *path, Error *error) {
    Network *network = network_load(path, error);
    if (!network) return false;
    snprintf(engine->network_name, sizeof engine->network_name, "%s", path ? path_name(path) : "");
    if (tables_are_kept(engine) && network_checksum(network) == network_checksum(engine->network)) {
        free(network);
        return true;
    }
    if (engine->keeping.loaded)
        engine_notify(engine, "warning: the loaded tables are cleared, as the network has changed");
    reset_device(engine, false);
    free(engine->network);
    engine->network = network;
    if (engine->table.buckets) engine_clear(engine);
    return true;
}

static void warn_of_tablebases(const Engine *engine, const Error *cause) {
    Error notice;
    fail(&notice, "warning: searching without Syzygy tablebases: %s", cause->text);
    engine_notify(engine, notice.text);
}

void engine_load_tablebases(Engine *engine, const char *path) {
    int old_reach = tablebases_reach(engine->tablebases);
    tablebases_close(engine->tablebases);
    Error error;
    Notices notices = {engine->listener.context, engine->listener.on_notice};
    engine->tablebases = path ? tablebases_open(path, notices, &error) : NULL;
    tablebases_set_probe_limit(engine->tablebases, engine->config.syzygy_probe_limit);
    if (path && !engine->tablebases) warn_of_tablebases(engine, &error);
    follow_tablebases(engine, old_reach);
}

void engine_share_tablebases(Engine *engine, const Engine *owner) {
    engine->tablebases = tablebases_share(owner->tablebases);
}

int engine_tablebase_reach(const Engine *engine) {
    return tablebases_reach(engine->tablebases);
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
                            .hash_mb = device_hash_mb(config),
                            .hash_is_automatic = config->gpu_hash_mb == AUTOMATIC_GPU_HASH,
                            .slots = config->batch_size};
    LaunchListener listener = {engine->listener.on_launch, engine->listener.context};
    Backend *backend = engine->open_backend(&wanted, error);
    bool splits_on_host = config->gpu_plies < MAX_GPU_PLIES;
    if (backend && splits_on_host)
        backend = splitter_open(backend, config->gpu_plies, engine->network, &engine->table,
                                listener, error);
    if (!backend) return NULL;
    if (backend->notice.text[0]) engine_notify(engine, backend->notice.text);
    /* A splitter takes all the time that the host has. */
    HostShare share = {.leaf_depth = DEFAULT_LEAF_DEPTH,
                       .takes_jobs = !splits_on_host,
                       .early_nodes = (uint64_t)backend->slots * DEFAULT_EARLY_NODES_PER_SLOT,
                       .early_depths =
                           splits_on_host ? FEWEST_DEPTHS_IN_FLIGHT : MOST_DEPTHS_IN_FLIGHT,
                       .late_guess_depth = DEFAULT_LATE_GUESS_DEPTH,
                       .tie_margin = DEFAULT_TIE_MARGIN,
                       .leaves_busy_device = config->device == DEVICE_AUTO};
    return hybrid_create(backend, share, listener, error);
}

/* A sticky CUDA error fails every later call in the process, so no retry may be insisted on. */
static bool may_fall_back(const Engine *engine) {
    Device device = engine->config.device;
    return device == DEVICE_AUTO || (device == DEVICE_GPU && engine->gpu_has_worked);
}

static void try_device(Engine *engine) {
    engine->device_tried = true;
    engine->told_of_silence = engine->told_of_contention = false;
    engine->device_rests_until = 0;
    engine->hybrid = open_device(engine, &engine->device_failure);
    engine->gpu_has_worked |= engine_device(engine) == DEVICE_GPU;
    engine->device_refused = !engine->hybrid && !may_fall_back(engine);
    if (!engine->hybrid && !engine->device_refused)
        announce_cpu(engine, engine->device_failure.text);
    keep_on_device(engine);
}

bool engine_prepare(Engine *engine, Error *error) {
    bool wants_device = engine->config.device != DEVICE_CPU;
    if (wants_device && !engine->device_tried) try_device(engine);
    keep_catch_up(engine);
    return !wants_device || !engine->device_refused ||
           fail(error, "%s", engine->device_failure.text);
}

Device engine_device(const Engine *engine) {
    if (!engine->hybrid) return DEVICE_CPU;
    return engine->config.device == DEVICE_AUTO ? DEVICE_GPU : engine->config.device;
}

int engine_device_hash_mb(const Engine *engine) {
    return engine->hybrid ? megabytes_of_buckets(hybrid_backend(engine->hybrid)->table_buckets) : 0;
}

void engine_clear(Engine *engine) {
    Error error;
    /* A silent device keeps its table, which is still true. */
    Backend *backend = engine_idle_backend(engine, MIN_TIMEOUT);
    if (backend && !backend->clear(backend, &error)) engine_lose_device(engine, &error);
    if (!engine->host_is_clear) clear_host(engine);
    memset(&engine->saved_roots, 0, sizeof engine->saved_roots);
    engine->keeping.loaded = false;
    keep_forget_file(engine);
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
