/* A device that searches jobs: the GPU, its simulation, or a splitter in front of either. */
#pragma once

#include "engine/eval/network.h"
#include "engine/scheduler/mailbox.h"
#include "engine/search/cpu/table_merge.h"
#include "engine/search/history_tables.h"
#include "engine/search/params.h"
#include "engine/support/error.h"

C_LINKAGE_BEGIN

/* How long a device may be silent, in microseconds, before the host goes on without it. */
enum {
    MIN_TIMEOUT = 200000, /* where a clock may be running */
    CLOSING_TIMEOUT = 1000000,
    MAX_TIMEOUT = 10000000,
};

enum { MAX_GPU_HASH_MB = 32768 };

#define SILENT_DEVICE "the GPU has stopped answering"

/* What one launch did. */
typedef struct LaunchReport {
    uint64_t jobs;  /* results merged by the host */
    uint64_t tasks; /* pieces that the jobs split into */
    uint64_t nodes;
    double device_seconds;
    double busy_fraction;   /* of the slots' time */
    double latency_seconds; /* mean, from posting a job to merging its result */
    double longest_job_seconds;
} LaunchReport;

/* Each has a row in uci/support/drivers.c, which names it and opens it. */
typedef enum Device { DEVICE_AUTO, DEVICE_CPU, DEVICE_GPU, DEVICE_SIM, DEVICE_COUNT } Device;

/* Did the user insist on a device beside the CPU? */
static inline bool device_is_required(Device device) {
    return device != DEVICE_AUTO && device != DEVICE_CPU;
}

/* Such a device runs on a share of the engine's threads. Any other is hardware, at `gpu_index`. */
static inline bool device_is_simulated(Device device) {
    return device == DEVICE_SIM;
}

typedef struct BackendConfig {
    Device device;
    const Network *network; /* outlives the back end */
    int gpu_index;
    int threads; /* of a simulated device */
    int hash_mb;
    bool hash_is_automatic; /* the user did not ask for that size, so take only a fair share */
    int slots;              /* of a launch: the workers that take jobs and their pieces */
} BackendConfig;

/* A back end reads jobs from its mailbox and replies with their scores; sim.c is the model for one.
 * Nothing here waits for the device, unless it says so. After a failure, only `destroy` is safe. */
typedef struct Backend Backend;
struct Backend {
    Mailbox *mailbox;
    uint64_t table_buckets;
    Table mirror; /* deep results, written by the device */
    /* The device's own, or a copy that it refreshes now and then. The host searches with them. */
    Histories *histories;
    int slots;
    Error notice; /* how it differs from what was asked for, or empty */

    /* Kept up to date by `poll`. */
    bool active;       /* it may still touch the mailbox */
    uint64_t launches; /* that have ended */
    double launch_seconds;
    int64_t silence;   /* while active: microseconds for which no launch has ended */
    int64_t lost_time; /* microseconds, to other programs: see contention.h */

    /* When not active: starts serving the mailbox, until that says MAIL_STOP. */
    bool (*begin)(Backend *self, const SearchParams *params, uint32_t age, Error *error);
    bool (*poll)(Backend *self, Error *error);
    /* When not active: waits, and forgets all that earlier searches learned. */
    bool (*clear)(Backend *self, Error *error);
    /* When not active: these wait, and copy a slice of the device's table. */
    bool (*read_table)(Backend *self, const TableSlice *slice, Error *error);
    bool (*write_table)(Backend *self, const TableSlice *slice, Error *error);
    /* Waits, while each job is searched by one worker alone. `seconds` is the device's time. */
    bool (*run_jobs)(Backend *self, const SearchParams *params, const Job *jobs, int count,
                     JobOutcome *outcomes, double *seconds, Error *error);
    /* Waits no longer than CLOSING_TIMEOUT. */
    void (*destroy)(Backend *self);
};

/* Ends the search, and waits for the device. It is still active if it was silent for `timeout`. */
static inline bool backend_settle(Backend *backend, int64_t timeout, Error *error) {
    if (!backend->active) return true;
    __atomic_store_n(&backend->mailbox->posted, MAIL_STOP, __ATOMIC_RELEASE);
    do {
        if (!backend->poll(backend, error)) return false;
    } while (backend->active && backend->silence < timeout);
    return true;
}

/* NULL when there is no such device. */
typedef Backend *BackendOpen(const BackendConfig *config, Error *error);

C_LINKAGE_END
