/* The kernels for AVX2. */
#ifdef __AVX2__
#define VECTOR_BYTES 32
#include "engine/eval/kernels_generic.h"

#include <immintrin.h>

INLINED Shorts clip(Shorts values) {
    __m256i low = _mm256_min_epi16((__m256i)values, _mm256_set1_epi16(ACTIVATION_ONE));
    return (Shorts)_mm256_max_epi16(low, _mm256_setzero_si256());
}

INLINED Words add_products(Words sums, Shorts a, Shorts b) {
    return sums + (Words)_mm256_madd_epi16((__m256i)a, (__m256i)b);
}

/* Packing takes eight elements from each vector in turn, which the permutation undoes. */
INLINED Bytes rounded_products(const Shorts a[2], const Shorts b[2]) {
    __m256i first = _mm256_mulhrs_epi16((__m256i)(a[0] << FACTOR_SHIFT), (__m256i)b[0]);
    __m256i second = _mm256_mulhrs_epi16((__m256i)(a[1] << FACTOR_SHIFT), (__m256i)b[1]);
    __m256i packed = _mm256_packus_epi16(first, second);
    return (Bytes)_mm256_permute4x64_epi64(packed, _MM_SHUFFLE(3, 1, 2, 0));
}

INLINED unsigned active_groups(Bytes inputs) {
    __m256i active = _mm256_cmpgt_epi32((__m256i)inputs, _mm256_setzero_si256());
    return (unsigned)_mm256_movemask_ps(_mm256_castsi256_ps(active));
}

/* Two products of at most 127 * 127 do not saturate. */
INLINED Words add_dots(Words sums, Bytes inputs, Bytes weights) {
    __m256i pairs = _mm256_maddubs_epi16((__m256i)inputs, (__m256i)weights);
    return sums + (Words)_mm256_madd_epi16(pairs, _mm256_set1_epi16(1));
}

const NetworkKernels avx2_kernels = {"AVX2", update, refresh, evaluate};
#endif
