#include "engine/hybrid/splitter.h"

#include "engine/hybrid/host_scheduler.h"
#include "engine/support/memory.h"

#include <stdlib.h>

enum {
    SPLIT_POINT_COUNT = 16384,
    RING_BITS = 14,
    PILE_SIZE = 1 << 18,
    TASKS_PER_POLL = 64,
    CANCEL_CHECKS_PER_POLL = 16,
    SLOTS_SCANNED_PER_POLL = 256, /* in search of posted nodes to check */
};

/* A node that is away on the device, and where its result goes. */
typedef struct PostedNode {
    bool away;
    uint32_t node;
    Frame caller;
} PostedNode;

typedef struct Splitter {
    Backend backend;
    Worker worker;
    Scheduler scheduler;
    SearchParams params;
    const Network *network;
    const Table *table;
    Channel channel;
    PostedNode posted_nodes[JOB_SLOTS];
    int next_to_check;
    /* The newest task is done first. Oldest first, one thread would open the whole tree. */
    int piled;
    Task pile[PILE_SIZE];
} Splitter;

/* The splitter is the queues' only reader, so it needs no tickets. */
static void pile_up_tasks(Splitter *splitter) {
    for (uint32_t q = 0; q < QUEUE_COUNT; q++) {
        Queue *queue = &splitter->scheduler.control->queues[q];
        int count = min_int((int)(queue->tail - queue->head), PILE_SIZE - splitter->piled);
        for (int i = count - 1; i >= 0; i--)
            if (queue_peek(&splitter->scheduler, q, queue->head + (uint32_t)i,
                           &splitter->pile[splitter->piled]))
                splitter->piled++;
        queue->head += (uint32_t)count;
    }
}

/* The caller has seen to it that a slot is free. */
static void delegate(Splitter *splitter) {
    Board *board = &splitter->worker.search.board;
    GameState state;
    board_game_state(board, &state);
    int slot = channel_post(&splitter->channel, &state, board_frame(board));
    splitter->posted_nodes[slot] =
        (PostedNode){true, task_node(splitter->worker.task), board->levels[SHARED_HEIGHT].frame};
}

static void work(Splitter *splitter, NextStep next) {
    splitter->worker.id++; /* which takes it round the whole pool of split points */
    splitter->worker.search.until_pause = 0; /* a pause is where nodes are delegated */
    if (host_worker_run(&splitter->worker, next) == STEP_DELEGATE) delegate(splitter);
    worker_account(&splitter->worker, 0);
}

static void merge_results(Splitter *splitter) {
    Worker *w = &splitter->worker;
    for (int slot, score; channel_collect(&splitter->channel, &slot, &score);) {
        PostedNode posted = splitter->posted_nodes[slot];
        splitter->posted_nodes[slot].away = false;
        w->search.score = score;
        if (node_is_job(posted.node))
            worker_reply(w, posted.node, score);
        else
            work(splitter, resume_parent(w, posted.node, &posted.caller));
    }
}

static void recall_needless_nodes(Splitter *splitter) {
    Worker *w = &splitter->worker;
    for (int checks = 0, i = 0; checks < CANCEL_CHECKS_PER_POLL && i < SLOTS_SCANNED_PER_POLL;
         i++) {
        int slot = splitter->next_to_check++ % JOB_SLOTS;
        PostedNode *posted = &splitter->posted_nodes[slot];
        if (!posted->away) continue;
        checks++;
        load_ancestors(w, posted->node);
        if (!task_is_cancelled(w)) continue;
        channel_cancel(&splitter->channel, slot);
        posted->away = false;
        w->task = make_task(posted->node, MOVE_NONE, 0);
        work(splitter, next_step(STEP_ABANDON));
    }
    splitter->next_to_check %= JOB_SLOTS;
}

/* A task that was put back may be waiting for the split points that older ones hold, so it changes
 * places with each of them in turn. */
static Task take_from_pile(Splitter *splitter) {
    Task task = splitter->pile[--splitter->piled];
    if (!(task & TASK_TOO_BIG) || !splitter->piled) return task;
    Task *older = &splitter->pile[splitter->worker.id % (uint32_t)splitter->piled], taken = *older;
    *older = task;
    return taken;
}

static void start_tasks(Splitter *splitter) {
    int capacity = min_int(splitter->backend.slots, JOB_SLOTS - splitter->channel.retired_count);
    for (int i = 0; i < TASKS_PER_POLL && channel_jobs_out(&splitter->channel) < capacity; i++) {
        pile_up_tasks(splitter);
        if (!splitter->piled) return;
        splitter->worker.task = take_from_pile(splitter);
        work(splitter, next_step(STEP_START_TASK));
    }
}

static bool splitter_poll(Backend *self, Error *error) {
    Splitter *splitter = (Splitter *)self;
    if (!self->active) return true;
    if (dispatcher_deliver(&splitter->scheduler, splitter->table)) {
        merge_results(splitter);
        recall_needless_nodes(splitter);
        start_tasks(splitter);
    } else {
        channel_stop(&splitter->channel);
    }
    bool polled = channel_poll(&splitter->channel, error);
    dispatcher_report(&splitter->scheduler);
    self->mailbox->counters[COUNT_NODES] += channel_nodes(&splitter->channel);
    self->mailbox->overflowed |= channel_has_overflowed(&splitter->channel);
    self->active = splitter->channel.backend->active;
    self->silence = splitter->channel.backend->silence;
    self->lost_time = splitter->channel.backend->lost_time;
    return polled;
}

static bool splitter_begin(Backend *self, const SearchParams *params, uint32_t age, Error *error) {
    Splitter *splitter = (Splitter *)self;
    splitter->params = *params;
    splitter->piled = 0;
    memset(splitter->posted_nodes, 0, sizeof splitter->posted_nodes);
    host_scheduler_reset(&splitter->scheduler);
    host_worker_begin(&splitter->worker, &splitter->scheduler, splitter->network, &splitter->params,
                      splitter->table, self->histories);
    splitter->worker.delegate_depth = splitter->scheduler.serial_depth;
    self->active = true;
    return channel_begin(&splitter->channel, params, age, error);
}

static bool splitter_clear(Backend *self, Error *error) {
    Backend *device = ((Splitter *)self)->channel.backend;
    return device->clear(device, error);
}

static bool splitter_read_table(Backend *self, const TableSlice *slice, Error *error) {
    Backend *device = ((Splitter *)self)->channel.backend;
    return device->read_table(device, slice, error);
}

static bool splitter_write_table(Backend *self, const TableSlice *slice, Error *error) {
    Backend *device = ((Splitter *)self)->channel.backend;
    return device->write_table(device, slice, error);
}

static bool splitter_run_jobs(Backend *self, const SearchParams *params, const Job *jobs, int count,
                              JobOutcome *outcomes, double *seconds, Error *error) {
    Backend *device = ((Splitter *)self)->channel.backend;
    return device->run_jobs(device, params, jobs, count, outcomes, seconds, error);
}

static void splitter_destroy(Backend *self) {
    Splitter *splitter = (Splitter *)self;
    channel_stop(&splitter->channel);
    splitter->channel.backend->destroy(splitter->channel.backend);
    host_scheduler_release(&splitter->scheduler);
    free(splitter);
}

Backend *splitter_open(Backend *device, int max_job_depth, const Network *network,
                       const Table *table, LaunchListener listener, Error *error) {
    Scheduler scheduler = {.ring_bits = RING_BITS,
                           .split_point_count = SPLIT_POINT_COUNT,
                           .worker_count = 1,
                           .serial_depth = max_job_depth};
    Splitter *splitter =
        host_scheduler_allocate(&scheduler) ? allocate_zeroed(sizeof *splitter) : NULL;
    if (!splitter) {
        host_scheduler_release(&scheduler);
        device->destroy(device);
        fail(error, "there is no memory for splitting jobs on the CPU");
        return NULL;
    }
    splitter->backend = (Backend){.mailbox = scheduler.mailbox,
                                  .table_buckets = device->table_buckets,
                                  .mirror = device->mirror,
                                  .histories = device->histories,
                                  .slots = device->slots,
                                  .notice = device->notice,
                                  .begin = splitter_begin,
                                  .poll = splitter_poll,
                                  .clear = splitter_clear,
                                  .read_table = splitter_read_table,
                                  .write_table = splitter_write_table,
                                  .run_jobs = splitter_run_jobs,
                                  .destroy = splitter_destroy};
    splitter->scheduler = scheduler;
    splitter->network = network;
    splitter->table = table;
    splitter->channel.backend = device;
    splitter->channel.listener = listener;
    return &splitter->backend;
}
