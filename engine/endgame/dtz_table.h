/* Reads .rtbz files. Fathom could, but before 2022, and so in Debian, it misreads the 16-bit
 * distances of the longest 7-man endings. */
#pragma once

#include "engine/endgame/table_check.h"
#include "engine/endgame/tablebases.h"

typedef struct DtzTable DtzTable;

typedef enum DtzResult {
    DTZ_FOUND,
    DTZ_OTHER_SIDE, /* a table holds the positions of only one side to move */
    DTZ_DAMAGED,
} DtzResult;

/* NULL if the file is not sound. Needs `guard_install`. */
DtzTable *dtz_open(const char *path, const TableKind *kind);
void dtz_close(DtzTable *table);

/* For a position of the table's men with this result, which is no draw: how many plies it needs
 * beyond the least that the result allows. It means nothing where a capture or pawn move wins. */
DtzResult dtz_look_up(const DtzTable *table, const Position *position, Wdl wdl, int *plies);
