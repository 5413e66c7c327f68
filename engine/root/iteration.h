/* One depth at the root of a search for play or analysis: a Deepening for each line in turn. The
 * iteration says what to search and takes the results, so that a device can do the searching. The
 * functions at the end do it on the calling thread. The root says when to stop. */
#pragma once

#include "engine/root/root.h"
#include "engine/search/cpu/searcher.h"
#include "engine/search/deepening.h"

typedef struct Iteration {
    int depth;
    int line_index;
    Deepening deepening; /* of that line */
    int expected_score;  /* SCORE_NONE in the first iteration */
    MoveList moves;      /* the root's, less those of the lines already found */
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

/* Carries on with the node on the searcher's stack until `search_run` has something other than a
 * pause to say. Returns PHASE_ENTER if the root's limits end the search first, or once the searcher
 * has had `most_nodes` in all, which may be NO_LIMIT. */
Phase search_within_limits(Searcher *searcher, const Root *root, int64_t most_nodes);

/* Finds the lines that the iteration still lacks. False if the limits cut it short. */
bool iteration_finish(Iteration *iteration, Root *root, Searcher *searcher);

/* Runs the root's next iteration. False if the limits cut it short. */
bool iteration_run(Iteration *iteration, Root *root, Searcher *searcher);
