#include "perft/cpu.h"

#include "perft/rules/stats.h"
#include "perft/rules/two_plies.h"

enum { FORM_PLIES = 3 };

COUNTING uint64_t count_two_plies(const Attacks *a, const Board *board) {
    BoardMove moves[MAX_MOVES];
    MoveWindow unsure = {moves, MAX_MOVES, 0};
    int leaves = settle_moves(a, board, WHITE, &unsure);
    for (int i = 0; i < unsure.count; i++) leaves += count_replies(a, board, WHITE, moves[i]);
    return (uint64_t)leaves;
}

COUNTING uint64_t count_last_plies(const Attacks *a, const Board *board, int depth) {
    if (depth == 1) return (uint64_t)count_moves(a, board, WHITE);
    if (depth == 2) return count_two_plies(a, board);
    BoardMove moves[MAX_MOVES];
    MoveWindow list = {moves, MAX_MOVES, 0};
    list_moves(a, board, WHITE, &list);
    uint64_t leaves = 0;
    for (int i = 0; i < list.count; i++) {
        Board child = board_child(board, moves[i]);
        leaves += count_two_plies(a, &child);
    }
    return leaves;
}

COUNTING uint64_t classify_last_ply(const Attacks *a, const Board *board, Stats *stats) {
    BoardMove moves[MAX_MOVES];
    MoveWindow list = {moves, MAX_MOVES, 0};
    list_moves(a, board, WHITE, &list);
    for (int i = 0; i < list.count; i++)
        for (uint64_t kinds = classify_move(a, board, moves[i]); kinds;)
            stats->counts[pop_lowest_bit(&kinds)]++;
    return (uint64_t)list.count;
}

static uint64_t count_portably(const Attacks *a, const Board *board, int depth) {
    return count_last_plies(a, board, depth);
}

static uint64_t classify_portably(const Attacks *a, const Board *board, Stats *stats) {
    return classify_last_ply(a, board, stats);
}

const CpuForm CPU_FORM_PORTABLE = {count_portably, classify_portably};

#ifdef __x86_64__
#define WITH_BMI __attribute__((target("popcnt,bmi,bmi2")))

WITH_BMI static uint64_t count_with_bmi(const Attacks *a, const Board *board, int depth) {
    return count_last_plies(a, board, depth);
}

WITH_BMI static uint64_t classify_with_bmi(const Attacks *a, const Board *board, Stats *stats) {
    return classify_last_ply(a, board, stats);
}
#endif

const CpuForm *cpu_fastest_form(void) {
#ifdef __x86_64__
    static const CpuForm bmi = {count_with_bmi, classify_with_bmi};
    if (__builtin_cpu_supports("popcnt") && __builtin_cpu_supports("bmi") &&
        __builtin_cpu_supports("bmi2"))
        return &bmi;
#endif
    return &CPU_FORM_PORTABLE;
}

static bool halted(const CpuCounter *counter) {
    return atomic_load_explicit(counter->halt, memory_order_relaxed);
}

static PerftCount count_afresh(const CpuCounter *counter, const Board *board, int depth,
                               Stats *stats) {
    const Attacks *a = counter->attacks;
    if (stats && depth == 1) return counter->form->classify(a, board, stats);
    if (!stats && depth <= FORM_PLIES) return counter->form->count(a, board, depth);
    BoardMove moves[MAX_MOVES];
    MoveWindow list = {moves, MAX_MOVES, 0};
    list_moves(a, board, WHITE, &list);
    PerftCount leaves = 0;
    for (int i = 0; i < list.count && !halted(counter); i++) {
        Board child = board_child(board, moves[i]);
        leaves += cpu_count(counter, &child, depth - 1, stats);
    }
    return capped(leaves);
}

PerftCount cpu_count(const CpuCounter *counter, const Board *board, int depth, Stats *stats) {
    if (depth == 0) return 1;
    if (!counter->table.buckets || stats || depth < MIN_HASHED_DEPTH)
        return count_afresh(counter, board, depth, stats);
    HashKey key = board_key(board, depth);
    PerftCount leaves = 0;
    if (hash_find(counter->table, key, depth, &leaves)) return leaves;
    leaves = count_afresh(counter, board, depth, NULL);
    if (!halted(counter)) hash_store(counter->table, key, depth, leaves);
    return leaves;
}
