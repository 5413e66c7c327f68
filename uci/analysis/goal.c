#include "uci/analysis/goal.h"

#include "engine/board/notation.h"

bool goal_add_move(GoalMoves *list, const Position *position, const char *text, Error *error) {
    Move move = move_from_san(position, text);
    if (!move) return fail(error, "'%.40s' is not one legal move", text);
    if (list->count == MAX_GOAL_MOVES) return fail(error, "more than %d moves", MAX_GOAL_MOVES);
    list->moves[list->count++] = (uint16_t)move_short(move);
    return true;
}

/* -1 if it is not there. */
static int index_of(const GoalMoves *list, Move move) {
    for (int i = 0; i < list->count; i++)
        if (list->moves[i] == move_short(move)) return i;
    return -1;
}

static bool mates(const Position *position, Move move) {
    Position after;
    MoveList replies;
    position_play(position, move, &after);
    legal_moves(&after, &replies);
    return after.checkers && !replies.count;
}

void goal_accept_other_mates(Goal *goal, const Position *position) {
    GoalMoves *best = &goal->best;
    if (!mates(position, find_legal_move(position, best->moves[0]))) return;
    MoveList list;
    legal_moves(position, &list);
    for (int i = 0; i < list.count && best->count < MAX_GOAL_MOVES; i++)
        if (index_of(best, list.moves[i]) < 0 && mates(position, list.moves[i]))
            best->moves[best->count++] = (uint16_t)move_short(list.moves[i]);
}

static bool right_side_mates(const Goal *goal, int score) {
    return goal->mate && score_is_mate(score) && (score > 0) == (goal->mate > 0);
}

static bool meets(const Goal *goal, Move move, int score) {
    if (goal->best.count && index_of(&goal->best, move) < 0) return false;
    if (index_of(&goal->avoid, move) >= 0) return false;
    return !goal->mate ||
           (right_side_mates(goal, score) && abs_int(moves_to_mate(score)) <= abs_int(goal->mate));
}

Mark goal_judge(const Goal *goal, const ScoredLine *answer, SuiteScore *score) {
    Move move = answer->line.length ? answer->line.moves[0] : MOVE_NONE;
    Mark mark = {.judged = goal->best.count || goal->avoid.count || goal->mate,
                 .graded = goal->graded.count > 0};
    mark.solved = mark.judged && meets(goal, move, answer->score);
    for (int i = 0; i < goal->graded.count; i++)
        mark.most_points = max_int(mark.most_points, goal->points[i]);
    int place = index_of(&goal->graded, move);
    if (place >= 0) mark.points = goal->points[place];

    score->judged += mark.judged;
    score->solved += mark.solved;
    score->points += mark.points;
    score->most_points += mark.most_points;
    score->mates += goal->mate != 0;
    score->mates_found += right_side_mates(goal, answer->score);
    return mark;
}
