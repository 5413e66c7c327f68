/* Iterative deepening with a device. */
#pragma once

#include "engine/hybrid/channel.h"
#include "engine/root/helpers.h"
#include "engine/root/prover.h"

/* A core finishes so small a tree before the device has passed a result up twice. */
enum { DEFAULT_LEAF_DEPTH = 5 };

/* Each change of best move costs a round trip to the device at every node below it, so a move has
 * to be better by more than a shallow search can really tell: by this, over the depth. */
enum { DEFAULT_TIE_MARGIN = 70 };

/* One iteration leaves most of a device idle, so the next ones start beside it. They seldom finish
 * first, but it finds their deeper results in the tables. */
enum { FEWEST_DEPTHS_IN_FLIGHT = 2, MOST_DEPTHS_IN_FLIGHT = 3 };

/* A search is young for a few tenths of a second. Later, its trees compete for the device. */
enum { DEFAULT_EARLY_NODES_PER_SLOT = 4096 };

/* Jobs that are aimed at a guess miss what the first move leaves in the tables, and are wasted if
 * the guess is wrong. That pays only in a PV node too small to keep the device busy otherwise. */
enum { DEFAULT_LATE_GUESS_DEPTH = 14 };

typedef struct Hybrid Hybrid;

/* How much of the searching the thread that talks to the device does itself. */
typedef struct HostShare {
    int leaf_depth;          /* PV nodes no deeper are searched in one go */
    bool takes_jobs;         /* it is a job worker between looks at the mailbox */
    uint64_t early_nodes;    /* the search is young until the device has searched so many */
    int early_depths;        /* in flight while the search is young */
    int late_guess_depth;    /* after that, deeper PV nodes wait for their first move's score */
    int tie_margin;          /* zero for the exact value */
    bool leaves_busy_device; /* it does all of it while other programs take the device's time */
} HostShare;

/* Takes over `backend`, even on failure. */
Hybrid *hybrid_create(Backend *backend, HostShare share, LaunchListener listener, Error *error);
void hybrid_destroy(Hybrid *hybrid);

Backend *hybrid_backend(const Hybrid *hybrid);

/* Deepens the root until its limits say no more, or the device falls silent, overflows or is
 * busy. The back end must not be active, and any helpers must have been started beside it.
 * `prover` may be NULL. False when the device fails; the root then holds all that was completed. */
bool hybrid_deepen(Hybrid *hybrid, Searcher *searcher, Prover *prover, const Helpers *helpers,
                   Root *root, Error *error);

/* After `hybrid_deepen`: have other programs taken so much of its time that it is better left? */
bool hybrid_device_is_busy(const Hybrid *hybrid);

/* The device's nodes since `hybrid_deepen` last began. */
uint64_t hybrid_nodes(const Hybrid *hybrid);

/* Adds what the host did as a job worker over the same time. */
void hybrid_add_to(const Hybrid *hybrid, Effort *effort);
