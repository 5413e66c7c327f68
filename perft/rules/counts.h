/* What perft finds out: a count wider than 64 bits, and the kinds of the last moves. */
#pragma once

#include "engine/support/portable.h"

__extension__ typedef unsigned __int128 WideCount;

enum { COUNT_LIMIT_BITS = 118 }; /* leaves room to add up MAX_MOVES counts without wrapping */
#define COUNT_LIMIT ((WideCount)1 << COUNT_LIMIT_BITS)

/* A count that has reached the limit stays there, and so does every sum that it enters. */
SHARED WideCount capped(WideCount count) {
    return count < COUNT_LIMIT ? count : COUNT_LIMIT;
}

typedef enum Stat {
    STAT_CAPTURES, /* en passant included */
    STAT_EN_PASSANT,
    STAT_CASTLES,
    STAT_PROMOTIONS,
    STAT_CHECKS, /* mates included */
    STAT_MATES,
    STAT_KINDS
} Stat;

typedef struct Stats {
    uint64_t counts[STAT_KINDS];
} Stats;

SHARED void add_stats(Stats *sum, const Stats *more) {
    for (int stat = 0; stat < STAT_KINDS; stat++) sum->counts[stat] += more->counts[stat];
}
