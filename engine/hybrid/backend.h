#pragma once
#include "engine/support/error.h"
typedef struct Backend Backend;
typedef struct BackendConfig BackendConfig;
typedef Backend *BackendOpen(const BackendConfig *config, Error *error);
