/* A warp reads its line from its table, which may have lost the end of a mate. The CPU finds it. */
#pragma once

#include "engine/board/game.h"
#include "engine/bulk/warps.h"
#include "engine/search/request.h"

/* Keeps the score and the first move. Leaves the line alone if it needs no more, or if a short
 * search does not find a mate of just that length. */
void complete_mate_line(const WarpsConfig *config, const Game *game, ScoredLine *scored);
