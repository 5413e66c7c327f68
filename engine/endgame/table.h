/* One open Syzygy file, of either kind. No byte of it is trusted. Fathom, the usual reader, trusts
 * them all and crashes on a damaged file, and Debian's misreads the longest 7-piece distances. */
#pragma once

#include "engine/endgame/table_file.h"

typedef struct SyzygyTable SyzygyTable;

typedef enum DtzResult {
    DTZ_FOUND,
    DTZ_OTHER_SIDE, /* a table holds the positions of only one side to move */
    DTZ_DAMAGED,
} DtzResult;

/* Checks the header and the end, never the bulk of the file. NULL if they are not sound. */
SyzygyTable *table_open(const char *path, const TableKind *kind, Error *error);
void table_close(SyzygyTable *table); /* accepts NULL */

/* For a position of a .rtbw file's pieces. The stored result may be too low where a capture is
 * best, and it ignores en passant. False if the file is damaged. Any thread may call it. */
bool table_wdl(const SyzygyTable *table, const Position *position, Wdl *wdl);

/* For a position of a .rtbz file's pieces with this result, which is no draw: how many plies it
 * needs beyond the least that the result allows. It means nothing where a capture or pawn move
 * wins. */
DtzResult table_dtz(const SyzygyTable *table, const Position *position, Wdl wdl, int *plies);
