/* A searcher that serves a device's queues. */
#pragma once

#include "engine/scheduler/flow_queue.h"
#include "engine/search/steps.h"
#include "engine/search/team.h"

enum { NO_DELEGATION = -1 };
#define TICKET_HELD (1ULL << 32)

/* The moves of a split point that are going out together, while a worker picks them. */
typedef union Round {
    uint32_t packed; /* so that nvcc keeps it in one register */
    struct {
        unsigned earlier : 10; /* moves that went out before this round */
        unsigned width : 10;   /* the most that it may have, beside the null move */
        unsigned queued : 10;
        unsigned hopeful : 1;
    };
} Round;
static_assert(MAX_MOVES < 1 << 10, "a round counts its moves in ten bits");

typedef struct Worker {
    Search search;
    const Flow *flow;
    uint32_t id;
    uint32_t launch;
    int delegate_depth; /* nodes no deeper go to another device; or NO_DELEGATION */
    uint64_t ticket;    /* with TICKET_HELD, or zero */
    Task task;
    Round round;
    TeamWords ancestors; /* of the task, its own node included */
    int backlog;         /* when it last looked */
    bool leaving;        /* its launch has ended */
    int budget;          /* nodes that the task may still search without splitting */
    uint32_t nodes;      /* not yet added to the counters */
    uint32_t turn;       /* picks the queue to add to */
} Worker;

WORKER uint32_t worker_queue(const Worker *w) {
    return w->id % QUEUE_COUNT;
}

WORKER Queue *worker_own_queue(const Worker *w) {
    return &w->flow->control->queues[worker_queue(w)];
}

WORKER bool node_is_job(uint32_t node) {
    return node < JOB_SLOTS;
}

WORKER SplitPoint *split_point_of(const Flow *flow, uint32_t node) {
    return &flow->split_points[node - JOB_SLOTS];
}

/* The order in which a launch's teams, its workers and its dispatcher, arrive: from zero. The
 * counts wrap together. */
WORKER uint32_t arrive_in_launch(const Flow *flow, uint32_t launch) {
    return team_add(&flow->control->arrivals, 1) - launch * (uint32_t)(flow->worker_count + 1);
}

WORKER bool launch_is_among(const Worker *w, uint32_t ended_launches) {
    return (int32_t)(ended_launches - w->launch) > 0;
}

WORKER bool launch_has_ended(const Worker *w) {
    return launch_is_among(w, team_load(&worker_own_queue(w)->ended_launches));
}

/* Has anything above the task been settled without it? */
WORKER bool task_is_cancelled(Worker *w) {
    uint32_t closed = 0;
    FOR_TEAM (i, TEAM_WORDS) closed |= ~word_load(&w->flow->states[*team_word(&w->ancestors, i)]);
    return team_or(closed) & STATE_OPEN;
}

/* The next task, if it has arrived. The worker keeps its place in the queue until it has. */
WORKER bool worker_take_task(Worker *w, Task *task) {
    if (!w->ticket) w->ticket = TICKET_HELD | team_add(&worker_own_queue(w)->head, 1);
    if (!queue_peek(w->flow, worker_queue(w), (uint32_t)w->ticket, task)) return false;
    w->ticket = 0;
    return true;
}

/* Into a different queue each time. */
WORKER void worker_queue_task(Worker *w, Task task) {
    uint32_t queue = (w->id + ++w->turn) % QUEUE_COUNT;
    uint32_t place = team_add(&w->flow->control->queues[queue].tail, 1);
    if (team_leads()) queue_put(w->flow, queue, place, task);
    team_sync();
}

WORKER void worker_reply(Worker *w, uint32_t slot, int score) {
    if (team_leads()) {
        uint32_t place = word_add(&w->flow->control->replies, 1) % JOB_SLOTS;
        mail_store(&w->flow->mailbox->replies[place], make_reply((int)slot, score));
    }
    team_sync();
}

/* Adds a finished task to the counters. */
WORKER void worker_account(Worker *w, uint32_t nanoseconds) {
    FOR_TEAM (counter, COUNTERS) {
        uint32_t amount = counter == COUNT_NODES ? w->nodes : nanoseconds;
        long_add(&worker_own_queue(w)->counters[counter], counter == COUNT_TASKS ? 1 : amount);
    }
    w->nodes = 0;
    team_sync();
}

/* A free split point, or zero. Each worker looks in its own corner of the pool first. */
WORKER uint32_t worker_claim_split_point(Worker *w) {
    enum { CORNERS_TO_TRY = 8, CORNER_STRIDE = 37 };
    uint32_t corners = (uint32_t)w->flow->split_point_count / TEAM_WORDS;
    for (uint32_t attempt = 0; attempt < CORNERS_TO_TRY; attempt++) {
        uint32_t first = JOB_SLOTS + (w->id + attempt * CORNER_STRIDE) % corners * TEAM_WORDS;
        uint32_t unused = 0;
        FOR_TEAM (i, TEAM_WORDS) unused |= (uint32_t)!word_load(&w->flow->states[first + i]) << i;
        unused = team_or(unused);
        if (!unused) continue;
        uint32_t node = first + (uint32_t)highest_bit32(unused);
        if (team_follow(team_leads() && word_claim(&w->flow->states[node], STATE_OPEN)))
            return node;
    }
    return 0;
}
