/* The sound Syzygy files in some folders, and a path on which Fathom finds no others. */
#pragma once

#include "engine/endgame/table_check.h"
#include "engine/endgame/tablebases.h"

enum { TABLE_NAME_SIZE = MAX_TABLE_MEN + sizeof "v.rtbw" };

typedef struct TableFile {
    char name[TABLE_NAME_SIZE];
    TableKind kind;
    char *path;
} TableFile;

typedef struct Shelf {
    TableFile *files; /* of two with one name, the first */
    int count;
    char *path;    /* for Fathom */
    bool is_links; /* `path` is a temporary folder of links to the files */
} Shelf;

/* Warns of each folder and file that it leaves out. Release it even after a failure. */
bool shelf_fill(Shelf *shelf, const char *folders, Notices notices, Error *error);
void shelf_release(Shelf *shelf);
