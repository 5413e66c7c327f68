#include "engine/eval/win_rate.h"

#include "engine/eval/score.h"

#include <math.h>

/* A quantity that is linear in the material on the board. */
typedef struct Fit {
    double bare, opening;
} Fit;

/* From tools/fit_wdl.py; see docs/contributing/training.md. */
static const Fit MIDPOINT = {337.1, 165.3}; /* the score at which half the games are won */
static const Fit SPREAD = {60.7, 81.7};

enum { OPENING_MATERIAL = 78, SURE_MIDPOINTS = 2 };
enum { TABLEBASE_WIN_CENTIPAWNS = 20000 }; /* less the plies to the table, as GUIs expect */

static double fitted(Fit fit, const Position *position) {
    int material = 0;
    for (int type = PAWN; type < KING; type++)
        material += pawns_worth(type) * count_bits(position->by_type[type]);
    return fit.bare + (fit.opening - fit.bare) * fmin((double)material / OPENING_MATERIAL, 1);
}

static int win_permille(const Position *position, int score) {
    if (score_is_decided(score)) return score > 0 ? PERMILLE : 0;
    double odds = exp((fitted(MIDPOINT, position) - score) / fitted(SPREAD, position));
    return (int)lround(PERMILLE / (1 + odds));
}

Chances chances_of_score(const Position *position, int score) {
    int win = win_permille(position, score);
    int loss = min_int(win_permille(position, -score), PERMILLE - win);
    return (Chances){win, PERMILLE - win - loss, loss};
}

int centipawns_of_score(const Position *position, int score) {
    if (score_is_decided(score))
        return (score > 0 ? 1 : -1) * (TABLEBASE_WIN_CENTIPAWNS - plies_to_decision(score));
    /* A lead that surely wins counts on at one rate, or the greatest ones would look smallest. */
    double midpoint = fitted(MIDPOINT, position), sure = SURE_MIDPOINTS * midpoint;
    double contested = fmax(-sure, fmin(score, sure));
    return (int)lround(100 * (contested / midpoint + (score - contested) / MIDPOINT.opening));
}
