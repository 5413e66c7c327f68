/* What the perft tests share: the plain counter, and positions that are hard to count. */
#pragma once

#include "engine/support/philox.h"
#include "perft/perft.h"

#include <check.h>

#define KIWIPETE "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1"
#define MOST_MOVES "R6R/3Q4/1Q4Q1/4Q3/2Q4Q/Q4Q2/pp1Q4/kBNN1KB1 w - - 0 1"

/* Reads Chess960 castling rights too. */
Position position_of(const char *fen);

/* By the engine's own generator, making every move but the last. Adds to `stats`, if not NULL. */
uint64_t plain_count(const Position *position, int depth, Stats *stats);

typedef enum Theme {
    THEME_PINS,       /* pieces on the lines through both kings */
    THEME_EN_PASSANT, /* pawns about to pass each other, with kings and sliders on their ranks */
    THEME_PROMOTIONS,
    THEME_CASTLING, /* in Chess960 */
    THEME_QUEENS,   /* around 200 moves */
    THEME_GAME,     /* random moves from a well-known position */
    THEME_COUNT
} Theme;

Position random_position(Philox *random, Theme theme);

/* Fails the test, naming the position, unless the two are equal. */
void assert_count(PerftCount found, PerftCount expected, const Position *position, int depth);

Suite *counter_suite(void);
Suite *driver_suite(void);
Suite *gpu_suite(void);
