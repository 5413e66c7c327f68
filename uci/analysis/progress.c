#include "uci/analysis/progress.h"

#include "engine/support/clock.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

enum { BAR_COLUMNS = 20, REDRAW_MICROSECONDS = 100000, TEXT_SIZE = 128 };

/* A line that wrapped could not be drawn over, so wrapping is off while it is written. */
#define UNWRAPPED(text) "\r\033[?7l" text "\033[K\033[?7h"

Progress progress_start(int64_t size) {
    return (Progress){
        .wanted = isatty(STDERR_FILENO), .size = size, .start_microseconds = clock_microseconds()};
}

static void draw_bar(double share, double seconds, const char *counts) {
    char bar[BAR_COLUMNS + 1] = "";
    for (int i = 0; i < BAR_COLUMNS; i++) bar[i] = i + 1 <= share * BAR_COLUMNS ? '#' : '.';
    long left = lround(seconds * (1 - share) / share);
    fprintf(stderr, UNWRAPPED("[%s] %3.0f%%  %s, %ld:%02ld:%02ld left"), bar, floor(100 * share),
            counts, left / 3600, left / 60 % 60, left % 60);
}

void progress_show(Progress *progress, int64_t rows, int64_t offset) {
    int64_t now = clock_microseconds();
    /* The user may be typing the positions. */
    if (!progress->wanted || (!progress->size && isatty(STDIN_FILENO)) ||
        (progress->shown && now - progress->drawn_microseconds < REDRAW_MICROSECONDS))
        return;
    progress->drawn_microseconds = now;
    progress->shown = true;
    double seconds = fmax(seconds_since(progress->start_microseconds), 1e-6);
    char counts[TEXT_SIZE];
    snprintf(counts, sizeof counts, "%" PRId64 " positions, %.0f/s", rows, (double)rows / seconds);
    if (progress->size && offset)
        draw_bar(fmin((double)offset / (double)progress->size, 1), seconds, counts);
    else
        fprintf(stderr, UNWRAPPED("%s"), counts);
}

void progress_erase(Progress *progress) {
    if (progress->shown) fputs("\r\033[K", stderr);
    progress->shown = false;
}
