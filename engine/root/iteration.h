/* One depth at the root of a search for play or analysis, as root searches that may run at once.
 *
 * For n lines, each of the last iteration's first n - 1 moves is searched alone, and one more
 * search finds the best of the rest. If that beats the worst of the n lines, the next best of the
 * rest may too. The rest are then searched again for a move that does, until there is none. */
#pragma once

#include "engine/root/root_search.h"

typedef struct Iteration {
    int depth;
    int line_count;
    int started, finished; /* root searches */
    MoveList singles;      /* the moves that are searched alone */
    MoveList rest;         /* the others, less those that have been given a line */
    int ceiling;           /* none of the rest scores more */
    ScoredLine lines[MAX_MULTIPV];
} Iteration;

void iteration_begin(Iteration *iteration, const Root *root, int depth);

/* The same for one line fewer, among the root's other moves. */
void iteration_begin_without(Iteration *iteration, const Root *root, int depth, Move move);

/* Hands out a search. False if none is due, at least until those that are out have finished. */
bool iteration_next_search(Iteration *iteration, const Root *root, const SearchParams *params,
                           RootSearch *search);

/* Takes the last result of a search that it handed out. They may come in any order. */
void iteration_take_result(Iteration *iteration, const RootSearch *search, int score,
                           const Line *line);

/* Are its lines the best ones, best first? */
bool iteration_is_complete(const Iteration *iteration);

/* Does its searches in turn, on the calling thread. False if the limits cut it short. */
bool iteration_finish(Iteration *iteration, Root *root, Searcher *searcher);

/* Runs the root's next iteration in that way. False if the limits cut it short. */
bool iteration_run(Iteration *iteration, Root *root, Searcher *searcher);
