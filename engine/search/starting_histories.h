/* What the move histories hold before a search has taught them anything: their means over many
 * games. A short search of a position on its own would otherwise spend much of its nodes on
 * learning what holds in any position. engine/training/learn_histories.c makes them. */
#pragma once

#include "engine/search/history_tables.h"

/* The file has a signed byte for each value up to the corrections, in this unit. */
enum { STARTING_HISTORY_UNIT = HISTORY_LIMIT / 128 };
enum { MOVE_HISTORY_VALUES = offsetof(Histories, correction) / sizeof(int16_t) };

C_LINKAGE_BEGIN

/* The corrections start at zero. */
void histories_reset(Histories *histories);

C_LINKAGE_END
