/* A searcher that serves a device's queues: how it takes tasks, and how it makes them. */
#pragma once

#include "engine/scheduler/scheduler.h"
#include "engine/search/board.h"
#include "engine/search/steps.h"
#include "engine/search/team.h"

enum { NO_DELEGATION = -1 };
#define TICKET_HELD (1ULL << 32)

/* The moves of a split point that go out together, while a worker picks them. A node that is
 * expected to cut off tries one move, and only then the rest; any other tries all at once. Picking
 * them takes as long as a task, so each is queued as soon as the next is found, and the worker
 * keeps the last. */
typedef union TaskGroup {
    uint32_t packed; /* so that nvcc keeps it in one register */
    struct {
        unsigned earlier : 10; /* moves that went out before this group */
        unsigned width : 10;   /* the most that it may have, beside the null move */
        unsigned queued : 10;
        unsigned optimistic : 1; /* moves are pruned as though the first avoids mate */
    };
} TaskGroup;
static_assert(MAX_MOVES < 1 << 10, "a group counts its moves in ten bits");

typedef struct Worker {
    Search search;
    const Scheduler *scheduler;
    uint32_t id;
    uint32_t launch;
    int delegate_depth; /* nodes no deeper go to another device; or NO_DELEGATION */
    uint64_t ticket;    /* with TICKET_HELD, or zero */
    Task task;
    TaskGroup group;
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
    return &w->scheduler->control->queues[worker_queue(w)];
}

WORKER bool node_is_job(uint32_t node) {
    return node < JOB_SLOTS;
}

WORKER SplitPoint *split_point_of(const Scheduler *scheduler, uint32_t node) {
    return &scheduler->split_points[node - JOB_SLOTS];
}

/* The order in which a launch's teams, its workers and its dispatcher, arrive: from zero. The
 * counts wrap together. */
WORKER uint32_t arrive_in_launch(const Scheduler *scheduler, uint32_t launch) {
    return team_add(&scheduler->control->arrivals, 1) -
           launch * (uint32_t)(scheduler->worker_count + 1);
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
    FOR_TEAM (i, TEAM_WORDS)
        closed |= ~word_load(&w->scheduler->states[*team_word(&w->ancestors, i)]);
    return team_or(closed) & STATE_OPEN;
}

/* The next task, if it has arrived. The worker keeps its place in the queue until it has. */
WORKER bool worker_take_task(Worker *w, Task *task) {
    if (!w->ticket) w->ticket = TICKET_HELD | team_add(&worker_own_queue(w)->head, 1);
    if (!queue_peek(w->scheduler, worker_queue(w), (uint32_t)w->ticket, task)) return false;
    w->ticket = 0;
    return true;
}

/* Into a different queue each time. */
WORKER void worker_queue_task(Worker *w, Task task) {
    uint32_t queue = (w->id + ++w->turn) % QUEUE_COUNT;
    uint32_t place = team_add(&w->scheduler->control->queues[queue].tail, 1);
    if (team_leads()) queue_put(w->scheduler, queue, place, task);
    team_sync();
}

WORKER void worker_reply(Worker *w, uint32_t slot, int score) {
    if (team_leads()) {
        uint32_t place = word_add(&w->scheduler->control->replies, 1) % JOB_SLOTS;
        mail_store(&w->scheduler->mailbox->replies[place], make_reply((int)slot, score));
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

/* A free split point, or zero. Each worker looks in its own block of the pool first. */
WORKER uint32_t worker_claim_split_point(Worker *w) {
    enum { BLOCKS_TO_TRY = 8, BLOCK_STRIDE = 37 };
    uint32_t blocks = (uint32_t)w->scheduler->split_point_count / TEAM_WORDS;
    for (uint32_t attempt = 0; attempt < BLOCKS_TO_TRY; attempt++) {
        uint32_t first = JOB_SLOTS + (w->id + attempt * BLOCK_STRIDE) % blocks * TEAM_WORDS;
        uint32_t unused = 0;
        FOR_TEAM (i, TEAM_WORDS)
            unused |= (uint32_t)!word_load(&w->scheduler->states[first + i]) << i;
        unused = team_or(unused);
        if (!unused) continue;
        uint32_t node = first + (uint32_t)highest_bit32(unused);
        if (team_follow(team_leads() && word_claim(&w->scheduler->states[node], STATE_OPEN)))
            return node;
    }
    return 0;
}

/* With this share of the workers waiting, work that may prove needless is better than none. */
enum { SPECULATE_AT_IDLE_FRACTION = 8 };

/* A group begins as though it had this many tasks, so that none has to be counted as it goes. */
enum { MOST_TASKS = MAX_MOVES + 1 };

WORKER bool cutoff_is_likely(const Frame *f) {
    if (bound_decides(f->table_bound, f->table_score, f->beta)) return f->table_score >= f->beta;
    return f->cut;
}

/* How many real moves the group may have. Trying more at once where a cutoff is expected raises the
 * nodes a second, but reaches a depth no sooner. */
WORKER int group_width(const Frame *f, bool speculate) {
    if (f->move == MOVE_NULL && !speculate) return 0;
    if (f->tried > 0) return MAX_MOVES;
    return f->move == MOVE_NULL || cutoff_is_likely(f) ? 1 : MAX_MOVES;
}

/* Readies the shared node, whose frame says how many moves went before, for the picker. With
 * `optimistic`, moves are pruned as though the first had already avoided mate. */
WORKER void open_group(Worker *w, bool optimistic) {
    uint32_t node = task_node(w->task);
    Frame *f = board_frame(&w->search.board);
    bool speculate = -w->backlog * SPECULATE_AT_IDLE_FRACTION > w->scheduler->worker_count;
    w->group.packed = 0;
    w->group.earlier = f->tried;
    w->group.width = (unsigned)group_width(f, speculate);
    w->group.optimistic = optimistic && w->search.params->selective && !f->has_escape;
    w->task = make_task(node, f->move, 0); /* the null move, or none yet */
    f->stage = STAGE_TABLE_MOVE;
    f->promotions_left = 0;
    if (team_leads()) {
        word_store(&split_point_of(w->scheduler, node)->best, 0);
        word_store(&w->scheduler->states[node], STATE_OPEN + STATE_TASK * MOST_TASKS);
    }
    team_sync();
}

WORKER bool group_is_full(Worker *w) {
    return board_frame(&w->search.board)->tried - w->group.earlier >= w->group.width;
}

/* Was the picked move in an earlier group? Those hold fewer than TEAM_WORDS moves. */
WORKER bool was_listed(Worker *w, Move move) {
    uint32_t found = 0;
    FOR_TEAM (i, (int)w->group.earlier)
        found |= *team_word(board_tried(&w->search.board), i) == move;
    return w->group.earlier && team_or(found);
}

/* The split point is published with its first task. The moves that `tried` gains after that may
 * reach a worker late, which at worst blames the wrong move in a history. */
WORKER void queue_held_move(Worker *w) {
    if (!w->group.queued) team_publish();
    worker_queue_task(w, w->task);
    w->group.queued++;
}

/* Takes the move that was just picked and counted into the group. */
WORKER void group_add(Worker *w) {
    uint32_t node = task_node(w->task);
    Frame *f = board_frame(&w->search.board);
    int index = (int)f->tried - 1;
    if (was_listed(w, f->move)) {
        f->tried--;
        return;
    }
    /* The search keeps no moves in quiescence, but a later group needs them there too. */
    team_word_set(board_tried(&w->search.board), index, f->move);
    if (index < TEAM_WORDS && team_leads())
        word_store(&split_point_of(w->scheduler, node)->tried[index], f->move);
    if (task_move(w->task)) queue_held_move(w);
    w->task = make_task(node, f->move, (int)f->tried);
    f->has_escape |= w->group.optimistic;
}

/* Notes where the next group is to begin, and how many tasks this one really has. */
WORKER void finish_group(Worker *w, bool moves_are_left) {
    uint32_t node = task_node(w->task);
    SplitPoint *split = split_point_of(w->scheduler, node);
    const Frame *f = board_frame(&w->search.board);
    MoveProgress at_end = w->group.optimistic ? PROGRESS_OPTIMISTIC : PROGRESS_COMPLETE;
    if (team_leads()) {
        word_store(&split->listed, f->tried);
        word_store(&split->progress, moves_are_left ? PROGRESS_PARTIAL : at_end);
        word_raise(&split->best, (uint32_t)(f->best + SCORE_INFINITE));
        word_add(&w->scheduler->states[node], STATE_TASK * (w->group.queued + 1U - MOST_TASKS));
    }
    team_sync();
}
