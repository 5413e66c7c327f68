/* Every margin of the search, with its default and the range that a tuner may try. */
#pragma once

#include "engine/support/error.h"
#include "engine/support/portable.h"

/* Scores are in centipawns, reductions in 1/1024 ply, and most weights in 1/64. */
#define SEARCH_PARAMS(X)                                                                           \
    X(aspiration_window, 17, 5, 80)                                                                \
    X(aspiration_growth, 26, 0, 128)                                                               \
    X(fail_low_narrowing, 34, 0, 63)                                                               \
    X(reverse_futility_depth, 9, 0, 14)                                                            \
    X(reverse_futility_margin, 66, 20, 400)                                                        \
    X(reverse_futility_growth, 5, 0, 64)                                                           \
    X(reverse_futility_improving, 63, 0, 150)                                                      \
    X(reverse_futility_correction, 48, 0, 200)                                                     \
    X(reverse_futility_threat, 50, 0, 200)                                                         \
    X(razor_base, 270, 0, 30000)                                                                   \
    X(razor_margin, 160, 20, 600)                                                                  \
    X(null_move_depth, 4, 1, 100)                                                                  \
    X(null_move_base, 4420, 1024, 6144)                                                            \
    X(null_move_per_depth, 310, 64, 512)                                                           \
    X(null_move_per_score, 8, 0, 24)                                                               \
    X(null_move_margin, 160, 0, 600)                                                               \
    X(null_move_relief, 11, 0, 60)                                                                 \
    X(verification_depth, 12, 4, 100)                                                              \
    X(hopeless_margin, 600, 200, 30000)                                                            \
    X(zugzwang_depth, 8, 1, 100)                                                                   \
    X(probcut_depth, 5, 4, 100)                                                                    \
    X(probcut_margin, 163, 40, 500)                                                                \
    X(probcut_improving, 40, 0, 150)                                                               \
    X(probcut_exchange_weight, 14, 0, 128)                                                         \
    X(internal_reduction_depth, 6, 2, 100)                                                         \
    X(internal_reduction_gap, 5, 1, 100)                                                           \
    X(hindsight_margin, 100, 0, 30000)                                                             \
    X(hindsight_extension_margin, 0, 0, 30000)                                                     \
    X(improving_margin, 55, 0, 30000)                                                              \
    X(late_move_base, 4, 1, 30)                                                                    \
    X(late_move_growth, 47, 16, 200)                                                               \
    X(futility_depth, 8, 0, 14)                                                                    \
    X(futility_base, 64, 0, 400)                                                                   \
    X(futility_margin, 74, 20, 250)                                                                \
    X(quiet_exchange_margin, 19, 4, 150)                                                           \
    X(noisy_exchange_margin, 89, 20, 250)                                                          \
    X(noisy_exchange_history, 100, 0, 400)                                                         \
    X(sacrifice_depth, 5, 1, 100)                                                                  \
    X(delta_gain_weight, 52, 12, 96)                                                               \
    X(delta_margin, 230, 0, 500)                                                                   \
    X(quiescence_exchange_margin, 105, 0, 400)                                                     \
    X(even_exchange_margin, 120, 0, 30000)                                                         \
    X(stand_pat_share, 39, 0, 64)                                                                  \
    X(cutoff_doubt, 64, 0, 128)                                                                    \
    X(reduction_base, 1250, 0, 2048)                                                               \
    X(reduction_scale, 400, 200, 1000)                                                             \
    X(reduction_noisy, 940, 0, 3072)                                                               \
    X(reduction_pv, 820, 0, 3072)                                                                  \
    X(reduction_table_pv, 720, 0, 3072)                                                            \
    X(reduction_table_score, 460, 0, 3072)                                                         \
    X(reduction_cut, 1450, 0, 3072)                                                                \
    X(reduction_no_table_move, 900, 0, 3072)                                                       \
    X(reduction_all, 64, 0, 192)                                                                   \
    X(reduction_worsening, 450, 0, 2048)                                                           \
    X(reduction_check, 840, 0, 2048)                                                               \
    X(reduction_correction, 11, 0, 32)                                                             \
    X(reduction_alpha_gap, 5, 0, 20)                                                               \
    X(raised_alpha_depth, 13, 0, 100)                                                              \
    X(reduction_history, 183, 0, 512)                                                              \
    X(history_per_depth, 210, 30, 600)                                                             \
    X(history_max_bonus, 2000, 300, 4000)                                                          \
    X(history_malus_per_depth, 480, 30, 600)                                                       \
    X(history_max_malus, 1380, 300, 4000)                                                          \
    X(history_offset, 100, 0, 250)                                                                 \
    X(easy_cutoff_depth, 3, 0, 10)                                                                 \
    X(continuation_weight, 79, 0, 128)                                                             \
    X(eval_history_weight, 6, 0, 32)                                                               \
    X(eval_history_limit, 460, 50, 2000)                                                           \
    X(fail_low_history_weight, 68, 0, 128)                                                         \
    X(fail_low_margin, 80, 0, 400)                                                                 \
    X(research_bonus, 930, 0, 4000)                                                                \
    X(threat_bonus, 5260, 0, 8000)                                                                 \
    X(capture_history_margin, 206, 0, 600)                                                         \
    X(capture_history_reduction, 141, 0, 512)                                                      \
    X(correction_weight, 60, 0, 200)                                                               \
    X(minor_correction_weight, 44, 0, 200)                                                         \
    X(move_correction_weight, 80, 0, 200)                                                          \
    X(far_move_correction_weight, 70, 0, 200)                                                      \
    X(correction_rate, 156, 8, 400)                                                                \
    X(fifty_move_fade, 85, 0, 160)                                                                 \
    X(great_lead, 700, 400, 30000)                                                                 \
    X(open_king_weight, 8, 1, 64)                                                                  \
    X(flight_weight, 9, 0, 24)                                                                     \
    X(king_attack_weight, 3, 0, 12)                                                                \
    X(check_extension_depth, 3, 0, 100)                                                            \
    X(singular_depth, 5, 4, 100)                                                                   \
    X(singular_margin, 24, 4, 64)                                                                  \
    X(singular_table_pv_margin, 20, 0, 64)                                                         \
    X(double_extension_margin, 8, 0, 200)                                                          \
    X(pv_extension_margin, 181, 0, 30000)                                                          \
    X(surprise_margin, 40, 0, 30000)

enum {
    REDUCTION_UNIT = 1024,
    LOG_TABLE_SIZE = 64,
    LOG_UNIT = 32,
    INVERSE_UNIT = 128,
    WEIGHT_UNIT = 64
};

SHARED int weighted(int value, int weight) {
    return scaled_down(value * weight, WEIGHT_UNIT);
}

typedef struct SearchParams {
#define DECLARE_PARAM(name, value, low, high) int name;
    SEARCH_PARAMS(DECLARE_PARAM)
#undef DECLARE_PARAM
    /* With both off, the search returns exactly the minimax value. */
    int selective;                     /* off: no unsafe pruning, reduction or extension */
    int table_cutoffs;                 /* they may rest on a deeper search */
    uint8_t logarithm[LOG_TABLE_SIZE]; /* natural, times LOG_UNIT */
    uint8_t inverse[LOG_TABLE_SIZE];   /* times INVERSE_UNIT */
} SearchParams;

C_LINKAGE_BEGIN

SearchParams params_default(void);

/* The same with less reduction, for the hybrid search. */
SearchParams params_hybrid(void);

/* The defaults with every unsafe rule off, and the network's evaluation as it is. */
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
