/* The sound Syzygy files in some folders, found by their material. */
#pragma once

#include "engine/endgame/table.h"

typedef struct TableFile {
    uint64_t key; /* of its material and its kind */
    TableKind kind;
    char *path;
    Table *table; /* NULL for a .rtbz file: only the root needs one, and opens it each time */
} TableFile;

typedef struct TableList {
    TableFile *files; /* sorted by key; of two with one key, the first */
    int count;
} TableList;

/* Warns of each folder and file that it leaves out. Release it even after a failure. */
bool table_list_fill(TableList *list, const char *folders, Notices notices, Error *error);
void table_list_release(TableList *list);

/* The .rtbz or .rtbw file for the pieces of a position, or NULL. */
const TableFile *table_list_find(const TableList *list, const Position *position,
                                 bool has_distances);
