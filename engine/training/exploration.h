/* Steers the games that are sampled towards positions worth learning: where they begin, which moves
 * they try, and when they are given up. */
#pragma once

#include "engine/board/position.h"
#include "engine/games/arena.h"
#include "engine/support/philox.h"

/* Quick games seldom stay level for long, so many new ones go on from a level position that an
 * earlier one reached. Those are kept by their number of pieces, to spread the samples evenly. */
enum { START_PHASES = 4, KEPT_STARTS = 2048 };

typedef struct Starts {
    uint64_t counts[START_PHASES];
    Position kept[START_PHASES][KEPT_STARTS]; /* the latest */
} Starts;

/* Keeps the position of a game if it would make a good start. */
void starts_offer(Starts *starts, const Position *position, int score);

/* A kept position after some exchanges, the usual start, Chess960 with each side's own shuffle,
 * odds, or a few pieces at random. The game is not over there. */
Position starts_draw(const Starts *starts, Philox *random);

/* The move to play: mostly the search's `best`, now and then a random one, or MOVE_NONE to give the
 * game up. */
Move explore(const Searched *searched, Move best, Philox *random);
