/* What a device's workers share while they split jobs among themselves. */
#pragma once

#include "engine/scheduler/mailbox.h"
#include "engine/search/board.h"

/* A node is a job slot, or from JOB_SLOTS upward a split point. */
enum { NODE_BITS = 20, QUEUE_COUNT = 8 };

/* How far a split point has got with its moves. */
typedef enum Progress {
    PROGRESS_PARTIAL,  /* more are to come if none cuts off */
    PROGRESS_HOPEFUL,  /* all are out, but pruned on the hope that the first avoids mate */
    PROGRESS_COMPLETE, /* all are out */
} Progress;

/* A null-window node whose moves are searched by many workers. It lives until its last task and
 * last child split point are gone. */
typedef struct SplitPoint {
    alignas(128) uint32_t ancestors[TEAM_WORDS]; /* the job, this node, then nearest first */
    uint32_t tried[TEAM_WORDS];                  /* its first moves */
    uint32_t parent;
    uint32_t listed; /* how many moves are out */
    uint32_t progress;
    uint32_t best; /* plus SCORE_INFINITE */
    Snapshot snapshot;
} SplitPoint;

/* A node's state is odd while its result is wanted. The rest of a split point's counts its tasks,
 * so a free one is zero. */
enum { STATE_OPEN = 1, STATE_TASK = 2 };

/* Consumers take a ticket from `head` and wait at that place, which may lie beyond `tail`. */
typedef struct Queue {
    alignas(128) uint32_t head;
    alignas(128) uint32_t tail;
    alignas(128) uint32_t ended_launches; /* each queue has a copy, to spread the readers */
    alignas(128) uint64_t counters[COUNTERS];
} Queue;

/* Zero at the start of each search, as are the arrays that follow it. */
typedef struct FlowControl {
    Queue queues[QUEUE_COUNT];
    alignas(128) uint32_t replies;
    alignas(128) uint32_t arrivals;
    uint64_t commands_read;
} FlowControl;

typedef struct Flow {
    FlowControl *control;
    uint64_t *tasks;   /* QUEUE_COUNT rings of 1 << ring_bits */
    uint32_t *states;  /* by node */
    uint64_t *tickets; /* by worker: the one that it holds between launches */
    SplitPoint *split_points;
    Mailbox *mailbox;
    Table mirror; /* in host memory, for the host to read; may have no buckets */
    int ring_bits;
    int split_point_count; /* a multiple of TEAM_WORDS */
    int worker_count;
    int serial_depth; /* nodes no deeper are searched by one worker, when there is no backlog */
} Flow;

/* The bytes of the one block that holds everything that is zeroed for a search. */
SHARED size_t flow_scratch_size(const Flow *flow) {
    return sizeof(FlowControl) +
           sizeof(uint64_t) * (((size_t)QUEUE_COUNT << flow->ring_bits) + flow->worker_count) +
           sizeof(uint32_t) * (JOB_SLOTS + (size_t)flow->split_point_count);
}

SHARED void flow_place_scratch(Flow *flow, void *scratch) {
    flow->control = (FlowControl *)scratch;
    flow->tasks = (uint64_t *)(flow->control + 1);
    flow->states = (uint32_t *)(flow->tasks + ((size_t)QUEUE_COUNT << flow->ring_bits));
    flow->tickets = (uint64_t *)(flow->states + JOB_SLOTS + flow->split_point_count);
}
