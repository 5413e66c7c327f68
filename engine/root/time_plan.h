/* How long to think. */
#pragma once

#include "engine/search/request.h"

/* In microseconds from the start of the search; NO_LIMIT when there is none. */
typedef struct TimePlan {
    int64_t soft; /* no new iteration starts after about this long */
    int64_t hard; /* the search ends here, wherever it is */
} TimePlan;

#define SHARE_UNKNOWN (-1.0)

TimePlan time_plan(const Limits *limits);

/* About how long the search will take. */
static inline int64_t time_plan_expected(const TimePlan *plan) {
    return plan->soft < plan->hard ? plan->soft : plan->hard;
}

/* The soft limit, less when the best move has stood for many iterations or has had nearly all of
 * the nodes, and more when it has just changed, its rivals were hard to refute, or the score has
 * dropped. `best_move_share` is from 0 to 1, or SHARE_UNKNOWN. */
int64_t time_plan_adjusted(const TimePlan *plan, int stable_iterations, int score_drop,
                           double best_move_share);
