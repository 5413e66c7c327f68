#include "engine/root/iteration.h"

/* Takes the singles out of `rest`, which begins as all the moves to choose from. */
static void begin(Iteration *iteration, const Root *root, int depth, int line_count) {
    iteration->depth = depth;
    iteration->line_count = line_count;
    iteration->started = iteration->finished = 0;
    iteration->ceiling = SCORE_INFINITE;
    MoveList *singles = &iteration->singles;
    singles->count = 0;
    for (const ScoredLine *last = root->lines; singles->count < line_count - 1; last++) {
        Move move = last->line.moves[0];
        if (!list_has_move(&iteration->rest, move)) continue;
        list_remove_move(&iteration->rest, move);
        singles->moves[singles->count++] = move;
    }
}

void iteration_begin(Iteration *iteration, const Root *root, int depth) {
    iteration->rest = root->moves;
    begin(iteration, root, depth, root->line_count);
}

void iteration_begin_without(Iteration *iteration, const Root *root, int depth, Move move) {
    iteration->rest = root->moves;
    list_remove_move(&iteration->rest, move);
    begin(iteration, root, depth, root->line_count - 1);
}

static bool has_all_results(const Iteration *iteration) {
    return iteration->finished >= iteration->line_count &&
           iteration->finished == iteration->started;
}

static const ScoredLine *worst_line(const Iteration *iteration) {
    return &iteration->lines[iteration->line_count - 1];
}

static bool rest_may_beat_a_line(const Iteration *iteration) {
    return iteration->line_count > 0 && iteration->rest.count > 0 &&
           iteration->ceiling > worst_line(iteration)->score;
}

bool iteration_is_complete(const Iteration *iteration) {
    return has_all_results(iteration) && !rest_may_beat_a_line(iteration);
}

static void choose_moves(const Iteration *iteration, const Root *root, RootSearch *search) {
    int singles_left = max_int(iteration->singles.count - iteration->started, 0);
    search->line_index = iteration->singles.count - singles_left;
    search->moves_before = root->moves.count - iteration->rest.count - singles_left;
    if (singles_left)
        search->moves = (MoveList){1, {iteration->singles.moves[search->line_index]}};
    else
        search->moves = iteration->rest;
}

bool iteration_next_search(Iteration *iteration, const Root *root, const SearchParams *params,
                           RootSearch *search) {
    bool is_repeat = iteration->started >= iteration->line_count;
    if (is_repeat && !(has_all_results(iteration) && rest_may_beat_a_line(iteration))) return false;
    choose_moves(iteration, root, search);
    root_search_aim(search, root, params, iteration->depth);
    if (is_repeat) root_search_set_bar(search, worst_line(iteration), iteration->ceiling);
    iteration->started++;
    return true;
}

/* Equal lines keep the last iteration's order, whichever search finished first. */
static void sort_lines(Iteration *iteration) {
    ScoredLine *lines = iteration->lines;
    for (int i = 1; i < iteration->line_count; i++) {
        ScoredLine line = lines[i];
        int place = i;
        for (; place > 0 && lines[place - 1].score < line.score; place--)
            lines[place] = lines[place - 1];
        lines[place] = line;
    }
}

void iteration_take_result(Iteration *iteration, const RootSearch *search, int score,
                           const Line *line) {
    bool is_of_rest = search->line_index == iteration->singles.count;
    iteration->finished++;
    if (is_of_rest) iteration->ceiling = score;
    if (search->move_to_beat && score <= worst_line(iteration)->score) return;
    if (is_of_rest) list_remove_move(&iteration->rest, line->moves[0]);
    iteration->lines[search->line_index] =
        (ScoredLine){.score = score, .bound = BOUND_EXACT, .line = *line};
    if (has_all_results(iteration)) sort_lines(iteration);
}

bool iteration_finish(Iteration *iteration, Root *root, Searcher *searcher) {
    Search *s = &searcher->search;
    RootSearch search;
    while (iteration_next_search(iteration, root, s->params, &search) &&
           root_search_run(&search, root, searcher))
        iteration_take_result(iteration, &search, s->score, &searcher_first_level(searcher)->line);
    s->board.root_moves = NULL; /* they were the search's */
    return iteration_is_complete(iteration);
}

bool iteration_run(Iteration *iteration, Root *root, Searcher *searcher) {
    iteration_begin(iteration, root, root->depth + 1);
    if (!iteration_finish(iteration, root, searcher)) return false;
    root_complete(root, iteration->depth, iteration->lines);
    return true;
}
