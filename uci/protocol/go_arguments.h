/* Reading what follows `go`. */
#pragma once

#include "engine/search/request.h"
#include "uci/protocol/console.h"

typedef struct Go {
    Limits limits;
    int64_t perft_depth; /* NO_LIMIT for a search */
    bool infinite, ponder;
} Go;

/* Never fails: it warns of each word that it cannot use. `position` is NULL when there is none. */
Go read_go_arguments(char *words, const Position *position, Console *console);
