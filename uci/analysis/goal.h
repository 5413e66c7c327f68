/* What a test suite expects of a position, and how an answer is scored against it. */
#pragma once

#include "engine/search/request.h"
#include "engine/support/error.h"

enum { MAX_GOAL_MOVES = 32, MAX_POINTS = 10000 };

typedef struct GoalMoves {
    int count;
    uint16_t moves[MAX_GOAL_MOVES]; /* short forms */
} GoalMoves;

/* All zero expects nothing. */
typedef struct Goal {
    GoalMoves best, avoid, graded;
    int16_t points[MAX_GOAL_MOVES]; /* of the graded moves */
    int mate;                       /* in moves, as UCI counts */
} Goal;

typedef struct Mark {
    bool judged, solved;
    bool graded;
    int points, most_points;
} Mark;

typedef struct SuiteScore {
    int64_t judged, solved;
    int64_t points, most_points;
    int64_t mates, mates_found; /* of any length */
} SuiteScore;

bool goal_add_move(GoalMoves *list, const Position *position, const char *text, Error *error);

/* If the first best move mates, so that any other mate is as good, adds those. */
void goal_accept_other_mates(Goal *goal, const Position *position);

/* Also adds the mark to the score. */
Mark goal_judge(const Goal *goal, const ScoredLine *answer, SuiteScore *score);
