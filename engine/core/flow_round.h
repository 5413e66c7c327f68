/* Which moves of a split go out together. A node that is expected to cut off tries one move, and
 * only then the rest; any other tries all at once. Include a board first. */
#pragma once

#include "engine/core/flow_worker.h"

/* With this share of the workers waiting, work that may prove needless is better than none. */
enum { SPECULATE_AT_IDLE_FRACTION = 8 };

/* Moves in the order that they were picked, spread over the lanes. */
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

/* Lists the next round of the shared node, whose frame says how many moves went before. With
 * `hopeful`, moves are pruned as though the first had already avoided mate. */
WORKER Round list_round(Search *s, bool hopeful, bool speculate) {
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
        team_word_set(board_tried(&s->board), (int)f->tried, f->move);
        f->tried++;
        f->has_escape |= hopeful;
        round_add(&round, &s->board, f->move);
    }
    return round;
}

/* Opens the round in the node's split, and queues all its moves but the first. */
WORKER void publish_round(Worker *w, uint32_t node, const Round *round) {
    Board *board = &w->search.board;
    const Frame *f = board_frame(board);
    Split *split = split_of(w->flow, node);
    FOR_TEAM (i, TEAM_WORDS) word_store(&split->tried[i], *team_word(board_tried(board), i));
    if (team_leads()) {
        word_store(&split->listed, f->tried);
        word_store(&split->progress, round->progress);
        word_store(&split->best, (uint32_t)(f->best + SCORE_INFINITE));
        word_store(&w->flow->states[node], STATE_OPEN + STATE_TASK * (uint32_t)round->count);
    }
    team_sync();
    if (round->count <= 1) return;
    uint32_t queue = 0, place = worker_reserve(w, round->count - 1, &queue);
    FOR_TEAM (i, round->count) {
        Task task = make_task(node, *board_listed(board, i), round->first_number + i);
        if (i > 0) queue_put(w->flow, queue, place + (uint32_t)i - 1, task);
    }
    team_sync();
}
