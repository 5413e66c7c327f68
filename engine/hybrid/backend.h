/* A device that searches jobs: the GPU, its simulation, or a relay in front of either. */
#pragma once

#include "engine/core/mailbox.h"
#include "engine/core/params.h"
#include "engine/eval/network.h"
#include "engine/support/error.h"

C_LINKAGE_BEGIN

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
    Table echo; /* deep results, written by the device */
    /* The device's own, or a copy that it refreshes now and then. The host searches with them. */
    Histories *histories;
    int slots;
    Error remark; /* how it differs from what was asked for, or empty */

    /* Kept up to date by `poll`. */
    bool active;       /* it may still touch the mailbox */
    uint64_t launches; /* that have ended */
    double launch_seconds;

    /* When not active: starts serving the mailbox, until that says MAIL_STOP. */
    bool (*begin)(Backend *self, const SearchParams *params, uint32_t age, Error *error);
    bool (*poll)(Backend *self, Error *error);
    /* Waits, and forgets all that earlier searches learned. */
    bool (*clear)(Backend *self, Error *error);
    /* Waits, while each job is searched by one worker alone. `seconds` is the device's time. */
    bool (*run_batch)(Backend *self, const SearchParams *params, const Job *jobs, int count,
                      JobOutcome *outcomes, double *seconds, Error *error);
    void (*destroy)(Backend *self);
};

/* NULL when there is no such device. */
typedef Backend *BackendOpen(const BackendConfig *config, Error *error);

C_LINKAGE_END
