/* Iterative deepening on one CPU thread. */
#pragma once

#include "engine/root/iteration.h"
#include "engine/search/cpu/searcher.h"

/* Carries on with the node on the searcher's stack until `search_run` has something other than a
 * pause to say. Returns PHASE_ENTER if the root's limits end the search first. */
Phase search_within_limits(Searcher *searcher, const Root *root);

/* The same, but it also pauses once the searcher has had `most_nodes` in all. */
Phase search_up_to(Searcher *searcher, const Root *root, int64_t most_nodes);

/* Finds the lines that the iteration still lacks. False if the limits cut it short. */
bool search_lines(Searcher *searcher, Root *root, Iteration *iteration);

/* Runs the root's next iteration. False if the limits cut it short. */
bool deepen_once(Searcher *searcher, Root *root, Iteration *iteration);
