/* Where a Syzygy table keeps a position. */
#pragma once

#include "engine/board/position.h"
#include "engine/endgame/table_file.h"

typedef struct TablePlace {
    int part;
    int side; /* to move, in the table's own colours */
    uint64_t index;
} TablePlace;

/* The position must have the table's pieces, with either side as White. */
TablePlace table_place(const TableHeader *header, const Position *position);

/* How many values a part holds. */
uint64_t table_part_size(const TableHeader *header, int part);
