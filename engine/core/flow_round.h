/* Which moves of a split go out together. A node that is expected to cut off tries one move, and
 * only then the rest; any other tries all at once. Include a board first. */
#pragma once

#include "engine/core/flow_worker.h"

/* With this share of the workers waiting, work that may prove needless is better than none. */
enum { SPECULATE_AT_IDLE_FRACTION = 8 };

/* Picking all of a node's moves takes as long as a task, and the first have the largest trees. They
 * go out in parts of this many, while the rest are being picked. */
enum { MOVES_PER_PART = 2 };

/* The moves that are still to go out, in the order that they were picked, spread over the lanes. */
typedef struct Round {
    int count;
    int first_number; /* of its first move; the null move, if there is one, comes before */
    Move first;
    Progress progress;
} Round;

WORKER bool cutoff_is_likely(const Frame *f) {
    if (bound_decides(f->table_bound, f->table_score, f->beta)) return f->table_score >= f->beta;
    return f->cut;
}

WORKER void round_add(Round *round, Board *board, Move move) {
    if (!round->count) round->first = move;
    /* Later lanes get their own moves over it. Testing for equality would let nvcc put the lane's
     * number in place of the count, and then doubt that the lanes agree on anything. */
    if (team_lane() >= round->count % TEAM_SIZE) *board_listed(board, round->count) = move;
    round->count++;
}

/* Was the picked move in an earlier round? Those hold fewer than TEAM_WORDS moves. */
WORKER bool was_listed(Search *s, const Frame *f, int listed) {
    uint32_t found = 0;
    FOR_TEAM (i, listed) found |= *team_word(board_tried(&s->board), i) == f->move;
    return listed && team_or(found);
}

/* How many real moves the round may have. */
WORKER int round_width(const Frame *f, bool speculate) {
    if (f->move == MOVE_NULL && !speculate) return 0;
    if (f->tried > 0) return MAX_MOVES;
    return f->move == MOVE_NULL || cutoff_is_likely(f) ? 1 : MAX_MOVES;
}

/* The split starts the round with one task: that of the worker that lists it. */
WORKER void open_round(Worker *w, uint32_t node) {
    if (team_leads()) {
        int best = board_frame(&w->search.board)->best;
        word_store(&split_of(w->flow, node)->best, (uint32_t)(best + SCORE_INFINITE));
        word_store(&w->flow->states[node], STATE_OPEN + STATE_TASK);
    }
    team_sync();
}

/* Queues the listed moves, but for the first `kept`. */
WORKER void queue_moves(Worker *w, uint32_t node, const Round *round, int kept) {
    Board *board = &w->search.board;
    FOR_TEAM (i, TEAM_WORDS)
        word_store(&split_of(w->flow, node)->tried[i], *team_word(board_tried(board), i));
    team_sync();
    int count = round->count - kept;
    if (count <= 0) return;
    if (team_leads()) word_add(&w->flow->states[node], STATE_TASK * (uint32_t)count);
    uint32_t queue = 0, place = worker_reserve(w, count, &queue);
    FOR_TEAM (i, round->count) {
        Task task = make_task(node, *board_listed(board, i), round->first_number + i);
        if (i >= kept) queue_put(w->flow, queue, place + (uint32_t)(i - kept), task);
    }
    team_sync();
}

/* Lists the next round of the shared node, whose frame says how many moves went before, and returns
 * its last part. With `hopeful`, moves are pruned as though the first had already avoided mate. */
WORKER Round list_round(Worker *w, uint32_t node, bool hopeful, bool speculate) {
    Search *s = &w->search;
    Frame *f = board_frame(&s->board);
    bool with_null_move = f->move == MOVE_NULL;
    int listed = (int)f->tried, width = round_width(f, speculate);
    Round round = {0, listed + !with_null_move, MOVE_NONE, PROGRESS_PARTIAL};
    if (with_null_move) round_add(&round, &s->board, f->move);

    hopeful = hopeful && s->params->selective && !f->has_escape;
    f->stage = STAGE_TABLE_MOVE;
    f->promotions_left = 0;
    while ((int)f->tried - listed < width) {
        if (!pick_move(s, f)) {
            round.progress = hopeful && round.count ? PROGRESS_HOPEFUL : PROGRESS_COMPLETE;
            break;
        }
        if (was_listed(s, f, listed)) continue;
        if (round.count >= MOVES_PER_PART) {
            queue_moves(w, node, &round, 0);
            round.first_number += round.count;
            round.count = 0;
        }
        team_word_set(board_tried(&s->board), (int)f->tried, f->move);
        f->tried++;
        f->has_escape |= hopeful;
        round_add(&round, &s->board, f->move);
    }
    return round;
}

/* Notes where the next round is to begin, and queues the last part but for its first move. */
WORKER void finish_round(Worker *w, uint32_t node, const Round *round) {
    Split *split = split_of(w->flow, node);
    if (team_leads()) {
        word_store(&split->listed, board_frame(&w->search.board)->tried);
        word_store(&split->progress, round->progress);
    }
    queue_moves(w, node, round, 1);
}
