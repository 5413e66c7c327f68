#include "engine/root/root_search.h"

enum {
    NODES_BETWEEN_CHECKS = 512, /* about half a millisecond */
    /* The move waits for the last helper to stop, and a helper's check is cheap. */
    HELPER_NODES_BETWEEN_CHECKS = 32,
};

/* The best line of the last iteration that begins with one of the moves, or NULL. */
static const ScoredLine *expected_line(const RootSearch *search, const Root *root) {
    for (int i = 0; root->depth && i < root->line_count; i++)
        if (list_has_move(&search->moves, root->lines[i].line.moves[0])) return &root->lines[i];
    return NULL;
}

void root_search_aim(RootSearch *search, const Root *root, const SearchParams *params, int depth) {
    const ScoredLine *expected = expected_line(search, root);
    Move move = expected ? move_short(expected->line.moves[0]) : MOVE_NONE;
    search->expected_score = expected ? expected->score : SCORE_NONE;
    search->deepening = deepening_at(params, depth, move, search->expected_score);
    if (!expected) search->deepening.window = (Window){-SCORE_INFINITE, SCORE_INFINITE};
    search->move_to_beat = MOVE_NONE;
}

void root_search_set_bar(RootSearch *search, const ScoredLine *line, int ceiling) {
    Deepening *deepening = &search->deepening;
    deepening->window = (Window){line->score, min_int(ceiling + deepening->step, SCORE_INFINITE)};
    search->move_to_beat = line->line.moves[0];
}

bool root_search_is_outdated(const RootSearch *search, const Root *root) {
    const ScoredLine *expected = expected_line(search, root);
    return expected && !search->move_to_beat &&
           search->deepening.best_move != move_short(expected->line.moves[0]);
}

void root_search_start_board(const RootSearch *search, const Root *root, Board *board) {
    Frame frame;
    deepening_open_root(&search->deepening, &frame, root->game.position.checkers != 0);
    if (search->move_to_beat) {
        frame.best = frame.alpha;
        frame.tried = 1;
    }
    board->root_moves = &search->moves;
    board_start(board, &root->state, &frame);
    if (search->move_to_beat) team_word_set(board_tried(board), 0, search->move_to_beat);
}

void root_search_note_progress(const RootSearch *search, Root *root, int score, const Line *line) {
    const Deepening *deepening = &search->deepening;
    if (move_short(line->moves[0]) == deepening->best_move) return;
    Bound bound = score >= deepening->window.beta ? BOUND_LOWER : BOUND_EXACT;
    root_challenge(root, deepening->depth, score, bound, line);
}

void root_search_note_current_move(const RootSearch *search, Root *root, Move move, int tried) {
    int own_tried = search->move_to_beat ? tried - 1 : tried;
    root_note_current_move(root, move, search->moves_before + own_tried);
}

bool root_search_absorb(RootSearch *search, Root *root, const SearchParams *params, int score,
                        const Line *line) {
    Deepening *deepening = &search->deepening;
    if (search->move_to_beat && score <= deepening->window.alpha) return true;
    if (score >= deepening->window.beta) root_search_note_progress(search, root, score, line);
    return deepening_absorb(deepening, params, score, move_short(line->moves[0]));
}

static int nodes_until_check(const Searcher *searcher, const Root *root, int64_t most_nodes) {
    int64_t by_root = root_nodes_left(root), done = (int64_t)searcher_nodes(searcher);
    int64_t own = most_nodes > done ? most_nodes - done : 0;
    int64_t left = own < by_root ? own : by_root;
    int most = root->is_helper ? HELPER_NODES_BETWEEN_CHECKS : NODES_BETWEEN_CHECKS;
    return left < most ? (int)left : most;
}

Phase search_within_limits(Searcher *searcher, const Root *root, int64_t most_nodes) {
    Phase phase = PHASE_ENTER;
    for (int nodes;
         phase == PHASE_ENTER && (nodes = nodes_until_check(searcher, root, most_nodes)) > 0;)
        phase = searcher_run(searcher, phase, nodes);
    return phase;
}

/* False if the limits cut the search short. The nodes between two pauses all count for the move
 * that is under way at the second, so the search itself need not count by move. */
static bool search_window(const RootSearch *search, Root *root, Searcher *searcher) {
    root_search_start_board(search, root, &searcher->search.board);
    const Level *level = searcher_first_level(searcher);
    for (int nodes; (nodes = nodes_until_check(searcher, root, NO_LIMIT)) > 0;) {
        if (searcher_run(searcher, PHASE_ENTER, nodes) == PHASE_RETURN) return true;
        if (root->is_helper) continue;
        root_count_nodes(root, level->frame.move, nodes);
        root_search_note_current_move(search, root, level->frame.move, (int)level->frame.tried);
    }
    if (level->frame.raised_alpha)
        root_search_note_progress(search, root, level->frame.best, &level->line);
    return false;
}

bool root_search_run(RootSearch *search, Root *root, Searcher *searcher) {
    const Search *s = &searcher->search;
    do {
        if (!search_window(search, root, searcher)) return false;
    } while (!root_search_absorb(search, root, s->params, s->score,
                                 &searcher_first_level(searcher)->line));
    return true;
}
