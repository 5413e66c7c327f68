/* Steers the games that are sampled towards positions worth learning. */
#pragma once

#include "engine/games/arena.h"
#include "engine/support/philox.h"

/* A random move of the kind that a player might try, or MOVE_NONE. */
Move plausible_move(const Position *position, Philox *random);

/* The move to play: mostly the search's `best`, now and then a random one, or MOVE_NONE to give the
 * game up. */
Move explore(const Searched *searched, Move best, Philox *random);
