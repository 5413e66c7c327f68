/* Turns the status of a CUDA call into an Error. */
#pragma once

#include "engine/support/error.h"

#include <cuda_runtime.h>

/* `doing` completes the phrase "CUDA failed while ...". */
static inline bool cuda_ok(cudaError_t status, const char *doing, Error *error) {
    if (status == cudaSuccess) return true;
    (void)cudaGetLastError(); /* so that a later launch is not blamed for it */
    return fail(error, "CUDA failed while %s: %s", doing, cudaGetErrorString(status));
}
