/* What the name of a table's column says of it. Of several columns, the highest rank counts. */
#pragma once

#include <stdbool.h>

typedef enum FenRank { FEN_UNNAMED, FEN_POSITION, FEN_DESCRIBED, FEN_EXACT } FenRank;
typedef enum IdRank { ID_UNNAMED, ID_NUMBER, ID_SUBJECT, ID_KEY, ID_NAME, ID_EXACT } IdRank;

typedef struct ColumnName {
    FenRank fen;
    IdRank id;
    bool moves, puzzle_id;
} ColumnName;

ColumnName read_column_name(const char *name);
