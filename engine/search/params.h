/* Every margin of the search, with its default and the range that a tuner may try. */
#pragma once

#include "engine/support/error.h"
#include "engine/support/portable.h"

/* Scores are in centipawns; reductions in 1/1024 ply. */
#define SEARCH_PARAMS(X)                                                                           \
    X(aspiration_window, 20, 5, 80)                                                                \
    X(reverse_futility_depth, 5, 0, 14)                                                            \
    X(reverse_futility_margin, 75, 20, 400)                                                        \
    X(reverse_futility_growth, 16, 0, 64)                                                          \
    X(reverse_futility_improving, 58, 0, 150)                                                      \
    X(null_move_depth, 4, 1, 100)                                                                  \
    X(null_move_base, 3600, 1024, 6144)                                                            \
    X(null_move_per_depth, 299, 64, 512)                                                           \
    X(null_move_per_score, 7, 0, 24)                                                               \
    X(hopeless_margin, 600, 200, 30000)                                                            \
    X(zugzwang_depth, 8, 1, 100)                                                                   \
    X(late_move_base, 4, 1, 30)                                                                    \
    X(futility_depth, 5, 0, 14)                                                                    \
    X(futility_base, 69, 0, 400)                                                                   \
    X(futility_margin, 92, 20, 250)                                                                \
    X(quiet_exchange_margin, 72, 10, 150)                                                          \
    X(noisy_exchange_margin, 132, 20, 250)                                                         \
    X(sacrifice_depth, 4, 1, 100)                                                                  \
    X(delta_gain_weight, 47, 12, 96)                                                               \
    X(delta_margin, 244, 0, 500)                                                                   \
    X(reduction_base, 800, 0, 2048)                                                                \
    X(reduction_scale, 470, 200, 1000)                                                             \
    X(reduction_noisy, 750, 0, 3072)                                                               \
    X(reduction_pv, 1024, 0, 3072)                                                                 \
    X(reduction_cut, 1099, 0, 3072)                                                                \
    X(reduction_worsening, 450, 0, 2048)                                                           \
    X(reduction_check, 1194, 0, 2048)                                                              \
    X(reduction_history, 214, 0, 512)                                                              \
    X(history_per_depth, 268, 30, 400)                                                             \
    X(history_max_bonus, 1150, 300, 4000)                                                          \
    X(continuation_weight, 83, 0, 128)                                                             \
    X(capture_history_margin, 206, 0, 600)                                                         \
    X(capture_history_reduction, 146, 0, 512)                                                      \
    X(correction_weight, 56, 0, 200)                                                               \
    X(fifty_move_fade, 80, 0, 160)                                                                 \
    X(singular_depth, 6, 4, 100)                                                                   \
    X(singular_margin, 24, 4, 64)                                                                  \
    X(double_extension_margin, 20, 0, 200)                                                         \
    X(surprise_margin, 40, 0, 30000)

enum { REDUCTION_UNIT = 1024, LOG_TABLE_SIZE = 64, LOG_UNIT = 32 };

typedef struct SearchParams {
#define DECLARE_PARAM(name, value, low, high) int name;
    SEARCH_PARAMS(DECLARE_PARAM)
#undef DECLARE_PARAM
    /* With both off, the search returns exactly the minimax value. */
    int selective;                     /* off: no unsafe pruning, reduction or extension */
    int table_cutoffs;                 /* they may rest on a deeper search */
    uint8_t logarithm[LOG_TABLE_SIZE]; /* natural, times LOG_UNIT */
} SearchParams;

C_LINKAGE_BEGIN

SearchParams params_default(void);

/* The same with every unsafe rule off, and the network's evaluation as it is. */
SearchParams params_exact(void);

typedef struct ParamSpec {
    const char *name;
    size_t offset;
    int low, high;
} ParamSpec;

enum { PARAM_COUNT = offsetof(SearchParams, selective) / sizeof(int) };

extern const ParamSpec PARAM_SPECS[PARAM_COUNT];

int *param_value(SearchParams *params, const ParamSpec *spec);

/* NULL if there is none. */
const ParamSpec *param_named(const char *name, Error *error);

C_LINKAGE_END
