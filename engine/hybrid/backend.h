/* A device that searches jobs: the GPU, its simulation, or a splitter in front of either. */
#pragma once

#include "engine/eval/network.h"
#include "engine/scheduler/mailbox.h"
#include "engine/search/params.h"
#include "engine/support/error.h"

C_LINKAGE_BEGIN

/* How long a device may be silent, in microseconds, before the host goes on without it. */
enum {
    LEAST_PATIENCE = 200000, /* where a clock may be running */
    CLOSING_PATIENCE = 1000000,
    MOST_PATIENCE = 10000000,
};

#define SILENT_DEVICE "the GPU has stopped answering"

typedef struct BackendConfig {
    const Network *network; /* outlives the back end */
    int gpu_index;
    int hash_mb;
    int slots; /* of a launch: the workers that take jobs and their pieces */
} BackendConfig;

/* Nothing here waits for the device, unless it says so. After a failure, only `destroy` is safe. */
typedef struct Backend Backend;
struct Backend {
    Mailbox *mailbox;
    Table mirror; /* deep results, written by the device */
    /* The device's own, or a copy that it refreshes now and then. The host searches with them. */
    Histories *histories;
    int slots;
    Error remark; /* how it differs from what was asked for, or empty */

    /* Kept up to date by `poll`. */
    bool active;       /* it may still touch the mailbox */
    uint64_t launches; /* that have ended */
    double launch_seconds;
    int64_t silence; /* while active: microseconds for which no launch has ended */

    /* When not active: starts serving the mailbox, until that says MAIL_STOP. */
    bool (*begin)(Backend *self, const SearchParams *params, uint32_t age, Error *error);
    bool (*poll)(Backend *self, Error *error);
    /* When not active: waits, and forgets all that earlier searches learned. */
    bool (*clear)(Backend *self, Error *error);
    /* Waits, while each job is searched by one worker alone. `seconds` is the device's time. */
    bool (*run_jobs)(Backend *self, const SearchParams *params, const Job *jobs, int count,
                     JobOutcome *outcomes, double *seconds, Error *error);
    /* Waits no longer than CLOSING_PATIENCE. */
    void (*destroy)(Backend *self);
};

/* Ends the search, and waits for the device. It is still active if it was silent for `patience`. */
bool backend_settle(Backend *backend, int64_t patience, Error *error);

/* NULL when there is no such device. */
typedef Backend *BackendOpen(const BackendConfig *config, Error *error);

C_LINKAGE_END
