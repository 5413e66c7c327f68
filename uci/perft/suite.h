/* `rookery perft --suite`: checks lines of the form `FEN ;D1 20 ;D2 400`. */
#pragma once

#include "uci/perft/count.h"

/* Checks the counts of a file, or of standard input for "-", up to a depth. */
ExitStatus check_perft_suite(PerftCommand *command, const char *path, int max_depth);
