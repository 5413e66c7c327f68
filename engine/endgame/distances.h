/* A move's distance to the next capture, pawn move or mate, from the tables of both kinds. */
#pragma once

#include "engine/endgame/table.h"

typedef struct Distances {
    Tablebases *results;
    const Table *table; /* of the position's own pieces */
    bool damaged;       /* is set when the table fails */
} Distances;

/* As in `tablebases_distances`. */
bool distance_of_move(Distances *distances, const Position *position, Move move, int *plies);
