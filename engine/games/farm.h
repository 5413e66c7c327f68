/* A device that answers many questions at once. It has several groups of them under way, so that
 * it never waits for the slowest of one, or for the host. */
#pragma once

#include "engine/core/question.h"
#include "engine/eval/network.h"
#include "engine/support/error.h"

C_LINKAGE_BEGIN

enum { FARM_GROUPS = 3, MAX_FARM_NETWORKS = 16, MAX_FARM_NODES = 100000000 };

typedef struct FarmConfig {
    const Network *const *networks; /* outlive the farm */
    int network_count;
    int nodes;              /* of a question, which sizes the tables */
    int seats_per_place;    /* each place in a group has this many, to choose from */
    int64_t most_questions; /* that will ever be under way at once */
    int gpu_index, threads;
} FarmConfig;

typedef struct Farm Farm;
struct Farm {
    /* Places in a group. Seats are numbered below FARM_GROUPS * width * seats_per_place. */
    int width;
    Question *questions[FARM_GROUPS];
    Answer *answers[FARM_GROUPS];

    /* Starts on the group's first `count` questions, no two of which share a seat. */
    bool (*submit)(Farm *self, int group, int count, Error *error);
    /* Returns when the group's answers are there. */
    bool (*wait)(Farm *self, int group, Error *error);
    void (*destroy)(Farm *self);
};

typedef Farm *FarmOpen(const FarmConfig *config, Error *error);

FarmOpen cpu_farm_open;

/* Room for the trees of the last few moves. */
static inline uint32_t farm_buckets(const FarmConfig *config) {
    enum { MIN_BUCKETS = 1024, MAX_BUCKETS = 1 << 22 };
    return (uint32_t)clamp_int(config->nodes, MIN_BUCKETS, MAX_BUCKETS);
}

/* No wider than the work, and at least one. */
static inline int farm_width(const FarmConfig *config, int wanted) {
    int64_t needed = (config->most_questions - 1) / FARM_GROUPS + 1;
    return max_int(needed < wanted ? (int)needed : wanted, 1);
}

C_LINKAGE_END
