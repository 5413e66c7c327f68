#include "engine/root/time_plan.h"

#include <math.h>

#define LONGEST_MS 1e12 /* keeps absurd clocks clear of overflow */
#define EXPECTED_MOVES_TO_GO 24.0
#define INCREMENT_SHARE 0.8
#define SOFT_SHARE 0.7     /* of a move's fair time: the last iteration runs on past it */
#define HARD_FACTOR 4.0    /* times a move's fair time */
#define CLOCK_SHARE 0.75   /* the most of the clock that one move takes */
#define RESERVE_SHARE 0.75 /* the most of the clock that is kept for later moves' overheads */
#define MOVETIME_OVERHEAD_SHARE 0.1
/* More time while the best move changes or the score falls was worth 43 +/- 16 Elo at 1+0.01 with
 * 0.1.0. Reacting more sharply gained nothing, nor did planning for 16 moves. */
#define UNSTABLE_FACTOR 1.6
#define STABLE_FACTOR 0.75
#define STABILITY_DECAY 0.65
#define DROP_THAT_DOUBLES 150.0
#define USUAL_NODE_SHARE 0.8 /* of the best move: it leaves the mean time a move as it is */
#define NODE_SHARE_SLOPE 1.25

static double bounded(int64_t milliseconds) {
    return fmin(fmax((double)milliseconds, 0), LONGEST_MS);
}

static int64_t microseconds(double milliseconds) {
    return (int64_t)(milliseconds * 1000);
}

static TimePlan plan_for_clock(const Limits *limits) {
    double overhead = bounded(limits->move_overhead_ms);
    double clock = fmax(bounded(limits->clock_ms) - overhead, 0);
    double increment = limits->increment_ms == NO_LIMIT ? 0 : bounded(limits->increment_ms);
    double moves = EXPECTED_MOVES_TO_GO;
    if (limits->moves_to_go > 0) moves = fmin(moves, (double)limits->moves_to_go);
    /* Each later move costs its overhead too, unless the increment pays for that. */
    double reserve = fmin((moves - 1) * fmax(overhead - increment, 0), RESERVE_SHARE * clock);
    double fair = (clock - reserve) / moves + INCREMENT_SHARE * increment;
    double hard = fmin(HARD_FACTOR * fair, CLOCK_SHARE * clock);
    return (TimePlan){microseconds(fmin(SOFT_SHARE * fair, hard)), microseconds(hard)};
}

TimePlan time_plan(const Limits *limits) {
    TimePlan plan = {NO_LIMIT, NO_LIMIT};
    if (limits->clock_ms != NO_LIMIT) plan = plan_for_clock(limits);
    if (limits->movetime_ms == NO_LIMIT) return plan;
    double movetime = bounded(limits->movetime_ms);
    movetime -= fmin(bounded(limits->move_overhead_ms), MOVETIME_OVERHEAD_SHARE * movetime);
    if (microseconds(movetime) < plan.hard) plan.hard = microseconds(movetime);
    return plan;
}

int64_t time_plan_adjusted(const TimePlan *plan, int stable_iterations, int score_drop,
                           double best_move_share) {
    if (plan->soft == NO_LIMIT) return NO_LIMIT;
    double stability =
        STABLE_FACTOR + (UNSTABLE_FACTOR - STABLE_FACTOR) * pow(STABILITY_DECAY, stable_iterations);
    double worry = fmin(fmax(1 + score_drop / DROP_THAT_DOUBLES, 1), 2);
    double rivalry =
        best_move_share < 0 ? 1 : 1 + NODE_SHARE_SLOPE * (USUAL_NODE_SHARE - best_move_share);
    return (int64_t)((double)plan->soft * stability * worry * rivalry);
}
