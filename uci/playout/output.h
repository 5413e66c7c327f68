/* The two forms in which `rookery playout` prints its result. */
#pragma once

#include "perft/playout.h"

void print_playout_text(const PlayoutRequest *request, const PlayoutResult *result, bool chess960);

/* False without memory. */
bool print_playout_jsonl(const PlayoutRequest *request, const PlayoutResult *result, bool chess960);
