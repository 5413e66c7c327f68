/* The kernels for NEON with its dot product instructions. */
#ifdef __ARM_FEATURE_DOTPROD
#include "engine/eval/kernels_neon.h"

INLINED Words add_dots(Words sums, Bytes inputs, Bytes weights) {
    return (Words)vdotq_s32((int32x4_t)sums, (int8x16_t)inputs, (int8x16_t)weights);
}

const NetworkKernels dotprod_kernels = {"NEON dotprod", update, refresh, evaluate};
#endif
