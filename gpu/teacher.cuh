/* The teacher on the GPU. */
#pragma once

#include "engine/eval/teacher.h"
#include "gpu/runtime.cuh"

/* Queues the scoring of `searches` runs of SAMPLES_PER_SEARCH records, which are copied to
 * `scored`. The more alike the positions of a run are, the faster it goes. */
bool teacher_launch(const Teacher *teacher, const Record *samples, Record *scored, int searches,
                    cudaStream_t stream, Error *error);
