/* Making a set of search parameters. */
#pragma once

#include "engine/core/params.h"

C_LINKAGE_BEGIN

SearchParams params_default(void);

/* The same with every unsafe rule off. */
SearchParams params_exact(void);

C_LINKAGE_END
