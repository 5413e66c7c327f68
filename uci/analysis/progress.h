/* A progress bar on standard error, if that is a terminal. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct Progress {
    bool wanted;
    int64_t size; /* of the input in bytes; zero when it is not known */
    int64_t start_microseconds, drawn_microseconds;
} Progress;

Progress progress_start(int64_t size);

/* `offset` is how far into the input the finished rows reach. */
void progress_show(Progress *progress, int64_t rows, int64_t offset);
