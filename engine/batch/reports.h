/* The host's side of a batch of analysis: games into requests, and results into reports. */
#pragma once

#include "engine/batch/batch.h"
#include "engine/batch/queue.h"

/* Searches these positions as the device's batch number `batch`, and waits for their reports. */
bool search_batch(BatchDevice *device, int batch, PositionQueue *queue, QueueRange range,
                  Error *error);

/* A device reads its line from its table, which may have lost the end of a mate. This finds it on
 * the CPU, keeping the score and the first move. It leaves the line alone if that needs no more, or
 * if a short search does not find a mate of just that length. */
void complete_mate_line(const BatchConfig *config, const Game *game, ScoredLine *scored);
