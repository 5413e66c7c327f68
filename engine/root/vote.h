/* Which thread's line to play, when several have searched the same root. */
#pragma once

#include "engine/search/request.h"

/* What one thread would play. */
typedef struct Vote {
    Move move; /* in short form */
    int depth, score;
    Bound bound;
} Vote;

/* The index of the vote to follow. The first is the main thread's, which also wins ties.
 *
 * The shortest proved win comes before all else. Otherwise each vote adds weight to its move, by
 * its depth and score. A move can win only if no thread has proved it lost, and some thread chose
 * it at no less a depth than the main thread's and that of any such proof. If none can, the longest
 * defence is played.
 *
 * A main thread that leads a device calls close moves ties, which helpers do not. It then yields to
 * any helpers that are as deep, and the shallower ones have no say. */
int vote_winner(const Vote *votes, int count, bool beside_device);
