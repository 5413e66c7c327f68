/* The state of one searcher: a CPU thread or a warp. Include a board first. */
#pragma once

#include "engine/core/knowledge.h"
#include "engine/core/params.h"
#include "engine/core/record.h"

/* A search begins at height 1 of its stack. Height 0 is for a parent that it shares with other
 * searchers. */
enum { SHARED_HEIGHT = 0, FIRST_HEIGHT = 1, NEVER_SPLIT = MAX_PLY };

typedef enum Phase {
    PHASE_DESCEND,
    PHASE_ENTER,
    PHASE_BRANCH,
    PHASE_CLOSE,
    PHASE_RETURN,
    PHASE_AFTER_CHILD,
    PHASE_MERGE,
    PHASE_NEXT_MOVE,
    PHASE_PLAN_MOVE,
} Phase;

typedef struct Search {
    Board board;
    const SearchParams *params;
    const Table *table;
    Histories *histories;
    Record *samples;  /* SAMPLES_PER_SEARCH of them, or NULL: see sampling.h */
    int score;        /* handed from one step to the next */
    int until_pause;  /* nodes that may still be entered before `search_run` pauses */
    int floor;        /* the height whose return ends the search */
    int serial_depth; /* a deeper node at FIRST_HEIGHT is offered for splitting */
} Search;
