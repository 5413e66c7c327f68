/* What a score means to a player, by a win rate model fitted to the embedded network's games. */
#pragma once

#include "engine/board/position.h"

/* In thousandths, for the side to move. */
typedef struct Chances {
    int win, draw, loss;
} Chances;

enum { PERMILLE = 1000 };
#define CERTAIN_DRAW ((Chances){.draw = PERMILLE})

Chances chances_of_score(const Position *position, int score);

/* A score that is not a mate, on the scale where 100 is an even chance to win. */
int centipawns_of_score(const Position *position, int score);
