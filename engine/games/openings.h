/* Openings of random moves. */
#pragma once

#include "engine/board/game.h"
#include "engine/search/cpu/searcher.h"

typedef struct Openings {
    Searcher *judge;
    SearchParams params;
    Table table;
    Bucket bucket;
    uint64_t seed;
    int plies;
} Openings;

/* `network` judges whether an opening is playable. False without memory. */
bool openings_begin(Openings *openings, const Network *network, uint64_t seed, int plies);
void openings_end(Openings *openings);

/* Drawn from subsequence `index` of the seed's Philox generator, whose numbers are cuRAND's. Half
 * of them have one ply more than was asked for, so that either side may think first. */
Game opening_at(Openings *openings, uint64_t index);
