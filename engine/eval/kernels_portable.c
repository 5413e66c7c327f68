/* The kernels for any processor. */
#define VECTOR_BYTES 16
#include "engine/eval/kernels_generic.h"

typedef uint16_t Products VECTOR;
typedef int32_t Ints VECTOR;

INLINED Shorts clip(Shorts values) {
    return ((values & (values > 0)) | (values > ACTIVATION_ONE)) & ACTIVATION_ONE;
}

/* Of each word, with its sign. */
INLINED Words low_half(Shorts both) {
    return (Words)((Ints)((Words)both << 16) >> 16);
}

INLINED Words high_half(Shorts both) {
    return (Words)((Ints)both >> 16);
}

INLINED Words add_products(Words sums, Shorts a, Shorts b) {
    return sums + low_half(a) * low_half(b) + high_half(a) * high_half(b);
}

INLINED Bytes rounded_products(const Shorts a[2], const Shorts b[2]) {
    Products rounded[2];
    for (int k = 0; k < 2; k++)
        rounded[k] = ((Products)a[k] * (Products)b[k] + (1 << PRODUCT_SHIFT) / 2) >> PRODUCT_SHIFT;
    Bytes packed = {0};
    for (int i = 0; i < VECTOR_BYTES; i++)
        packed[i] = (int8_t)rounded[i / VECTOR_SHORTS][i % VECTOR_SHORTS];
    return packed;
}

INLINED unsigned active_groups(Bytes inputs) {
    unsigned active = 0;
    for (int i = 0; i < VECTOR_WORDS; i++) active |= (unsigned)(((Words)inputs)[i] != 0) << i;
    return active;
}

/* Two products of bytes fit 16 bits. */
INLINED Words add_dots(Words sums, Bytes inputs, Bytes weights) {
    Shorts even = ((Shorts)inputs & 255) * ((Shorts)((Products)weights << 8) >> 8);
    Shorts pairs = even + ((Shorts)inputs >> 8) * ((Shorts)weights >> 8);
    return sums + low_half(pairs) + high_half(pairs);
}

const NetworkKernels portable_kernels = {"portable", update, refresh, evaluate};
