/* Counts the leaves below one board, on the calling thread. */
#pragma once

#include "perft/perft.h"
#include "perft/rules/hash.h"

/* The last plies, compiled for one level of instruction set. */
typedef struct CpuForm {
    uint64_t (*count)(const Attacks *a, const Board *board, int depth);       /* depth 1 to 3 */
    uint64_t (*classify)(const Attacks *a, const Board *board, Stats *stats); /* the last ply */
} CpuForm;

extern const CpuForm CPU_FORM_PORTABLE;
const CpuForm *cpu_fastest_form(void);

/* Many threads may share one counter. */
typedef struct CpuCounter {
    const Attacks *attacks;
    const CpuForm *form;
    HashTable table;
    const atomic_bool *halt; /* once it is set, counts return soon and mean nothing */
} CpuCounter;

/* Adds to `stats`, if it is not NULL. */
PerftCount cpu_count(const CpuCounter *counter, const Board *board, int depth, Stats *stats);
