#include "uci/perft/count.h"

#include "engine/support/clock.h"
#include "uci/support/messages.h"

#include <stdio.h>

ExitStatus run_perft(PerftCommand *command, const PerftRequest *request, PerftResult *result) {
    Error error;
    command->last_progress_microseconds = clock_microseconds();
    PerftStatus status = perft_count(command->perft, request, result, &error);
    progress_erase();
    if (status == PERFT_DONE) return STATUS_DONE;
    if (status == PERFT_STOPPED) {
        complain("interrupted; the same command goes on from %s", request->checkpoint);
        return STATUS_INTERRUPTED;
    }
    complain("%s", error.text);
    return status == PERFT_DEVICE_FAILED ? STATUS_NO_DEVICE : STATUS_REJECTED;
}

static void format_duration(double seconds, char *text, size_t size) {
    const double minute = 60, hour = 60 * minute, day = 24 * hour;
    if (seconds < 2 * minute)
        snprintf(text, size, "%.0f s", seconds);
    else if (seconds < 2 * hour)
        snprintf(text, size, "%.0f min", seconds / minute);
    else if (seconds < 2 * day)
        snprintf(text, size, "%.1f h", seconds / hour);
    else
        snprintf(text, size, "%.1f days", seconds / day);
}

void show_perft_progress(void *context, double fraction_done, double seconds_left) {
    PerftCommand *command = context;
    if (!progress_is_due(&command->last_progress_microseconds)) return;
    char duration[32];
    format_duration(seconds_left, duration, sizeof duration);
    progress_print("%.1f%% done, %s %s left", 100 * fraction_done,
                   fraction_done > 0 ? "about" : "at least", duration);
}
