/* Iterative deepening by one searcher alone. */
#pragma once

#include "engine/search/aspiration.h"
#include "engine/search/board.h"
#include "engine/search/steps.h"
#include "engine/solo/question.h"

enum {
    /* An iteration that starts is nearly always finished, so to search the asked number of nodes
     * on average, none starts after this share of them. */
    LAST_START_PERCENT = 55,
    MOST_NODES_FACTOR = 3,
};

/* Searches the node at FIRST_HEIGHT to its end. False if `s->until_pause` runs out first. */
WORKER bool search_alone(Search *s) {
    s->floor = FIRST_HEIGHT;
    s->serial_depth = NEVER_SPLIT;
    for (Phase phase = PHASE_ENTER; search_run(s, phase) != PHASE_RETURN; phase = PHASE_RETURN) {
        if (s->until_pause <= 0) return false;
        s->score = board_evaluate(&s->board); /* the stack is full */
    }
    return true;
}

/* Empties the stack and puts the job's position on it, as the root of a search. */
WORKER void open_root(Board *board, const Job *job, Window window, int depth, Move first_move) {
    board_start_job(board, job);
    Frame *f = board_frame(board);
    frame_open(f, window.alpha, window.beta, depth, 0, f->in_check);
    f->table_move = first_move;
}

/* The position must have a legal move. `s` is already set up with the question's tables and
 * parameters. Depth 1 is finished whatever it takes. */
WORKER Answer answer_question(Search *s, const Job *job, int nodes) {
    Answer answer = {0, SCORE_DRAW, MOVE_NONE, 0};
    int most = MOST_NODES_FACTOR * nodes, last_start = nodes / 100 * LAST_START_PERCENT;
    Window window = window_around(s->params, SCORE_DRAW, 1);
    for (int depth = 1; depth <= MAX_DEPTH;) {
        int allowed = s->until_pause = depth == 1 ? INT32_MAX : most - (int)answer.nodes;
        open_root(&s->board, job, window, depth, answer.move);
        bool finished = search_alone(s);
        answer.nodes += (uint32_t)(allowed - s->until_pause);
        if (!finished) break;
        if (s->score > window.alpha) answer.move = (uint16_t)board_frame(&s->board)->best_move;
        if (!window_holds(&window, s->score)) {
            window_widen(&window, s->score);
            continue;
        }
        answer.score = (int16_t)s->score;
        answer.depth = (uint32_t)depth;
        if ((int)answer.nodes >= last_start) break;
        window = window_around(s->params, s->score, ++depth);
    }
    return answer;
}
