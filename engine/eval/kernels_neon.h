/* The primitives that both NEON kernels share: all but `add_dots`. */
#pragma once

#define VECTOR_BYTES 16
#include "engine/eval/kernels_generic.h"

#include <arm_neon.h>

INLINED Shorts clip(Shorts values) {
    return (Shorts)vmaxq_s16(vminq_s16((int16x8_t)values, vdupq_n_s16(ACTIVATION_ONE)),
                             vdupq_n_s16(0));
}

INLINED Words add_products(Words sums, Shorts a, Shorts b) {
    int32x4_t low = vmull_s16(vget_low_s16((int16x8_t)a), vget_low_s16((int16x8_t)b));
    return sums + (Words)vmlal_high_s16(low, (int16x8_t)a, (int16x8_t)b);
}

INLINED Bytes rounded_products(const Shorts a[2], const Shorts b[2]) {
    int16x8_t first = vqrdmulhq_s16((int16x8_t)(a[0] << FACTOR_SHIFT), (int16x8_t)b[0]);
    int16x8_t second = vqrdmulhq_s16((int16x8_t)(a[1] << FACTOR_SHIFT), (int16x8_t)b[1]);
    return (Bytes)vuzp1q_s8((int8x16_t)first, (int8x16_t)second);
}

INLINED unsigned active_groups(Bytes inputs) {
    const uint32x4_t bits = {1, 2, 4, 8};
    return vaddvq_u32(vtstq_u32((uint32x4_t)inputs, (uint32x4_t)inputs) & bits);
}
