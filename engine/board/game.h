/* A position together with the history that its draws depend on. */
#pragma once

#include "engine/board/position.h"

C_LINKAGE_BEGIN

/* Nothing further back than the fifty-move rule can matter, so a game of any length fits. */
typedef struct Game {
    Position position;
    int known;                     /* how many of `earlier` are filled */
    Key earlier[FIFTY_MOVE_PLIES]; /* [0] is the position one ply ago */
} Game;

typedef enum Outcome {
    OUTCOME_OPEN,
    OUTCOME_CHECKMATE,
    OUTCOME_STALEMATE,
    OUTCOME_INSUFFICIENT_MATERIAL,
    OUTCOME_FIFTY_MOVES,
    OUTCOME_REPETITION,
} Outcome;

void game_start(Game *game, const Position *position);
void game_play(Game *game, Move move);

/* How often the key stands in the game, the present position included. */
int game_occurrences(const Game *game, Key key);

Outcome game_outcome(const Game *game);

C_LINKAGE_END
