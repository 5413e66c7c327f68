/* Aspiration: search the root near the last score first, and wider only when that fails. */
#pragma once

#include "engine/eval/score.h"
#include "engine/search/params.h"

enum { ASPIRATION_DEPTH = 5 }; /* shallower scores swing too much to aim at */

typedef struct Window {
    int alpha, beta;
    int step; /* how far the next failure moves an edge */
} Window;

SHARED Window window_around(const SearchParams *params, int score, int depth) {
    Window window = {-SCORE_INFINITE, SCORE_INFINITE, params->aspiration_window};
    if (depth < ASPIRATION_DEPTH) return window;
    window.alpha = max_int(score - window.step, -SCORE_INFINITE);
    window.beta = min_int(score + window.step, SCORE_INFINITE);
    return window;
}

SHARED bool window_holds(const Window *window, int score) {
    return score > window->alpha && score < window->beta;
}

SHARED void window_widen(Window *window, int score) {
    window->step = min_int(window->step + window->step / 2, SCORE_INFINITE);
    if (score <= window->alpha)
        window->alpha = max_int(score - window->step, -SCORE_INFINITE);
    else
        window->beta = min_int(score + window->step, SCORE_INFINITE);
}
