#include "engine/search/params.h"

#include <math.h>

SearchParams params_default(void) {
#define DEFAULT_PARAM(name, value, low, high) .name = (value),
    SearchParams params = {SEARCH_PARAMS(DEFAULT_PARAM).selective = true};
#undef DEFAULT_PARAM
    for (int i = 1; i < LOG_TABLE_SIZE; i++)
        params.logarithm[i] = (uint8_t)lround(LOG_UNIT * log(i));
    return params;
}

SearchParams params_exact(void) {
    SearchParams params = params_default();
    params.selective = false;
    return params;
}
