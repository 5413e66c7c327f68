/* Accumulators for positions that no move's update leads to. */
#pragma once

#include "engine/eval/kernels.h"

C_LINKAGE_BEGIN

typedef struct CachedAccumulator {
    Accumulator accumulator;
    Position position;
    uint64_t serial; /* of its network */
} CachedAccumulator;

/* The last accumulator that was refreshed in each view, which is usually a few pieces away from the
 * next. All zero is an empty cache. */
typedef struct RefreshCache {
    CachedAccumulator views[2][KING_BUCKETS][2]; /* by colour, king bucket and mirroring */
} RefreshCache;

static inline int view_of(const Network *network, const Position *position, int colour) {
    return network_view(colour, position_king(position, colour), network->mirrored);
}

static inline const OutputLayers *layers_of(const Network *network, const Position *position) {
    return &network->layers[output_bucket(position_occupied(position))];
}

void accumulator_refresh(const Network *network, const NetworkKernels *kernels, RefreshCache *cache,
                         const Position *position, int colour, Accumulator *accumulator);

C_LINKAGE_END
