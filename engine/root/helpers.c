#include "engine/root/helpers.h"

#include "engine/root/iteration.h"
#include "engine/search/cpu/host_table.h"
#include "engine/search/starting_histories.h"
#include "engine/support/memory.h"

#include <sched.h>
#include <stdlib.h>

enum { NODES_PER_STEP = 24 }; /* about as long as a warp takes for one task */

static bool is_to_search(uint32_t command) {
    return command % 2;
}

void job_worker_begin(JobWorker *worker, Searcher *searcher) {
    worker->command = worker->seen = worker->finished = 0;
    worker->searcher = searcher;
}

bool job_worker_step(JobWorker *worker) {
    Search *s = &worker->searcher->search;
    uint32_t command = word_load(&worker->command);
    if (command != worker->seen) {
        if (is_to_search(command)) board_start_job(&s->board, &worker->job);
        word_store(&worker->seen, command);
    }
    if (!is_to_search(command) || worker->finished == command) return false;
    if (searcher_run(worker->searcher, PHASE_ENTER, NODES_PER_STEP) == PHASE_RETURN) {
        worker->score = s->score;
        word_store(&worker->finished, command);
    }
    return true;
}

bool job_worker_is_free(const JobWorker *worker) {
    return !is_to_search(worker->command) && word_load(&worker->seen) == worker->command;
}

void job_worker_start(JobWorker *worker, const Job *job) {
    worker->job = *job;
    word_store(&worker->command, worker->command + 1);
}

bool job_worker_has_finished(const JobWorker *worker, int *score) {
    if (word_load(&worker->finished) != worker->command) return false;
    *score = worker->score;
    return true;
}

void job_worker_stop(JobWorker *worker) {
    word_store(&worker->command, worker->command + 1);
}

/* The device seldom has more jobs that hold the search up. With all 16 threads as job workers, the
 * GPU added nothing to them (-8 Elo, -40 to +25, with 0.1.0). */
enum { HELPERS_PER_JOB_WORKER = 4 };

enum {
    WINDOW_WIDTHS = 8, /* how many different aspiration windows the helpers have */
    /* More would fight over the cache lines, which every searched node writes. */
    THREADS_SHARING_CORRECTIONS = 16,
};

struct Helper {
    Searcher searcher;
    JobWorker job_worker;
    const Helpers *helpers;
    int index;
    SearchParams params;
    Root root;
    Iteration iteration;
};

static void shrink(Helpers *helpers, int count) {
    if (helpers->pool.size > count) pool_release(&helpers->pool);
    while (helpers->count > count) free(helpers->each[--helpers->count]);
}

static bool grow(Helpers *helpers, int count) {
    Helper **each = realloc(helpers->each, sizeof(Helper *) * (size_t)count);
    if (!each) return false;
    helpers->each = each;
    for (; helpers->count < count; helpers->count++) {
        Helper *helper = each[helpers->count] = allocate_zeroed(sizeof(Helper));
        if (!helper) return false;
        helper->helpers = helpers;
        helper->index = helpers->count;
        histories_reset(&helper->searcher.histories);
    }
    return true;
}

bool helpers_resize(Helpers *helpers, int count, Error *error) {
    int before = helpers->count;
    bool resized = count <= before || grow(helpers, count);
    shrink(helpers, resized ? count : before);
    if (!helpers->count) {
        free(helpers->each);
        helpers->each = NULL;
    }
    return resized || fail(error, "there is no memory for %d threads", count + 1);
}

static void clear_share(void *argument) {
    Helper *helper = argument;
    const Helpers *helpers = helper->helpers;
    histories_reset(&helper->searcher.histories);
    table_clear_part(helpers->table_to_clear, helper->index + 1, helpers->count + 1);
}

void helpers_clear(Helpers *helpers, Table *table) {
    helpers->table_to_clear = table;
    for (int i = 0; i < helpers->count; i++)
        if (pool_start(&helpers->pool, clear_share, helpers->each[i]) != 0)
            clear_share(helpers->each[i]);
    table_clear_part(table, 0, helpers->count + 1);
    pool_wait(&helpers->pool);
    table->age = 0;
}

static void measure(void *owner, Report *report) {
    report->nodes = searcher_nodes(owner);
}

/* Each sets up its own root, so that the leader is soon back at its search. */
static void search_root(void *argument) {
    Helper *helper = argument;
    const Helpers *helpers = helper->helpers;
    helper->root.measure = measure;
    helper->root.owner = &helper->searcher;
    helper->root.is_helper = true;
    root_begin(&helper->root, helpers->game, &helpers->limits, &helpers->signals, SCORE_DRAW);
    if (helpers->resumed_depth)
        root_resume(&helper->root, helpers->resumed_depth, &helpers->resumed_line);
    while (root_wants_more(&helper->root) &&
           iteration_run(&helper->iteration, &helper->root, &helper->searcher)) {
    }
}

static void work_on_jobs(void *argument) {
    Helper *helper = argument;
    while (!atomic_load(&helper->helpers->signals.stop))
        if (!job_worker_step(&helper->job_worker)) sched_yield();
}

/* The next that is not running, ready to search beside the leader; or NULL. */
static Helper *next_helper(Helpers *helpers, const Searcher *leader) {
    if (helpers->running == helpers->count) return NULL;
    Helper *helper = helpers->each[helpers->running];
    searcher_join(&helper->searcher, leader);
    return helper;
}

/* A thread that the system refuses is simply not there to help. */
static bool launch(Helpers *helpers, Helper *helper, PoolTask *task) {
    bool launched = pool_start(&helpers->pool, task, helper) == 0;
    helpers->running += launched;
    return launched;
}

/* The first of each group of threads keeps the corrections of all. The leader is thread zero. */
static Histories *corrections_for(const Helper *helper, Searcher *leader) {
    int first = (helper->index + 1) / THREADS_SHARING_CORRECTIONS * THREADS_SHARING_CORRECTIONS;
    return first ? &helper->helpers->each[first - 1]->searcher.histories : &leader->histories;
}

/* Threads help one another only where their trees differ. Move histories of their own see to that,
 * and so do windows that fail at different scores. */
static void make_different(Helper *helper) {
    helper->params = *helper->searcher.search.params;
    helper->params.aspiration_window += 1 + helper->index % WINDOW_WIDTHS;
    helper->searcher.search.params = &helper->params;
    searcher_go_alone(&helper->searcher);
}

/* `mirror` is empty without a device. */
static void start_on_root(Helpers *helpers, Searcher *leader, const Root *root, Table mirror) {
    helpers->limits = limits_none();
    helpers->limits.root_moves = root->moves;
    helpers->game = &root->game;
    helpers->resumed_depth = root->is_resumed ? root->depth : 0;
    helpers->resumed_line = root->lines[0];
    for (Helper *helper; (helper = next_helper(helpers, leader));) {
        make_different(helper);
        helper->searcher.search.shared_corrections = corrections_for(helper, leader);
        table_sync_begin(searcher_table_sync(&helper->searcher), mirror);
        if (!launch(helpers, helper, search_root)) return;
    }
}

/* They must not read a device, which may go while they run. */
void helpers_start(Helpers *helpers, Searcher *leader, const Root *root) {
    if (helpers->running) return;
    helpers->beside_device = false;
    start_on_root(helpers, leader, root, (Table){0});
}

static void start_job_workers(Helpers *helpers, const Searcher *leader) {
    for (; helpers->job_workers * HELPERS_PER_JOB_WORKER < helpers->count; helpers->job_workers++) {
        Helper *helper = next_helper(helpers, leader);
        job_worker_begin(&helper->job_worker, &helper->searcher);
        if (!launch(helpers, helper, work_on_jobs)) return;
    }
}

void helpers_start_beside_device(Helpers *helpers, Searcher *leader, const Root *root) {
    helpers->beside_device = true;
    start_job_workers(helpers, leader);
    start_on_root(helpers, leader, root, leader->search.board.table_sync.mirror);
}

JobWorker *helpers_job_worker(const Helpers *helpers, int index) {
    return &helpers->each[index]->job_worker;
}

Searcher *helpers_searcher(const Helpers *helpers, int index) {
    return &helpers->each[index]->searcher;
}

void helpers_add_to(const Helpers *helpers, Effort *effort) {
    for (int i = 0; i < helpers->running; i++) searcher_add_to(&helpers->each[i]->searcher, effort);
}

static void hold_vote(const Helpers *helpers, Root *root) {
    const Root *roots[MAX_THREADS];
    int count = 0;
    for (int i = helpers->job_workers; i < helpers->running; i++)
        roots[count++] = &helpers->each[i]->root;
    if (count) root_take_vote(root, roots, count, helpers->beside_device);
}

void helpers_stop(Helpers *helpers, Root *root, Effort *effort) {
    atomic_store(&helpers->signals.stop, true);
    pool_wait(&helpers->pool);
    helpers_add_to(helpers, effort);
    if (root) hold_vote(helpers, root);
    helpers->running = helpers->job_workers = 0;
    atomic_store(&helpers->signals.stop, false);
}
