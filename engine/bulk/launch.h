/* The host's side of one launch: games into studies, and the warps' lines into reports. */
#pragma once

#include "engine/bulk/queue.h"
#include "engine/bulk/warps.h"

bool launch_answer(Warps *warps, int launch, RequestQueue *queue, RequestRange batch, Error *error);
