#include "engine/search/params.h"

#include "engine/eval/score.h"

#include <math.h>
#include <string.h>

SearchParams params_default(void) {
#define DEFAULT_PARAM(name, value, low, high) .name = (value),
    SearchParams params = {SEARCH_PARAMS(DEFAULT_PARAM).selective = true, .table_cutoffs = true};
#undef DEFAULT_PARAM
    for (int i = 1; i < LOG_TABLE_SIZE; i++) {
        params.logarithm[i] = (uint8_t)lround(LOG_UNIT * log(i));
        params.inverse[i] = (uint8_t)lround((double)INVERSE_UNIT / i);
    }
    return params;
}

/* Idle warps search a node's moves side by side, so twice the nodes take under one and a half times
 * as long. Less pruning near the leaves, where each warp works alone, has no such gain. */
SearchParams params_hybrid(void) {
    SearchParams params = params_default();
    params.reduction_base = 700;
    params.reduction_scale = 340;
    params.reduction_cut = 600;
    params.reduction_no_table_move = 300;
    params.reduction_all = params.reduction_worsening = 0;
    return params;
}

SearchParams params_exact(void) {
    SearchParams params = params_default();
    params.selective = params.table_cutoffs = false;
    params.correction_weight = params.minor_correction_weight = 0;
    params.move_correction_weight = params.far_move_correction_weight = 0;
    params.fifty_move_fade = 0;
    params.great_lead = SCORE_INFINITE;
    return params;
}

const ParamSpec PARAM_SPECS[PARAM_COUNT] = {
#define PARAM_SPEC(name, value, low, high) {#name, offsetof(SearchParams, name), low, high},
    SEARCH_PARAMS(PARAM_SPEC)
#undef PARAM_SPEC
};

int *param_value(SearchParams *params, const ParamSpec *spec) {
    return (int *)((char *)params + spec->offset);
}

const ParamSpec *param_named(const char *name, Error *error) {
    for (int i = 0; i < PARAM_COUNT; i++)
        if (strcmp(PARAM_SPECS[i].name, name) == 0) return &PARAM_SPECS[i];
    fail(error, "no search parameter is called '%.40s'", name);
    return NULL;
}
