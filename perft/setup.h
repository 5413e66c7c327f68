/* From the engine's rules to the counter's: its tables, and its form of a position. */
#pragma once

#include "engine/board/position.h"
#include "perft/rules/board.h"

/* Built by the first call, from any thread. Needs `tables_init`. */
const Attacks *perft_attacks(void);

/* Mirrored if need be, so that White is to move. */
Board board_from_position(const Position *position);
