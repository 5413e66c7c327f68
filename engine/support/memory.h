/* Allocation for structures that are aligned to cache lines. */
#pragma once

#include "engine/core/portable.h"

C_LINKAGE_BEGIN

/* NULL without memory. Release it with `free`. */
void *allocate_zeroed(size_t size);

C_LINKAGE_END
