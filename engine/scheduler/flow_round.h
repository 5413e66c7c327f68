/* Which moves of a split point go out together. A node that is expected to cut off tries one move,
 * and only then the rest; any other tries all at once. Picking them takes as long as a task, so
 * each is queued as soon as the next is found, and the worker keeps the last. */
#pragma once

#include "engine/scheduler/flow_worker.h"
#include "engine/search/board.h"
#include "engine/search/team.h"

/* With this share of the workers waiting, work that may prove needless is better than none. */
enum { SPECULATE_AT_IDLE_FRACTION = 8 };

/* A round begins as though it had this many tasks, so that none has to be counted as it goes. */
enum { MOST_TASKS = MAX_MOVES + 1 };

WORKER bool cutoff_is_likely(const Frame *f) {
    if (bound_decides(f->table_bound, f->table_score, f->beta)) return f->table_score >= f->beta;
    return f->cut;
}

/* How many real moves the round may have. */
WORKER int round_width(const Frame *f, bool speculate) {
    if (f->move == MOVE_NULL && !speculate) return 0;
    if (f->tried > 0) return MAX_MOVES;
    return f->move == MOVE_NULL || cutoff_is_likely(f) ? 1 : MAX_MOVES;
}

/* Readies the shared node, whose frame says how many moves went before, for the picker. With
 * `hopeful`, moves are pruned as though the first had already avoided mate. */
WORKER void open_round(Worker *w, bool hopeful) {
    uint32_t node = task_node(w->task);
    Frame *f = board_frame(&w->search.board);
    bool speculate = -w->backlog * SPECULATE_AT_IDLE_FRACTION > w->flow->worker_count;
    w->round.packed = 0;
    w->round.earlier = f->tried;
    w->round.width = (unsigned)round_width(f, speculate);
    w->round.hopeful = hopeful && w->search.params->selective && !f->has_escape;
    w->task = make_task(node, f->move, 0); /* the null move, or none yet */
    f->stage = STAGE_TABLE_MOVE;
    f->promotions_left = 0;
    if (team_leads()) {
        word_store(&split_point_of(w->flow, node)->best, 0);
        word_store(&w->flow->states[node], STATE_OPEN + STATE_TASK * MOST_TASKS);
    }
    team_sync();
}

WORKER bool round_is_full(Worker *w) {
    return board_frame(&w->search.board)->tried - w->round.earlier >= w->round.width;
}

/* Was the picked move in an earlier round? Those hold fewer than TEAM_WORDS moves. */
WORKER bool was_listed(Worker *w, Move move) {
    uint32_t found = 0;
    FOR_TEAM (i, (int)w->round.earlier)
        found |= *team_word(board_tried(&w->search.board), i) == move;
    return w->round.earlier && team_or(found);
}

/* The split point is published with its first task. The moves that `tried` gains after that may
 * reach a worker late, which at worst blames the wrong move in a history. */
WORKER void queue_held_move(Worker *w) {
    if (!w->round.queued) team_publish();
    worker_queue_task(w, w->task);
    w->round.queued++;
}

/* Takes the move that was just picked and counted into the round. */
WORKER void round_add(Worker *w) {
    uint32_t node = task_node(w->task);
    Frame *f = board_frame(&w->search.board);
    int index = (int)f->tried - 1;
    if (was_listed(w, f->move)) {
        f->tried--;
        return;
    }
    /* The search keeps no moves in quiescence, but a later round needs them there too. */
    team_word_set(board_tried(&w->search.board), index, f->move);
    if (index < TEAM_WORDS && team_leads())
        word_store(&split_point_of(w->flow, node)->tried[index], f->move);
    if (task_move(w->task)) queue_held_move(w);
    w->task = make_task(node, f->move, (int)f->tried);
    f->has_escape |= w->round.hopeful;
}

/* Notes where the next round is to begin, and how many tasks this one really has. */
WORKER void finish_round(Worker *w, bool moves_are_left) {
    uint32_t node = task_node(w->task);
    SplitPoint *split = split_point_of(w->flow, node);
    const Frame *f = board_frame(&w->search.board);
    Progress at_end = w->round.hopeful ? PROGRESS_HOPEFUL : PROGRESS_COMPLETE;
    if (team_leads()) {
        word_store(&split->listed, f->tried);
        word_store(&split->progress, moves_are_left ? PROGRESS_PARTIAL : at_end);
        word_raise(&split->best, (uint32_t)(f->best + SCORE_INFINITE));
        word_add(&w->flow->states[node], STATE_TASK * (w->round.queued + 1U - MOST_TASKS));
    }
    team_sync();
}
