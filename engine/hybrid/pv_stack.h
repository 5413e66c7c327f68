/* The top of the hybrid search's tree: one root search as a stack of principal-variation nodes on
 * the CPU. Every null-window search below them is a job, and each result is merged into the stack
 * as it arrives. */
#pragma once

#include "engine/hybrid/host_jobs.h"
#include "engine/root/root_search.h"
#include "engine/search/cpu/searcher.h"

typedef enum BranchState {
    BRANCH_WAITING,
    BRANCH_SCOUTING, /* its job is out */
    BRANCH_SCOUTED,  /* `score` is a bound, on the side of `plan.alpha` that it lies */
    BRANCH_SETTLED,  /* merged, or being searched with the full window */
} BranchState;

/* One move of a node. */
typedef struct Branch {
    BranchState state;
    Move move;
    int slot, score;
    Frame plan; /* the node's frame as this move's search sees it */
} Branch;

/* What a search has proved of a node's value. Ties leave its score somewhere between the two. */
typedef struct Bounds {
    int lower, upper;
} Bounds;

typedef struct PvNode {
    Frame frame; /* its `move` is the one being searched with the full window */
    GameState state;
    Line line;
    Bounds bounds;   /* of the best of the moves that are merged */
    int guess;       /* of its score, or SCORE_NONE */
    int tolerance;   /* a move that beats alpha by no more counts as a tie */
    bool first_done; /* alpha now reflects the first move */
    bool child_open;
    int branch_count;
    Branch branches[MAX_MOVES + 1]; /* after the moves comes the first one's singular test */
} PvNode;

typedef struct PvStack PvStack;

typedef struct JobOwner {
    PvStack *stack;
    uint16_t height, branch;
} JobOwner;

/* The outcome of a singular test. */
typedef struct SingularVerdict {
    Key key; /* of the position and the move */
    int extension;
} SingularVerdict;

enum { VERDICTS = 4096 };

/* What all stacks of a search share. */
typedef struct PvContext {
    Searcher *searcher;
    Root *root;
    Channel *channel;
    HostJobs *host_jobs;
    int leaf_depth;  /* PV nodes no deeper are searched on the CPU alone, all in one go */
    int tie_margin;  /* at depth 1; it falls in proportion to depth */
    int guess_depth; /* deeper PV nodes post no later move until their first has a score */
    bool starved;    /* a job could not be posted for want of a slot */
    bool cut_short;  /* the limits ended the search */
    JobOwner owners[JOB_SLOTS];
    SingularVerdict verdicts[VERDICTS];
} PvContext;

typedef enum StackState { STACK_IDLE, STACK_SEARCHING, STACK_FINISHED } StackState;

struct PvStack {
    RootSearch search;
    StackState state;
    int height; /* open nodes */
    int score;  /* with `line`, once finished */
    Line line;
    PvNode nodes[MAX_PLY];
};

/* Starts on the window that the stack's search has due. It may finish at once. */
void pv_stack_start(PvStack *stack, PvContext *context);

/* Merges one job's score into the stack that posted it. */
void pv_stack_merge(PvContext *context, int slot, int score);

/* Posts the jobs that had to wait for a slot. */
void pv_stack_feed(PvStack *stack, PvContext *context);

/* Tells the root of the move that has the full window, or else of the first that is still open. */
void pv_stack_note_current_move(const PvStack *stack, Root *root);

/* Cancels its jobs, closes its nodes without a result, and leaves it idle. */
void pv_stack_abandon(PvStack *stack, PvContext *context);
