/* A device that answers many questions at once. It has several groups of them under way, so that
 * it never waits for the slowest of one, or for the host. */
#pragma once

#include "engine/eval/network.h"
#include "engine/eval/teacher.h"
#include "engine/solo/question.h"
#include "engine/support/error.h"

C_LINKAGE_BEGIN

enum { FARM_GROUPS = 3, MAX_FARM_NETWORKS = 16, MAX_FARM_NODES = 100000000 };

/* All questions share a table and histories. Many more then fit, but answers no longer repeat. */
enum { ONE_SEAT = 0 };

typedef struct FarmConfig {
    const Network *const *networks; /* outlive the farm */
    int network_count;
    int nodes;              /* of a question, which sizes the tables */
    int seats_per_place;    /* each place in a group has this many to choose from, or ONE_SEAT */
    int64_t most_questions; /* that will ever be under way at once */
    const Teacher *teacher; /* if there is one, it scores samples of every search */
    int gpu_index, threads;
} FarmConfig;

typedef struct Farm Farm;
struct Farm {
    /* Places in a group. Seats are numbered below farm_seats(). */
    int width;
    Question *questions[FARM_GROUPS];
    Answer *answers[FARM_GROUPS];
    Record *samples[FARM_GROUPS]; /* SAMPLES_PER_SEARCH for each answer; NULL without a teacher */

    /* Starts on the group's first `count` questions. */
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
    if (config->seats_per_place == ONE_SEAT) return MAX_BUCKETS;
    return (uint32_t)clamp_int(config->nodes, MIN_BUCKETS, MAX_BUCKETS);
}

static inline size_t farm_seats(const FarmConfig *config, int width) {
    if (config->seats_per_place == ONE_SEAT) return 1;
    return (size_t)FARM_GROUPS * (size_t)width * (size_t)config->seats_per_place;
}

/* No wider than the work, and at least one. */
static inline int farm_width(const FarmConfig *config, int wanted) {
    int64_t needed = (config->most_questions - 1) / FARM_GROUPS + 1;
    return max_int(needed < wanted ? (int)needed : wanted, 1);
}

C_LINKAGE_END
