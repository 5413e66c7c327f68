/* The kernels for any 64-bit Arm processor. */
#ifdef __aarch64__
#include "engine/eval/kernels_neon.h"

/* Two products of bytes fit 16 bits. */
INLINED Words add_dots(Words sums, Bytes inputs, Bytes weights) {
    int16x8_t low = vmull_s8(vget_low_s8((int8x16_t)inputs), vget_low_s8((int8x16_t)weights));
    int16x8_t high = vmull_high_s8((int8x16_t)inputs, (int8x16_t)weights);
    return (Words)vpadalq_s16((int32x4_t)sums, vpaddq_s16(low, high));
}

const NetworkKernels neon_kernels = {"NEON", update, refresh, evaluate};
#endif
