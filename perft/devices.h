/* What a Perft keeps between counts: each device's memory, taken when it is first needed. */
#pragma once

#include "engine/support/pool.h"
#include "gpu/perft/perft.h"
#include "perft/cpu.h"

struct Perft {
    PerftOptions options;
    HashTable cpu_table;
    Pool pool;
    GpuPerft *gpu;
    bool gpu_given_up;  /* by PERFT_AUTO */
    double cpu_seconds; /* of all counts so far */
};

void perft_notice(const Perft *perft, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

CpuCounter prepare_cpu(Perft *perft);
bool prepare_gpu(Perft *perft, Error *error);

/* Says why, and leaves all further counts to the CPU. */
void give_up_gpu(Perft *perft, const Error *reason);
