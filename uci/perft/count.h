/* One count of `rookery perft`, with its progress and its failures. */
#pragma once

#include "perft/perft.h"
#include "uci/support/process.h"

typedef struct PerftCommand {
    Perft *perft;
    bool chess960, jsonl, divide;
    int64_t last_progress_microseconds;
} PerftCommand;

/* Counts, and says on standard error what went wrong, if anything did. */
ExitStatus run_perft(PerftCommand *command, const PerftRequest *request, PerftResult *result);

/* For PerftOptions, with the command as its context. */
void show_perft_progress(void *context, double fraction_done, double seconds_left);
