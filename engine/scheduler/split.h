/* Many workers search one null-window job, and none ever waits for another. A deep node
 * becomes a split point, and each of its moves a task. Whoever finds a cutoff, or finishes the last
 * task, closes the split point and carries on in its parent. */
#pragma once

#include "engine/scheduler/worker.h"
#include "engine/search/board.h"
#include "engine/search/team.h"

/* The search waits for chains of dependent tasks, of about 30 microseconds each, rather than for
 * warps. More queues, rarer polling, larger or smaller unsplit subtrees, narrower groups, taking
 * the eldest task first, longer launches and a cache of evaluations gain nothing. Queues for urgent
 * tasks gain about 5%, in short searches alone. */
enum {
    NODES_BETWEEN_POLLS = 16,
    SERIAL_BUDGET = 128, /* nodes, doubled for each ply that a backlog adds to the serial depth */
    MAX_BACKLOG_PLIES = 6,
    LONG_QUEUE_FRACTION = 8, /* of the rings; the rest is for later groups of open split points */
    MIRROR_DEPTH = 3,        /* the host hears of split points this deep, */
    MIRROR_DEEP_DEPTH = 7,   /* and keeps these apart from the rest */
};

typedef enum WorkerStep {
    STEP_START_TASK,  /* `task` is new to this worker */
    STEP_SEARCH,      /* run the search from `phase` */
    STEP_FIRST_GROUP, /* of the shared node */
    STEP_NEXT_GROUP,  /* the shared node's last task is done */
    STEP_GROUP_FULL,  /* its other moves must wait for the next */
    STEP_NO_MORE_MOVES,
    STEP_ABANDON,
    STEP_IDLE,
    STEP_DELEGATE, /* the node at FIRST_HEIGHT is for another device */
} WorkerStep;

/* Where a worker stands between steps. */
typedef struct NextStep {
    WorkerStep step;
    Phase phase;
} NextStep;

WORKER NextStep next_step(WorkerStep step) {
    NextStep next = {step, PHASE_ENTER};
    return next;
}

WORKER NextStep search_from(Phase phase) {
    NextStep next = {STEP_SEARCH, phase};
    return next;
}

WORKER uint32_t *task_state(const Worker *w) {
    return &w->scheduler->states[task_node(w->task)];
}

/* The longer the queues, the less splitting pays, and the more a worker keeps to itself. */
WORKER void set_budget(Worker *w) {
    int backlog = w->backlog;
    int load = backlog > 0 ? 1 + 2 * backlog / w->scheduler->worker_count : 0;
    int plies = load ? min_int(highest_bit32((uint32_t)load) + 1, MAX_BACKLOG_PLIES) : 0;
    if (w->delegate_depth != NO_DELEGATION) plies = 0;
    w->search.serial_depth = w->task & TASK_TOO_BIG ? -1 : w->scheduler->serial_depth + plies;
    w->budget = SERIAL_BUDGET << plies;
}

WORKER void load_ancestors(Worker *w, uint32_t node) {
    FOR_TEAM (i, TEAM_WORDS) {
        *team_word(&w->ancestors, i) =
            node_is_job(node) ? node : word_load(&split_point_of(w->scheduler, node)->ancestors[i]);
    }
}

/* Starts on `task`, whose node is at SHARED_HEIGHT. */
WORKER NextStep begin_move(Worker *w) {
    Frame *f = board_frame(&w->search.board);
    f->move = task_move(w->task);
    f->tried = (unsigned)task_number(w->task);
    w->search.floor = SHARED_HEIGHT;
    return search_from(PHASE_PLAN_MOVE);
}

/* Asks for all that it needs before it waits for any of it. */
WORKER NextStep worker_start_task(Worker *w) {
    uint32_t node = task_node(w->task);
    Board *board = &w->search.board;
    load_ancestors(w, node);
    int backlog = queue_backlog(w->scheduler, worker_queue(w));
    if (node_is_job(node)) {
        board_start_job(board, &w->scheduler->mailbox->jobs[node]);
    } else {
        const Snapshot *snapshot = &split_point_of(w->scheduler, node)->snapshot;
        board_join(board, snapshot, &snapshot->frame);
    }
    w->backlog = (int)team_follow((uint32_t)backlog);
    if (task_is_cancelled(w)) return next_step(STEP_ABANDON);
    set_budget(w);
    w->search.floor = FIRST_HEIGHT;
    return node_is_job(node) ? search_from(PHASE_ENTER) : begin_move(w);
}

/* Work that is put back loses little: the table has most of what was done. */
WORKER NextStep worker_pause(Worker *w) {
    Board *board = &w->search.board;
    if (board_frame(board)->depth <= w->delegate_depth && board_height(board) == FIRST_HEIGHT)
        return next_step(STEP_DELEGATE);
    uint32_t ended_launches = word_load(&worker_own_queue(w)->ended_launches);
    bool cancelled = task_is_cancelled(w);
    w->leaving = launch_is_among(w, team_follow(ended_launches));
    if (cancelled) return next_step(STEP_ABANDON);
    bool too_big = w->budget <= 0 || board_is_full(board);
    if (w->leaving || too_big) {
        team_publish();
        worker_queue_task(w, too_big ? w->task | TASK_TOO_BIG : w->task);
        return next_step(STEP_IDLE);
    }
    w->search.until_pause = w->delegate_depth == NO_DELEGATION ? NODES_BETWEEN_POLLS : 1;
    return search_from(PHASE_ENTER);
}

WORKER NextStep worker_split(Worker *w) {
    bool queues_are_long =
        w->backlog > (QUEUE_COUNT << w->scheduler->ring_bits) / LONG_QUEUE_FRACTION;
    uint32_t node = queues_are_long ? 0 : worker_claim_split_point(w);
    if (!node) {
        w->search.serial_depth = NEVER_SPLIT;
        return search_from(PHASE_BRANCH);
    }
    SplitPoint *split = split_point_of(w->scheduler, node);
    team_words_insert(&w->ancestors, 1, node);
    FOR_TEAM (i, TEAM_WORDS) word_store(&split->ancestors[i], *team_word(&w->ancestors, i));
    if (team_leads()) word_store(&split->parent, task_node(w->task));
    board_share(&w->search.board, &split->snapshot);
    w->task = make_task(node, MOVE_NONE, 0);
    w->search.floor = SHARED_HEIGHT;
    return next_step(STEP_FIRST_GROUP);
}

WORKER void load_tried(Worker *w) {
    const SplitPoint *split = split_point_of(w->scheduler, task_node(w->task));
    FOR_TEAM (i, TEAM_WORDS)
        *team_word(board_tried(&w->search.board), i) = word_load(&split->tried[i]);
}

/* For a node with no task out, which nobody else can touch. It keeps one task for the closing. */
WORKER NextStep close_exhausted(Worker *w) {
    if (team_leads()) word_store(task_state(w), STATE_TASK);
    team_sync();
    return search_from(PHASE_CLOSE);
}

/* Brings the shared frame up to date after a group without a cutoff. False if none is to come. */
WORKER bool prepare_next_group(Worker *w, bool *optimistic) {
    const SplitPoint *split = split_point_of(w->scheduler, task_node(w->task));
    Frame *f = board_frame(&w->search.board);
    uint32_t progress = word_load(&split->progress), listed = word_load(&split->listed);
    uint32_t best = word_load(&split->best);
    load_tried(w);
    progress = team_follow(progress);
    f->tried = team_follow(listed);
    f->best = (int)team_follow(best) - SCORE_INFINITE;
    f->has_escape = !score_is_loss(f->best);
    f->move = MOVE_NONE;
    *optimistic = f->tried == 0;
    if (progress != PROGRESS_OPTIMISTIC || f->has_escape) return progress == PROGRESS_PARTIAL;
    f->tried = 0; /* the first move was mated after all: start again, and prune nothing */
    return true;
}

WORKER NextStep go_on_listing(Worker *w) {
    return group_is_full(w) ? next_step(STEP_GROUP_FULL) : search_from(PHASE_NEXT_MOVE);
}

WORKER NextStep worker_begin_group(Worker *w, bool first) {
    bool optimistic = true;
    if (!first && !prepare_next_group(w, &optimistic)) return close_exhausted(w);
    open_group(w, optimistic);
    return go_on_listing(w);
}

/* The picker has come back from the shared node, with a move or without. */
WORKER NextStep worker_list_move(Worker *w, bool picked) {
    if (!picked) return next_step(STEP_NO_MORE_MOVES);
    group_add(w);
    return go_on_listing(w);
}

WORKER NextStep worker_end_group(Worker *w, bool moves_are_left) {
    if (!task_move(w->task)) return close_exhausted(w);
    finish_group(w, moves_are_left);
    set_budget(w);
    return begin_move(w);
}

/* True for the one caller that closes the task's node. */
WORKER bool try_to_close(Worker *w) {
    return team_follow(team_leads() ? word_and(task_state(w), ~(uint32_t)STATE_OPEN) : 0) &
           STATE_OPEN;
}

/* Ends this worker's claim on a split point, which may be someone else's the next moment. */
WORKER void release(Worker *w, uint32_t node) {
    team_sync();
    if (team_leads()) word_add(&w->scheduler->states[node], (uint32_t)-STATE_TASK);
    team_sync();
}

WORKER NextStep worker_merge(Worker *w) {
    uint32_t node = task_node(w->task);
    Frame *f = board_frame(&w->search.board);
    int score = w->search.score;
    if (score >= f->beta) {
        load_tried(w);
        if (!try_to_close(w)) {
            release(w, node);
            return next_step(STEP_IDLE);
        }
        merge_score(f, score);
        return search_from(PHASE_CLOSE);
    }
    if (team_leads())
        word_raise(&split_point_of(w->scheduler, node)->best, (uint32_t)(score + SCORE_INFINITE));
    team_publish();
    bool last = team_add(task_state(w), (uint32_t)-STATE_TASK) == STATE_OPEN + STATE_TASK;
    return next_step(last ? STEP_NEXT_GROUP : STEP_IDLE);
}

/* Lets the host, which cannot read the device's table, follow the best moves all the same. */
WORKER void mirror_result(Worker *w) {
    Board *board = &w->search.board;
    const Frame *f = board_frame(board);
    if (f->depth < MIRROR_DEPTH || !speaks_for_position(f) || !w->scheduler->mirror.bucket_count)
        return;
    Bucket *bucket = table_bucket(&w->scheduler->mirror, board_key(board));
    Entry entry = entry_of_result(f, board_key(board), f->best, bound_of_best(f), w->search.table);
    if (team_leads())
        mail_store(f->depth >= MIRROR_DEEP_DEPTH ? &bucket->deep : &bucket->recent, entry);
    team_sync();
}

/* Resumes the split point `node` with the frame that it had when its child, whose score is in
 * `search.score`, began. */
WORKER NextStep resume_parent(Worker *w, uint32_t node, const Frame *caller) {
    Board *board = &w->search.board;
    load_ancestors(w, node);
    board_join(board, &split_point_of(w->scheduler, node)->snapshot, caller);
    const Frame *f = board_frame(board);
    w->task = make_task(node, f->move, (int)f->tried);
    w->search.score = -w->search.score;
    w->search.floor = SHARED_HEIGHT;
    set_budget(w);
    return search_from(PHASE_AFTER_CHILD);
}

/* The task's node has its score: a job that was never split, or a split point that this worker
 * closed. */
WORKER NextStep worker_return(Worker *w) {
    uint32_t node = task_node(w->task), parent = node;
    NextStep next = next_step(STEP_IDLE);
    if (!node_is_job(node)) {
        mirror_result(w);
        parent = team_load(&split_point_of(w->scheduler, node)->parent);
    }
    if (node_is_job(parent))
        worker_reply(w, parent, w->search.score);
    else
        next = resume_parent(w, parent, &split_point_of(w->scheduler, node)->snapshot.caller);
    if (!node_is_job(node)) release(w, node);
    return next;
}

/* Gives up the task, and every node above it that is still open: all of them lie under the closed
 * one. A job learns so from an empty reply. */
WORKER NextStep worker_abandon(Worker *w) {
    uint32_t node = task_node(w->task);
    if (node_is_job(node)) {
        worker_reply(w, node, SCORE_NONE);
        return next_step(STEP_IDLE);
    }
    uint32_t parent = team_load(&split_point_of(w->scheduler, node)->parent);
    bool closed_here = try_to_close(w);
    team_publish(); /* it may just have listed the node, whose next owner writes the same words */
    release(w, node);
    w->task = make_task(parent, MOVE_NONE, 0);
    return next_step(closed_here ? STEP_ABANDON : STEP_IDLE);
}

WORKER NextStep worker_search(Worker *w, Phase phase) {
    int before = w->search.until_pause;
    phase = search_run(&w->search, phase);
    w->nodes += (uint32_t)(before - w->search.until_pause);
    w->budget -= before - w->search.until_pause;
    if (phase == PHASE_PLAN_MOVE || phase == PHASE_CLOSE)
        return worker_list_move(w, phase == PHASE_PLAN_MOVE);
    if (phase == PHASE_MERGE) return worker_merge(w);
    if (phase == PHASE_ENTER) return worker_pause(w);
    return phase == PHASE_BRANCH ? worker_split(w) : worker_return(w);
}

/* Works until there is nothing more for this worker to do, or a node to delegate. */
WORKER WorkerStep worker_run(Worker *w, NextStep next) {
    for (;;) {
        switch (next.step) {
        case STEP_START_TASK: next = worker_start_task(w); break;
        case STEP_SEARCH: next = worker_search(w, next.phase); break;
        case STEP_FIRST_GROUP:
        case STEP_NEXT_GROUP: next = worker_begin_group(w, next.step == STEP_FIRST_GROUP); break;
        case STEP_GROUP_FULL:
        case STEP_NO_MORE_MOVES: next = worker_end_group(w, next.step == STEP_GROUP_FULL); break;
        case STEP_ABANDON: next = worker_abandon(w); break;
        case STEP_IDLE:
        case STEP_DELEGATE: return next.step;
        }
    }
}
