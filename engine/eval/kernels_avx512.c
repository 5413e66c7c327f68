/* The kernels for AVX-512 with VNNI. */
#ifdef __AVX512VNNI__
#define VECTOR_BYTES 64
#include "engine/eval/kernels_generic.h"

#include <immintrin.h>

INLINED Shorts clip(Shorts values) {
    __m512i low = _mm512_min_epi16((__m512i)values, _mm512_set1_epi16(ACTIVATION_ONE));
    return (Shorts)_mm512_max_epi16(low, _mm512_setzero_si512());
}

/* VNNI has one instruction for this, but each would wait four cycles for the one before. */
INLINED Words add_products(Words sums, Shorts a, Shorts b) {
    return sums + (Words)_mm512_madd_epi16((__m512i)a, (__m512i)b);
}

/* Packing takes eight elements from each vector in turn, which the permutation undoes. */
INLINED Bytes rounded_products(const Shorts a[2], const Shorts b[2]) {
    __m512i first = _mm512_mulhrs_epi16((__m512i)(a[0] << FACTOR_SHIFT), (__m512i)b[0]);
    __m512i second = _mm512_mulhrs_epi16((__m512i)(a[1] << FACTOR_SHIFT), (__m512i)b[1]);
    __m512i packed = _mm512_packus_epi16(first, second);
    return (Bytes)_mm512_permutexvar_epi64(_mm512_set_epi64(7, 5, 3, 1, 6, 4, 2, 0), packed);
}

INLINED unsigned active_groups(Bytes inputs) {
    return _mm512_test_epi32_mask((__m512i)inputs, (__m512i)inputs);
}

INLINED Words add_dots(Words sums, Bytes inputs, Bytes weights) {
    return (Words)_mm512_dpbusd_epi32((__m512i)sums, (__m512i)inputs, (__m512i)weights);
}

const NetworkKernels avx512_kernels = {"AVX-512 VNNI", update, refresh, evaluate};
#endif
