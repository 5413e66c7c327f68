#include "uci/analysis/progress.h"

#include "engine/support/clock.h"
#include "uci/support/messages.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

enum { BAR_COLUMNS = 20, TEXT_SIZE = 128 };

Progress progress_start(int64_t size) {
    bool user_is_typing = !size && isatty(STDIN_FILENO);
    return (Progress){.wanted = isatty(STDERR_FILENO) && !user_is_typing,
                      .size = size,
                      .start_microseconds = clock_microseconds()};
}

static void draw_bar(double share, double seconds, const char *counts) {
    char bar[BAR_COLUMNS + 1] = "";
    for (int i = 0; i < BAR_COLUMNS; i++) bar[i] = i + 1 <= share * BAR_COLUMNS ? '#' : '.';
    long left = lround(seconds * (1 - share) / share);
    progress_print("[%s] %3.0f%%  %s, %ld:%02ld:%02ld left", bar, floor(100 * share), counts,
                   left / 3600, left / 60 % 60, left % 60);
}

void progress_show(Progress *progress, int64_t rows, int64_t offset) {
    if (!progress->wanted) return;
    if (!progress_is_due(&progress->drawn_microseconds) && progress_is_showing()) return;
    double seconds = fmax(seconds_since(progress->start_microseconds), 1e-6);
    char counts[TEXT_SIZE];
    snprintf(counts, sizeof counts, "%" PRId64 " positions, %.0f/s", rows, (double)rows / seconds);
    if (progress->size && offset)
        draw_bar(fmin((double)offset / (double)progress->size, 1), seconds, counts);
    else
        progress_print("%s", counts);
}
