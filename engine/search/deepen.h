/* Iterative deepening on one CPU thread. */
#pragma once

#include "engine/search/iteration.h"
#include "engine/search/searcher.h"

/* Carries on with the node on the searcher's stack until `search_run` has something other than a
 * pause to say. Returns PHASE_ENTER if the root's limits end the search first. */
Phase search_within_limits(Searcher *searcher, const Root *root);

/* Finds the lines that the iteration still lacks. False if the limits cut it short. */
bool search_lines(Searcher *searcher, Root *root, Iteration *iteration);

/* Runs the root's next iteration. False if the limits cut it short. */
bool deepen_once(Searcher *searcher, Root *root, Iteration *iteration);

/* The longest mate that `prove_mate` looks for: beyond it, trying every move takes too long. */
enum { MAX_PROVEN_MATE = 4 };

/* Looks for the shortest mate within `moves`, with no unsafe pruning. One that it finds becomes
 * the root's best line. */
void prove_mate(Searcher *searcher, Root *root, Iteration *iteration, int moves);
