/* What lets one source serve as C11 on the host and as CUDA C++ on the device. */
#pragma once

#include <assert.h>
#include <stdalign.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* SHARED code runs on both sides. WORKER code belongs to whoever searches in this translation
 * unit: a CPU thread in C, a warp under nvcc. */
#ifdef __CUDACC__
#define SHARED static __host__ __device__ __forceinline__
#define WORKER static __device__ __forceinline__
#else
#define SHARED static inline
#define WORKER static inline
#endif

#ifdef __cplusplus
#define C_LINKAGE_BEGIN extern "C" {
#define C_LINKAGE_END }
#else
#define C_LINKAGE_BEGIN
#define C_LINKAGE_END
#endif

SHARED int min_int(int a, int b) {
    return a < b ? a : b;
}

SHARED int max_int(int a, int b) {
    return a > b ? a : b;
}

SHARED int clamp_int(int value, int low, int high) {
    return min_int(max_int(value, low), high);
}

SHARED int abs_int(int value) {
    return value < 0 ? -value : value;
}

SHARED int count_bits(uint64_t bits) {
#ifdef __CUDA_ARCH__
    return __popcll(bits);
#else
    return __builtin_popcountll(bits);
#endif
}

/* `bits` must not be zero. */
SHARED int lowest_bit(uint64_t bits) {
#ifdef __CUDA_ARCH__
    return __ffsll((long long)bits) - 1;
#else
    return __builtin_ctzll(bits);
#endif
}

/* `bits` must not be zero. */
SHARED int highest_bit32(uint32_t bits) {
#ifdef __CUDA_ARCH__
    return 31 - __clz((int)bits);
#else
    return 31 - __builtin_clz(bits);
#endif
}

SHARED int pop_lowest_bit(uint64_t *bits) {
    int index = lowest_bit(*bits);
    *bits &= *bits - 1;
    return index;
}
