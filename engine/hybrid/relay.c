#include "engine/hybrid/relay.h"

#include "engine/hybrid/host_flow.h"
#include "engine/support/memory.h"

#include <stdlib.h>

enum {
    SPLIT_COUNT = 16384,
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

typedef struct Relay {
    Backend backend;
    Worker worker;
    Flow flow;
    SearchParams params;
    const Network *network;
    const Table *table;
    Link link;
    PostedNode posted_nodes[JOB_SLOTS];
    int next_to_check;
    /* The newest task is done first. Oldest first, one thread would open the whole tree. */
    int piled;
    Task pile[PILE_SIZE];
} Relay;

/* The relay is the queues' only reader, so it needs no tickets. */
static void pile_up_tasks(Relay *relay) {
    for (uint32_t q = 0; q < QUEUE_COUNT; q++) {
        Queue *queue = &relay->flow.control->queues[q];
        int count = min_int((int)(queue->tail - queue->head), PILE_SIZE - relay->piled);
        for (int i = count - 1; i >= 0; i--)
            if (queue_peek(&relay->flow, q, queue->head + (uint32_t)i, &relay->pile[relay->piled]))
                relay->piled++;
        queue->head += (uint32_t)count;
    }
}

/* The caller has seen to it that a slot is free. */
static void delegate(Relay *relay) {
    Board *board = &relay->worker.search.board;
    Situation situation;
    board_situation(board, &situation);
    int slot = link_post(&relay->link, &situation, board_frame(board));
    relay->posted_nodes[slot] =
        (PostedNode){true, task_node(relay->worker.task), board->levels[SHARED_HEIGHT].frame};
}

static void work(Relay *relay, Course next) {
    relay->worker.id++;                   /* which takes it round the whole pool of splits */
    relay->worker.search.until_pause = 0; /* a pause is where nodes are delegated */
    if (host_flow_run(&relay->worker, next) == FLOW_DELEGATE) delegate(relay);
    worker_account(&relay->worker, 0);
}

static void merge_results(Relay *relay) {
    Worker *w = &relay->worker;
    for (int slot, score; link_collect(&relay->link, &slot, &score);) {
        PostedNode posted = relay->posted_nodes[slot];
        relay->posted_nodes[slot].away = false;
        w->search.score = score;
        if (node_is_job(posted.node))
            worker_reply(w, posted.node, score);
        else
            work(relay, resume_parent(w, posted.node, &posted.caller));
    }
}

static void recall_needless_nodes(Relay *relay) {
    Worker *w = &relay->worker;
    for (int checks = 0, i = 0; checks < CANCEL_CHECKS_PER_POLL && i < SLOTS_SCANNED_PER_POLL;
         i++) {
        int slot = relay->next_to_check++ % JOB_SLOTS;
        PostedNode *posted = &relay->posted_nodes[slot];
        if (!posted->away) continue;
        checks++;
        load_ancestors(w, posted->node);
        if (!task_is_cancelled(w)) continue;
        link_cancel(&relay->link, slot);
        posted->away = false;
        w->task = make_task(posted->node, MOVE_NONE, 0);
        work(relay, course(FLOW_ABANDON));
    }
    relay->next_to_check %= JOB_SLOTS;
}

/* A task that was put back may be waiting for the splits that older ones hold, so it changes
 * places with each of them in turn. */
static Task take_from_pile(Relay *relay) {
    Task task = relay->pile[--relay->piled];
    if (!(task & TASK_TOO_BIG) || !relay->piled) return task;
    Task *older = &relay->pile[relay->worker.id % (uint32_t)relay->piled], taken = *older;
    *older = task;
    return taken;
}

static void start_tasks(Relay *relay) {
    int capacity = min_int(relay->backend.slots, JOB_SLOTS - relay->link.retired_count);
    for (int i = 0; i < TASKS_PER_POLL && link_jobs_out(&relay->link) < capacity; i++) {
        pile_up_tasks(relay);
        if (!relay->piled) return;
        relay->worker.task = take_from_pile(relay);
        work(relay, course(FLOW_TAKE_UP));
    }
}

static bool relay_poll(Backend *self, Error *error) {
    Relay *relay = (Relay *)self;
    if (!self->active) return true;
    if (dispatcher_deliver(&relay->flow, relay->table)) {
        merge_results(relay);
        recall_needless_nodes(relay);
        start_tasks(relay);
    } else {
        link_stop(&relay->link);
    }
    bool polled = link_poll(&relay->link, error);
    dispatcher_report(&relay->flow);
    self->mailbox->counters[COUNT_NODES] += link_nodes(&relay->link);
    self->mailbox->overflowed |= link_has_overflowed(&relay->link);
    self->active = relay->link.backend->active;
    self->silence = relay->link.backend->silence;
    return polled;
}

static bool relay_begin(Backend *self, const SearchParams *params, uint32_t age, Error *error) {
    Relay *relay = (Relay *)self;
    relay->params = *params;
    relay->piled = 0;
    memset(relay->posted_nodes, 0, sizeof relay->posted_nodes);
    host_flow_reset(&relay->flow);
    host_worker_begin(&relay->worker, &relay->flow, relay->network, &relay->params, relay->table,
                      self->histories);
    relay->worker.delegate_depth = relay->flow.serial_depth;
    self->active = true;
    return link_begin(&relay->link, params, age, error);
}

static bool relay_clear(Backend *self, Error *error) {
    Backend *device = ((Relay *)self)->link.backend;
    return device->clear(device, error);
}

static bool relay_run_batch(Backend *self, const SearchParams *params, const Job *jobs, int count,
                            JobOutcome *outcomes, double *seconds, Error *error) {
    Backend *device = ((Relay *)self)->link.backend;
    return device->run_batch(device, params, jobs, count, outcomes, seconds, error);
}

static void relay_destroy(Backend *self) {
    Relay *relay = (Relay *)self;
    link_stop(&relay->link);
    relay->link.backend->destroy(relay->link.backend);
    host_flow_release(&relay->flow);
    free(relay);
}

Backend *relay_open(Backend *device, int max_job_depth, const Network *network, const Table *table,
                    LaunchListener listener, Error *error) {
    Flow flow = {.ring_bits = RING_BITS,
                 .split_count = SPLIT_COUNT,
                 .worker_count = 1,
                 .serial_depth = max_job_depth};
    Relay *relay = host_flow_allocate(&flow) ? allocate_zeroed(sizeof *relay) : NULL;
    if (!relay) {
        host_flow_release(&flow);
        device->destroy(device);
        fail(error, "there is no memory for splitting jobs on the CPU");
        return NULL;
    }
    relay->backend = (Backend){.mailbox = flow.mailbox,
                               .mirror = device->mirror,
                               .histories = device->histories,
                               .slots = device->slots,
                               .remark = device->remark,
                               .begin = relay_begin,
                               .poll = relay_poll,
                               .clear = relay_clear,
                               .run_batch = relay_run_batch,
                               .destroy = relay_destroy};
    relay->flow = flow;
    relay->network = network;
    relay->table = table;
    relay->link.backend = device;
    relay->link.listener = listener;
    return &relay->backend;
}
