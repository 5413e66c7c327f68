/* Making a set of search parameters. */
#pragma once

#include "engine/core/params.h"
#include "engine/support/error.h"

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
