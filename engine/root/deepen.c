#include "engine/root/deepen.h"

enum { NODES_BETWEEN_CHECKS = 512 }; /* a quarter of a millisecond */

static int nodes_until_check(const Searcher *searcher, const Root *root, int64_t most_nodes) {
    int64_t by_root = root_nodes_left(root), done = (int64_t)searcher_nodes(searcher);
    int64_t own = most_nodes > done ? most_nodes - done : 0;
    int64_t left = own < by_root ? own : by_root;
    return left < NODES_BETWEEN_CHECKS ? (int)left : NODES_BETWEEN_CHECKS;
}

Phase search_up_to(Searcher *searcher, const Root *root, int64_t most_nodes) {
    Phase phase = PHASE_ENTER;
    for (int nodes;
         phase == PHASE_ENTER && (nodes = nodes_until_check(searcher, root, most_nodes)) > 0;)
        phase = searcher_run(searcher, phase, nodes);
    return phase;
}

Phase search_within_limits(Searcher *searcher, const Root *root) {
    return search_up_to(searcher, root, NO_LIMIT);
}

/* False if the limits cut the search short. */
static bool search_root(Searcher *searcher, Root *root, const Iteration *iteration) {
    iteration_start_board(iteration, root, &searcher->search.board);
    if (search_within_limits(searcher, root) == PHASE_RETURN) return true;
    const Level *level = searcher_first_level(searcher);
    if (level->frame.raised_alpha)
        iteration_note_progress(iteration, root, level->frame.best, &level->line);
    return false;
}

bool search_lines(Searcher *searcher, Root *root, Iteration *iteration) {
    const Search *s = &searcher->search;
    do {
        if (!search_root(searcher, root, iteration)) return false;
    } while (!iteration_absorb(iteration, root, s->params, s->score,
                               &searcher_first_level(searcher)->line));
    return true;
}

bool deepen_once(Searcher *searcher, Root *root, Iteration *iteration) {
    iteration_begin(iteration, root, searcher->search.params, root->depth + 1);
    if (!search_lines(searcher, root, iteration)) return false;
    root_complete(root, iteration->depth, iteration->lines);
    return true;
}
