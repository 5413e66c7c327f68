/* What a Syzygy file's name says, and whether the file bears it out. Fathom trusts every byte, so
 * it is shown no file that fails here. */
#pragma once

#include "engine/core/chess.h"
#include "engine/support/error.h"

enum { MAX_TABLE_MEN = 7 };

typedef struct TableKind {
    bool has_distances; /* a .rtbz file; a .rtbw file has wins, draws and losses */
    int men;
    int counts[2][TYPE_COUNT]; /* by colour; the side that is named first is White */
} TableKind;

/* False unless the name is like KRPvKR.rtbw. */
bool table_kind_of_name(const char *name, TableKind *kind);

/* Reads the header and the end, never the bulk of the file. */
bool table_check(const char *path, const TableKind *kind, Error *error);
