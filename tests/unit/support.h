/* What the unit tests share. */
#pragma once

#include "engine/board/game.h"
#include "engine/eval/network.h"
#include "engine/hybrid/backend.h"
#include "engine/search/board.h"

#include "tests/runner.h"

/* Each test program defines it. `on_gpu` selects the tests that need a GPU, and only those. */
void add_tests(TCase *tests, bool on_gpu);

/* Reads Chess960 castling rights too, and fails the test on any complaint. */
Position position_from(const char *fen);

/* Plays moves in UCI notation, separated by spaces. */
Game game_from(const char *fen, const char *moves);

/* A game that is not over, some random moves on from one of several sharp positions. */
Game random_game(Philox *random);

/* The same, with few enough pieces that a search without pruning is quick. */
Game random_sparse_game(Philox *random);

/* Weights that use their whole range, so that clipping and wrapping happen. */
Network *random_network(uint64_t seed);

const Network *default_network(void);

/* A search of the position with the full window. */
Job job_from(const Position *position, int depth);

/* The `begin` of a device that the test itself plays. */
bool begin_nothing(Backend *self, const SearchParams *params, uint32_t age, Error *error);

/* For messages. The text lasts until the next call. */
const char *fen_of(const Position *position);
