/* Tasks, and the queues that carry them from any worker to any other. */
#pragma once

#include "engine/scheduler/flow_memory.h"
#include "engine/search/team.h"

/* A job, or one move of a split point. Bits 0-25 move, 26-34 its number, 35-54 node, 55 a flag; in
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

WORKER uint64_t *queue_place(const Flow *flow, uint32_t queue, uint32_t ticket) {
    return flow->tasks + (queue << flow->ring_bits | (ticket & ((1U << flow->ring_bits) - 1)));
}

/* One more than the lap, so that a ring of zeroes is empty. */
WORKER uint32_t lap_mark(const Flow *flow, uint32_t ticket) {
    return ((ticket >> flow->ring_bits) + 1) & 255;
}

/* By one lane, at a place that was reserved from the tail. */
WORKER void queue_put(const Flow *flow, uint32_t queue, uint32_t place, Task task) {
    long_store(queue_place(flow, queue, place), task | (Task)lap_mark(flow, place)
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
WORKER bool queue_peek(const Flow *flow, uint32_t queue, uint32_t ticket, Task *task) {
    uint64_t word = team_follow_long(long_load(queue_place(flow, queue, ticket)));
    int8_t laps_ahead = (int8_t)((uint32_t)(word >> TASK_LAP_SHIFT) - lap_mark(flow, ticket));
    *task = word & ((1ULL << TASK_LAP_SHIFT) - 1);
    if (laps_ahead > 0) mail_store(&flow->mailbox->overflowed, true);
    return laps_ahead == 0;
}

/* Tasks that wait for a worker, judged by one queue; negative when workers wait for tasks. Lanes
 * may disagree, which leaves the caller free to do other things while the words are on their way.
 */
WORKER int queue_backlog(const Flow *flow, uint32_t queue) {
    const Queue *q = &flow->control->queues[queue];
    return (int)(word_load(&q->tail) - word_load(&q->head)) * QUEUE_COUNT;
}
