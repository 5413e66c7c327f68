/* Puts the data that every searching kernel reads on a GPU. */
#pragma once

#include "engine/search/history_tables.h"
#include "gpu/card.h"
#include "gpu/warp_tables.h"

bool upload_geometry(Card *card, const WarpGeometry **geometry, Error *error);
bool upload_starting_histories(Card *card, const Histories **histories, Error *error);

/* What suits a launch of so many warps on the card. */
Lockstep lockstep_for(const Card *card, int warps);

bool upload_networks(Card *card, const Network *const *networks, int count,
                     const WarpNetwork **packed, Error *error);
