#include "engine/games/elo.h"

#include <math.h>

#define NORMAL_95 1.96
/* Of each score, added so that a few equal pairs do not pass for certainty. */
#define PRIOR_PAIRS 0.2

typedef struct Moments {
    double count, mean, variance;
} Moments;

uint64_t tally_pairs(const Tally *tally) {
    uint64_t count = 0;
    for (int i = 0; i < PAIR_SCORES; i++) count += tally->pairs[i];
    return count;
}

/* Counted from an even score, about which the prior cancels, so that level is exactly 0 Elo. */
static Moments moments(const Tally *tally) {
    double count = 0, lead = 0, squares = 0;
    for (int i = 0; i < PAIR_SCORES; i++) {
        double pairs = (double)tally->pairs[i], offset = i / (PAIR_SCORES - 1.0) - 0.5;
        count += pairs + PRIOR_PAIRS;
        lead += pairs * offset;
        squares += (pairs + PRIOR_PAIRS) * offset * offset;
    }
    return (Moments){count, 0.5 + lead / count, squares / count - lead * lead / (count * count)};
}

static double expected_score(double elo) {
    return 1 / (1 + pow(10, -elo / 400));
}

Elo tally_elo(const Tally *tally) {
    Moments m = moments(tally);
    double elo_per_score = 400 / (log(10) * m.mean * (1 - m.mean));
    return (Elo){400 * log10(m.mean / (1 - m.mean)),
                 NORMAL_95 * sqrt(m.variance / m.count) * elo_per_score};
}

double tally_llr(const Tally *tally, double low, double high) {
    Moments m = moments(tally);
    double score0 = expected_score(low), score1 = expected_score(high);
    return m.count * (score1 - score0) * (2 * m.mean - score0 - score1) / (2 * m.variance);
}
