/* What perft finds out: a count wider than 64 bits, and the kinds of the last moves. */
#pragma once

#include "engine/support/portable.h"

#include <ctype.h>

__extension__ typedef unsigned __int128 WideCount;

enum { COUNT_LIMIT_BITS = 118 }; /* leaves room to add up MAX_MOVES counts without wrapping */
#define COUNT_LIMIT ((WideCount)1 << COUNT_LIMIT_BITS)

/* A count that has reached the limit stays there, and so does every sum that it enters. */
SHARED WideCount capped(WideCount count) {
    return count < COUNT_LIMIT ? count : COUNT_LIMIT;
}

enum { PERFT_COUNT_SIZE = 40 }; /* the digits of the largest count, and a terminator */

/* In decimal, for which the C library has no 128-bit conversions. Returns `text`. */
static inline char *perft_count_text(WideCount count, char text[PERFT_COUNT_SIZE]) {
    int digits = 1;
    for (WideCount rest = count; rest >= 10; rest /= 10) digits++;
    text[digits] = '\0';
    for (; digits > 0; count /= 10) text[--digits] = (char)('0' + (int)(count % 10));
    return text;
}

/* Reads decimal digits and nothing else. False too for a count at or over the limit. */
static inline bool perft_count_parse(const char *text, WideCount *count) {
    const char *next = text;
    for (*count = 0; isdigit((unsigned char)*next); next++)
        *count = capped(*count * 10 + (unsigned)(*next - '0'));
    return next != text && !*next && *count < COUNT_LIMIT;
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
