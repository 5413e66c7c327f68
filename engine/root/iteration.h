/* One depth of iterative deepening: a series of root searches, through the aspiration windows of
 * each line in turn. It says what to search and takes the results; it does not search. */
#pragma once

#include "engine/root/root.h"
#include "engine/search/aspiration.h"

typedef struct Iteration {
    int depth;
    int line_index;
    Window window;
    int expected_score; /* SCORE_NONE in the first iteration */
    Move first_move;
    MoveList moves; /* the root's, less those of the lines already found */
    ScoredLine lines[MAX_MULTIPV];
} Iteration;

void iteration_begin(Iteration *iteration, const Root *root, const SearchParams *params, int depth);

/* Keeps the root searches that are to come from this move. */
void iteration_exclude(Iteration *iteration, Move move);

/* Has a shallower iteration found a best move that this one, still on its first line, lacks? */
bool iteration_is_outdated(const Iteration *iteration, const Root *root);

/* Puts the root search that is due on an empty stack. */
void iteration_start_board(const Iteration *iteration, const Root *root, Board *board);

/* Tells the root of a move that has beaten alpha in a search that may never finish. */
void iteration_note_progress(const Iteration *iteration, Root *root, int score, const Line *line);

/* Takes the result of the due search. True when the iteration is complete. */
bool iteration_absorb(Iteration *iteration, Root *root, const SearchParams *params, int score,
                      const Line *line);
