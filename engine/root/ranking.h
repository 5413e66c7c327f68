/* The tablebases at the root: which moves are worth searching, and what their lines are worth. */
#pragma once

#include "engine/board/game.h"
#include "engine/endgame/tablebases.h"
#include "engine/search/request.h"

typedef struct RankedMove {
    Move move;
    Wdl wdl;   /* in this game, with its fifty-move counter and its repetitions */
    int haste; /* among moves of one result, the higher is the better */
} RankedMove;

typedef struct Ranking {
    int count; /* zero when the tables do not have the position */
    bool has_distances;
    RankedMove moves[MAX_MOVES]; /* best first */
    ScoredLine shown[MAX_MULTIPV];
} Ranking;

/* Ranks the moves that `limits` allows, and narrows them to the best: as many as are equally good,
 * or as its lines need. `tablebases` may be NULL. */
void ranking_begin(Ranking *ranking, Tablebases *tablebases, const Game *game, Limits *limits);

/* Points the report to a copy of its lines, in the tables' order and with their scores. */
void ranking_correct(Ranking *ranking, const Position *position, Report *report);
