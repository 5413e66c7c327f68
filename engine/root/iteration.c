#include "engine/root/iteration.h"

/* The best line of the last iteration whose move is still to be had. */
static const ScoredLine *expected_line(const Iteration *iteration, const Root *root) {
    int index = 0;
    while (!list_has_move(&iteration->moves, root->lines[index].line.moves[0])) index++;
    return &root->lines[index];
}

static void begin_line(Iteration *iteration, const Root *root, const SearchParams *params) {
    const ScoredLine *expected = expected_line(iteration, root);
    iteration->first_move = root->depth ? move_short(expected->line.moves[0]) : MOVE_NONE;
    iteration->expected_score = root->depth ? expected->score : SCORE_NONE;
    iteration->window = window_around(params, expected->score, iteration->depth);
}

void iteration_begin(Iteration *iteration, const Root *root, const SearchParams *params,
                     int depth) {
    iteration->depth = depth;
    iteration->line_index = 0;
    iteration->moves = root->moves;
    begin_line(iteration, root, params);
}

bool iteration_is_outdated(const Iteration *iteration, const Root *root) {
    return iteration->line_index == 0 &&
           iteration->first_move != move_short(root->lines[0].line.moves[0]);
}

void iteration_start_board(const Iteration *iteration, const Root *root, Board *board) {
    const Position *position = &root->game.position;
    Frame frame;
    frame_open(&frame, iteration->window.alpha, iteration->window.beta, iteration->depth, 0,
               position->checkers != 0);
    frame.table_move = iteration->first_move;
    board->root_moves = &iteration->moves;
    board_start(board, &root->situation, &frame);
}

void iteration_note_progress(const Iteration *iteration, Root *root, int score, const Line *line) {
    if (move_short(line->moves[0]) == iteration->first_move) return;
    Bound bound = score >= iteration->window.beta ? BOUND_LOWER : BOUND_EXACT;
    root_challenge(root, iteration->depth, score, bound, line);
}

void iteration_exclude(Iteration *iteration, Move move) {
    MoveList *moves = &iteration->moves;
    for (int i = 0; i < moves->count; i++)
        if (move_short(moves->moves[i]) == move_short(move))
            moves->moves[i] = moves->moves[--moves->count];
}

/* A later line can come out better than an earlier one, so each is put in its place. */
static void keep_line(Iteration *iteration, int score, const Line *line) {
    int place = iteration->line_index++;
    for (; place > 0 && iteration->lines[place - 1].score < score; place--)
        iteration->lines[place] = iteration->lines[place - 1];
    iteration->lines[place] = (ScoredLine){.score = score, .bound = BOUND_EXACT, .line = *line};
    iteration_exclude(iteration, line->moves[0]);
}

bool iteration_absorb(Iteration *iteration, Root *root, const SearchParams *params, int score,
                      const Line *line) {
    if (score >= iteration->window.beta) {
        iteration_note_progress(iteration, root, score, line);
        iteration->first_move = move_short(line->moves[0]);
    }
    if (!window_holds(&iteration->window, score)) {
        window_widen(&iteration->window, score);
        return false;
    }
    keep_line(iteration, score, line);
    if (iteration->line_index == root->line_count) return true;
    begin_line(iteration, root, params);
    return false;
}
