/* Philox 4x32-10, giving the same numbers as cuRAND does for a seed and subsequence. */
#pragma once

#include "engine/support/portable.h"

C_LINKAGE_BEGIN

typedef struct Philox {
    uint64_t seed, subsequence, drawn;
    uint32_t block[4];
} Philox;

Philox philox_start(uint64_t seed, uint64_t subsequence);
uint32_t philox_next(Philox *philox);

/* A number below `bound`, from one draw. */
uint32_t philox_below(Philox *philox, uint32_t bound);

/* One bulk draw: the first `count` numbers of the seed's subsequence 0. */
typedef void RandomFill(uint64_t seed, uint32_t *words, size_t count);
RandomFill philox_fill;

C_LINKAGE_END
