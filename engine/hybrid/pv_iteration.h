/* One iteration of the hybrid search: its root searches run at once, each on a stack of its own. */
#pragma once

#include "engine/hybrid/pv_stack.h"
#include "engine/root/iteration.h"

/* A stack takes megabytes, and all of them share the job slots and the host's time. */
enum { MOST_LINES_AT_ONCE = 8 };

/* It begins as zeros. */
typedef struct PvIteration {
    Iteration iteration; /* its depth is zero while there is none */
    int stack_count;     /* for the present search */
    /* All but the first are allocated when a search first has a use for them. */
    PvStack *stacks[MOST_LINES_AT_ONCE];
    PvStack first_stack;
} PvIteration;

/* Readies it for a new search, with no job out. Short of memory, it runs fewer lines at once. */
void pv_iteration_prepare(PvIteration *pv, int line_count);
void pv_iteration_release(PvIteration *pv);

/* Its stacks must be idle. */
void pv_iteration_start(PvIteration *pv, PvContext *context, int depth);

/* Starts again each search whose first move a shallower iteration has just found wanting. */
void pv_iteration_restart_outdated(PvIteration *pv, PvContext *context);

/* Takes the results of the stacks that have finished, and starts the searches that are then due.
 * True if that completes the iteration. */
bool pv_iteration_advance(PvIteration *pv, PvContext *context);

/* Posts the jobs that had to wait for a slot, until the slots run out again. */
void pv_iteration_feed(PvIteration *pv, PvContext *context);

/* Tells the root of the current move of the first line that is still being searched. */
void pv_iteration_note_current_move(const PvIteration *pv, Root *root);

/* Cancels its jobs, and leaves its stacks idle. */
void pv_iteration_abandon(PvIteration *pv, PvContext *context);
