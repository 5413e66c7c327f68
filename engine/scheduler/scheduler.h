/* What a device's workers share while they split jobs among themselves: the split points, and the
 * queues that carry tasks from any worker to any other. */
#pragma once

#include "engine/scheduler/mailbox.h"
#include "engine/search/board.h"
#include "engine/search/team.h"

/* A node is a job slot, or from JOB_SLOTS upward a split point. */
enum { NODE_BITS = 18, QUEUE_COUNT = 8 };

/* How far a split point has got with its moves. */
typedef enum MoveProgress {
    PROGRESS_PARTIAL,    /* more are to come if none cuts off */
    PROGRESS_OPTIMISTIC, /* all are out, but pruned as though the first avoids mate */
    PROGRESS_COMPLETE,   /* all are out */
} MoveProgress;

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
typedef struct SchedulerControl {
    Queue queues[QUEUE_COUNT];
    alignas(128) uint32_t replies;
    alignas(128) uint32_t arrivals;
    uint64_t commands_read;
} SchedulerControl;

typedef struct Scheduler {
    SchedulerControl *control;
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
} Scheduler;

/* The bytes of the one block that holds everything that is zeroed for a search. */
SHARED size_t scheduler_scratch_size(const Scheduler *scheduler) {
    return sizeof(SchedulerControl) +
           sizeof(uint64_t) *
               (((size_t)QUEUE_COUNT << scheduler->ring_bits) + scheduler->worker_count) +
           sizeof(uint32_t) * (JOB_SLOTS + (size_t)scheduler->split_point_count);
}

SHARED void scheduler_place_scratch(Scheduler *scheduler, void *scratch) {
    scheduler->control = (SchedulerControl *)scratch;
    scheduler->tasks = (uint64_t *)(scheduler->control + 1);
    scheduler->states =
        (uint32_t *)(scheduler->tasks + ((size_t)QUEUE_COUNT << scheduler->ring_bits));
    scheduler->tickets = (uint64_t *)(scheduler->states + JOB_SLOTS + scheduler->split_point_count);
}

/* A job, or one move of a split point. Bits 0-27 move, 28-36 its number, 37-54 node, 55 a flag; in
 * a queue, 56-63 count the ring's laps. */
typedef uint64_t Task;

enum { TASK_NUMBER_BITS = 9, TASK_NODE_SHIFT = MOVE_BITS + TASK_NUMBER_BITS, TASK_LAP_SHIFT = 56 };
static_assert(MAX_MOVES < 1 << TASK_NUMBER_BITS, "a task holds any move's number");
#define TASK_TOO_BIG (1ULL << 55) /* it overran one worker's budget, and is to be split */

SHARED Task make_task(uint32_t node, Move move, int number) {
    return (Task)node << TASK_NODE_SHIFT | (Task)number << MOVE_BITS | move;
}

SHARED uint32_t task_node(Task task) {
    return (uint32_t)(task >> TASK_NODE_SHIFT) & ((1U << NODE_BITS) - 1);
}

SHARED Move task_move(Task task) {
    return (Move)task & ((1U << MOVE_BITS) - 1);
}

SHARED int task_number(Task task) {
    return (int)(task >> MOVE_BITS) & ((1 << TASK_NUMBER_BITS) - 1);
}

WORKER uint64_t *queue_place(const Scheduler *scheduler, uint32_t queue, uint32_t ticket) {
    return scheduler->tasks +
           (queue << scheduler->ring_bits | (ticket & ((1U << scheduler->ring_bits) - 1)));
}

/* One more than the lap, so that a ring of zeroes is empty. */
WORKER uint32_t lap_mark(const Scheduler *scheduler, uint32_t ticket) {
    return ((ticket >> scheduler->ring_bits) + 1) & 255;
}

/* By one lane, at a place that was reserved from the tail. */
WORKER void queue_put(const Scheduler *scheduler, uint32_t queue, uint32_t place, Task task) {
    long_store(queue_place(scheduler, queue, place), task | (Task)lap_mark(scheduler, place)
                                                                << TASK_LAP_SHIFT);
}

WORKER uint32_t team_load(const uint32_t *word) {
    return team_follow(word_load(word));
}

WORKER uint64_t team_follow_long(uint64_t value) {
    return (uint64_t)team_follow((uint32_t)(value >> 32)) << 32 | team_follow((uint32_t)value);
}

/* The team adds once, and learns the old value. */
WORKER uint32_t team_add(uint32_t *word, uint32_t amount) {
    return team_follow(team_leads() ? word_add(word, amount) : 0);
}

/* False while nothing has arrived for this ticket. A push cannot wait for room, since every worker
 * may be pushing, so in a full ring it overwrites a task. That task's reader then finds a later
 * lap in its place, and tells the host, whose jobs may now never finish. */
WORKER bool queue_peek(const Scheduler *scheduler, uint32_t queue, uint32_t ticket, Task *task) {
    uint64_t word = team_follow_long(long_load(queue_place(scheduler, queue, ticket)));
    int8_t laps_ahead = (int8_t)((uint32_t)(word >> TASK_LAP_SHIFT) - lap_mark(scheduler, ticket));
    *task = word & ((1ULL << TASK_LAP_SHIFT) - 1);
    if (laps_ahead > 0) mail_store(&scheduler->mailbox->overflowed, true);
    return laps_ahead == 0;
}

/* Tasks that wait for a worker, judged by one queue; negative when workers wait for tasks. Lanes
 * may disagree, which leaves the caller free to do other things while the words are on their way.
 */
WORKER int queue_backlog(const Scheduler *scheduler, uint32_t queue) {
    const Queue *q = &scheduler->control->queues[queue];
    return (int)(word_load(&q->tail) - word_load(&q->head)) * QUEUE_COUNT;
}
