#include "engine/search/deepen.h"

#include "engine/search/params.h"

enum { NODES_BETWEEN_CHECKS = 512 }; /* a quarter of a millisecond */

Phase search_within_limits(Searcher *searcher, const Root *root) {
    Phase phase = PHASE_ENTER;
    for (int64_t left; phase == PHASE_ENTER && (left = root_nodes_left(root)) > 0;)
        phase = searcher_run(searcher, phase,
                             left < NODES_BETWEEN_CHECKS ? (int)left : NODES_BETWEEN_CHECKS);
    return phase;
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

/* The mate comes first, and the root's other lines keep their order behind it. */
static void adopt_mate(Root *root, Iteration *iteration, int score, const Line *line) {
    ScoredLine *lines = iteration->lines;
    lines[0] = (ScoredLine){.score = score, .bound = BOUND_EXACT, .line = *line};
    for (int kept = 1, i = 0; kept < root->line_count; i++)
        if (move_short(root->lines[i].line.moves[0]) != move_short(line->moves[0]))
            lines[kept++] = root->lines[i];
    root_complete(root, iteration->depth, lines);
}

void prove_mate(Searcher *searcher, Root *root, Iteration *iteration, int moves) {
    Search *s = &searcher->search;
    const SearchParams *usual = s->params, exact = params_exact();
    s->params = &exact;
    for (int plies = 1; plies < 2 * min_int(moves, MAX_PROVEN_MATE); plies += 2) {
        iteration_begin(iteration, root, &exact, plies);
        iteration->window = (Window){.alpha = mate_in(plies) - 1, .beta = SCORE_INFINITE};
        if (!search_root(searcher, root, iteration)) break;
        if (s->score <= iteration->window.alpha) continue;
        adopt_mate(root, iteration, s->score, &searcher_first_level(searcher)->line);
        break;
    }
    s->params = usual;
}
