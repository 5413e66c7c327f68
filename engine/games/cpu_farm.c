#include "engine/games/farm.h"

#include "engine/search/cpu/host_table.h"
#include "engine/search/cpu/searcher.h"
#include "engine/solo/solo.h"
#include "engine/support/memory.h"
#include "engine/support/pool.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct CpuFarm CpuFarm;

typedef struct FarmWorker {
    Search search;
    CpuFarm *farm;
} FarmWorker;

typedef struct Group {
    int count, started, answered;
} Group;

struct CpuFarm {
    Farm farm;
    const Network *const *networks;
    const Teacher *teacher;
    uint32_t buckets_per_seat;
    Bucket *buckets;
    Histories *histories;
    FarmWorker *workers;
    Pool pool;

    pthread_mutex_t lock; /* over what follows */
    pthread_cond_t work, answered;
    Group groups[FARM_GROUPS];
    int oldest;
    bool closing;
};

__attribute__((flatten)) static Answer answer(FarmWorker *worker, const Question *question) {
    CpuFarm *farm = worker->farm;
    Search *s = &worker->search;
    Table table = {farm->buckets + (size_t)question->seat * farm->buckets_per_seat,
                   farm->buckets_per_seat, question->age};
    s->params = &question->params;
    s->table = &table;
    s->histories = &farm->histories[question->seat];
    s->board.network = farm->networks[question->network];
    s->board.kernels = network_kernels(0);
    memset(s->board.killers, 0, sizeof s->board.killers);
    if (question->age == 0) {
        table_clear(&table);
        memset(s->histories, 0, sizeof *s->histories);
    }
    Answer found = answer_question(s, &question->job, question->nodes);
    s->table = NULL;
    return found;
}

static void answer_place(FarmWorker *worker, int group, int place) {
    Farm *farm = &worker->farm->farm;
    const Teacher *teacher = worker->farm->teacher;
    Record *samples = teacher ? farm->samples[group] + (ptrdiff_t)place * SAMPLES_PER_SEARCH : NULL;
    worker->search.samples =
        teacher ? memset(samples, 0, SAMPLES_PER_SEARCH * sizeof *samples) : NULL;
    farm->answers[group][place] = answer(worker, &farm->questions[group][place]);
    for (int i = 0; teacher && i < SAMPLES_PER_SEARCH; i++)
        if (samples[i].occupied) samples[i].score = (int16_t)teacher_evaluate(teacher, &samples[i]);
}

/* The group that will be waited for soonest and has a question left, or -1. */
static int group_with_work(const CpuFarm *farm) {
    for (int i = 0; i < FARM_GROUPS; i++) {
        int group = (farm->oldest + i) % FARM_GROUPS;
        if (farm->groups[group].started < farm->groups[group].count) return group;
    }
    return -1;
}

static void work(void *argument) {
    FarmWorker *worker = argument;
    CpuFarm *farm = worker->farm;
    pthread_mutex_lock(&farm->lock);
    while (!farm->closing) {
        int index = group_with_work(farm);
        if (index < 0) {
            pthread_cond_wait(&farm->work, &farm->lock);
            continue;
        }
        Group *group = &farm->groups[index];
        int place = group->started++;
        pthread_mutex_unlock(&farm->lock);
        answer_place(worker, index, place);
        pthread_mutex_lock(&farm->lock);
        if (++group->answered == group->count) pthread_cond_signal(&farm->answered);
    }
    pthread_mutex_unlock(&farm->lock);
}

static bool cpu_submit(Farm *self, int group, int count, Error *error) {
    (void)error;
    CpuFarm *farm = (CpuFarm *)self;
    pthread_mutex_lock(&farm->lock);
    farm->groups[group] = (Group){.count = count};
    farm->oldest = (group + 1) % FARM_GROUPS;
    pthread_cond_broadcast(&farm->work);
    pthread_mutex_unlock(&farm->lock);
    return true;
}

static bool cpu_wait(Farm *self, int group, Error *error) {
    (void)error;
    CpuFarm *farm = (CpuFarm *)self;
    pthread_mutex_lock(&farm->lock);
    while (farm->groups[group].answered < farm->groups[group].count)
        pthread_cond_wait(&farm->answered, &farm->lock);
    pthread_mutex_unlock(&farm->lock);
    return true;
}

static void cpu_destroy(Farm *self) {
    CpuFarm *farm = (CpuFarm *)self;
    pthread_mutex_lock(&farm->lock);
    farm->closing = true;
    pthread_cond_broadcast(&farm->work);
    pthread_mutex_unlock(&farm->lock);
    pool_release(&farm->pool);
    for (int group = 0; group < FARM_GROUPS; group++) {
        free(self->questions[group]);
        free(self->answers[group]);
        free(self->samples[group]);
    }
    free(farm->workers);
    free(farm->histories);
    free(farm->buckets);
    free(farm);
}

static bool allocate_farm(CpuFarm *farm, const FarmConfig *config) {
    size_t width = (size_t)farm->farm.width;
    size_t seats = farm_seats(config, farm->farm.width);
    for (int group = 0; group < FARM_GROUPS; group++) {
        farm->farm.questions[group] = allocate_zeroed(width * sizeof(Question));
        farm->farm.answers[group] = allocate_zeroed(width * sizeof(Answer));
        if (!farm->farm.questions[group] || !farm->farm.answers[group]) return false;
        if (!config->teacher) continue;
        farm->farm.samples[group] = allocate_zeroed(width * SAMPLES_PER_SEARCH * sizeof(Record));
        if (!farm->farm.samples[group]) return false;
    }
    farm->buckets = allocate_zeroed(seats * farm->buckets_per_seat * sizeof(Bucket));
    farm->histories = allocate_zeroed(seats * sizeof(Histories));
    farm->workers = allocate_zeroed((size_t)config->threads * sizeof(FarmWorker));
    return farm->buckets && farm->histories && farm->workers;
}

static bool start_workers(CpuFarm *farm, int count) {
    for (int i = 0; i < count; i++) {
        FarmWorker *worker = &farm->workers[i];
        worker->farm = farm;
        if (pool_start(&farm->pool, work, worker) != 0) return false;
    }
    return true;
}

Farm *cpu_farm_open(const FarmConfig *config, Error *error) {
    CpuFarm *farm = malloc(sizeof *farm);
    if (farm) {
        *farm = (CpuFarm){.farm = {.width = farm_width(config, config->threads),
                                   .submit = cpu_submit,
                                   .wait = cpu_wait,
                                   .destroy = cpu_destroy},
                          .networks = config->networks,
                          .teacher = config->teacher,
                          .buckets_per_seat = farm_buckets(config),
                          .lock = PTHREAD_MUTEX_INITIALIZER,
                          .work = PTHREAD_COND_INITIALIZER,
                          .answered = PTHREAD_COND_INITIALIZER};
        if (allocate_farm(farm, config) && start_workers(farm, config->threads)) return &farm->farm;
        cpu_destroy(&farm->farm);
    }
    fail(error, "there is no memory for games on %d threads", config->threads);
    return NULL;
}
