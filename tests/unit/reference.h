/* A plain recursive negamax, which shares nothing with the search but the rules and the network. */
#pragma once

#include "engine/board/game.h"
#include "engine/eval/network.h"

int reference_score(const Network *network, const Game *game, int depth);

/* The same for the position after one move, from the mover's side. */
int reference_move_score(const Network *network, const Game *game, Move move, int depth);

/* Is that score above `bar`? This is much quicker to find out. */
bool reference_move_beats(const Network *network, const Game *game, Move move, int depth, int bar);
