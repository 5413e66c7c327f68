#include "engine/bulk/warps.h"

#include "engine/search/cpu/host_table.h"
#include "engine/search/cpu/searcher.h"
#include "engine/solo/study_search.h"
#include "engine/support/memory.h"

#include <stdlib.h>

typedef struct SimWarps {
    Warps warps;
    Searcher *searchers[MAX_LAUNCHES];
    Table tables[MAX_LAUNCHES];
    uint64_t cancelled;
} SimWarps;

static bool sim_run(Warps *self, int launch, int count, Error *error) {
    (void)error;
    SimWarps *sim = (SimWarps *)self;
    const WarpsConfig *config = &self->config;
    Searcher *searcher = sim->searchers[launch];
    Table *table = &sim->tables[launch];
    for (int i = 0; i < count && !mail_load(self->cancelled); i++) {
        const Study *study = &self->studies[launch][i];
        table_clear(table);
        memset(&searcher->histories, 0, sizeof searcher->histories);
        searcher_begin(searcher, config->network, &config->params, table);
        Notebook notebook;
        Student student = {&searcher->search,
                           &notebook,
                           study,
                           &self->lines[launch][i * config->lines],
                           config->limits,
                           self->cancelled,
                           config->lines > 1};
        study_position(&student);
    }
    return true;
}

static void sim_destroy(Warps *self) {
    SimWarps *sim = (SimWarps *)self;
    for (int launch = 0; launch < MAX_LAUNCHES; launch++) {
        free(self->studies[launch]);
        free(self->lines[launch]);
        free(sim->searchers[launch]);
        table_release(&sim->tables[launch]);
    }
    free(sim);
}

static bool allocate_launches(SimWarps *sim, const WarpsConfig *config) {
    Warps *warps = &sim->warps;
    size_t width = (size_t)config->width;
    for (int i = 0; i < MAX_LAUNCHES; i++) {
        warps->studies[i] = allocate_zeroed(width * sizeof(Study));
        warps->lines[i] = allocate_zeroed(width * (size_t)config->lines * sizeof(StudiedLine));
        sim->searchers[i] = searcher_create();
        sim->tables[i] = (Table){.buckets = allocate_zeroed(config->buckets * sizeof(Bucket)),
                                 .bucket_count = config->buckets};
        if (!warps->studies[i] || !warps->lines[i] || !sim->searchers[i] || !sim->tables[i].buckets)
            return false;
    }
    return true;
}

Warps *sim_warps_open(const WarpsConfig *config, Error *error) {
    SimWarps *sim = calloc(1, sizeof *sim);
    if (sim) {
        sim->warps = (Warps){.config = *config,
                             .cancelled = &sim->cancelled,
                             .run = sim_run,
                             .destroy = sim_destroy};
        if (allocate_launches(sim, config)) return &sim->warps;
        sim_destroy(&sim->warps);
    }
    fail(error, "there is no memory for the simulated device");
    return NULL;
}
