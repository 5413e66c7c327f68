#include "engine/eval/kernels.h"

#ifdef __aarch64__
#include <sys/auxv.h>
#endif

extern const NetworkKernels avx512_kernels, avx2_kernels, dotprod_kernels, neon_kernels,
    portable_kernels;

Offsets group_offsets[256];

__attribute__((constructor)) static void build_group_offsets(void) {
    for (int bits = 0; bits < 256; bits++) {
        int count = 0;
        for (uint64_t rest = (uint64_t)bits; rest;)
            group_offsets[bits][count++] = (uint16_t)(INPUT_GROUP * pop_lowest_bit(&rest));
    }
}

const NetworkKernels *network_kernels(int rank) {
#ifdef __x86_64__
    bool has_vnni = __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vnni");
    if (has_vnni && rank-- == 0) return &avx512_kernels;
    if (__builtin_cpu_supports("avx2") && rank-- == 0) return &avx2_kernels;
#elif defined __aarch64__
    if (getauxval(AT_HWCAP) & HWCAP_ASIMDDP && rank-- == 0) return &dotprod_kernels;
    if (rank-- == 0) return &neon_kernels;
#endif
    return rank == 0 ? &portable_kernels : NULL;
}

const char *vector_level_name(void) {
    return network_kernels(0)->name;
}

int largest_magnitude(const int16_t *weights, int count) {
    int16_t lowest = 0, highest = 0;
    for (int i = 0; i < count; i++) {
        lowest = (int16_t)(weights[i] < lowest ? weights[i] : lowest);
        highest = (int16_t)(weights[i] > highest ? weights[i] : highest);
    }
    return max_int(-lowest, highest);
}
