/* Flow: many workers search one null-window job, and none ever waits for another. A deep node
 * becomes a split point, and each of its moves a task. Whoever finds a cutoff, or finishes the last
 * task, closes the split point and carries on in its parent. */
#pragma once

#include "engine/scheduler/flow_round.h"
#include "engine/search/board.h"
#include "engine/search/team.h"

enum {
    NODES_BETWEEN_POLLS = 16,
    SERIAL_BUDGET = 128, /* nodes, doubled for each ply that a backlog adds to the serial depth */
    MAX_BACKLOG_PLIES = 6,
    LONG_QUEUE_FRACTION = 8, /* of the rings; the rest is for later rounds of open split points */
    MIRROR_DEPTH = 3,        /* the host hears of split points this deep, */
    MIRROR_DEEP_DEPTH = 7,   /* and keeps these apart from the rest */
};

typedef enum FlowStep {
    FLOW_TAKE_UP,     /* `task` is new to this worker */
    FLOW_SEARCH,      /* run the search from `phase` */
    FLOW_FIRST_ROUND, /* of the shared node */
    FLOW_NEXT_ROUND,  /* the shared node's last task is done */
    FLOW_ROUND_FULL,  /* its other moves must wait for the next */
    FLOW_NO_MORE_MOVES,
    FLOW_ABANDON,
    FLOW_IDLE,
    FLOW_DELEGATE, /* the node at FIRST_HEIGHT is for another device */
} FlowStep;

/* Where a worker stands between steps. */
typedef struct Course {
    FlowStep step;
    Phase phase;
} Course;

WORKER Course course(FlowStep step) {
    Course next = {step, PHASE_ENTER};
    return next;
}

WORKER Course search_from(Phase phase) {
    Course next = {FLOW_SEARCH, phase};
    return next;
}

WORKER uint32_t *task_state(const Worker *w) {
    return &w->flow->states[task_node(w->task)];
}

/* The longer the queues, the less splitting pays, and the more a worker keeps to itself. */
WORKER void set_allowance(Worker *w) {
    int backlog = w->backlog;
    int rounds = backlog > 0 ? 1 + 2 * backlog / w->flow->worker_count : 0;
    int plies = rounds ? min_int(highest_bit32((uint32_t)rounds) + 1, MAX_BACKLOG_PLIES) : 0;
    if (w->delegate_depth != NO_DELEGATION) plies = 0;
    w->search.serial_depth = w->task & TASK_TOO_BIG ? -1 : w->flow->serial_depth + plies;
    w->budget = SERIAL_BUDGET << plies;
}

WORKER void load_ancestors(Worker *w, uint32_t node) {
    FOR_TEAM (i, TEAM_WORDS) {
        *team_word(&w->ancestors, i) =
            node_is_job(node) ? node : word_load(&split_point_of(w->flow, node)->ancestors[i]);
    }
}

/* Starts on `task`, whose node is at SHARED_HEIGHT. */
WORKER Course begin_move(Worker *w) {
    Frame *f = board_frame(&w->search.board);
    f->move = task_move(w->task);
    f->tried = (unsigned)task_number(w->task);
    w->search.floor = SHARED_HEIGHT;
    return search_from(PHASE_PLAN_MOVE);
}

/* Asks for all that it needs before it waits for any of it. */
WORKER Course flow_take_up(Worker *w) {
    uint32_t node = task_node(w->task);
    Board *board = &w->search.board;
    load_ancestors(w, node);
    int backlog = queue_backlog(w->flow, worker_queue(w));
    if (node_is_job(node)) {
        board_start_job(board, &w->flow->mailbox->jobs[node]);
    } else {
        const Snapshot *snapshot = &split_point_of(w->flow, node)->snapshot;
        board_join(board, snapshot, &snapshot->frame);
    }
    w->backlog = (int)team_follow((uint32_t)backlog);
    if (task_is_cancelled(w)) return course(FLOW_ABANDON);
    set_allowance(w);
    w->search.floor = FIRST_HEIGHT;
    return node_is_job(node) ? search_from(PHASE_ENTER) : begin_move(w);
}

/* Work that is put back loses little: the table has most of what was done. */
WORKER Course flow_pause(Worker *w) {
    Board *board = &w->search.board;
    if (board_frame(board)->depth <= w->delegate_depth && board_height(board) == FIRST_HEIGHT)
        return course(FLOW_DELEGATE);
    uint32_t ended_launches = word_load(&worker_own_queue(w)->ended_launches);
    bool cancelled = task_is_cancelled(w);
    w->leaving = launch_is_among(w, team_follow(ended_launches));
    if (cancelled) return course(FLOW_ABANDON);
    bool too_big = w->budget <= 0 || board_is_full(board);
    if (w->leaving || too_big) {
        team_publish();
        worker_queue_task(w, too_big ? w->task | TASK_TOO_BIG : w->task);
        return course(FLOW_IDLE);
    }
    w->search.until_pause = w->delegate_depth == NO_DELEGATION ? NODES_BETWEEN_POLLS : 1;
    return search_from(PHASE_ENTER);
}

WORKER Course flow_split(Worker *w) {
    bool queues_are_long = w->backlog > (QUEUE_COUNT << w->flow->ring_bits) / LONG_QUEUE_FRACTION;
    uint32_t node = queues_are_long ? 0 : worker_claim_split_point(w);
    if (!node) {
        w->search.serial_depth = NEVER_SPLIT;
        return search_from(PHASE_BRANCH);
    }
    SplitPoint *split = split_point_of(w->flow, node);
    team_words_insert(&w->ancestors, 1, node);
    FOR_TEAM (i, TEAM_WORDS) word_store(&split->ancestors[i], *team_word(&w->ancestors, i));
    if (team_leads()) word_store(&split->parent, task_node(w->task));
    board_share(&w->search.board, &split->snapshot);
    w->task = make_task(node, MOVE_NONE, 0);
    w->search.floor = SHARED_HEIGHT;
    return course(FLOW_FIRST_ROUND);
}

WORKER void load_tried(Worker *w) {
    const SplitPoint *split = split_point_of(w->flow, task_node(w->task));
    FOR_TEAM (i, TEAM_WORDS)
        *team_word(board_tried(&w->search.board), i) = word_load(&split->tried[i]);
}

/* For a node with no task out, which nobody else can touch. It keeps one task for the closing. */
WORKER Course close_exhausted(Worker *w) {
    if (team_leads()) word_store(task_state(w), STATE_TASK);
    team_sync();
    return search_from(PHASE_CLOSE);
}

/* Brings the shared frame up to date after a round without a cutoff. False if none is to come. */
WORKER bool prepare_next_round(Worker *w, bool *hopeful) {
    const SplitPoint *split = split_point_of(w->flow, task_node(w->task));
    Frame *f = board_frame(&w->search.board);
    uint32_t progress = word_load(&split->progress), listed = word_load(&split->listed);
    uint32_t best = word_load(&split->best);
    load_tried(w);
    progress = team_follow(progress);
    f->tried = team_follow(listed);
    f->best = (int)team_follow(best) - SCORE_INFINITE;
    f->has_escape = !score_is_loss(f->best);
    f->move = MOVE_NONE;
    *hopeful = f->tried == 0;
    if (progress != PROGRESS_HOPEFUL || f->has_escape) return progress == PROGRESS_PARTIAL;
    f->tried = 0; /* the hope failed: start again, and prune nothing */
    return true;
}

WORKER Course go_on_listing(Worker *w) {
    return round_is_full(w) ? course(FLOW_ROUND_FULL) : search_from(PHASE_NEXT_MOVE);
}

WORKER Course flow_round(Worker *w, bool first) {
    bool hopeful = true;
    if (!first && !prepare_next_round(w, &hopeful)) return close_exhausted(w);
    open_round(w, hopeful);
    return go_on_listing(w);
}

/* The picker has come back from the shared node, with a move or without. */
WORKER Course flow_list(Worker *w, bool picked) {
    if (!picked) return course(FLOW_NO_MORE_MOVES);
    round_add(w);
    return go_on_listing(w);
}

WORKER Course flow_finish_round(Worker *w, bool moves_are_left) {
    if (!task_move(w->task)) return close_exhausted(w);
    finish_round(w, moves_are_left);
    set_allowance(w);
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
    if (team_leads()) word_add(&w->flow->states[node], (uint32_t)-STATE_TASK);
    team_sync();
}

WORKER Course flow_merge(Worker *w) {
    uint32_t node = task_node(w->task);
    Frame *f = board_frame(&w->search.board);
    int score = w->search.score;
    if (score >= f->beta) {
        load_tried(w);
        if (!try_to_close(w)) {
            release(w, node);
            return course(FLOW_IDLE);
        }
        merge_score(f, score);
        return search_from(PHASE_CLOSE);
    }
    if (team_leads())
        word_raise(&split_point_of(w->flow, node)->best, (uint32_t)(score + SCORE_INFINITE));
    team_publish();
    bool last = team_add(task_state(w), (uint32_t)-STATE_TASK) == STATE_OPEN + STATE_TASK;
    return course(last ? FLOW_NEXT_ROUND : FLOW_IDLE);
}

/* Lets the host, which cannot read the device's table, follow the best moves all the same. */
WORKER void mirror_result(Worker *w) {
    Board *board = &w->search.board;
    const Frame *f = board_frame(board);
    if (f->depth < MIRROR_DEPTH || !speaks_for_position(f) || !w->flow->mirror.bucket_count) return;
    Bucket *bucket = table_bucket(&w->flow->mirror, board_key(board));
    Entry entry = entry_of_result(f, board_key(board), f->best, bound_of_best(f), w->search.table);
    if (team_leads())
        mail_store(f->depth >= MIRROR_DEEP_DEPTH ? &bucket->deep : &bucket->recent, entry);
    team_sync();
}

/* Resumes the split point `node` with the frame that it had when its child, whose score is in
 * `search.score`, began. */
WORKER Course resume_parent(Worker *w, uint32_t node, const Frame *caller) {
    Board *board = &w->search.board;
    load_ancestors(w, node);
    board_join(board, &split_point_of(w->flow, node)->snapshot, caller);
    const Frame *f = board_frame(board);
    w->task = make_task(node, f->move, (int)f->tried);
    w->search.score = -w->search.score;
    w->search.floor = SHARED_HEIGHT;
    set_allowance(w);
    return search_from(PHASE_AFTER_CHILD);
}

/* The task's node has its score: a job that was never split, or a split point that this worker
 * closed. */
WORKER Course flow_return(Worker *w) {
    uint32_t node = task_node(w->task), parent = node;
    Course next = course(FLOW_IDLE);
    if (!node_is_job(node)) {
        mirror_result(w);
        parent = team_load(&split_point_of(w->flow, node)->parent);
    }
    if (node_is_job(parent))
        worker_reply(w, parent, w->search.score);
    else
        next = resume_parent(w, parent, &split_point_of(w->flow, node)->snapshot.caller);
    if (!node_is_job(node)) release(w, node);
    return next;
}

/* Gives up the task, and every node above it that is still open: all of them lie under the closed
 * one. A job learns so from an empty reply. */
WORKER Course flow_abandon(Worker *w) {
    uint32_t node = task_node(w->task);
    if (node_is_job(node)) {
        worker_reply(w, node, SCORE_NONE);
        return course(FLOW_IDLE);
    }
    uint32_t parent = team_load(&split_point_of(w->flow, node)->parent);
    bool closed_here = try_to_close(w);
    team_publish(); /* it may just have listed the node, whose next owner writes the same words */
    release(w, node);
    w->task = make_task(parent, MOVE_NONE, 0);
    return course(closed_here ? FLOW_ABANDON : FLOW_IDLE);
}

WORKER Course flow_search(Worker *w, Phase phase) {
    int before = w->search.until_pause;
    phase = search_run(&w->search, phase);
    w->nodes += (uint32_t)(before - w->search.until_pause);
    w->budget -= before - w->search.until_pause;
    if (phase == PHASE_PLAN_MOVE || phase == PHASE_CLOSE)
        return flow_list(w, phase == PHASE_PLAN_MOVE);
    if (phase == PHASE_MERGE) return flow_merge(w);
    if (phase == PHASE_ENTER) return flow_pause(w);
    return phase == PHASE_BRANCH ? flow_split(w) : flow_return(w);
}

/* Works until there is nothing more for this worker to do, or a node to delegate. */
WORKER FlowStep flow_run(Worker *w, Course next) {
    for (;;) {
        switch (next.step) {
        case FLOW_TAKE_UP: next = flow_take_up(w); break;
        case FLOW_SEARCH: next = flow_search(w, next.phase); break;
        case FLOW_FIRST_ROUND:
        case FLOW_NEXT_ROUND: next = flow_round(w, next.step == FLOW_FIRST_ROUND); break;
        case FLOW_ROUND_FULL:
        case FLOW_NO_MORE_MOVES: next = flow_finish_round(w, next.step == FLOW_ROUND_FULL); break;
        case FLOW_ABANDON: next = flow_abandon(w); break;
        case FLOW_IDLE:
        case FLOW_DELEGATE: return next.step;
        }
    }
}
