/* Keeps a command from reading what it writes, as with `rookery analyse --file q >> q`. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* True if both are one file or pipe. A terminal or a socket may well serve in both directions. */
bool is_same_file(int first, int second);

/* True if standard output or error goes to `input`. Says so on one that does not. */
bool refuse_own_output(int input, const char *name);

/* How much of a file is there to read now. What comes later may be our output, by way of `tee -a`.
 * INT64_MAX where there is no size to go by. */
int64_t bytes_before_own_output(int input);
