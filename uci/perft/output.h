/* What `rookery perft` prints for one position. */
#pragma once

#include "uci/perft/count.h"

void print_perft_result(const PerftCommand *command, const PerftRequest *request,
                        const PerftResult *result);
