/* What pairs of games say about strength. Both games of a pair share an opening, so a pair is one
 * observation. */
#pragma once

#include <stdint.h>

enum { PAIR_SCORES = 5 };

typedef struct Tally {
    uint64_t games[3];           /* by GameResult, of finished pairs */
    uint64_t pairs[PAIR_SCORES]; /* by half-points */
} Tally;

typedef struct Elo {
    double difference;
    double margin; /* half the 95% interval */
} Elo;

uint64_t tally_pairs(const Tally *tally);
Elo tally_elo(const Tally *tally);

/* The log-likelihood ratio of "the difference is `high`" to "it is `low`". */
double tally_llr(const Tally *tally, double low, double high);

/* A ratio beyond this, either way, decides with 5% error. */
#define SPRT_BOUND 2.944
