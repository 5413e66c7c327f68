#include "perft/devices.h"

#include "engine/support/memory.h"
#include "engine/support/pool.h"
#include "perft/setup.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { MEGABYTE_BITS = 20 };

static_assert((int)PERFT_MAX_DEPTH <= (int)GPU_PERFT_MAX_DEPTH, "the GPU can count any task");

Perft *perft_open(const PerftOptions *options) {
    Perft *perft = calloc(1, sizeof *perft);
    if (!perft) return NULL;
    perft->options = *options;
    if (!options->threads) perft->options.threads = processors_available();
    return perft;
}

void perft_close(Perft *perft) {
    if (!perft) return;
    pool_release(&perft->pool);
    if (perft->cpu_table.buckets)
        munmap(perft->cpu_table.buckets, perft->cpu_table.size * sizeof(HashBucket));
    gpu_perft_close(perft->gpu);
    free(perft);
}

void perft_notice(const Perft *perft, const char *format, ...) {
    if (!perft->options.on_notice) return;
    char text[2 * sizeof(Error)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    perft->options.on_notice(perft->options.context, text);
}

/* Fresh pages are zero and cost nothing until they are touched, so a short count does not pay for
 * a large table, nor does one that moves to the GPU. */
static HashTable map_table(size_t megabytes) {
    size_t bytes = megabytes << MEGABYTE_BITS;
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) return (HashTable){NULL, 0};
    madvise(memory, bytes, MADV_HUGEPAGE); /* only advice: it spares page faults and TLB misses */
    return (HashTable){memory, bytes / sizeof(HashBucket)};
}

static void allocate_cpu_table(Perft *perft) {
    size_t wanted = perft->options.hash_megabytes, megabytes = wanted;
    size_t most = (memory_available() >> MEGABYTE_BITS) / 8 * 7;
    if (megabytes > most) megabytes = most;
    while (megabytes && !(perft->cpu_table = map_table(megabytes)).buckets) megabytes /= 2;
    if (megabytes < wanted)
        perft_notice(perft, "memory is short: the CPU's hash table shrinks from %zu to %zu MB",
                     wanted, megabytes);
}

CpuCounter prepare_cpu(Perft *perft) {
    if (perft->options.hash_megabytes && !perft->cpu_table.buckets) allocate_cpu_table(perft);
    return (CpuCounter){perft_attacks(), cpu_fastest_form(), perft->cpu_table, NULL};
}

static void report_shrinking(const Perft *perft, const char *what, size_t wanted, size_t granted) {
    if (granted < wanted)
        perft_notice(perft, "memory is short: the GPU's %s shrinks from %zu to %zu MB", what,
                     wanted >> MEGABYTE_BITS, granted >> MEGABYTE_BITS);
}

bool prepare_gpu(Perft *perft, Error *error) {
    if (perft->gpu) return true;
    GpuPerftConfig config = {.gpu_index = perft->options.gpu_index,
                             .attacks = perft_attacks(),
                             .wanted.hash_bytes = perft->options.hash_megabytes << MEGABYTE_BITS};
    perft->gpu = gpu_perft_open(&config, error);
    if (!perft->gpu) return false;
    report_shrinking(perft, "work space", config.wanted.work_bytes, config.granted.work_bytes);
    report_shrinking(perft, "hash table", config.wanted.hash_bytes, config.granted.hash_bytes);
    return true;
}

void give_up_gpu(Perft *perft, const Error *reason) {
    perft_notice(perft, "counting on the CPU: %s", reason->text);
    gpu_perft_close(perft->gpu);
    perft->gpu = NULL;
    perft->gpu_given_up = true;
}
