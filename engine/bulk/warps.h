/* A device that gives each position of a launch to one warp, with tables of its own. Several
 * launches are under way at once, so that the slowest position of one leaves nothing idle. */
#pragma once

#include "engine/eval/network.h"
#include "engine/search/params.h"
#include "engine/solo/study.h"
#include "engine/support/error.h"

C_LINKAGE_BEGIN

enum { MAX_LAUNCHES = 8 };

typedef struct WarpsConfig {
    const Network *network; /* outlives the device */
    SearchParams params;
    StudyLimits limits;
    int lines;        /* the most that a study asks for */
    uint32_t buckets; /* of each warp's table */
    int width;        /* the most positions in a launch */
    int gpu_index;
} WarpsConfig;

typedef struct Warps Warps;
struct Warps {
    WarpsConfig config;
    Study *studies[MAX_LAUNCHES];
    StudiedLine *lines[MAX_LAUNCHES]; /* `config.lines` for each study */
    uint64_t *cancelled;              /* once it is set, launches end soon, with useless lines */

    /* Returns when the launch's first `count` studies are done. Each launch has its own thread. */
    bool (*run)(Warps *self, int launch, int count, Error *error);
    void (*destroy)(Warps *self);
};

typedef Warps *WarpsOpen(const WarpsConfig *config, Error *error);

/* The launching threads do the warps' work themselves. */
WarpsOpen sim_warps_open;

C_LINKAGE_END
