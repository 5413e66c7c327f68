/* What one launch did. */
#pragma once

#include <stdint.h>

typedef struct LaunchReport {
    uint64_t jobs;  /* results merged by the host */
    uint64_t tasks; /* pieces that the jobs split into */
    uint64_t nodes;
    double device_seconds;
    double busy_fraction;   /* of the slots' time */
    double latency_seconds; /* mean, from posting a job to merging its result */
    double longest_job_seconds;
} LaunchReport;
