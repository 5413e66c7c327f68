/* The state of one searcher: a CPU thread or a warp. */
#pragma once

#include "engine/board/record.h"
#include "engine/search/board.h"
#include "engine/search/history_tables.h"
#include "engine/search/params.h"
#include "engine/search/table_entry.h"

enum { NEVER_SPLIT = MAX_PLY };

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
    Histories *shared_corrections; /* another searcher's, in place of its own; or NULL */
    Record *samples;               /* SAMPLES_PER_SEARCH of them, or NULL: see sampling.h */
    int score;                     /* handed from one step to the next */
    int until_pause;               /* nodes that may still be entered before `search_run` pauses */
    int floor;                     /* the height whose return ends the search */
    int serial_depth;              /* a deeper node at FIRST_HEIGHT is offered for splitting */
    /* Off, it leaves out the rules that gain least for their room in a warp's instruction cache.
     * In a kernel this must be a constant, so that their code goes. */
    bool costly_rules;
} Search;
