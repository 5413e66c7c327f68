/* The lines of text before a file's first position. They wait here, as rejected rows, until it is
 * clear whether they are a title. */
#pragma once

#include "uci/analysis/row.h"

enum { MAX_TITLE_LINES = 32 };

/* It starts as all zero. */
typedef struct Title {
    Row rows[MAX_TITLE_LINES + 1];
    int count, released;
    bool releasing;
    bool over; /* the next row ends it */
} Title;

void title_add(Title *title, const Row *row);

/* The rows so far were a title. */
void title_drop(Title *title);

/* They were bad rows, which `title_take` now gives out. */
void title_release(Title *title);
bool title_take(Title *title, Row *row);
