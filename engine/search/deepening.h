/* Iterative deepening of one line, with aspiration windows: the root is searched near the last
 * score first, and wider only when that fails.
 *
 * This is a state machine. It says which root search is due and takes the result. Its user runs
 * that search, on a thread, a warp or a whole device, and decides when to stop. */
#pragma once

#include "engine/search/frame.h"
#include "engine/search/params.h"

enum {
    ASPIRATION_DEPTH = 5, /* shallower scores swing too much to aim at */
    SWING_UNIT = 1024,
};

typedef struct Window {
    int alpha, beta;
} Window;

typedef struct Deepening {
    int depth;
    Window window;
    int step;       /* how far the next failure moves an edge of the window */
    Move best_move; /* so far, in short form: the root tries it first */
} Deepening;

/* A great lead swings by much from one depth to the next, and every failure costs a search. */
SHARED int aspiration_step(const SearchParams *params, int score) {
    int swing = score_is_decided(score) ? 0 : scaled_down(score * score, SWING_UNIT);
    return params->aspiration_window + weighted(swing, params->aspiration_growth);
}

/* Begins an iteration from what the last one found. Without a last one, there is no best move. */
SHARED Deepening deepening_at(const SearchParams *params, int depth, Move best_move, int score) {
    Deepening d = {
        depth, {-SCORE_INFINITE, SCORE_INFINITE}, aspiration_step(params, score), best_move};
    if (depth < ASPIRATION_DEPTH) return d;
    d.window.alpha = max_int(score - d.step, -SCORE_INFINITE);
    d.window.beta = min_int(score + d.step, SCORE_INFINITE);
    return d;
}

/* Fills in the root's frame for the search that is due. */
SHARED void deepening_open_root(const Deepening *d, Frame *root, bool in_check) {
    frame_open(root, d->window.alpha, d->window.beta, d->depth, 0, in_check);
    root->table_move = d->best_move;
}

/* Takes the result of that search. True if the score is exact, which completes the iteration.
 * Otherwise another search is due, with a window that reaches further. */
SHARED bool deepening_absorb(Deepening *d, const SearchParams *params, int score, Move best_move) {
    bool failed_low = score <= d->window.alpha;
    if (!failed_low) d->best_move = best_move;
    if (!failed_low && score < d->window.beta) return true;
    d->step = min_int(d->step + d->step / 2, SCORE_INFINITE);
    if (failed_low) {
        d->window.beta -= weighted(d->window.beta - d->window.alpha, params->fail_low_narrowing);
        d->window.alpha = max_int(score - d->step, -SCORE_INFINITE);
    } else {
        d->window.beta = min_int(score + d->step, SCORE_INFINITE);
    }
    return false;
}
