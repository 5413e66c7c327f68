/* By square, the factor that turns a slider's blockers into an index. Finding them takes longer
 * than most counts do, so they are stored. */
#pragma once

#include <stdint.h>

extern const uint64_t BISHOP_FACTORS[64], ROOK_FACTORS[64];
